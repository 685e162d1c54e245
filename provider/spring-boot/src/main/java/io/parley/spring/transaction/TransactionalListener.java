package io.parley.spring.transaction;

import io.parley.jms.Failures;
import io.parley.jms.message.ParleyMessage;
import io.parley.jms.session.ParleySession;
import io.parley.jms.transaction.CurrentDelivery;
import io.parley.protocol.Request;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;

/** Calls a listener in a database transaction that commits with the message's receive, and with the reply. */
public final class TransactionalListener implements SessionAwareMessageListener<Message> {
    private static final long TURN_MINUTES = 5;

    private final SessionAwareMessageListener<Message> listener;
    private final SpringTransactions transactions;
    private final @Nullable Terms terms;

    /**
     * The listener's transaction. With {@code REQUIRES_NEW} its own method begins it.
     *
     * @param permits of which each call takes one, unless the application has chosen the number of threads
     */
    public record Terms(
            PlatformTransactionManager manager,
            TransactionDefinition definition,
            @Nullable Semaphore permits) {}

    /** @param terms null for a listener that has no database transaction */
    public TransactionalListener(
            SessionAwareMessageListener<Message> listener, SpringTransactions transactions, @Nullable Terms terms) {
        this.listener = listener;
        this.transactions = transactions;
        this.terms = terms;
    }

    @Override
    public void onMessage(Message message, Session session) throws JMSException {
        // A container with a transaction manager of its own has received in that transaction already.
        if (!(message instanceof ParleyMessage own
                && own.session instanceof ParleySession receiver
                && receiver.enlistment() instanceof JoiningConnectionFactory.Joining
                && receiver.getTransacted()
                && !SpringTransactions.isActive())) {
            listener.onMessage(message, session);
            return;
        }
        HeldMessage held = Failures.classic(() -> new HeldMessage(receiver));
        boolean lends = CurrentDelivery.current() == Request.NO_TRANSACTION;
        if (lends) {
            CurrentDelivery.enter(held.transaction);
        }
        try {
            deliverInTurn(held, message, session);
        } catch (JMSException | RuntimeException | Error e) {
            held.work.rollback(Request.Blame.FAILED, e);
            throw e;
        } finally {
            transactions.expect(null);
            if (lends) {
                CurrentDelivery.leave();
            }
        }
    }

    private void deliverInTurn(HeldMessage held, Message message, Session session) throws JMSException {
        Semaphore permits = terms == null ? null : terms.permits;
        if (permits == null) {
            deliver(held, message, session);
            return;
        }
        try {
            if (!permits.tryAcquire(TURN_MINUTES, TimeUnit.MINUTES)) {
                throw new IllegalStateException(
                        "Other listeners have held their share of the database's connections for " + TURN_MINUTES
                                + " minutes.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(
                    "The listener was interrupted while it waited for a database connection.", e);
        }
        try {
            deliver(held, message, session);
        } finally {
            permits.release();
        }
    }

    private void deliver(HeldMessage held, Message message, Session session) throws JMSException {
        if (terms != null) {
            transactions.expect(held);
        }
        if (terms == null
                || terms.definition.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRES_NEW) {
            listener.onMessage(message, session);
        } else {
            TransactionStatus status = terms.manager.getTransaction(terms.definition);
            try {
                listener.onMessage(message, session);
            } catch (JMSException | RuntimeException | Error e) {
                rollBack(terms.manager, status, e);
                throw e;
            }
            terms.manager.commit(status);
        }
        if (held.adopted && !held.committed) {
            throw new IllegalStateException(
                    "The listener's transaction was marked for rollback, so its message comes again.");
        }
    }

    private static void rollBack(PlatformTransactionManager manager, TransactionStatus status, Throwable cause) {
        try {
            manager.rollback(status);
        } catch (RuntimeException e) {
            cause.addSuppressed(e);
        }
    }
}
