package io.parley.jms;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Blame;
import jakarta.jms.Session;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Decides which broker transaction each piece of a session's work belongs to. */
final class SessionWork {
    private final Port port;
    private final int mode;
    private final LongSupplier enlisted;

    /** A transacted session's transaction; otherwise the one that holds unacknowledged messages. */
    private final AtomicLong own = new AtomicLong(Request.NO_TRANSACTION);

    /** The transaction of a call that commits by itself, while that call runs. */
    private volatile long passing = Request.NO_TRANSACTION;

    private long borrowedFrom = Request.NO_TRANSACTION;

    /** @param enlisted gives the transaction that a transaction manager has put the session in, if any */
    SessionWork(Port port, int mode, LongSupplier enlisted) {
        this.port = port;
        this.mode = mode;
        this.enlisted = enlisted;
    }

    boolean isEnlisted() {
        return enlisted.getAsLong() != Request.NO_TRANSACTION;
    }

    /** Whether each message is acknowledged as soon as the application has it. */
    boolean acknowledgesItself() {
        return mode != Session.SESSION_TRANSACTED && mode != Session.CLIENT_ACKNOWLEDGE && !isEnlisted();
    }

    /** The transaction that the application will end, if there is one. */
    long transaction() {
        long global = enlisted.getAsLong();
        return global != Request.NO_TRANSACTION || mode != Session.SESSION_TRANSACTED ? global : own();
    }

    /** The transaction that holds what is received. */
    long receiving() {
        long global = enlisted.getAsLong();
        return global == Request.NO_TRANSACTION ? own() : global;
    }

    <R> R call(LongFunction<Request<R>> request) {
        return within(transaction -> await(request.apply(transaction), transaction));
    }

    /** An interrupt ends a wait for a lock, and is kept. */
    <R> R await(Request<R> request, long transaction) {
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

    /** Gives up all that is open, from any thread. */
    void close() {
        long transaction = passing;
        if (transaction != Request.NO_TRANSACTION) {
            port.tell(new Request.Interrupt(transaction));
        }
        rollback(Blame.INTERRUPTED, null);
    }

    /** Runs work in the session's transaction, or else in one of its own that borrows the session's locks. */
    <R> R within(LongFunction<R> work) {
        long transaction = transaction();
        if (transaction != Request.NO_TRANSACTION) {
            return work.apply(transaction);
        }
        long unacknowledged = own.get();
        long lender = Lender.current() == Request.NO_TRANSACTION ? unacknowledged : Lender.current();
        transaction = port.call(new Request.Begin(lender, false));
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

    /** Commits, or acknowledges what was received. */
    void commit() {
        long transaction = own.getAndSet(Request.NO_TRANSACTION);
        if (transaction != Request.NO_TRANSACTION) {
            port.call(new Request.Commit(transaction));
        }
    }

    void rollback(Blame blame, @Nullable Throwable cause) {
        long transaction = own.getAndSet(Request.NO_TRANSACTION);
        if (transaction != Request.NO_TRANSACTION) {
            if (cause != null) {
                port.tell(new Request.Explain(transaction, cause.toString()));
            }
            rollback(transaction, blame);
        }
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
        long transaction = own.get();
        long lender = Lender.current();
        if (transaction == Request.NO_TRANSACTION) {
            transaction = port.call(new Request.Begin(lender, false));
            own.set(transaction);
        } else if (lender != Request.NO_TRANSACTION && lender != borrowedFrom && lender != transaction) {
            port.tell(new Request.Borrow(transaction, lender));
        }
        borrowedFrom = lender;
        return transaction;
    }
}
