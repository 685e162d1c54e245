package io.parley.engine.transmission;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.engine.dialog.DialogSecurity;
import io.parley.engine.dialog.DynamicRouting;
import io.parley.engine.dialog.Signals;
import io.parley.engine.link.Circuits;
import io.parley.engine.link.LinkPool;
import io.parley.engine.link.Router;
import io.parley.engine.link.Transmissions;
import io.parley.engine.link.TransportCatalog;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Progress;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Link;
import io.parley.engine.state.NextHop;
import io.parley.engine.state.State;
import io.parley.engine.state.Transmission;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.link.Frame;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds where an endpoint's messages go next, and joins the link that leads there. */
public final class NextHops {
    private final State state;
    private final Recorder recorder;
    private final Transmissions transmissions;
    private final TransportCatalog transportCatalog;
    private final LinkPool links;
    private final Router router;
    private final Circuits circuits;
    private final DynamicRouting dynamicRouting;
    private final PeerHistory peerHistory;
    private final DialogSecurity dialogSecurity;
    private final Signals signals;

    public NextHops(
            State state,
            Recorder recorder,
            Transmissions transmissions,
            TransportCatalog transportCatalog,
            LinkPool links,
            Router router,
            Circuits circuits,
            DynamicRouting dynamicRouting,
            PeerHistory peerHistory,
            DialogSecurity dialogSecurity,
            Signals signals) {
        this.state = state;
        this.recorder = recorder;
        this.transmissions = transmissions;
        this.transportCatalog = transportCatalog;
        this.links = links;
        this.router = router;
        this.circuits = circuits;
        this.dynamicRouting = dynamicRouting;
        this.peerHistory = peerHistory;
        this.dialogSecurity = dialogSecurity;
        this.signals = signals;
    }

    public static String notDialledIn(NextHop.Remote way) {
        return "The route leads to " + way.address() + ", which is not connected. The messages go when it dials in.";
    }

    static String noPrincipal(Link link, NextHop.Remote way) {
        return "Neither address of the mirrored route has broker " + way.broker() + " enabled."
                + Stream.of(link, requireNonNull(link.twin))
                        .filter(each -> !each.isUp())
                        .map(each -> " " + each.status())
                        .collect(Collectors.joining());
    }

    NextHop find(Endpoint endpoint, Transmission transmission) {
        EndpointInfo info = endpoint.info;
        transmission.hold = null;
        Definition.Database own = state.databaseOf(endpoint);
        if (!own.enabled()) {
            return new NextHop.Delayed(Router.disabled(own));
        }
        if (state.instance.equals(info.farInstance())) {
            // The far endpoint is found by its conversation, even if its service or database has gone.
            return new NextHop.Local(info.database());
        }
        Link back = info.initiator() ? null : links.to(info.peer());
        if (back != null) {
            transmission.toBroker = info.farBroker();
            transmissions.use(endpoint, transmission, back);
            return new NextHop.Remote(back.label(), null, info.farBroker());
        }
        if (!router.names(info.database(), info.farService(), info.routedBroker())
                && dynamicRouting.holds(info.database(), info.farService(), DynamicRouting.MISSING_ROUTE)) {
            return new NextHop.Delayed(DynamicRouting.WAITING);
        }
        NextHop way =
                router.route(info.database(), info.farService(), info.routedBroker(), true, Transmissions.spread(info));
        if (way instanceof NextHop.Remote remote) {
            return join(endpoint, transmission, remote);
        }
        String obstacle = null;
        if (!info.initiator()) {
            obstacle = requireNonNullElse(
                    peerHistory.whyStopped(info.peer()),
                    "The instance of '" + info.farService()
                            + "' is not connected, and no route leads to it. The messages go when it connects again.");
        } else if (way instanceof NextHop.Local local) {
            obstacle = info.farInstance() == null
                    ? dialogSecurity.localObstacle(info, local.database())
                    : "The dialog is with instance " + info.farInstance()
                            + ", and no route leads there. Add one with CREATE ROUTE.";
        }
        return obstacle == null ? way : new NextHop.Delayed(obstacle);
    }

