package io.parley.jms.session;

import io.parley.jms.Failures;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAResource;

/** The simplified API under a transaction manager. */
public final class ParleyXaContext extends ParleyContext implements XAJMSContext {
    public ParleyXaContext(ParleyConnection connection) {
        super(connection, AUTO_ACKNOWLEDGE, new AtomicInteger(1));
    }

    @Override
    ParleySession newSession() throws JMSException {
        return (ParleySession) connection.createXASession();
    }

    @Override
    public JMSContext getContext() {
        return this;
    }

    @Override
    public XAResource getXAResource() {
        return Failures.simplified(() -> ((XASession) session()).getXAResource());
    }
}
