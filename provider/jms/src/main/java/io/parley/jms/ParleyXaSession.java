package io.parley.jms;

import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.XASession;
import javax.transaction.xa.XAResource;

/** A session whose transactions a transaction manager runs. Outside one, each operation commits by itself. */
final class ParleyXaSession extends ParleySession implements XASession {
    private final ParleyXaResource resource;

    ParleyXaSession(ParleyConnection connection, ParleyXaResource resource) {
        super(connection, AUTO_ACKNOWLEDGE, resource::transaction);
        this.resource = resource;
    }

    @Override
    public Session getSession() {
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
