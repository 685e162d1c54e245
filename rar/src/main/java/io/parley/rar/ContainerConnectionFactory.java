package io.parley.rar;

import io.parley.jms.Domain;
import io.parley.jms.Failures;
import io.parley.jms.session.ParleyConnection;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/** The connection factory that applications inject. Their definitions are applied when they first use it. */
public final class ContainerConnectionFactory
        implements QueueConnectionFactory, TopicConnectionFactory, Referenceable, Serializable {
    private static final long serialVersionUID = 1;

    private final ParleyManagedConnectionFactory factory;
    private final ConnectionManager manager;
    private @Nullable Reference reference;

    ContainerConnectionFactory(ParleyManagedConnectionFactory factory, ConnectionManager manager) {
        this.factory = factory;
        this.manager = manager;
    }

    @Override
    public Connection createConnection() throws JMSException {
        return createConnection(null, null);
    }

    @Override
    public Connection createConnection(@Nullable String user, @Nullable String password) throws JMSException {
        ConnectionFactory next = successor(ConnectionFactory.class);
        return next == null ? connect(Login.of(user, password), Domain.ANY) : next.createConnection(user, password);
    }

    @Override
    public QueueConnection createQueueConnection() throws JMSException {
        return createQueueConnection(null, null);
    }

    @Override
    public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password) throws JMSException {
        QueueConnectionFactory next = successor(QueueConnectionFactory.class);
        return next == null
                ? connect(Login.of(user, password), Domain.QUEUES)
                : next.createQueueConnection(user, password);
    }

    @Override
    public TopicConnection createTopicConnection() throws JMSException {
        return createTopicConnection(null, null);
    }

    @Override
    public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password) throws JMSException {
        TopicConnectionFactory next = successor(TopicConnectionFactory.class);
        return next == null
                ? connect(Login.of(user, password), Domain.TOPICS)
                : next.createTopicConnection(user, password);
    }

    @Override
    public JMSContext createContext() {
        return createContext(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(int sessionMode) {
        return createContext(null, null, sessionMode);
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password) {
        return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password, int sessionMode) {
        ConnectionFactory next = successor(ConnectionFactory.class);
        try {
            return next == null
                    ? connect(Login.of(user, password), Domain.ANY).asContext(sessionMode)
                    : next.createContext(user, password, sessionMode);
        } catch (JMSException e) {
            throw Failures.unchecked(e);
        }
    }

    @Override
    public @Nullable Reference getReference() {
        return reference;
    }

    @Override
    public void setReference(Reference reference) {
        this.reference = reference;
    }

    @Override
    public String toString() {
        return "Parley connection factory for "
                + Arrays.asList(factory.database(), factory.login(), factory.clientId());
    }

    ParleyManagedConnectionFactory settings() {
        return factory;
    }

    /**
     * Finds the factory that has replaced this one. Payara keeps handing out its first default factory, even after the
     * adapter has been deployed again.
     */
    @SuppressWarnings("BanJNDI") // a constant name
    private <F extends ConnectionFactory> @Nullable F successor(Class<F> type) {
        if (factory.isRunning() || !ServerSetup.isPayara()) {
            return null;
        }
        try {
            Object found = InitialContext.doLookup("jms/__defaultConnectionFactory");
            return found.getClass() != getClass() && found.toString().equals(toString()) ? type.cast(found) : null;
        } catch (NamingException none) {
            return null;
        }
    }

    private ParleyConnection connect(Login login, Domain domain) throws JMSException {
        try {
            Container container = factory.container();
            container.deploy(Thread.currentThread().getContextClassLoader());
            if (login.user() != null) {
                // A refusal inside the pool would cost the caller its transaction.
                container.connections.of(login);
            }
            ParleyConnection connection = (ParleyConnection) manager.allocateConnection(factory, login);
            connection.restrictTo(domain);
            ParleyManagedConnection.openedBy(connection, () -> connect(login, domain));
            return connection;
        } catch (BrokerException e) {
            throw Failures.checked(e);
        } catch (ResourceException e) {
            throw Failures.checked(Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .limit(16)
                    .filter(BrokerException.class::isInstance)
                    .map(BrokerException.class::cast)
                    .findFirst()
                    .orElseGet(() -> new BrokerException(
                            Errors.UNAVAILABLE, "The server gives no Parley connection: " + e.getMessage(), e)));
        }
    }
}
