package io.parley.jms.transaction;

import io.parley.jms.Failures;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.Session;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which broker transaction each piece of a session's work belongs to. When the broker has lost the session's
 * transaction, work goes on in a new one; if the old one had done anything, the next commit fails.
 */
public final class SessionWork {
    private static final int ATTEMPTS = 5;

    public final Prefetched prefetched;

    private final Port port;
    private final int mode;
    private final LongSupplier enlisted;

    /** A transacted session's transaction; otherwise the one that holds unacknowledged messages. */
    private final AtomicLong own = new AtomicLong(Request.NO_TRANSACTION);

    /** The transaction of a call that commits by itself, while that call runs. */
    private volatile long passing = Request.NO_TRANSACTION;

    private long borrowedFrom = Request.NO_TRANSACTION;
    private long generation;
    private volatile boolean used;
    private volatile boolean workLost;
    private volatile boolean retrying;

    /** @param enlisted gives the transaction that a transaction manager has put the session in, if any */
    public SessionWork(Port port, int mode, LongSupplier enlisted) {
        this.port = port;
        this.mode = mode;
        this.enlisted = enlisted;
        this.prefetched = new Prefetched(port);
    }

    /** Whether its last commit failed. */
    public boolean isRetrying() {
        return retrying;
    }

    public boolean isEnlisted() {
        return enlisted.getAsLong() != Request.NO_TRANSACTION;
    }

    /** Whether each message is acknowledged as soon as the application has it. */
    public boolean acknowledgesItself() {
        return mode != Session.SESSION_TRANSACTED && mode != Session.CLIENT_ACKNOWLEDGE && !isEnlisted();
    }

    /** The transaction that the application will end, if there is one, for work to be done in. */
    public long transaction() {
        long global = enlisted.getAsLong();
        if (global != Request.NO_TRANSACTION || mode != Session.SESSION_TRANSACTED) {
            return global;
        }
        port.awaitConnection();
        long transaction = own();
        used = true;
        return transaction;
    }

    /** The transaction that holds what is received. It does not wait for a connection. */
    public long receiving() {
        long global = enlisted.getAsLong();
        return global == Request.NO_TRANSACTION ? own() : global;
    }

    public void received() {
        used = true;
    }

    public <R> R call(LongFunction<Request<R>> request) {
        return within(transaction -> await(request.apply(transaction), transaction));
    }

    /** Asks something that leaves no work in the session's transaction. */
    public <R> R ask(LongFunction<Request<R>> request) {
        boolean before = used;
        try {
            return call(request);
        } finally {
            used &= before;
        }
    }

    /** An interrupt ends a wait for a lock, and is kept. */
    public <R> R await(Request<R> request, long transaction) {
        CompletableFuture<R> answer = port.submit(request);
        try {
            return answer.get();
        } catch (InterruptedException e) {
            port.tell(new Request.Interrupt(transaction));
            Thread.currentThread().interrupt();
            return Port.join(answer);
        } catch (ExecutionException e) {
            return Port.join(answer);
        }
    }

    /** Runs work in the session's transaction, or else in one of its own that borrows the session's locks. */
    public <R> R within(LongFunction<R> work) {
        long transaction = transaction();
        return transaction == Request.NO_TRANSACTION
                ? alone(CurrentDelivery.currentFor(this), work)
                : work.apply(transaction);
    }

    /** The session's <i>lender</i>: the transaction whose locks work outside the session's transaction may share. */
    public long lender() {
        long lender = CurrentDelivery.currentFor(this);
        return lender == Request.NO_TRANSACTION ? own.get() : lender;
    }

    /** Runs and commits work, and runs it again if a lost connection is known to have undone it. */
    public <R> R alone(long lender, LongFunction<R> work) {
        for (int attempt = 1; ; attempt++) {
            port.awaitConnection();
            long before = port.generation();
            try {
                return once(lender == Request.NO_TRANSACTION ? own.get() : lender, work);
            } catch (BrokerException e) {
                if (attempt == ATTEMPTS || !isLoss(e, before)) {
                    throw e;
                }
            }
        }
    }

    public boolean isLoss(BrokerException failure, long generationBefore) {
        return failure.number() == Errors.CONNECTION_LOST
                || (failure.number() == Errors.ROLLED_BACK && port.generation() != generationBefore);
    }

