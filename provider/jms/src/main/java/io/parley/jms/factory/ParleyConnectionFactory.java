package io.parley.jms.factory;

import static java.util.Objects.requireNonNullElse;

import io.parley.api.ParleyFactory;
import io.parley.jms.Domain;
import io.parley.jms.Failures;
import io.parley.jms.client.Client;
import io.parley.jms.remote.RemotePorts;
import io.parley.jms.session.ParleyConnection;
import io.parley.jms.session.ParleyXaContext;
import io.parley.protocol.Request;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueConnectionFactory;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicConnectionFactory;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Connections to the broker at a provider URL. An embedded broker starts with the first connection, and runs until the
 * factory and all connections are closed. Thread-safe.
 */
public final class ParleyConnectionFactory
        implements QueueConnectionFactory,
                TopicConnectionFactory,
                XAQueueConnectionFactory,
                XATopicConnectionFactory,
                ParleyFactory,
                Serializable {
    private static final long serialVersionUID = 1;

    private final String url;
    private final @Nullable String database;
    private final @Nullable String defaultUser;
    private final @Nullable String defaultPassword;
    private transient @Nullable Client kept;

    /** @param database null for the URL's */
    public ParleyConnectionFactory(
            String url, @Nullable String database, @Nullable String user, @Nullable String password) {
        this.url = url;
        this.database = database;
        this.defaultUser = user;
        this.defaultPassword = password;
    }

    @Override
    public Connection createConnection() throws JMSException {
        return connect(defaultUser, defaultPassword, Domain.ANY);
    }

    @Override
    public Connection createConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(user, password, Domain.ANY);
    }

    @Override
    public QueueConnection createQueueConnection() throws JMSException {
        return connect(defaultUser, defaultPassword, Domain.QUEUES);
    }

    @Override
    public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(user, password, Domain.QUEUES);
    }

    @Override
    public TopicConnection createTopicConnection() throws JMSException {
        return connect(defaultUser, defaultPassword, Domain.TOPICS);
    }

    @Override
    public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(user, password, Domain.TOPICS);
    }

    @Override
    public XAConnection createXAConnection() throws JMSException {
        return connect(defaultUser, defaultPassword, Domain.ANY);
    }

    @Override
    public XAConnection createXAConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return connect(user, password, Domain.ANY);
    }

    @Override
    public XAQueueConnection createXAQueueConnection() throws JMSException {
        return connect(defaultUser, defaultPassword, Domain.QUEUES);
    }

    @Override
    public XAQueueConnection createXAQueueConnection(@Nullable String user, @Nullable String password)
            throws JMSException {
        return connect(user, password, Domain.QUEUES);
    }

    @Override
    public XATopicConnection createXATopicConnection() throws JMSException {
        return connect(defaultUser, defaultPassword, Domain.TOPICS);
    }

    @Override
    public XATopicConnection createXATopicConnection(@Nullable String user, @Nullable String password)
            throws JMSException {
        return connect(user, password, Domain.TOPICS);
    }

    @Override
    public JMSContext createContext() {
        return createContext(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(int sessionMode) {
        return createContext(defaultUser, defaultPassword, sessionMode);
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password) {
        return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(@Nullable String user, @Nullable String password, int sessionMode) {
        return Failures.simplified(() -> {
            ParleyConnection.checkMode(sessionMode);
            return connect(user, password, Domain.ANY).asContext(sessionMode);
        });
    }

    @Override
    public XAJMSContext createXAContext() {
        return createXAContext(defaultUser, defaultPassword);
    }

    @Override
    public XAJMSContext createXAContext(@Nullable String user, @Nullable String password) {
        return Failures.simplified(() -> new ParleyXaContext(connect(user, password, Domain.ANY)));
    }

    /** Lets an embedded broker stop once the open connections are closed. A later connection starts it again. */
    @Override
    public synchronized void close() {
        if (kept != null) {
            kept.close();
            kept = null;
        }
    }

    Client open() {
        return open(defaultUser, defaultPassword);
    }

    private ParleyConnection connect(@Nullable String user, @Nullable String password, Domain domain)
            throws JMSException {
        return Failures.classic(() -> {
            ParleyConnection connection = new ParleyConnection(open(user, password), null, domain);
            Client client = connection.client;
            try {

                client.port().call(new Request.Use(client.database()));
                if (client.clientId() != null) {
                    connection.setClientID(client.clientId());
                }
                return connection;
            } catch (JMSException | RuntimeException e) {
                connection.close();
                throw e;
            }
        });
    }

    private Client open(@Nullable String user, @Nullable String password) {
        if (RemotePorts.serves(url)) {
            try (Client own = Client.open(url, user, password)) {
                return own.share(requireNonNullElse(database, own.database()));
            }
        }
        synchronized (this) {
            kept = kept == null ? Client.open(url) : kept;
            return (user == null || user.isEmpty()
                            ? kept.with(kept.port().share())
                            : kept.with(kept.port().shareAs(user, password)))
                    .as(requireNonNullElse(database, kept.database()), kept.clientId());
        }
    }
}
