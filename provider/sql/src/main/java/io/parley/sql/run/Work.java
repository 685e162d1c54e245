package io.parley.sql.run;

import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.view.Sources;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A session's transaction, and its calls to the broker, any of which may be cancelled. */
final class Work implements Sources {
    private static final long POLL_MILLIS = 20;
    private static final Set<Integer> FATAL = Set.of(Errors.UNAVAILABLE, Errors.OUTCOME_UNKNOWN, Errors.LOGIN_FAILED);

    volatile boolean cancelled;
    long lockTimeoutMillis = -1;

    /** Runs before a commit of received messages. */
    Runnable confirm = () -> {};

    private boolean received;
    private final Backend backend;
    private final long outer;
    private final long lender;
    private long own = Request.NO_TRANSACTION;
    private int depth;
    private String name = "";
    private boolean doomed;

    /** Ends a script, whatever TRY it is in. */
    static final class Ended extends RuntimeException {
        private static final long serialVersionUID = 1;

        final int number;

        Ended(int number, String message) {
            super(message, null, false, false);
            this.number = number;
        }
    }

    /** @param outer a transaction that is the caller's to end */
    Work(Backend backend, long outer, long lender) {
        this.backend = backend;
        this.outer = outer;
        this.lender = lender;
    }

    long transaction() {
        return outer == Request.NO_TRANSACTION ? own : outer;
    }

    /** {@code @@TRANCOUNT}. */
    int count() {
        return depth + (outer == Request.NO_TRANSACTION ? 0 : 1);
    }

    boolean isDoomed() {
        return doomed;
    }

    boolean hasOwn() {
        return own != Request.NO_TRANSACTION;
    }

    void begin(String label) {
        if (count() == 0) {
            own = call(new Request.Begin(lender, false));
            name = label;
        }
        depth++;
    }

    void commit() {
        requireCommittable();
        if (depth == 0) {
            throw new BrokerException(
                    SqlErrors.NOTHING_TO_COMMIT,
                    "COMMIT has no BEGIN TRANSACTION."
                            + (count() > 0 ? " The JMS session's transaction is the session's to end." : ""));
        }
        if (depth == 1 && hasOwn()) {
            confirmReceipt();
        }
        if (--depth == 0 && hasOwn()) {
            call(new Request.Commit(detach()));
        }
    }

    void rollback(String label) {
        if (count() == 0) {
            throw new BrokerException(
                    SqlErrors.NOTHING_TO_ROLL_BACK, "ROLLBACK has no BEGIN TRANSACTION. Check @@TRANCOUNT first.");
        } else if (label.isEmpty() || label.equals(name)) {
            abort(Request.Blame.FAILED);
        } else {
            requireCommittable();
            call(new Request.RollbackTo(transaction(), label));
        }
    }

    void save(String label) {
        if (count() == 0) {
            throw new BrokerException(
                    SqlErrors.NOTHING_TO_SAVE, "SAVE TRANSACTION needs a BEGIN TRANSACTION before it.");
        }
        call(new Request.Save(transaction(), label));
    }

    /** Rolls back whatever is open. */
    void abort(Request.Blame blame) {
        depth = 0;
        doomed = false;
        if (hasOwn()) {
            tell(new Request.Rollback(detach(), blame));
        } else if (outer != Request.NO_TRANSACTION) {
            tell(new Request.Doom(outer, "a script rolled it back"));
        }
    }

    /** From now on the transaction can only be rolled back. */
    void doom() {
        doomed = count() > 0;
    }

    /** Runs a statement in the open transaction, or else in one of its own. */
    <R> R within(LongFunction<R> statement) {
        requireCommittable();
        if (count() > 0) {
            return statement.apply(transaction());
        }
        own = call(new Request.Begin(lender, false));
        try {
            R result = statement.apply(own);
            confirmReceipt();
            call(new Request.Commit(detach()));
            return result;
        } catch (RuntimeException e) {
            abort(e instanceof Ended ? Request.Blame.INTERRUPTED : Request.Blame.FAILED);
            throw e;
        }
    }

    <R> R run(LongFunction<Request<R>> request) {
        return within(transaction -> call(request.apply(transaction)));
    }

    void pulse() {
        if (cancelled || Thread.currentThread().isInterrupted()) {
            throw new Ended(Errors.CANCELLED, "The script was cancelled.");
        }
    }

    void sleep(long millis) {
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        for (long left = endNanos - System.nanoTime(); left > 0; left = endNanos - System.nanoTime()) {
            pulse();
            LockSupport.parkNanos(Math.min(left, TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS)));
        }
    }

    @Override
    public <R> R call(Request<R> request) {
        CompletableFuture<R> answer = backend.submit(request);
        boolean impatient = request instanceof Request.Work<?> work && await(answer, work.transaction());
        try {
            return Port.join(answer);
        } catch (BrokerException e) {
            if (FATAL.contains(e.number())) {
                throw new Ended(e.number(), e.getMessage());
            } else if (impatient && e.number() == Errors.ILLEGAL_STATE) {
                pulse();
                throw new BrokerException(
                        SqlErrors.LOCK_TIMEOUT,
                        "Another transaction held a lock for longer than LOCK_TIMEOUT. Try again.");
            }
            throw e;
        }
    }

    @Override
    public byte @Nullable [] peek(long piece) {
        return backend.peek(piece);
    }

    @Override
    public List<SessionRow> sessions() {
        return backend.sessions();
    }

    @Override
    public List<ForwardedRow> forwarded() {
        return backend.forwarded();
    }

    void noteReceipt() {
        received = true;
    }

    private void confirmReceipt() {
        if (received) {
            confirm.run();
        }
        pulse();
    }

    /** True if it told the broker to stop waiting. */
    private boolean await(CompletableFuture<?> answer, long transaction) {
        boolean impatient = false;
        boolean interrupted = false;
        for (long waited = POLL_MILLIS; !answer.isDone(); waited += POLL_MILLIS) {
            try {
                answer.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            } catch (TimeoutException | ExecutionException e) {
                if (cancelled || interrupted) {
                    tell(new Request.Cancel(transaction));
                }
                if (cancelled || interrupted || (lockTimeoutMillis >= 0 && waited >= lockTimeoutMillis)) {
                    impatient = true;
                    tell(new Request.Interrupt(transaction));
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return impatient;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it matters only while the broker runs
    private void tell(Request<Request.Done> request) {
        backend.submit(request);
    }

    private long detach() {
        long transaction = own;
        own = Request.NO_TRANSACTION;
        received = false;
        return transaction;
    }

    private void requireCommittable() {
        if (doomed) {
            throw new BrokerException(
                    SqlErrors.UNCOMMITTABLE, "An error has left the transaction uncommittable. ROLLBACK it first.");
        }
    }
}
