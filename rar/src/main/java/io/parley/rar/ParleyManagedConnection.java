package io.parley.rar;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.jms.client.Client;
import io.parley.jms.session.ParleyConnection;
import io.parley.jms.transaction.Enlistment;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** What the server pools and enlists. Applications hold handles to it, which are ordinary connections. */
final class ParleyManagedConnection implements ManagedConnection, LocalTransaction, ManagedConnectionMetaData {
    private final Container container;
    private final ParleyManagedConnectionFactory factory;
    private final Login login;
    private final ManagedResource resource;
    private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
    private final Set<Handle> handles = ConcurrentHashMap.newKeySet();
    private @Nullable PrintWriter logWriter;
    private @Nullable Client client;

    /** False in a pool with no transaction support. */
    private volatile boolean transactional;

    /** Opens a connection through the server's pool. */
    interface Opener {
        ParleyConnection open() throws JMSException;
    }

    /** The server may move a handle to another managed connection. */
    private static final class Handle implements Enlistment {
        final ParleyConnection connection;
        volatile ParleyManagedConnection owner;
        volatile @Nullable Opener opener;

        Handle(ParleyManagedConnection owner) {
            this.owner = owner;
            this.connection =
                    new ParleyConnection(owner.client().share(owner.client().database()), this);
        }

        @Override
        public long transaction() {
            ParleyManagedConnection pooled = owner;
            JtaWork work = pooled.transactional ? pooled.container.jta.work() : null;
            if (work == null) {
                return pooled.resource.use();
            }
            Port port = pooled.client().port();
            if (work.use(port) == Request.NO_TRANSACTION) {
                enlist();
            }
            if (work.use(port) == Request.NO_TRANSACTION) {
                throw Jta.over(null);
            }
            return work.use(port);
        }

        /** The connection was opened before this transaction. Opening another makes the server enlist the broker. */
        private void enlist() {
            try {
                if (opener != null) {
                    opener.open().close();
                }
            } catch (JMSException e) {
                owner.container.jta.setRollbackOnly();
                throw new BrokerException(
                        Errors.ROLLED_BACK, "The connection cannot join the JTA transaction. " + e.getMessage(), e);
            }
        }

        @Override
        public void closed() {
            owner.handles.remove(this);
            ConnectionEvent event = new ConnectionEvent(owner, ConnectionEvent.CONNECTION_CLOSED);
            event.setConnectionHandle(connection);
            owner.listeners.forEach(listener -> listener.connectionClosed(event));
        }
    }

    /** Connects only when it is used, so that recovery gets a resource while the broker is down. */
    ParleyManagedConnection(Container container, ParleyManagedConnectionFactory factory, Login login) {
        this.container = container;
        this.factory = factory;
        this.login = login;
        this.resource = new ManagedResource(container, login, () -> client().port());
    }

    /** Tells a connection how it was opened. */
    static void openedBy(ParleyConnection connection, Opener opener) {
        ((Handle) requireNonNull(connection.enlistment())).opener = opener;
    }

    boolean isFor(ParleyManagedConnectionFactory wanted, Login wantedLogin) {
        return factory.equals(wanted) && login.equals(wantedLogin);
    }

    /** A lost connection is dialled again, so only a refused login or a stopped adapter spoils one. */
    synchronized boolean isValid() {
        return !container.connections.isClosed()
                && (client == null || !client.port().hasEnded());
    }

    @Override
    public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo info)
            throws ResourceException {
        if (!login.equals(factory.loginOf(subject, info))) {
            throw new jakarta.resource.spi.SecurityException(
                    "The pool offered a connection of another login. Turn connection matching on.");
        }
        try {
            Handle handle = new Handle(this);
            handles.add(handle);
            return handle.connection;
        } catch (BrokerException e) {
            throw new ResourceException(e.getMessage(), e);
        }
    }

    @Override
    public void associateConnection(Object connection) throws ResourceException {
        if (!(connection instanceof ParleyConnection own && own.enlistment() instanceof Handle handle)) {
            throw new ResourceException(connection + " is not a managed connection of Parley's.");
        }
        handle.owner.handles.remove(handle);
        handle.owner = this;
        handles.add(handle);
    }

    @Override
    public void cleanup() throws ResourceException {
        resource.leaveTransaction();
        try {
            for (Handle handle : List.copyOf(handles)) {
                handles.remove(handle);
                handle.connection.invalidate();
            }
        } catch (JMSException e) {
            throw new ResourceException(e.getMessage(), e);
        }
    }

    @Override
    public void destroy() throws ResourceException {
        cleanup();
    }

    @Override
    public XAResource getXAResource() {
        transactional = true;
        return resource;
    }

    @Override
    public LocalTransaction getLocalTransaction() {
        transactional = true;
        return this;
    }

    @Override
    public void begin() throws ResourceException {
        local(port -> resource.beginLocal());
    }

    @Override
    public void commit() throws ResourceException {
        local(port -> resource.commitLocal());
    }

    @Override
    public void rollback() throws ResourceException {
        local(port -> port.call(new Request.Rollback(resource.leaveTransaction(), Request.Blame.FAILED)));
    }

    @Override
    public void addConnectionEventListener(ConnectionEventListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeConnectionEventListener(ConnectionEventListener listener) {
        listeners.remove(listener);
    }

    @Override
    public ManagedConnectionMetaData getMetaData() {
        return this;
    }

    @Override
    public String getEISProductName() {
        return "Parley";
    }

    @Override
    public String getEISProductVersion() {
        return "0.1";
    }

    @Override
    public int getMaxConnections() {
        return 0;
    }

    @Override
    public String getUserName() {
        return requireNonNullElse(login.user(), "");
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    private synchronized Client client() {
        if (client == null) {
            Client any = container.connections.of(login);
            client = any.as(
                    requireNonNullElse(factory.database(), any.database()),
                    factory.clientId() == null ? any.clientId() : factory.clientId());
        }
        return client;
    }

    private void local(Consumer<Port> step) throws ResourceException {
        try {
            step.accept(client().port());
        } catch (BrokerException e) {
            throw new LocalTransactionException(e.getMessage(), e);
        }
    }
}
