package io.parley.engine;

import io.parley.engine.catalog.NearMiss;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Blame;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Begins and ends transactions. {@link Branches} adds the second phase. */
final class Transactions {
    private final Core core;
    private final Map<Long, Transaction> live = new HashMap<>();
    private long nextId;

    Transactions(Core core, long firstId) {
        this.core = core;
        this.nextId = firstId;
    }

    int count() {
        return live.size();
    }

    long begin(Request.Begin request) {
        core.callers.requireRoom();
        if (request.id() > 0 || live.containsKey(request.id())) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "The transaction number " + request.id() + " is not free.");
        }
        return beginLocal(request.lender(), request.hold(), request.id()).id;
    }

    Transaction beginLocal(long lenderId, boolean hold, long id) {
        Transaction transaction = begin(lenderId, hold, id);
        opened(transaction, transaction);
        return transaction;
    }

    /** Notes that the caller has the transaction, or one of its branches, open. */
    void opened(Transaction transaction, Object thing) {
        if (core.caller.id() != 0) {
            transaction.callers.put(thing, core.caller.id());
            core.callers.opened(thing);
        }
    }

    Transaction begin(long lenderId, boolean hold, long id) {
        Transaction lender = find(lenderId);
        Transaction transaction =
                new Transaction(id == 0 ? nextId++ : id, lender == null ? new Owner() : lender.owner, hold);
        transaction.login = core.caller.login();
        transaction.host = core.caller.host();
        Borrowing.link(transaction, lender);
        live.put(transaction.id, transaction);
        return transaction;
    }

    /** Another login's transaction is not found. */
    @Nullable
    Transaction find(long id) {
        Transaction transaction = id == Request.NO_TRANSACTION ? null : live.get(id);
        return transaction != null && core.caller.actsFor(transaction.login) ? transaction : null;
    }

    /** A transaction that can take more work. */
    Transaction open(long id) {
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

    void commit(Request.Commit request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null && !transaction.branches.isEmpty()) {
            throw new BrokerException(Errors.XA_PROTOCOL, "Only its transaction manager can end an XA transaction.");
        }
        commit(transaction == null ? open(request.transaction()) : transaction, request.slot(), request.transaction());
    }

    void commit(Transaction transaction, @Nullable UUID slot, long number) {
        if (slot != null && transaction.doom == null && !transaction.operations.isEmpty()) {
            core.emit(new Change.Receipted(slot, number, core.state.stamp + 1));
        }
        commit(transaction);
    }

    void commit(Transaction transaction) {
        endIfDoomed(transaction);
        core.performer.commit(transaction.unstage(0));
        core.waiters.wake(transaction, true);
        end(transaction);
    }

    void endIfDoomed(Transaction transaction) {
        if (transaction.doom != null) {
            end(transaction);
            throw rolledBack(transaction.doom);
        }
    }

    void rollback(Request.Rollback request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null && transaction.branches.isEmpty()) {
            core.waiters.wake(transaction, true);
            undo(transaction, request.blame(), null);
            end(transaction);
        }
    }

    /** Rolls back now and frees the locks; the client learns of it at its next request. */
    void doom(Transaction transaction, String cause, Blame blame) {
        if (transaction.doom == null) {
            undo(transaction, blame, cause);
            transaction.doom = cause;
            core.locks.releaseAll(transaction);
            core.waiters.wake(transaction, false);
        }
    }

    void doom(Request.Doom request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null && !transaction.prepared) {
            doom(transaction, clip(request.cause()), Blame.FAILED);
        }
    }
    /** @param ahead whether its sender has gone on without the answer */
    void refused(long id, BrokerException refusal, boolean ahead) {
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

    Collection<Transaction> all() {
        return live.values();
    }

    void end(Transaction transaction) {

        live.remove(transaction.id);
        core.branches.forget(transaction);
        core.locks.releaseAll(transaction);
        core.waiters.wake(transaction, false);
        core.borrowing.ended(transaction);
        core.leases.ended(transaction);
        core.activations.ended(transaction);
        transaction.callers.forEach((thing, caller) -> core.callers.closed(caller, thing));
    }

    void explain(Request.Explain request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null) {
            transaction.owner.cause = clip(request.cause());
            if (transaction.hold && transaction.receipts == 0) {
                // Its borrower has rolled back already.
                core.poison.explain(transaction.locks, clip(request.cause()));
            }
        }
    }

    void cancel(Request.Cancel request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null) {
            core.waiters.wake(transaction, true);
        }
    }

    void interrupt(Request.Interrupt request) {
        Transaction transaction = find(request.transaction());
        if (transaction != null) {
            core.waiters.interrupt(transaction);
        }
    }

    void borrow(Request.Borrow request) {
        Transaction transaction = find(request.transaction());
        Transaction lender = find(request.lender());
        if (transaction != null && lender != null) {
            core.borrowing.borrow(transaction, lender);
        }
    }

    void adopt(Request.Adopt request) {
        Transaction hold = open(request.hold());
        Transaction transaction = open(request.transaction());
        if (!hold.branches.isEmpty() || !core.borrowing.borrow(hold, transaction)) {
            throw new BrokerException(
                    Errors.XA_PROTOCOL, "Another transaction shares the delivery's lock, so this one cannot take it.");
        }
        if (!hold.operations.stream()
                .allMatch(each -> each instanceof Operation.Consume || each instanceof Operation.Dismiss)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT, "Only received messages can be handed to another transaction.");
        }
        List.copyOf(hold.locks).forEach(lock -> core.locks.pin(lock, transaction));
        hold.unstage(0).forEach(operation -> core.staging.stage(transaction, operation));
    }

    void save(Request.Save request) {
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
    void rollbackTo(Request.RollbackTo request) {
        Transaction transaction = local(request.transaction());
        List<Transaction.Savepoint> savepoints = transaction.savepoints;
        for (int i = savepoints.size() - 1; i >= 0; i--) {
            if (savepoints.get(i).name().equals(request.savepoint())) {
                core.selections.returned(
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
        core.poison.returned(transaction, transaction.unstage(0), blame, cause);
    }

    private static BrokerException rolledBack(String cause) {
        return new BrokerException(
                Errors.ROLLED_BACK, "The transaction was rolled back because " + cause + ". Run it again.");
    }

    static String clip(String cause) {
        return cause.substring(0, Math.min(cause.length(), Limits.DESCRIPTION_CHARS));
    }
}
