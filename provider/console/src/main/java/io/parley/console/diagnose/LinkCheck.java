package io.parley.console.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Hop;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Permission;
import io.parley.protocol.catalog.Quoting;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The endpoints at both ends of a route, their trust in each other, and then a real handshake. */
final class LinkCheck {
    private static final long PATIENCE_MILLIS = 15_000;

    /** A link that is down is dialled once a second, so a failure may be from before a repair. */
    private static final long RETRY_MILLIS = 1300;

    /** What the far instance calls this one, if it knows its certificate. */
    @Nullable
    String login;

    private final Side near;
    private final @Nullable Side far;
    private final String database;
    private final Definition.@Nullable Route route;

    LinkCheck(Side near, @Nullable Side far, String database, Definition.@Nullable Route route) {
        this.near = near;
        this.far = far;
        this.database = database;
        this.route = route;
    }

    /** Returns the instance that answered, if one did. */
    @Nullable
    UUID run(String service) {
        int before = near.count();
        checkState(near);
        Hop hop = near.count() > before ? null : dial(service);
        if (far != null) {
            Definition.Certificate own = certificateOf(near);
            login = own == null
                    ? null
                    : far.copyOf(own, BuiltIns.MASTER)
                            .map(copy -> loginOf(far, copy))
                            .map(Definition.Login::name)
                            .orElse(null);
        }
        if (hop == null || hop.instance() != null) {
            return hop == null ? null : hop.instance();
        }
        if (far != null) {
            checkState(far);
            checkTrust(near, far);
            checkTrust(far, near);
            checkPort(far);
        }
        if (near.count() == before) {
            near.error(
                    "link-down",
                    requireNonNullElse(
                            hop.obstacle(),
                            "Nothing answers at " + hop.address() + ". Check the address and the firewall."));
        }
        return null;
    }

    private Hop dial(String service) {
        long startNanos = System.nanoTime();
        while (true) {
            Hop hop = near.port.call(new Request.Probe(database, service, true));
            long waitedMillis = (System.nanoTime() - startNanos) / 1_000_000;
            if (hop.instance() != null || waitedMillis > (hop.obstacle() == null ? PATIENCE_MILLIS : RETRY_MILLIS)) {
                return hop;
            }
            LockSupport.parkNanos(20_000_000);
        }
    }

    private static void checkState(Side side) {
        Definition.NetworkEndpoint endpoint = side.endpoint();
        if (endpoint != null && endpoint.state() != Definition.EndpointState.STARTED) {
            side.error(
                    "endpoint-stopped",
                    "Endpoint '" + endpoint.name() + "' is " + endpoint.state() + ".",
                    BuiltIns.MASTER,
                    "ALTER ENDPOINT " + Quoting.name(endpoint.name()) + " STATE = STARTED");
        }
    }

    private void checkPort(Side side) {
        Definition.NetworkEndpoint endpoint = side.endpoint();
        Address address = route == null ? null : Address.parse(route.address());
        if (endpoint == null ^ near.endpoint() == null) {
            (endpoint == null ? side : near)
                    .error(
                            "no-endpoint",
                            "The instance has no endpoint, and the other has. Run parley pair, or CREATE ENDPOINT.");
        } else if (endpoint != null
                && route != null
                && address != null
                && endpoint.port() != 0
                && address.port() != endpoint.port()) {
            near.error(
                    "wrong-port",
                    "Route '" + route.name() + "' leads to port " + address.port()
                            + ", and the far endpoint listens on " + endpoint.port() + ".",
                    database,
                    "ALTER ROUTE " + Quoting.name(route.name()) + " WITH ADDRESS = "
                            + Quoting.text(new Address(address.host(), endpoint.port())));
        }
    }

    /** Whether the judge would let the peer in. */
    private static void checkTrust(Side judge, Side peer) {
        Definition.NetworkEndpoint endpoint = judge.endpoint();
        Definition.Certificate shown = certificateOf(peer);
        if (endpoint == null || shown == null) {
            return;
        }
        Definition.Certificate copy = judge.copyOf(shown, BuiltIns.MASTER).orElse(null);
        Definition.Login known = copy == null ? null : loginOf(judge, copy);
        String name =
                known == null ? "peer_" + shown.fingerprint().replace(":", "").substring(0, 12) : known.name();
        String grant = "GRANT CONNECT ON ENDPOINT::" + Quoting.name(endpoint.name()) + " TO " + Quoting.name(name);
        String make = "CREATE LOGIN " + Quoting.name(name) + " FROM CERTIFICATE "
                + Quoting.name(copy == null ? name : copy.name()) + "; " + grant;
        List<Definition.Grant> grants = judge.grants(
                        BuiltIns.MASTER, List.of(name), Permission.CONNECT, Kind.ENDPOINT, endpoint.name())
                .toList();
        if (!shown.isInDate(peer.health.nowMillis())) {
            peer.error(
                    "certificate-out-of-date",
                    "The endpoint's certificate '" + shown.name()
                            + "' is out of date. Create another, install it at the peers, and name it in ALTER ENDPOINT.");
        } else if (copy == null) {
            judge.error(
                    "peer-unknown",
                    "Database master lacks the other instance's certificate, whose SHA-256 is " + shown.fingerprint()
                            + ".",
                    BuiltIns.MASTER,
                    Side.create(name, "", shown) + "; " + make);
        } else if (known != null && !known.enabled()) {
            judge.error(
                    "login-disabled",
                    "The other instance's login '" + name + "' is disabled.",
                    BuiltIns.MASTER,
                    "ALTER LOGIN " + Quoting.name(name) + " ENABLE");
        } else if ((known == null || !known.controlsServer())
                && (grants.isEmpty() || grants.stream().anyMatch(Definition.Grant::denied))) {
            judge.error(
                    known == null ? "no-login" : "no-connect",
                    known == null
                            ? "The other instance's certificate '" + copy.name() + "' has no login."
                            : "The other instance's login '" + name + "' may not connect.",
                    BuiltIns.MASTER,
                    known == null ? make : grant);
        }
    }

    private static Definition.@Nullable Certificate certificateOf(Side side) {
        Definition.NetworkEndpoint endpoint = side.endpoint();
        return endpoint == null || endpoint.certificate() == null
                ? null
                : (Definition.Certificate) side.catalog.find(BuiltIns.MASTER, Kind.CERTIFICATE, endpoint.certificate());
    }

    private static Definition.@Nullable Login loginOf(Side side, Definition.Certificate certificate) {
        String owners = certificate.owner() != null
                        && side.catalog.find(BuiltIns.MASTER, Kind.USER, certificate.owner())
                                instanceof Definition.User user
                ? user.login()
                : null;
        return side.catalog.all(Catalog.INSTANCE, Kind.LOGIN, Definition.Login.class).stream()
                .filter(each -> certificate.name().equalsIgnoreCase(each.certificate())
                        || each.name().equalsIgnoreCase(owners))
                .findFirst()
                .orElse(null);
    }
}
