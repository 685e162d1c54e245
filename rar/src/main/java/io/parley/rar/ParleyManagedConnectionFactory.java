package io.parley.rar;

import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/** Makes the connections that a server pools. The embedded broker checks no login, so all of them are alike. */
public class ParleyManagedConnectionFactory implements ManagedConnectionFactory, ResourceAdapterAssociation {
    private static final long serialVersionUID = 1;

    private @Nullable ParleyResourceAdapter adapter;
    private @Nullable String database;
    private transient @Nullable PrintWriter logWriter;

    public @Nullable String getDatabase() {
        return database;
    }

    public void setDatabase(@Nullable String database) {
        this.database = database;
    }

    @Override
    public Object createConnectionFactory(ConnectionManager manager) {
        return new ContainerConnectionFactory(this, manager);
    }

    @Override
    public Object createConnectionFactory() throws ResourceException {
        throw new NotSupportedException("Outside an application server, use io.parley.jndi.ParleyContextFactory.");
    }

    @Override
    public ManagedConnection createManagedConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo info)
            throws ResourceException {
        Container container = container();
        return new ParleyManagedConnection(container, databaseIn(container));
    }

    @Override
    @SuppressWarnings("rawtypes") // as the interface declares it
    public @Nullable ManagedConnection matchManagedConnections(
            Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo info) throws ResourceException {
        Container container = container();
        for (Object candidate : candidates) {
            if (candidate instanceof ParleyManagedConnection connection
                    && connection.isFor(container, databaseIn(container))) {
                return connection;
            }
        }
        return null;
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    @Override
    public @Nullable ResourceAdapter getResourceAdapter() {
        return adapter;
    }

    @Override
    public void setResourceAdapter(ResourceAdapter resourceAdapter) {
        adapter = (ParleyResourceAdapter) resourceAdapter;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ParleyManagedConnectionFactory factory
                && Objects.equals(adapter, factory.adapter)
                && Objects.equals(database, factory.database);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(database);
    }

    Container container() throws ResourceException {
        if (adapter == null) {
            throw new ResourceException("The connection factory belongs to no Parley resource adapter.");
        }
        return adapter.container();
    }

    private String databaseIn(Container container) {
        return database == null || database.isBlank() ? container.client.database() : database;
    }
}
