package io.parley.rar;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.jms.Enlistment;
import io.parley.jms.ParleyConnection;
import io.parley.jms.ParleyXaResource;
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
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** What the server pools and enlists. Applications hold handles to it, which are ordinary connections. */
final class ParleyManagedConnection implements ManagedConnection, LocalTransaction, ManagedConnectionMetaData {
    private final Container container;
    private final String database;
    private final Port port;
    private final ParleyXaResource resource;
    private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
    private final Set<Handle> handles = ConcurrentHashMap.newKeySet();
    private @Nullable PrintWriter logWriter;

    /** The server may move a handle to another managed connection. */
    private static final class Handle implements Enlistment {
        final ParleyConnection connection;
        volatile ParleyManagedConnection owner;

        Handle(ParleyManagedConnection owner) {
            this.owner = owner;
            this.connection = new ParleyConnection(owner.container.client.share(owner.database), this);
        }

        @Override
        public ParleyXaResource resource() {
            return owner.resource;
        }

        @Override
        public boolean isTransactionOver() {
            return owner.container.jta.isOver();
        }

        @Override
        public void closed() {
            owner.handles.remove(this);
            ConnectionEvent event = new ConnectionEvent(owner, ConnectionEvent.CONNECTION_CLOSED);
            event.setConnectionHandle(connection);
            owner.listeners.forEach(listener -> listener.connectionClosed(event));
        }
    }

    ParleyManagedConnection(Container container, String database) {
        this.container = container;
        this.database = database;
        this.port = container.client.port();
        this.resource = new ParleyXaResource(port, container.jta::keeper);
    }

    boolean isFor(Container wanted, String wantedDatabase) {
        return container == wanted && database.equals(wantedDatabase);
    }

    @Override
    public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo info)
            throws ResourceException {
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
        resource.useLocal(Request.NO_TRANSACTION);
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
        return resource;
    }

    @Override
    public LocalTransaction getLocalTransaction() {
        return this;
    }

    @Override
    public void begin() throws ResourceException {
        local(() -> resource.useLocal(port.call(new Request.Begin(container.jta.keeper(), false))));
    }

    @Override
    public void commit() throws ResourceException {
        local(() -> port.call(new Request.Commit(leaveLocal())));
    }

    @Override
    public void rollback() throws ResourceException {
        local(() -> port.call(new Request.Rollback(leaveLocal(), Request.Blame.FAILED)));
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
        return "";
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    private long leaveLocal() {
        long transaction = resource.transaction();
        resource.useLocal(Request.NO_TRANSACTION);
        return transaction;
    }

    private static void local(Runnable step) throws ResourceException {
        try {
            step.run();
        } catch (BrokerException e) {
            throw new LocalTransactionException(e.getMessage(), e);
        }
    }
}
