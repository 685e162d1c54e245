package io.parley.jms.session;

import io.parley.jms.Domain;
import io.parley.jms.Failures;
import io.parley.jms.transaction.ParleyXaResource;
import jakarta.jms.JMSException;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicSession;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XATopicSession;
import javax.transaction.xa.XAResource;

/** A session whose transactions a transaction manager runs. Outside one, each operation commits by itself. */
final class ParleyXaSession extends ParleySession implements XAQueueSession, XATopicSession {
    private final ParleyXaResource resource;

    ParleyXaSession(ParleyConnection connection, Domain domain, ParleyXaResource resource) {
        super(connection, AUTO_ACKNOWLEDGE, domain, resource::believedTransaction);
        this.resource = resource;
    }

    @Override
    public Session getSession() {
        return this;
    }

    @Override
    public QueueSession getQueueSession() {
        return this;
    }

    @Override
    public TopicSession getTopicSession() {
        return this;
    }

    @Override
    public XAResource getXAResource() {
        return resource;
    }

    @Override
    public boolean getTransacted() {
        return true;
    }

    @Override
    public int getAcknowledgeMode() throws JMSException {
        Failures.classicRun(this::checkOpen);
        return SESSION_TRANSACTED;
    }

    @Override
    public void commit() throws JMSException {
        throw managedElsewhere();
    }

    @Override
    public void rollback() throws JMSException {
        throw managedElsewhere();
    }

    private static JMSException managedElsewhere() {
        return new TransactionInProgressException("Only the transaction manager can end an XA session's transaction.");
    }
}
