package io.parley.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.engine.catalog.Definition;
import io.parley.engine.link.Frame;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Progress;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds where an endpoint's messages go next, and joins the link that leads there. */
final class NextHops {
    private final Core core;

    NextHops(Core core) {
        this.core = core;
    }

    static String notDialledIn(Router.Remote way) {
        return "The route leads to " + way.address() + ", which is not connected. The messages go when it dials in.";
    }

    static String noPrincipal(Link link, Router.Remote way) {
        return "Neither address of the mirrored route has broker " + way.broker() + " enabled."
                + Stream.of(link, requireNonNull(link.twin))
                        .filter(each -> !each.isUp())
                        .map(each -> " " + each.status())
                        .collect(Collectors.joining());
    }

    Router.Way find(Endpoint endpoint, Flight flight) {
        EndpointInfo info = endpoint.info;
        flight.hold = null;
        Definition.Database own = core.state.databaseOf(endpoint);
        if (!own.enabled()) {
            return new Router.Delayed(Router.disabled(own));
        }
        if (core.state.instance.equals(info.farInstance())) {
            // The far endpoint is found by its conversation, even if its service or database has gone.
            return new Router.Local(info.database());
        }
        Link back = info.initiator() ? null : core.links.to(info.peer());
        if (back != null) {
            flight.toBroker = info.farBroker();
            core.transmitter.use(endpoint, flight, back);
            return new Router.Remote(back.label(), null, info.farBroker());
        }
        if (!core.router.names(info.database(), info.farService(), info.routedBroker())
                && core.dynamicRouting.holds(info.database(), info.farService(), DynamicRouting.MISSING_ROUTE)) {
            return new Router.Delayed(DynamicRouting.WAITING);
        }
        Router.Way way = core.router.route(
                info.database(), info.farService(), info.routedBroker(), true, Transmitter.spread(info));
        if (way instanceof Router.Remote remote) {
            return join(endpoint, flight, remote);
        }
        String obstacle = null;
        if (!info.initiator()) {
            obstacle = requireNonNullElse(
                    core.history.whyStopped(info.peer()),
                    "The instance of '" + info.farService()
                            + "' is not connected, and no route leads to it. The messages go when it connects again.");
        } else if (way instanceof Router.Local local) {
            obstacle = info.farInstance() == null
                    ? core.secrecy.localObstacle(info, local.database())
                    : "The dialog is with instance " + info.farInstance()
                            + ", and no route leads there. Add one with CREATE ROUTE.";
        }
        return obstacle == null ? way : new Router.Delayed(obstacle);
    }

    /**
     * The connection for a route, or null if its peer has not dialled in. Of a mirrored route's two, the one in use
     * stays until only the other claims the broker (RTE-10).
     */
    @Nullable
    Link linkOf(Router.Remote way, @Nullable Link inUse) {
        if (way.address().startsWith(Definition.Route.PEER)) {
            return core.links.to(way.address().substring(Definition.Route.PEER.length()));
        }
        Link first = core.links.dialled(way.address());
        if (way.mirror() == null) {
            return first;
        }
        Link second = core.links.dialled(way.mirror());
        first.twin = second;
        second.twin = first;
        Link current = inUse == second ? second : first;
        Link other = requireNonNull(current.twin);
        return !claims(current, way) && claims(other, way) ? other : current;
    }

    /** Before a dialog's first message leaves, records where it goes: a retry must not begin it in a second place (RTE-6). */
    void pin(Endpoint endpoint, Flight flight, Link link) {
        if (endpoint.info.farInstance() == null) {
            core.emit(new Change.EndpointPut(endpoint.info.withPeer(link.instance, link.peer, flight.toBroker)));
        }
    }

    /** The instance that was sent the first message has not taken it, so the dialog is free to go elsewhere. */
    void turnedAway(Endpoint endpoint, Link link, Frame.Refusal refusal) {
        UUID broker = refusal.forwards() && refusal.broker() != null ? refusal.broker() : null;
        core.emit(new Change.EndpointPut(endpoint.info.withPeer(null, null, broker)));
        if (!refusal.forwards()) {
            return;
        }
        if (link.carrier == null) {
            core.circuits.over(link, Circuits.purpose(endpoint.info.farService(), endpoint.info.routedBroker(), null));
            core.transmitter.retry(endpoint);
        } else {
            core.links.close(link, "The service has moved on from the circuit's end.");
        }
    }

    private Router.Way join(Endpoint endpoint, Flight flight, Router.Remote way) {
        String obstacle = core.transportCatalog.obstacle();
        if (obstacle == null && endpoint.info.initiator() && !endpoint.progress.has(Progress.FIRST_ACKED)) {
            obstacle = core.secrecy.prepare(endpoint);
        }
        Link link = obstacle == null ? linkOf(way, flight.link) : null;
        if (link == null) {
            return new Router.Delayed(obstacle == null ? notDialledIn(way) : obstacle);
        }
        EndpointInfo info = endpoint.info;
        flight.toBroker = way.broker();
        if (way.mirror() != null && !claims(link, way)) {
            flight.hold = noPrincipal(link, way);
        } else if (link.isUp() && info.farInstance() == null) {
            link = link.wanted.getOrDefault(Circuits.purpose(info.farService(), way.broker(), null), link);
        } else if (link.isUp() && !requireNonNull(info.farInstance()).equals(link.instance)) {
            Link used = flight.link;
            link = used != null && used.carrier == link && info.farInstance().equals(used.instance)
                    ? used
                    : core.circuits.over(link, Circuits.purpose(info.farService(), way.broker(), info.farInstance()));
        }
        core.transmitter.use(endpoint, flight, link);
        if (link.isUp() && flight.hold == null && info.farInstance() != null) {
            follow(endpoint, flight, link);
        }
        return way;
    }

    /** This side's own route now leads to the far instance another way. The far side learns it from the next frame. */
    private void follow(Endpoint endpoint, Flight flight, Link link) {
        EndpointInfo info = endpoint.info;
        if (!requireNonNull(link.instance).equals(info.farInstance())) {
            flight.hold = "The dialog is with instance " + info.farInstance() + ", and another answers at "
                    + link.label() + ". Correct the route, or end the dialog.";
        } else if (!requireNonNull(link.peer).equals(info.peer())) {
            core.emit(new Change.EndpointPut(info.withPeer(link.instance, link.peer, info.routedBroker())));
            core.transmitter.tell(endpoint, core.answers.ack(endpoint));
        }
    }

    private static boolean claims(Link link, Router.Remote way) {
        return link.isUp() && link.brokers.contains(way.broker());
    }
}
