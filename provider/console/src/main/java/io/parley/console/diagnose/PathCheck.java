package io.parley.console.diagnose;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Hop;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.NearMiss;
import io.parley.protocol.catalog.Quoting;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks the way that a new dialog would take, as far as the instances at hand show it. */
final class PathCheck {
    private final Side near;
    private final @Nullable Side far;
    private final Diagnosis.Path path;
    private final String database;

    PathCheck(Side near, @Nullable Side far, Diagnosis.Path path) {
        this.near = near;
        this.far = far;
        this.path = path;
        this.database = near.catalog.requireDatabase(path.database());
    }

    void run() {
        Definition.Service from = near.catalog.service(database, path.from());
        if (from == null || near.catalog.contract(database, path.contract()) == null) {
            near.error(
                    from == null ? "no-service" : "no-contract",
                    from == null
                            ? near.catalog.missing(database, Kind.SERVICE, path.from())
                            : near.catalog.missing(database, Kind.CONTRACT, path.contract()));
            return;
        }
        near.checkEnabled(database);
        near.checkQueue(database, requireNonNull(near.catalog.queue(database, from.queue())));
        Hop hop = near.port.call(new Request.Probe(database, path.to(), false));
        if (hop.database() != null) {
            checkTarget(near, hop.database());
            new DialogSecurityCheck(near, database, path).checkLocal(hop.database());
        } else if (hop.address() == null) {
            explainNoRoute(String.valueOf(hop.obstacle()));
        } else {
            checkRemote(hop, hop.address());
        }
    }

    private Stream<Definition.Route> routes() {
        return near.catalog.all(database, Kind.ROUTE, Definition.Route.class).stream();
    }

    private void explainNoRoute(String obstacle) {
        Definition.Route expired = routes().filter(route -> path.to().equals(route.service())
                        && route.expiresAtMillis() != 0
                        && route.expiresAtMillis() <= System.currentTimeMillis())
                .findFirst()
                .orElse(null);
        String misspelt = NearMiss.of(
                path.to(),
                routes().map(Definition.Route::service).filter(Objects::nonNull).toList());
        boolean there = far != null && !far.homesOf(path.to()).isEmpty();
        Definition.NetworkEndpoint endpoint = far == null ? null : far.endpoint();
        String unused = "To "
                + UUID.nameUUIDFromBytes(path.to().getBytes(UTF_8)).toString().substring(0, 8);
        int before = near.count();
        near.homesOf(path.to()).forEach(near::checkEnabled);
        if (near.count() > before) {
            return;
        }
        if (expired != null) {
            near.error(
                    "route-expired",
                    "Route '" + expired.name() + "' expired at " + Instant.ofEpochMilli(expired.expiresAtMillis())
                            + ".",
                    database,
                    "DROP ROUTE " + Quoting.name(expired.name()) + "; " + route(expired.name(), expired.address())
                            + (expired.broker() == null ? "" : ", BROKER_INSTANCE = " + Quoting.text(expired.broker()))
                            + (expired.mirror() == null ? "" : ", MIRROR_ADDRESS = " + Quoting.text(expired.mirror()))
                            + (expired.keepConnected() ? ", KEEP_CONNECTED = ON" : ""));
        } else if (misspelt != null
                && there
                && misspelt.equalsIgnoreCase(path.to())
                && requireNonNull(far).homesOf(misspelt).isEmpty()) {
            String route = routes().filter(each -> misspelt.equals(each.service()))
                    .findFirst()
                    .orElseThrow()
                    .name();
            near.error(
                    "route-misspelt",
                    "Route '" + route + "' names '" + misspelt + "', and the service is '" + path.to()
                            + "'. These names compare exactly.",
                    database,
                    "ALTER ROUTE " + Quoting.name(route) + " WITH SERVICE_NAME = " + Quoting.text(path.to()));
        } else if (!near.homesOf(path.to()).isEmpty()) {
            near.error("no-route", obstacle, database, route(unused, Definition.Route.LOCAL));
        } else if (there
                && endpoint != null
                && endpoint.port() != 0
                && !endpoint.host().matches("0\\.0\\.0\\.0|::")) {
            near.error(
                    "no-route",
                    "No route in database '" + database + "' leads to '" + path.to() + "', which the far instance has.",
                    database,
                    route(unused, new Address(endpoint.host(), endpoint.port()).toString()));
        } else {
            near.error(
                    "no-route",
                    obstacle
                            + (far == null || there
                                    ? ""
                                    : " The far instance lacks it too." + NearMiss.hint(path.to(), far.services())));
        }
    }

    private String route(String name, String address) {
        return "CREATE ROUTE " + Quoting.name(name) + " WITH SERVICE_NAME = " + Quoting.text(path.to()) + ", ADDRESS = "
                + Quoting.text(address);
    }