    /** Commits, or acknowledges what was received. */
    public void commit() {
        boolean empty = !used;
        requireWhole();
        if (prefetched.pass()) {
            used = false;
            return;
        }
        Request.CommitAndLease leasing = prefetched.commitOf(own.get());
        long transaction = detach();
        try {
            if (leasing != null && transaction != Request.NO_TRANSACTION) {
                prefetched.keep(port.call(leasing), generation);
            } else if (transaction != Request.NO_TRANSACTION) {
                port.call(new Request.Commit(transaction));
            }
            retrying = false;
        } catch (BrokerException e) {
            retrying = true;
            prefetched.giveBack();
            if (!empty || port.generation() == generation) {
                throw e;
            }
        }
    }

    /**
     * Prepares the transaction, so that a database's marker decides it. Returns its branch, or null if it had changed
     * nothing and is over.
     */
    public @Nullable Branch prepare(Join.Marker marker) {
        long transaction = detach();
        try {
            return port.call(new JoinRequest.Prepare(transaction, null, marker)) ? marker.localBranch() : null;
        } catch (BrokerException e) {
            prefetched.giveBack();
            rollback(transaction, Blame.FAILED);
            throw e;
        }
    }

    /** Rolls back and fails if a part of the transaction is gone. */
    public void requireWhole() {
        if (workLost) {
            rollback(Blame.INTERRUPTED, null);
            throw new BrokerException(
                    Errors.ROLLED_BACK,
                    "The connection was lost, the broker restarted or a message could not be read, so what the session had sent or received was rolled back. Run it again.");
        }
    }

    /** Whether the session's own transaction has sent, received or locked anything. */
    public boolean hasWork() {
        return used;
    }

    public void rollback(Blame blame, @Nullable Throwable cause) {
        // Give the lease back first, so that the rolled-back messages are received again before those leased after
        // them.
        prefetched.giveBack();
        workLost = false;
        long transaction = detach();
        if (transaction != Request.NO_TRANSACTION) {
            if (cause != null) {
                port.tell(Failures.explanation(transaction, cause));
            }
            rollback(transaction, blame);
        }
    }

    /** Rolls back without the application having asked. If that undoes any of its work, its next commit fails. */
    public void abandon(long transaction, Throwable cause) {
        if (transaction == own.get()) {
            boolean lost = used || workLost;
            rollback(Blame.FAILED, cause);
            workLost = lost;
        } else {
            port.tell(new Request.Doom(transaction, "a message could not be read: " + cause));
        }
    }

    /** Leaves the session's transaction to the caller. */
    public long detach() {
        prefetched.transactionEnded();
        used = false;
        return own.getAndSet(Request.NO_TRANSACTION);
    }

    /** Gives up all that is open, from any thread. */
    public void close() {
        long transaction = passing;
        if (transaction != Request.NO_TRANSACTION) {
            port.tell(new Request.Interrupt(transaction));
        }
        rollback(Blame.INTERRUPTED, null);
    }

    private <R> R once(long lender, LongFunction<R> work) {
        long transaction = Port.join(port.submit(new Request.Begin(lender, false)));
        R result;
        passing = transaction;
        try {
            result = work.apply(transaction);
        } catch (RuntimeException e) {
            rollback(transaction, Blame.UNSEEN);
            throw e;
        } finally {
            passing = Request.NO_TRANSACTION;
        }
        port.call(new Request.Commit(transaction));
        return result;
    }

    private void rollback(long transaction, Blame blame) {
        try {
            port.call(new Request.Rollback(transaction, blame));
        } catch (BrokerException e) {
            // A broker that has stopped has rolled it back already.
            if (e.number() != Errors.UNAVAILABLE) {
                throw e;
            }
        }
    }

    private long own() {
        long now = port.generation();
        if (own.get() != Request.NO_TRANSACTION && now != generation) {
            workLost |= used;
            port.tell(new Request.Rollback(detach(), Blame.INTERRUPTED));
        }
        long transaction = own.get();
        long lender = CurrentDelivery.currentFor(this);
        if (transaction == Request.NO_TRANSACTION) {
            transaction = Port.join(port.submit(new Request.Begin(lender, false)));
            generation = now;
            own.set(transaction);
        } else if (lender != Request.NO_TRANSACTION && lender != borrowedFrom && lender != transaction) {
            port.tell(new Request.Borrow(transaction, lender));
        }
        borrowedFrom = lender;
        return transaction;
    }
}
