package io.parley.rar;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The calling thread's JTA transaction, as far as the standard API shows it. */
final class Jta {
    /** The transactions in progress. Another thread may complete one. */
    final Map<String, JtaWork> byGlobalId = new ConcurrentHashMap<>();

    private final @Nullable TransactionSynchronizationRegistry registry;
    private final Supplier<JtaWork> fresh;

    Jta(@Nullable TransactionSynchronizationRegistry registry, Supplier<JtaWork> fresh) {
        this.registry = registry;
        this.fresh = fresh;
    }

    /** Null if the thread has no transaction, or only one that has committed. Fails if it can take no more work. */
    @Nullable
    JtaWork work() {
        int status = registry == null ? Status.STATUS_NO_TRANSACTION : registry.getTransactionStatus();
        if (registry == null || status == Status.STATUS_NO_TRANSACTION || status == Status.STATUS_COMMITTED) {
            return null;
        }
        try {
            JtaWork work = status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK
                    ? (JtaWork) registry.getResource(this)
                    : null;
            if (work == null && status == Status.STATUS_ACTIVE) {
                work = fresh.get();
                registry.registerInterposedSynchronization(work);
                registry.putResource(this, work);
            }
            if (work == null) {
                throw over(null);
            }
            return work;
        } catch (IllegalStateException e) {
            throw over(e);
        }
    }

    void setRollbackOnly() {
        if (registry != null && registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
            registry.setRollbackOnly();
        }
    }

    static BrokerException over(@Nullable Throwable cause) {
        return new BrokerException(
                Errors.ROLLED_BACK, "The JTA transaction has timed out or been rolled back. Run it again.", cause);
    }
}
