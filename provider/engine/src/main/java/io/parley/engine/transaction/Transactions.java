package io.parley.engine.transaction;

import static java.util.Objects.requireNonNull;

import io.parley.engine.commit.Committer;
import io.parley.engine.commit.PoisonMessages;
import io.parley.engine.group.Locks;
import io.parley.engine.group.Staging;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.queue.LeaseRecalls;
import io.parley.engine.queue.Selections;
import io.parley.engine.state.Owner;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.turn.Waiters;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Begins and ends transactions. {@link Branches} adds the second phase. */
public final class Transactions {
    private final State state;
    private final Turn turn;

    private final Waiters waiters;
    private final Locks locks;
    private final Staging staging;
    private final LeaseRecalls leaseRecalls;
    private final Selections selections;
    private final PoisonMessages poisonMessages;
    private final Committer committer;
    private final Borrowing borrowing;
    private final Callers callers;
    private final Consumer<Transaction> ended;
    private final Map<Long, Transaction> live = new HashMap<>();
    private long nextId;

    /** @param ended hears of each transaction once its locks are free */
    public Transactions(
            State state,
            Turn turn,
            Waiters waiters,
            Locks locks,
            Staging staging,
            LeaseRecalls leaseRecalls,
            Selections selections,
            PoisonMessages poisonMessages,
            Committer committer,
            Borrowing borrowing,
            Callers callers,
            Consumer<Transaction> ended,
            long firstId) {
        this.state = state;
        this.turn = turn;

        this.waiters = waiters;
        this.locks = locks;
        this.staging = staging;
        this.leaseRecalls = leaseRecalls;
        this.selections = selections;
        this.poisonMessages = poisonMessages;
        this.committer = committer;
        this.borrowing = borrowing;
        this.callers = callers;
        this.ended = ended;
        this.nextId = firstId;
    }

    public int count() {
        return live.size();
    }

