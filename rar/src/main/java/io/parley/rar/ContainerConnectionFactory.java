package io.parley.rar;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.jms.Failures;
import io.parley.jms.ParleyConnection;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.io.Serializable;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/** The connection factory that applications inject. Their definitions are applied when they first use it. */
public final class ContainerConnectionFactory implements ConnectionFactory, Referenceable, Serializable {
    private static final long serialVersionUID = 1;

    private final ParleyManagedConnectionFactory factory;
    private final ConnectionManager manager;
    private @Nullable Reference reference;

    ContainerConnectionFactory(ParleyManagedConnectionFactory factory, ConnectionManager manager) {
        this.factory = factory;
        this.manager = manager;
    }

    @Override
    public ParleyConnection createConnection() throws JMSException {
        try {
            factory.container().deploy(Thread.currentThread().getContextClassLoader());
            return (ParleyConnection) manager.allocateConnection(factory, null);
        } catch (BrokerException e) {
            throw Failures.checked(e);
        } catch (ResourceException e) {
            throw Failures.checked(new BrokerException(
                    Errors.UNAVAILABLE, "The server gives no Parley connection: " + e.getMessage(), e));
        }
    }

    @Override
    public Connection createConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return createConnection();
    }

    @Override
    public JMSContext createContext() {
        return createContext(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(int sessionMode) {
        try {
            return createConnection().asContext(sessionMode);
        } catch (JMSException e) {
            throw Failures.unchecked(e);
        }
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password) {
        return createContext();
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password, int sessionMode) {
        return createContext(sessionMode);
    }

    @Override
    public @Nullable Reference getReference() {
        return reference;
    }

    @Override
    public void setReference(Reference reference) {
        this.reference = reference;
    }
}
