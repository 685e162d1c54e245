package io.parley.rar;

import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.jms.Lender;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The calling thread's JTA transaction, as far as the server shows it. */
final class Jta {
    private static final Logger LOG = LoggerFactory.getLogger(Jta.class);

    private final @Nullable TransactionSynchronizationRegistry registry;

    Jta(@Nullable TransactionSynchronizationRegistry registry) {
        this.registry = registry;
    }

    /**
     * What keeps a new branch's groups locked until the whole transaction is complete. Parley's branch may commit
     * before the database's, and the next reader must not see stale rows.
     */
    long keeper(Port port) {
        if (Lender.current() != Request.NO_TRANSACTION
                || registry == null
                || registry.getTransactionStatus() != Status.STATUS_ACTIVE) {
            return Lender.current();
        }
        long hold = port.call(new Request.Begin(Request.NO_TRANSACTION, true));
        Synchronization release = new Synchronization() {
            @Override
            public void beforeCompletion() {
                // The locks must outlast both phases.
            }

            @Override
            public void afterCompletion(int status) {
                port.tell(new Request.Rollback(hold, Request.Blame.UNSEEN));
            }
        };
        try {
            registry.registerInterposedSynchronization(release);
            return hold;
        } catch (IllegalStateException e) {
            LOG.debug("The transaction is already completing, so its groups are freed with Parley's own branch.", e);
            release.afterCompletion(Status.STATUS_UNKNOWN);
            return Request.NO_TRANSACTION;
        }
    }

    boolean isOver() {
        int status = registry == null ? Status.STATUS_NO_TRANSACTION : registry.getTransactionStatus();
        return status == Status.STATUS_MARKED_ROLLBACK
                || status == Status.STATUS_ROLLING_BACK
                || status == Status.STATUS_ROLLEDBACK;
    }

    void setRollbackOnly() {
        if (registry != null && registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
            registry.setRollbackOnly();
        }
    }
}