    public long begin(Request.Begin request) {
        callers.requireRoom();
        if (request.id() > 0 || live.containsKey(request.id())) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "The transaction number " + request.id() + " is not free.");
        }
        return beginLocal(request.lender(), request.hold(), request.id()).id;
    }

    public Transaction beginLocal(long lenderId, boolean hold, long id) {
        Transaction transaction = begin(lenderId, hold, id);
        opened(transaction, transaction);
        return transaction;
    }

    /** Notes that the caller has the transaction, or one of its branches, open. */
    void opened(Transaction transaction, Object thing) {
        if (turn.caller.id() != 0) {
            transaction.callers.put(thing, turn.caller.id());
            callers.opened(thing);
        }
    }

    Transaction begin(long lenderId, boolean hold, long id) {
        Transaction lender = find(lenderId);
        Transaction transaction =
                new Transaction(id == 0 ? nextId++ : id, lender == null ? new Owner() : lender.owner, hold);
        transaction.login = turn.caller.login();
        transaction.host = turn.caller.host();
        Borrowing.link(transaction, lender);
        live.put(transaction.id, transaction);
        return transaction;
    }

    /** Finds a transaction by its id. Another login's transaction is not found. */
    public @Nullable Transaction find(long id) {
        Transaction transaction = id == Request.NO_TRANSACTION ? null : live.get(id);
        return transaction != null && turn.caller.actsFor(transaction.login) ? transaction : null;
    }

    /** A transaction that can take more work. */
    public Transaction open(long id) {
        Transaction transaction = find(id);
        if (transaction == null) {
            throw rolledBack("it timed out, its connection was lost, or the broker restarted");
        }
        if (transaction.doom != null) {
            throw rolledBack(transaction.doom);
        }
        if (transaction.prepared) {
            throw new BrokerException(Errors.XA_PROTOCOL, "The transaction is prepared, and takes no more work.");
        }
        return transaction;
    }

    /** Returns the transaction, which has ended. */
    public Transaction commit(Request.Commit request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null && !transaction.branches.isEmpty()) {
            throw new BrokerException(Errors.XA_PROTOCOL, "Only its transaction manager can end an XA transaction.");
        }
        transaction = transaction == null ? open(request.transaction()) : transaction;
        commit(transaction, request.slot(), request.transaction());
        return transaction;
    }

    void commit(Transaction transaction, @Nullable UUID slot, long number) {
        endIfDoomed(transaction);
        boolean receipted = slot != null && !transaction.operations.isEmpty();
        committer.commit(
                transaction.unstage(0),
                receipted ? new Change.Receipted(requireNonNull(slot), number, state.stamp + 1) : null);
        waiters.wake(transaction, true);
        end(transaction);
    }

    void commit(Transaction transaction) {
        commit(transaction, null, 0);
    }

    void endIfDoomed(Transaction transaction) {
        if (transaction.doom != null) {
            end(transaction);
            throw rolledBack(transaction.doom);
        }
    }

    public void rollback(Request.Rollback request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null && transaction.branches.isEmpty()) {
            waiters.wake(transaction, true);
            undo(transaction, request.blame(), null);
            end(transaction);
        }
    }

    /** Rolls back now and frees the locks; the client learns of it at its next request. */
    public void doom(Transaction transaction, String cause, Blame blame) {
        if (transaction.doom == null) {
            undo(transaction, blame, cause);
            transaction.doom = cause;
            locks.releaseAll(transaction);
            waiters.wake(transaction, false);
        }
    }

    public void doom(Request.Doom request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null && !transaction.prepared) {
            doom(transaction, clip(request.cause()), Blame.FAILED);
        }
    }
    /** @param ahead whether its sender has gone on without the answer */
    public void refused(long id, BrokerException refusal, boolean ahead) {
        Transaction transaction = find(id);
        if (transaction != null && !transaction.prepared) {
            transaction.refusal = clip(refusal.getMessage());
            if (ahead) {
                doom(
                        transaction,
                        "a send was refused with error " + refusal.number() + " (" + refusal.getMessage() + ")",
                        Blame.FAILED);
            }
        }
    }

    public Collection<Transaction> all() {
        return live.values();
    }

    public void end(Transaction transaction) {

        live.remove(transaction.id);

        locks.releaseAll(transaction);
        waiters.wake(transaction, false);
        borrowing.ended(transaction);
        leaseRecalls.ended(transaction);
        ended.accept(transaction);
        transaction.callers.forEach((thing, caller) -> callers.closed(caller, thing));
    }

    public void explain(Request.Explain request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null) {
            transaction.owner.cause = clip(request.cause());
            if (transaction.hold && transaction.receipts == 0) {
                // Its borrower has rolled back already.
                poisonMessages.explain(transaction.locks, clip(request.cause()));
            }
        }
    }

    public void cancel(Request.Cancel request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null) {
            waiters.wake(transaction, true);
        }
    }

    public void interrupt(Request.Interrupt request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null) {
            waiters.interrupt(transaction);
        }
    }

    public void borrow(Request.Borrow request) {
        Transaction transaction = find(request.transaction());
        Transaction lender = find(request.lender());
        if (transaction != null && lender != null) {
            borrowing.borrow(transaction, lender);
        }
    }

    public void adopt(Request.Adopt request) {
        Transaction hold = open(request.hold());
        Transaction transaction = open(request.transaction());
        if (!hold.branches.isEmpty() || !borrowing.borrow(hold, transaction)) {
            throw new BrokerException(
                    Errors.XA_PROTOCOL, "Another transaction shares the delivery's lock, so this one cannot take it.");
        }
        if (!hold.operations.stream()
                .allMatch(each -> each instanceof Operation.Consume || each instanceof Operation.Dismiss)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "Only received messages can be handed to another transaction.");
        }
        List.copyOf(hold.locks).forEach(lock -> locks.pin(lock, transaction));
        hold.unstage(0).forEach(operation -> staging.stage(transaction, operation));
    }

    public void save(Request.Save request) {
        Transaction transaction = local(request.transaction());
        Limits.check(
                "The savepoint name",
                request.savepoint().length(),
                Limits.SAVEPOINT_CHARS,
                "characters",
                Errors.NAME_TOO_LONG);
        Limits.check(
                "The transaction",
                transaction.savepoints.size() + 1L,
                Limits.TRANSACTION_OPERATIONS,
                "savepoints",
                Errors.LIMIT);
        transaction.savepoints.add(new Transaction.Savepoint(request.savepoint(), transaction.operations.size()));
    }

    /** The locks stay (TXN-4), and so does the savepoint. */
    public void rollbackTo(Request.RollbackTo request) {
        Transaction transaction = local(request.transaction());
        List<Transaction.Savepoint> savepoints = transaction.savepoints;
        for (int i = savepoints.size() - 1; i >= 0; i--) {
            if (savepoints.get(i).name().equals(request.savepoint())) {
                selections.returned(
                        transaction.unstage(Math.min(savepoints.get(i).operations(), transaction.operations.size())));
                savepoints.subList(i + 1, savepoints.size()).clear();
                return;
            }
        }
        List<String> names =
                savepoints.stream().map(Transaction.Savepoint::name).toList();
        throw new BrokerException(
                Errors.SAVEPOINT_NOT_FOUND,
                "The transaction has no savepoint '" + request.savepoint() + "'."
                        + NearMiss.hint(request.savepoint(), names));
    }

    private Transaction local(long id) {
        Transaction transaction = open(id);
        if (!transaction.branches.isEmpty()) {
            throw new BrokerException(
                    Errors.SAVEPOINT_IN_XA, "A distributed transaction has no savepoints. Use a transacted session.");
        }
        return transaction;
    }

    private void undo(Transaction transaction, Blame blame, @Nullable String cause) {
        poisonMessages.returned(transaction, transaction.unstage(0), blame, cause);
    }

    private static BrokerException rolledBack(String cause) {
        return new BrokerException(
                Errors.ROLLED_BACK, "The transaction was rolled back because " + cause + ". Run it again.");
    }

    static String clip(String cause) {
        return cause.substring(0, Math.min(cause.length(), Limits.DESCRIPTION_CHARS));
    }
}
