package io.parley.spring.transaction;

import io.parley.jms.FailureLog;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds Parley's part of the calling thread's Spring transaction. Thread-safe. */
@SuppressWarnings("ThreadLocalUsage") // each application context has its own, and clears them
public final class SpringTransactions {
    private static final long REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final ThreadLocal<HeldMessage> expected = new ThreadLocal<>();
    private final ThreadLocal<MessagingPart> innermost = new ThreadLocal<>();
    private final Supplier<TransactionRows> rows;
    private volatile @Nullable Refusal refusal;

    private record Refusal(String reason, long atNanos) {}

    /** @param rows asked for at the first commit, since it needs beans that are made later than this one */
    public SpringTransactions(Supplier<TransactionRows> rows) {
        this.rows = rows;
    }

    static boolean isActive() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    /** What a transaction manager must tell. It is called after every synchronization, and so sees all the work. */
    public TransactionExecutionListener listenerFor(PlatformTransactionManager manager) {
        return new TransactionExecutionListener() {
            @Override
            public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
                if (failure == null && isOutermost(transaction)) {
                    MessagingPart part = begin(manager);
                    HeldMessage held = expected.get();
                    expected.remove();
                    if (held != null) {
                        part.adopt(held);
                    }
                }
            }

            @Override
            public void beforeCommit(TransactionExecution transaction) {
                if (isOutermost(transaction)
                        && !transaction.isRollbackOnly()
                        && current() instanceof MessagingPart part) {
                    // JPA's callbacks may send, and its locks and rows must come before the marker.
                    if (!transaction.isReadOnly() && rows.get().flushesAtCommit(manager)) {
                        ((TransactionStatus) transaction).flush();
                    }
                    part.prepare();
                }
            }
        };
    }

    /** The broker's transaction for work on this thread, if there is to be one. */
    long join(Port port) {
        if (!isActive()) {
            return Request.NO_TRANSACTION;
        }
        return (current() instanceof MessagingPart part ? part : begin(null)).join(port);
    }

    /** Has the next transaction that this thread begins take over a listener's message. Null withdraws that. */
    void expect(@Nullable HeldMessage held) {
        if (held == null) {
            expected.remove();
        } else {
            expected.set(held);
        }
    }

    /** Why joined commits have just been refused, if that needs an operator. */
    public @Nullable String refusal() {
        Refusal last = refusal;
        return last != null && System.nanoTime() - last.atNanos < REFUSAL_NANOS ? last.reason : null;
    }

    void refused(BrokerException failure) {
        if (failure.number() == Errors.HISTORY_LOST) {
            refusal = new Refusal(String.valueOf(failure.getMessage()), System.nanoTime());
            FailureLog.warn("A joined commit", failure);
        }
    }

    void ended(@Nullable MessagingPart outer) {
        if (outer == null) {
            innermost.remove();
        } else {
            innermost.set(outer);
        }
    }

    private @Nullable Object current() {
        return TransactionSynchronizationManager.getResource(this);
    }

    private MessagingPart begin(@Nullable PlatformTransactionManager manager) {
        MessagingPart part = new MessagingPart(this, manager, rows, innermost.get());
        innermost.set(part);
        part.resume();
        TransactionSynchronizationManager.registerSynchronization(part);
        return part;
    }

    private static boolean isOutermost(TransactionExecution transaction) {
        return transaction.isNewTransaction() && !transaction.isNested() && isActive();
    }
}
