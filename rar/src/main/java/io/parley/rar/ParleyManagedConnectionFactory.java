package io.parley.rar;

import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import jakarta.resource.spi.ValidatingManagedConnectionFactory;
import jakarta.resource.spi.security.PasswordCredential;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/** Makes the connections that a server pools. Their login is the container's, the caller's, this factory's or the adapter's. */
public class ParleyManagedConnectionFactory
        implements ManagedConnectionFactory, ValidatingManagedConnectionFactory, ResourceAdapterAssociation {
    private static final long serialVersionUID = 1;

    private @Nullable ParleyResourceAdapter adapter;
    private @Nullable String database;
    private @Nullable String userName;
    private @Nullable String password;
    private @Nullable String clientId;
    private transient @Nullable PrintWriter logWriter;

    /** For {@code jakarta.jms.QueueConnectionFactory}: servers tell an adapter's definitions apart by class. */
    public static class ForQueues extends ParleyManagedConnectionFactory {
        private static final long serialVersionUID = 1;
    }

    /** For {@code jakarta.jms.TopicConnectionFactory}. */
    public static class ForTopics extends ParleyManagedConnectionFactory {
        private static final long serialVersionUID = 1;
    }

    public @Nullable String getDatabase() {
        return database;
    }

    public void setDatabase(@Nullable String database) {
        this.database = database;
    }

    public @Nullable String getUserName() {
        return userName;
    }

    public void setUserName(@Nullable String userName) {
        this.userName = userName;
    }

    public @Nullable String getPassword() {
        return password;
    }

    public void setPassword(@Nullable String password) {
        this.password = password;
    }

    public @Nullable String getClientId() {
        return clientId;
    }

    public void setClientId(@Nullable String clientId) {
        this.clientId = clientId;
    }

    /** The name under which WildFly passes on an annotation's login. */
    public void setUser(@Nullable String user) {
        userName = user == null || user.isBlank() ? userName : user;
    }

    public @Nullable String getUser() {
        return userName;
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
        return new ParleyManagedConnection(container(), this, loginOf(subject, info));
    }

    @Override
    @SuppressWarnings("rawtypes") // as the interface declares it
    public @Nullable ManagedConnection matchManagedConnections(
            Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo info) {
        Login login = loginOf(subject, info);
        for (Object candidate : candidates) {
            if (candidate instanceof ParleyManagedConnection connection
                    && connection.isFor(this, login)
                    && connection.isValid()) {
                return connection;
            }
        }
        return null;
    }

    @Override
    @SuppressWarnings("rawtypes") // as the interface declares it
    public Set getInvalidConnections(Set candidates) {
        Set<Object> invalid = new HashSet<>();
        for (Object candidate : candidates) {
            if (candidate instanceof ParleyManagedConnection connection && !connection.isValid()) {
                invalid.add(candidate);
            }
        }
        return invalid;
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
                && Objects.equals(database, factory.database)
                && login().equals(factory.login())
                && Objects.equals(clientId, factory.clientId);
    }

    @Override
    public int hashCode() {
        return Objects.hash(database, userName, clientId);
    }

    Container container() throws ResourceException {
        if (adapter == null) {
            throw new ResourceException("The connection factory belongs to no Parley resource adapter.");
        }
        return adapter.container();
    }

    boolean isRunning() {
        return adapter != null && adapter.isRunning();
    }

    Login login() {
        return Login.of(userName, password);
    }

    @Nullable
    String database() {
        return database == null || database.isBlank() ? null : database;
    }

    @Nullable
    String clientId() {
        return clientId == null || clientId.isBlank() ? null : clientId;
    }

    Login loginOf(@Nullable Subject subject, @Nullable ConnectionRequestInfo info) {
        Login asked = (info instanceof Login login ? login : Login.ADAPTER).or(login());
        for (PasswordCredential credential : subject == null
                ? Set.<PasswordCredential>of()
                : subject.getPrivateCredentials(PasswordCredential.class)) {
            if (credential.getManagedConnectionFactory() == null || equals(credential.getManagedConnectionFactory())) {
                Login given = Login.of(
                        credential.getUserName(),
                        credential.getPassword() == null ? null : new String(credential.getPassword()));
                // Payara makes a subject out of the factory's own login, which must not override the caller's.
                return given.equals(login()) ? asked : given.or(asked);
            }
        }
        return asked;
    }
}
