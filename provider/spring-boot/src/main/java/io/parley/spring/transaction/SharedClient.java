package io.parley.spring.transaction;

import static java.util.Objects.requireNonNull;

import io.parley.jms.client.Client;
import io.parley.jms.remote.RemotePorts;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.net.URL;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The application's one connection to its broker, which all JMS connections share. Thread-safe. */
public final class SharedClient implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SharedClient.class);

    /** The wait after a refused login. With quicker retries the broker would lock the login out. */
    private static final long LOGIN_RETRY_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Enough for a failover. Callers that waited longer would hold every database connection, and hold up a shutdown. */
    private static final long OUTAGE_MILLIS = 5000;

    private final String url;
    private final @Nullable String user;
    private final @Nullable String password;
    private final List<URL> definitions;
    private volatile @Nullable Client client;
    private volatile @Nullable BrokerException refusal;
    private volatile long refusedNanos;
    private volatile boolean closed;

    /** Connects, and applies the definitions. Only a server that is down is waited for; any other failure is thrown. */
    public SharedClient(String url, @Nullable String user, @Nullable String password, List<URL> definitions) {
        this.url = url;
        this.user = user == null || user.isEmpty() ? null : user;
        this.password = password;
        this.definitions = definitions;
        try {
            get();
        } catch (BrokerException e) {
            if (!RemotePorts.serves(url)
                    || (e.number() != Errors.UNAVAILABLE && e.number() != Errors.CONNECTION_LOST)) {
                throw e;
            }
            LOG.warn("{} The application starts without its broker, and goes on trying.", e.getMessage());
        }
    }

    /** The caller must not close it. */
    public Client get() {
        Client known = client;
        if (closed) {
            throw new BrokerException(Errors.UNAVAILABLE, "The application is shutting down.");
        }
        if (known != null && !known.port().hasEnded()) {
            return known;
        }
        BrokerException refused = refusal;
        if (refused != null && System.nanoTime() - refusedNanos < LOGIN_RETRY_NANOS) {
            throw new BrokerException(refused.number(), refused.getMessage());
        }
        try {
            return keep(known, RemotePorts.serves(url) ? prepared(open(user, password)) : embedded());
        } catch (BrokerException e) {
            if (e.number() == Errors.LOGIN_FAILED) {
                refusedNanos = System.nanoTime();
                refusal = e;
            }
            throw e;
        }
    }

    boolean isOwnLogin(@Nullable String name, @Nullable String secret) {
        return name == null || name.isEmpty() || (name.equals(user) && Objects.equals(secret, password));
    }

    /** A connection of its own, which the caller closes. */
    Client open(@Nullable String name, @Nullable String secret) {
        if (RemotePorts.serves(url)) {
            Client opened = Client.open(url, name, secret);
            if (!Client.check(url).options().containsKey("reconnectTimeout")) {
                opened.port().failFastAfter(OUTAGE_MILLIS);
            }
            return opened;
        }
        try (Client host = Client.open(url)) {
            return host.with(host.port().shareAs(requireNonNull(name), secret));
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (client != null) {
            client.close();
        }
        client = null;
    }

    /** The definitions are applied with the host's rights, since they may create the application's login. */
    private Client embedded() {
        try (Client host = prepared(Client.open(url))) {
            return host.with(user == null ? host.port().share() : host.port().shareAs(user, password));
        }
    }

    private Client prepared(Client opened) {
        try {
            definitions.forEach(opened::deploy);
            opened.port().call(new Request.Use(opened.database()));
            return opened;
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    /** Threads dial side by side, so that none waits for another's timeout. */
    private synchronized Client keep(@Nullable Client replaced, Client opened) {
        if (closed || !Objects.equals(client, replaced)) {
            opened.close();
            return get();
        }
        client = opened;
        return opened;
    }
}