    private void checkRemote(Hop hop, String address) {
        Definition.Route route = routes().filter(each -> each.address().equals(address)
                        && (each.service() == null || path.to().equals(each.service())))
                .findFirst()
                .orElse(null);
        LinkCheck link = new LinkCheck(near, far, database, route);
        UUID answered = link.run(path.to());
        DialogSecurityCheck security = new DialogSecurityCheck(near, database, path);
        security.checkInitiator();
        if (far == null) {
            return;
        }
        Hop inside = far.port.call(new Request.Probe(BuiltIns.MSDB, path.to(), false));
        List<String> homes = far.homesOf(path.to());
        if (homes.isEmpty()) {
            far.error(
                    "no-service",
                    "No database of the far instance has service '" + path.to() + "'."
                            + NearMiss.hint(path.to(), far.services()));
            return;
        }
        String home = homes.stream()
                .filter(each ->
                        requireNonNull(far.catalog.database(each)).broker().equals(hop.broker()))
                .findFirst()
                .orElse(requireNonNullElse(inside.database(), homes.get(0)));
        Definition.Database target = requireNonNull(far.catalog.database(home));
        boolean forwarded = answered != null && !answered.equals(far.instance);
        if (far.instance.equals(answered)
                && route != null
                && hop.broker() != null
                && !hop.broker().equals(target.broker())) {
            near.error(
                    "wrong-broker-id",
                    "Route '" + route.name() + "' names broker " + hop.broker() + ", and the service's database has "
                            + target.broker() + ".",
                    database,
                    "ALTER ROUTE " + Quoting.name(route.name()) + " WITH BROKER_INSTANCE = "
                            + Quoting.text(target.broker()));
        } else if (inside.database() == null && hop.broker() == null && target.enabled()) {
            far.error(
                    "no-inbound-route",
                    "The routes of msdb, which incoming messages follow, do not lead to the local service '" + path.to()
                            + "'.",
                    BuiltIns.MSDB,
                    route("In " + home, Definition.Route.LOCAL));
        }
        checkTarget(far, home);

        if (forwarded) {
            near.warning(
                    "other-instance",
                    "Instance " + answered + " answers at " + address + ", and the far one is " + far.instance
                            + ". Unless that is a forwarder, correct the route. If it is, diagnose from its msdb too; a dialog through it needs a binding, or SEND for public.",
                    database,
                    null);
        }
        if (!security.checkTarget(far, home) && far.endpoint() != null && !forwarded && link.login != null) {
            security.checkSend(far, home, link.login);
        }
    }

    private void checkTarget(Side side, String home) {
        Definition.Service service = requireNonNull(side.catalog.service(home, path.to()));
        side.checkEnabled(home);
        side.checkQueue(home, requireNonNull(side.catalog.queue(home, service.queue())));
        Definition.Contract ours = requireNonNull(near.catalog.contract(database, path.contract()));
        Definition.Contract theirs = side.catalog.contract(home, path.contract());
        String accept =
                "ALTER SERVICE " + Quoting.name(service.name()) + " (ADD CONTRACT " + Quoting.name(ours.name()) + ")";
        StringBuilder missing = new StringBuilder();
        for (Definition.Usage usage : ours.usages()) {
            Definition.MessageType own = requireNonNull(near.catalog.messageType(database, usage.type()));
            Definition.MessageType other = side.catalog.messageType(home, usage.type());
            String definition = " MESSAGE TYPE " + Quoting.name(own.name()) + " VALIDATION = "
                    + (own.collection() == null ? own.validation() : Definition.Validation.WELL_FORMED_XML);
            if (other == null) {
                missing.append("CREATE").append(definition).append("; ");
            } else if (other.validation() != own.validation() && other.validation() != Definition.Validation.NONE) {
                side.warning(
                        "validation-differs",
                        "Message type '" + own.name() + "' has validation " + own.validation()
                                + " at the initiator, and " + other.validation() + " at the target.",
                        home,
                        "ALTER" + definition);
            }
        }
        if (theirs == null) {
            side.error(
                    "no-contract",
                    side.catalog.missing(home, Kind.CONTRACT, path.contract()),
                    home,
                    missing + "CREATE CONTRACT " + Quoting.name(ours.name()) + " (" + usagesOf(ours) + "); " + accept);
        } else if (!Set.copyOf(theirs.usages()).equals(Set.copyOf(ours.usages()))) {
            side.error(
                    "contracts-differ",
                    "Contract '" + ours.name() + "' is (" + usagesOf(ours) + ") at the initiator, and ("
                            + usagesOf(theirs)
                            + ") at the target. A contract cannot be altered: drop one, and create it again.");
        } else if (!service.contracts().contains(ours.name())) {
            side.error(
                    "contract-not-accepted",
                    "Service '" + service.name() + "' does not accept contract '" + ours.name() + "'; it accepts "
                            + service.contracts() + ".",
                    home,
                    accept);
        }
    }

    private static String usagesOf(Definition.Contract contract) {
        return contract.usages().stream()
                .map(usage -> Quoting.name(usage.type()) + " SENT BY " + usage.sentBy())
                .collect(Collectors.joining(", "));
    }
}
