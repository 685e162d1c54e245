package io.parley.engine.link;

import static java.util.Objects.requireNonNull;

import io.parley.engine.state.NextHop;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.protocol.catalog.Address;
import io.parley.protocol.catalog.Definition.Database;
import io.parley.protocol.catalog.Definition.Route;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.NearMiss;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Matches a service against a database's routes (RTE-1 to RTE-5, RTE-9). */
public final class Router {
    private final State state;
    private final Turn turn;
    private final Map<String, List<Route>> routes = new HashMap<>();
    private final Map<String, Map<Optional<String>, List<Route>>> byService = new HashMap<>();
    private List<Database> databases = List.of();
    private long version = -1;

    public Router(State state, Turn turn) {
        this.state = state;
        this.turn = turn;
    }

    /**
     * @param routing the database whose routes apply
     * @param named whether the dialog itself names the broker, so that a missing service there is fatal (XMT-11)
     * @param spread picks among several brokers, the same way at each retry
     */
    public NextHop route(String routing, String service, @Nullable UUID broker, boolean named, int spread) {
        refresh();
        List<Route> matches = match(routing, service, broker, spread);
        for (Route route : matches) {
            if (route.mirror() != null) {
                return new NextHop.Remote(route.address(), route.mirror(), route.broker());
            }
        }
        NextHop local = null;
        for (Route route : matches) {
            if (route.address().equals(Route.LOCAL)) {
                local = local(routing, service, broker == null ? route.broker() : broker, named);
                if (local instanceof NextHop.Local) {
                    return local;
                }
            }
        }
        for (Route route : matches) {
            if (route.address().contains("://")) {
                return new NextHop.Remote(route.address(), null, broker == null ? route.broker() : broker);
            }
        }
        if (service.regionMatches(true, 0, "TCP://", 0, 6)
                && matches.stream().anyMatch(route -> route.address().equals(Route.TRANSPORT))) {
            Address address = Address.parse(service.substring(6).split("/", -1)[0]);
            if (address != null && address.port() != 0) {
                return new NextHop.Remote(address.toString(), null, broker);
            }
        }
        if (local == null && broker != null && local(routing, service, broker, named) instanceof NextHop.Local found) {
            return found;
        }
        return local != null
                ? local
                : new NextHop.Delayed("No route in database '" + routing + "' matches service '" + service
                        + "'. Add one with CREATE ROUTE." + hint(routing, service));
    }

    /** Whether a route that has not expired names the service, for this broker (RTE-3, steps 1 to 3). */
    public boolean names(String routing, String service, @Nullable UUID broker) {
        refresh();
        return match(routing, service, broker, 0).stream().anyMatch(route -> route.service() != null);
    }

    public List<UUID> brokers() {
        refresh();
        return databases.stream()
                .filter(Database::enabled)
                .map(Database::broker)
                .toList();
    }

    /** The database that has a broker id. */
    @Nullable
    Database database(UUID broker) {
        refresh();
        for (Database database : databases) {
            if (database.broker().equals(broker)) {
                return database;
            }
        }
        return null;
    }

    public static String disabled(Database database) {
        return "The broker of database '" + database.name() + "' is disabled. Enable it with ALTER DATABASE ["
                + database.name() + "] SET ENABLE_BROKER.";
    }

    private List<Route> match(String routing, String service, @Nullable UUID broker, int spread) {
        List<Route> exact = new ArrayList<>();
        List<Route> byName = new ArrayList<>();
        List<Route> byOtherId = new ArrayList<>();
        List<Route> any = new ArrayList<>();
        for (Route route : candidates(routing, service)) {
            if (route.expiresAtMillis() != 0 && route.expiresAtMillis() <= turn.nowMillis) {
                continue;
            }
            if (route.service() == null) {
                any.add(route);
            } else if (route.service().equals(service)) {
                (route.broker() == null ? byName : route.broker().equals(broker) ? exact : byOtherId).add(route);
            }
        }
        if (!exact.isEmpty() || !byName.isEmpty()) {
            return exact.isEmpty() ? byName : exact;
        }
        if (broker != null || byOtherId.isEmpty()) {
            return any;
        }
        List<UUID> ids = byOtherId.stream()
                .map(route -> requireNonNull(route.broker()))
                .distinct()
                .sorted()
                .toList();
        UUID chosen = ids.get(Math.floorMod(spread, ids.size()));
        byOtherId.removeIf(route -> !chosen.equals(route.broker()));
        return byOtherId;
    }

    private NextHop local(String first, String service, @Nullable UUID broker, boolean named) {
        Database disabled = null;
        NextHop.Local found = null;
        for (Database database : databases) {
            String key = Kind.DATABASE.key(database.name());
            boolean has = state.catalog.service(key, service) != null;
            if (broker == null ? has : database.broker().equals(broker) && (has || named)) {
                if (!database.enabled()) {
                    disabled = database;
                } else if (found == null || key.equals(first)) {
                    found = new NextHop.Local(key);
                }
            }
        }
        if (found != null) {
            return found;
        }
        if (disabled != null) {
            return new NextHop.Delayed(disabled(disabled));
        }
        return new NextHop.Delayed(
                broker != null && database(broker) == null
                        ? "No database of this instance has broker id " + broker
                                + ", and no route leads to it. Add one with CREATE ROUTE."
                        : "Service '" + service
                                + "' does not exist in this instance, and no route leads to it. Create it, or add a route with CREATE ROUTE."
                                + hint(first, service));
    }

    private String hint(String routing, String service) {
        List<String> names = new ArrayList<>();
        databases.forEach(
                database -> names.addAll(state.catalog.names(Kind.DATABASE.key(database.name()), Kind.SERVICE)));
        for (Route route : routesOf(routing)) {
            if (route.service() != null) {
                names.add(route.service());
            }
        }
        return NearMiss.hint(service, names);
    }

    /** The routes that name the service or none, so that matching costs the same with a thousand routes. */
    private List<Route> candidates(String database, String service) {
        Map<Optional<String>, List<Route>> index = byService.computeIfAbsent(
                database,
                key -> routesOf(key).stream()
                        .collect(Collectors.groupingBy(route -> Optional.ofNullable(route.service()))));
        List<Route> found = new ArrayList<>(index.getOrDefault(Optional.of(service), List.of()));
        found.addAll(index.getOrDefault(Optional.<String>empty(), List.of()));
        return found;
    }

    private List<Route> routesOf(String database) {
        return routes.computeIfAbsent(database, key -> state.catalog.all(key, Kind.ROUTE, Route.class));
    }

    private void refresh() {
        if (version != state.catalogVersion) {
            version = state.catalogVersion;
            routes.clear();
            byService.clear();
            databases = state.catalog.databases();
        }
    }
}
