package io.parley.engine.transaction;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.commit.Committer;
import io.parley.engine.commit.PoisonMessages;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.state.Group;
import io.parley.engine.state.Lock;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.turn.Recorder;
import io.parley.engine.turn.Waiters;
import io.parley.protocol.Branch;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * XA. All branches of a global transaction share one {@link Transaction}, so they see each other's work and never
 * wait for each other. The last one to prepare does so for all; the others answer read-only.
 */
public final class Branches {
    /** How long a timed-out transaction is remembered, for its manager's sake. */
    private static final long DOOMED_MILLIS = 60 * 60_000;

    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final Recorder recorder;
    private final Waiters waiters;
    private final Access access;
    private final PoisonMessages poisonMessages;
    private final Committer committer;
    private final Callers callers;
    private final Transactions transactions;
    private final Map<String, Transaction> globals = new HashMap<>();

    public Branches(
            State state,
            Turn turn,
            Alarms alarms,
            Recorder recorder,
            Waiters waiters,
            Access access,
            PoisonMessages poisonMessages,
            Committer committer,
            Callers callers,
            Transactions transactions) {
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.recorder = recorder;
        this.waiters = waiters;
        this.access = access;
        this.poisonMessages = poisonMessages;
        this.committer = committer;
        this.callers = callers;
        this.transactions = transactions;
    }

    public long start(Request.XaStart request) {
        Branch branch = request.branch();
        if (request.join()) {
            return transactions.open(find(branch).id).id;
        }
        callers.requireRoom();
        Limits.check(
                "The Xid",
                branch.globalId().length() + branch.qualifier().length(),
                256,
                "hexadecimal digits",
                Errors.XA_PROTOCOL);
        Transaction known = globals.get(branch.global());
        if (known != null && !turn.caller.actsFor(known.login)) {
            throw new BrokerException(
                    Errors.PERMISSION_DENIED,
                    "XA branch " + branch
                            + " is part of another login's transaction. Use one login for all of a transaction's work on this broker.");
        }
        if ((known != null && known.branches.contains(branch)) || state.decided.containsKey(branch)) {
            throw new BrokerException(Errors.XA_DUPLICATE_BRANCH, "XA branch " + branch + " has already started.");
        }
        Transaction transaction =
                known == null ? transactions.begin(request.lender(), false, 0) : transactions.open(known.id);
        transaction.branches.add(branch);
        transactions.opened(transaction, branch);
        globals.put(branch.global(), transaction);
        if (known == null && request.timeoutSeconds() > 0) {
            transaction.timeout = alarms.create(() -> timeOut(transaction, request.timeoutSeconds()));
            transaction.timeout.ringBy(turn.nowMillis + 1000L * request.timeoutSeconds());
        }
        return transaction.id;
    }

    /** Makes a local transaction a branch, so that it can prepare. */
    void promote(Transaction transaction, Branch branch) {
        if (!transaction.branches.isEmpty() || transaction.hold || globals.containsKey(branch.global())) {
            throw new BrokerException(
                    Errors.XA_PROTOCOL, "Only a session's own transaction can commit with a database.");
        }
        transaction.branches.add(branch);
        globals.put(branch.global(), transaction);
    }

    public void fail(Branch branch) {
        Transaction transaction = find(branch);
        if (!transaction.prepared) {
            transactions.doom(transaction, "its transaction manager marked it as failed", Blame.FAILED);
        }
    }

    public boolean prepare(Branch branch) {
        Transaction transaction = find(branch);
        transactions.endIfDoomed(transaction);
        transactions.open(transaction.id);
        if (transaction.branches.size() > 1) {
            transaction.branches.remove(branch);
            return false;
        }
        if (transaction.operations.isEmpty() && transaction.locks.isEmpty()) {
            transactions.commit(transaction);
            return false;
        }
        List<Operation> operations = transaction.unstage(0);
        List<GroupInfo> locks = new ArrayList<>();
        for (Lock lock : transaction.locks) {
            if (lock instanceof Group group) {
                locks.add(group.info);
            }
        }
        recorder.emit(new Change.Prepared(
                branch,
                operations.stream()
                        .filter(each -> each.sendOrder() == null && !(each instanceof Operation.Piece))
                        .toList(),
                locks,
                transaction.login,
                turn.nowMillis));
        for (Operation operation : operations) {
            if (operation.sendOrder() != null) {
                recorder.emit(new Change.PlaceTaken(branch, operation));
            }
        }
        waiters.wake(transaction, true);
        return true;
    }

    /** The connection that started a branch has gone. */
    public void abandon(Branch branch) {
        Transaction transaction = globals.get(branch.global());
        if (transaction != null && !transaction.prepared && transaction.branches.contains(branch)) {
            leave(transaction, branch, "the connection of one of its branches was lost", Blame.INTERRUPTED);
        }
    }

    void leave(Transaction transaction, Branch branch, String cause, Blame blame) {
        transactions.doom(transaction, cause, blame);
        if (transaction.branches.size() > 1) {
            transaction.branches.remove(branch);
        } else {
            transactions.end(transaction);
        }
    }

    /** The transaction of a prepared branch: the live one, or in recovery a new one. */
    public Transaction inDoubt(Branch branch) {
        Transaction transaction = globals.get(branch.global());
        if (transaction == null) {
            transaction = transactions.begin(Request.NO_TRANSACTION, false, 0);
            transaction.branches.add(branch);
            globals.put(branch.global(), transaction);
        }
        transaction.prepared = true;
        if (transaction.timeout != null) {
            transaction.timeout.cancel();
        }
        return transaction;
    }

    public void forget(Transaction transaction) {
        if (!transaction.branches.isEmpty()) {
            globals.remove(transaction.branches.get(0).global());
        }
        if (transaction.timeout != null) {
            transaction.timeout.cancel();
        }
    }

    void resolve(Transaction transaction, Branch branch, boolean commit, Blame blame) {
        List<Operation> operations = List.copyOf(transaction.operations);
        recorder.emit(new Change.Resolved(branch, commit));
        if (commit) {
            operations.forEach(committer::commit);
        } else {
            poisonMessages.returned(transaction, operations, blame, null);
        }
        transaction.sendOrders.forEach(committer::drain);
    }

    private void timeOut(Transaction transaction, int seconds) {
        if (transaction.doom == null) {
            transactions.doom(transaction, "it ran past its timeout of " + seconds + " s", Blame.FAILED);
            requireNonNull(transaction.timeout).ringBy(turn.nowMillis + DOOMED_MILLIS);
        } else {
            transactions.end(transaction);
        }
    }

    Transaction find(Branch branch) {
        Transaction transaction = globals.get(branch.global());
        if (transaction == null
                || !transaction.branches.contains(branch)
                || !(turn.caller.actsFor(transaction.login) || access.controlsServer())) {
            throw new BrokerException(
                    Errors.XA_UNKNOWN_BRANCH, "XA branch " + branch + " is unknown: it never prepared, or has ended.");
        }
        return transaction;
    }
}
