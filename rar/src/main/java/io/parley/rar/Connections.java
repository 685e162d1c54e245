package io.parley.rar;

import io.parley.jms.client.Client;
import io.parley.jms.remote.RemotePorts;
import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An adapter's ways to its broker: the embedded one, or one shared connection for each login. Thread-safe. */
final class Connections {
    private static final int MAX_LOGINS = 256;

    private final String url;
    private final Login own;
    private final Map<Login, Client> byLogin = new ConcurrentHashMap<>();
    private final @Nullable Client embedded;
    private volatile boolean closed;

    /** Starts an embedded broker now. A remote one is dialled when it is first needed. */
    Connections(String url, Login own) {
        this.url = url;
        this.own = own;
        this.embedded = RemotePorts.serves(url) ? null : Client.open(url);
    }

    boolean isRemote() {
        return embedded == null;
    }

    boolean isClosed() {
        return closed;
    }

    /** The caller must not close it. */
    Client of(Login login) {
        if (closed) {
            throw new BrokerException(Errors.UNAVAILABLE, "The Parley resource adapter has stopped.");
        }
        if (embedded != null) {
            return enter(embedded, login.or(own));
        }
        Client known = byLogin.get(login.or(own));
        return known == null || known.port().hasEnded() ? dial(login.or(own)) : known;
    }

    /**
     * The client for the server's own work. An embedded broker is used directly, whatever login applications are given.
     */
    Client ofHost() {
        return embedded == null || closed ? of(Login.ADAPTER) : embedded;
    }

    /** Those that are open now. */
    List<Port> ports() {
        return embedded != null
                ? List.of(embedded.port())
                : byLogin.values().stream()
                        .map(Client::port)
                        .filter(port -> !port.hasEnded())
                        .toList();
    }

    void close() {
        closed = true;
        if (embedded != null) {
            embedded.close();
        }
        List.copyOf(byLogin.keySet()).forEach(this::hangUp);
    }

    /** Checks the password each time, and keeps one port for as long as the login stays the same. */
    private Client enter(Client broker, Login login) {
        if (login.user() == null) {
            return broker;
        }
        Port entered = broker.port().shareAs(login.user(), login.password());
        Client kept = entered.sharesBranches(broker.port()) ? broker : byLogin.get(login);
        if (kept != null && kept.port().sharesBranches(entered)) {
            entered.close();
            return kept;
        }
        Client made = broker.with(entered);
        Client replaced = byLogin.put(login, made);
        if (replaced != null) {
            replaced.close();
        }
        return made;
    }

    private Client dial(Login login) {
        byLogin.values().removeIf(client -> client.port().hasEnded());
        if (byLogin.size() >= MAX_LOGINS) {
            throw new BrokerException(
                    Errors.LIMIT, "The adapter has its limit of " + MAX_LOGINS + " logins. Use fewer.");
        }
        Client opened = Client.open(url, login.user(), login.password());
        Client rival = byLogin.putIfAbsent(login, opened);
        if (rival != null) {
            opened.close();
        }
        if (closed) {
            hangUp(login);
        }
        return rival == null ? opened : rival;
    }

    private void hangUp(Login login) {
        Client client = byLogin.remove(login);
        if (client != null) {
            client.close();
        }
    }
}
