package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.port.Branch;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Blame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * XA. All branches of a global transaction share one {@link Transaction}, so they see each other's work and never
 * wait for each other. The last one to prepare does so for all; the others answer read-only.
 */
final class Branches {
    /** How long a timed-out transaction is remembered, for its manager's sake. */
    private static final long DOOMED_MILLIS = 60 * 60_000;

    private final Core core;
    private final Map<String, Transaction> globals = new HashMap<>();

    Branches(Core core) {
        this.core = core;
    }

    long start(Request.XaStart request) {
        Branch branch = request.branch();
        if (request.join()) {
            return core.transactions.open(find(branch).id).id;
        }
        core.callers.requireRoom();
        Limits.check(
                "The Xid",
                branch.globalId().length() + branch.qualifier().length(),
                256,
                "hexadecimal digits",
                Errors.XA_PROTOCOL);
        Transaction known = globals.get(branch.global());
        if (known != null && !core.caller.actsFor(known.login)) {
            throw new BrokerException(
                    Errors.PERMISSION_DENIED,
                    "XA branch " + branch
                            + " is part of another login's transaction. Use one login for all of a transaction's work on this broker.");
        }
        if ((known != null && known.branches.contains(branch)) || core.state.decided.containsKey(branch)) {
            throw new BrokerException(Errors.XA_DUPLICATE_BRANCH, "XA branch " + branch + " has already started.");
        }
        Transaction transaction =
                known == null ? core.transactions.begin(request.lender(), false, 0) : core.transactions.open(known.id);
        transaction.branches.add(branch);
        core.transactions.opened(transaction, branch);
        globals.put(branch.global(), transaction);
        if (known == null && request.timeoutSeconds() > 0) {
            transaction.timeout = core.alarms.create(() -> timeOut(transaction, request.timeoutSeconds()));
            transaction.timeout.ringBy(core.nowMillis + 1000L * request.timeoutSeconds());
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

    void fail(Branch branch) {
        Transaction transaction = find(branch);
        if (!transaction.prepared) {
            core.transactions.doom(transaction, "its transaction manager marked it as failed", Blame.FAILED);
        }
    }

    boolean prepare(Branch branch) {
        Transaction transaction = find(branch);
        core.transactions.endIfDoomed(transaction);
        core.transactions.open(transaction.id);
        if (transaction.branches.size() > 1) {
            transaction.branches.remove(branch);
            return false;
        }
        if (transaction.operations.isEmpty() && transaction.locks.isEmpty()) {
            core.transactions.commit(transaction);
            return false;
        }
        List<Operation> operations = transaction.unstage(0);
        List<GroupInfo> locks = new ArrayList<>();
        for (Lock lock : transaction.locks) {
            if (lock instanceof Group group) {
                locks.add(group.info);
            }
        }
        core.emit(new Change.Prepared(
                branch,
                operations.stream()
                        .filter(each -> each.line() == null && !(each instanceof Operation.Piece))
                        .toList(),
                locks,
                transaction.login,
                core.nowMillis));
        for (Operation operation : operations) {
            if (operation.line() != null) {
                core.emit(new Change.PlaceTaken(branch, operation));
            }
        }
        core.waiters.wake(transaction, true);
        return true;
    }

    void commit(Request.XaCommit request) {
        core.heuristics.report(request.branch());
        Transaction transaction = find(request.branch());
        if (transaction.prepared && !request.onePhase()) {
            if (!core.joins.defers(request.branch(), true)) {
                resolve(transaction, request.branch(), true, Blame.FAILED);
            }
        } else if (request.onePhase() && !transaction.prepared && transaction.branches.size() == 1) {
            core.transactions.commit(transaction, request.slot(), request.number());
        } else {
            throw new BrokerException(
                    Errors.XA_PROTOCOL,
                    "XA branch " + request.branch()
                            + (request.onePhase()
                                    ? " cannot commit in one phase: it is prepared, or its transaction has other branches."
                                    : " must be prepared before it commits in two phases."));
        }
    }

    void rollback(Branch branch) {
        core.heuristics.report(branch);
        Transaction transaction = find(branch);
        if (!transaction.prepared) {
            leave(transaction, branch, "its transaction manager rolled it back", Blame.FAILED);
        } else if (!core.joins.defers(branch, false)) {
            resolve(transaction, branch, false, Blame.FAILED);
        }
    }

    /** The connection that started a branch has gone. */
    void abandon(Branch branch) {
        Transaction transaction = globals.get(branch.global());
        if (transaction != null && !transaction.prepared && transaction.branches.contains(branch)) {
            leave(transaction, branch, "the connection of one of its branches was lost", Blame.INTERRUPTED);
        }
    }

    private void leave(Transaction transaction, Branch branch, String cause, Blame blame) {
        core.transactions.doom(transaction, cause, blame);
        if (transaction.branches.size() > 1) {
            transaction.branches.remove(branch);
        } else {
            core.transactions.end(transaction);
        }
    }

    /** The transaction of a prepared branch: the live one, or in recovery a new one. */
    Transaction inDoubt(Branch branch) {
        Transaction transaction = globals.get(branch.global());
        if (transaction == null) {
            transaction = core.transactions.begin(Request.NO_TRANSACTION, false, 0);
            transaction.branches.add(branch);
            globals.put(branch.global(), transaction);
        }
        transaction.prepared = true;
        if (transaction.timeout != null) {
            transaction.timeout.cancel();
        }
        return transaction;
    }

    void forget(Transaction transaction) {
        if (!transaction.branches.isEmpty()) {
            globals.remove(transaction.branches.get(0).global());
        }
        if (transaction.timeout != null) {
            transaction.timeout.cancel();
        }
    }

    void resolve(Transaction transaction, Branch branch, boolean commit, Blame blame) {
        List<Operation> operations = List.copyOf(transaction.operations);
        core.emit(new Change.Resolved(branch, commit));
        if (commit) {
            operations.forEach(core.performer::commit);
        } else {
            core.poison.returned(transaction, operations, blame, null);
        }
        transaction.lines.forEach(core.performer::drain);
    }

    private void timeOut(Transaction transaction, int seconds) {
        if (transaction.doom == null) {
            core.transactions.doom(transaction, "it ran past its timeout of " + seconds + " s", Blame.FAILED);
            requireNonNull(transaction.timeout).ringBy(core.nowMillis + DOOMED_MILLIS);
        } else {
            core.transactions.end(transaction);
        }
    }

    Transaction find(Branch branch) {
        Transaction transaction = globals.get(branch.global());
        if (transaction == null
                || !transaction.branches.contains(branch)
                || !(core.caller.actsFor(transaction.login) || core.access.controlsServer())) {
            throw new BrokerException(
                    Errors.XA_UNKNOWN_BRANCH, "XA branch " + branch + " is unknown: it never prepared, or has ended.");
        }
        return transaction;
    }
}
