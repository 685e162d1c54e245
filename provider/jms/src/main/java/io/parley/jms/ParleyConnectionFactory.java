package io.parley.jms;

import io.parley.engine.port.Request;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Connections to the broker at a provider URL. An embedded broker starts with the first connection, and runs until
 * the factory and all connections are closed. It checks no user name or password. Thread-safe.
 */
public final class ParleyConnectionFactory implements ConnectionFactory, XAConnectionFactory, AutoCloseable {
    private final Supplier<Client> opener;
    private @Nullable Client kept;

    /** For a URL such as {@code file:DIR} or {@code mem:NAME}. */
    public ParleyConnectionFactory(String url) {
        this(() -> Client.open(url));
    }

    ParleyConnectionFactory(Supplier<Client> opener) {
        this.opener = opener;
    }

    @Override
    public synchronized ParleyConnection createConnection() throws JMSException {
        if (kept == null) {
            kept = Failures.classic(opener::get);
        }
        Client client = kept;
        return Failures.classic(() -> {
            client.port().call(new Request.ListEndpoints(client.database(), false, 0));
            return new ParleyConnection(client.share(client.database()), null);
        });
    }

    @Override
    public Connection createConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return createConnection();
    }

    @Override
    public XAConnection createXAConnection() throws JMSException {
        return createConnection();
    }

    @Override
    public XAConnection createXAConnection(@Nullable String user, @Nullable String password) throws JMSException {
        return createConnection();
    }

    @Override
    public JMSContext createContext() {
        return createContext(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(int sessionMode) {
        return Failures.simplified(() -> {
            ParleyConnection.checkMode(sessionMode);
            return createConnection().asContext(sessionMode);
        });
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
    public XAJMSContext createXAContext() {
        return Failures.simplified(() -> new ParleyXaContext(createConnection()));
    }

    @Override
    public XAJMSContext createXAContext(@Nullable String user, @Nullable String password) {
        return createXAContext();
    }

    /** Lets the broker stop once the open connections are closed. A later connection starts it again. */
    @Override
    public synchronized void close() {
        if (kept != null) {
            kept.close();
            kept = null;
        }
    }
}