    /**
     * The connection for a route, or null if its peer has not dialled in. A mirrored route has two: the one in use is
     * kept until only the other says that it has the broker (RTE-10).
     */
    public @Nullable Link linkOf(NextHop.Remote way, @Nullable Link inUse) {
        if (way.address().startsWith(Definition.Route.PEER)) {
            return links.to(way.address().substring(Definition.Route.PEER.length()));
        }
        Link first = links.dialled(way.address());
        if (way.mirror() == null) {
            return first;
        }
        Link second = links.dialled(way.mirror());
        first.twin = second;
        second.twin = first;
        Link current = inUse == second ? second : first;
        Link other = requireNonNull(current.twin);
        return !claims(current, way) && claims(other, way) ? other : current;
    }

    /** Before a dialog's first message leaves, records where it goes: a retry must not begin it in a second place (RTE-6). */
    void pin(Endpoint endpoint, Transmission transmission, Link link) {
        if (endpoint.info.farInstance() == null) {
            recorder.emit(
                    new Change.EndpointPut(endpoint.info.withPeer(link.instance, link.peer, transmission.toBroker)));
        }
    }

    /** The instance that was sent the first message has not taken it, so the dialog is free to go elsewhere. */
    void turnedAway(Endpoint endpoint, Link link, Frame.Refusal refusal) {
        UUID broker = refusal.forwards() && refusal.broker() != null ? refusal.broker() : null;
        recorder.emit(new Change.EndpointPut(endpoint.info.withPeer(null, null, broker)));
        if (!refusal.forwards()) {
            return;
        }
        if (link.carrier == null) {
            circuits.over(link, Circuits.purpose(endpoint.info.farService(), endpoint.info.routedBroker(), null));
            transmissions.retry(endpoint);
        } else {
            links.close(link, "The service has moved on from the circuit's end.");
        }
    }

    private NextHop join(Endpoint endpoint, Transmission transmission, NextHop.Remote way) {
        String obstacle = transportCatalog.obstacle();
        if (obstacle == null && endpoint.info.initiator() && !endpoint.progress.has(Progress.FIRST_ACKED)) {
            obstacle = dialogSecurity.prepare(endpoint);
        }
        Link link = obstacle == null ? linkOf(way, transmission.link) : null;
        if (link == null) {
            return new NextHop.Delayed(obstacle == null ? notDialledIn(way) : obstacle);
        }
        EndpointInfo info = endpoint.info;
        transmission.toBroker = way.broker();
        if (way.mirror() != null && !claims(link, way)) {
            transmission.hold = noPrincipal(link, way);
        } else if (link.isUp() && info.farInstance() == null) {
            link = link.wanted.getOrDefault(Circuits.purpose(info.farService(), way.broker(), null), link);
        } else if (link.isUp() && !requireNonNull(info.farInstance()).equals(link.instance)) {
            Link used = transmission.link;
            link = used != null && used.carrier == link && info.farInstance().equals(used.instance)
                    ? used
                    : circuits.over(link, Circuits.purpose(info.farService(), way.broker(), info.farInstance()));
        }
        transmissions.use(endpoint, transmission, link);
        if (link.isUp() && transmission.hold == null && info.farInstance() != null) {
            follow(endpoint, transmission, link);
        }
        return way;
    }

    /** This side's own route now leads to the far instance another way. The far side learns it from the next frame. */
    private void follow(Endpoint endpoint, Transmission transmission, Link link) {
        EndpointInfo info = endpoint.info;
        if (!requireNonNull(link.instance).equals(info.farInstance())) {
            transmission.hold = "The dialog is with instance " + info.farInstance() + ", and another answers at "
                    + link.label() + ". Correct the route, or end the dialog.";
        } else if (!requireNonNull(link.peer).equals(info.peer())) {
            recorder.emit(new Change.EndpointPut(info.withPeer(link.instance, link.peer, info.routedBroker())));
            signals.tell(endpoint, signals.ack(endpoint));
        }
    }

    private static boolean claims(Link link, NextHop.Remote way) {
        return link.isUp() && link.brokers.contains(way.broker());
    }
}
