package io.parley.engine.transmission;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Tracer;
import io.parley.engine.host.Host;
import io.parley.engine.link.Circuits;
import io.parley.engine.link.LinkAgenda;
import io.parley.engine.link.LinkPool;
import io.parley.engine.link.Router;
import io.parley.engine.link.TransportCatalog;
import io.parley.engine.state.Link;
import io.parley.engine.state.Link.Leg;
import io.parley.engine.state.NextHop;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Ids;
import io.parley.protocol.TraceEvent;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.error.Limits;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Packet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins circuits that pass through this instance (FWD-1 to FWD-4). It stores and acknowledges nothing, and waits for no
 * disk. When it cannot go on it shuts the circuit, so that the sender learns why and starts again.
 */
public final class Forwarder {
    private static final int MAX_CIRCUITS = 4096;
    private static final int MAX_PATH_CHARS = 8192;

    /** The least time between dials. Every instance that wants a circuit asks once a second, and these add up. */
    private static final long REDIAL_MILLIS = 250;

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Tracer trace;
    private final LinkAgenda linkAgenda;
    private final TransportCatalog transportCatalog;
    private final LinkPool links;
    private final Router router;
    private final Circuits circuits;
    private final NextHops nextHops;

    public Forwarder(
            Host host,
            State state,
            Turn turn,
            Tracer trace,
            LinkAgenda linkAgenda,
            TransportCatalog transportCatalog,
            LinkPool links,
            Router router,
            Circuits circuits,
            NextHops nextHops) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.trace = trace;
        this.linkAgenda = linkAgenda;
        this.transportCatalog = transportCatalog;
        this.links = links;
        this.router = router;
        this.circuits = circuits;
        this.nextHops = nextHops;
    }

    public boolean relays(long connection, long circuit) {
        Link link = links.connection(connection);
        return link != null && link.legs.containsKey(circuit);
    }

    /** Why this instance would not pass on what its routes lead elsewhere, or null. */
    @Nullable
    String obstacle(String service) {
        Definition.NetworkEndpoint endpoint = transportCatalog.endpoint();
        return endpoint != null && endpoint.forwards()
                ? null
                : "Its route in msdb for service '" + service
                        + "' is not LOCAL, and it does not forward. Allow that there with ALTER ENDPOINT ... FOR SERVICE_BROKER (MESSAGE_FORWARDING = ENABLED).";
    }

    /** A packet of a circuit that does not end here, or not yet. */
    void received(Link from, Packet packet) {
        Leg leg = from.legs.get(packet.circuit());
        if (leg == null) {
            if (packet.frame() instanceof Frame.Open open) {
                open(from, packet.circuit(), open);
            }
            return;
        }
        Leg onward = requireNonNull(leg.other);
        if (packet.frame() instanceof Frame.Shut shut) {
            remove(leg);
            tell(onward.link, onward.id, shut);
        } else if (packet.frame() instanceof Frame.Opened opened) {
            tell(
                    onward.link,
                    onward.id,
                    new Frame.Opened(clip(Circuits.through(from, opened.path())), opened.windowBytes()));
        } else if (!(packet.frame() instanceof Frame.Open)
                && !host.relay(onward.link.id, packet.onward(onward.id, 0), limitBytes())) {
            trace.rare(TraceEvent.Kind.FORWARD_DROPPED, "", packet.frame(), "MESSAGE_FORWARD_SIZE is used up.");
            shut(
                    leg,
                    "The forwarder holds its MESSAGE_FORWARD_SIZE of " + (limitBytes() >> 20)
                            + " MB for next hops that are slow. Raise that, or mend those.");
        } else {
            trace.forwarded(packet.frame(), onward.link);
        }
    }

    /** A link is up, or says that it has changed. */
    public void changed(Link link) {
        List.copyOf(link.legs.values()).forEach(this::proceed);
    }

    public void failed(Link link, String reason) {
        for (Leg leg : List.copyOf(link.legs.values())) {
            Leg other = requireNonNull(leg.other);
            remove(leg);
            tell(other.link, other.id, new Frame.Shut(cannotReach(link, reason)));
        }
    }

    /** Shuts the circuits that the routes no longer lead the same way. */
    public void reroute() {
        for (Link link : links.connections()) {
            for (Leg leg : List.copyOf(link.legs.values())) {
                if (leg.open != null
                        && (obstacle("") != null || !route(leg.open).equals(leg.way))) {
                    shut(leg, "The forwarder's routes have changed.");
                }
            }
        }
    }

    private void open(Link from, long id, Frame.Open open) {
        NextHop way = open.service().length() > Limits.REMOTE_NAME_CHARS
                ? new NextHop.Delayed("The service's name is too long.")
                : route(open);
        String refusal;
        if (from.legs.size() + from.circuits.size() >= MAX_CIRCUITS
                || open.path().length() >= MAX_PATH_CHARS) {
            refusal = "A link on the way has its limit of " + MAX_CIRCUITS + " circuits, or the way is too long.";
        } else if (open.instance() == null
                ? way instanceof NextHop.Local
                : open.instance().equals(state.name)
                        || (open.instance().equals(Ids.derive("self")) && way instanceof NextHop.Local)) {
            circuits.accept(from, id, open);
            return;
        } else if (way instanceof NextHop.Remote remote) {
            refusal = obstacle(open.service());
            refusal = refusal == null ? pass(from, id, open, remote) : refusal;
        } else {
            refusal = open.instance() == null
                    ? ((NextHop.Delayed) way).reason()
                    : "The dialog is with instance " + open.instance()
                            + ", and the route leads to another, which has no route to that one. Correct the route, or end the dialog.";
        }
        if (refusal != null) {
            trace.rare(
                    TraceEvent.Kind.FORWARD_DROPPED, "", "", "Messages for '" + clip(open.service()) + "'. " + refusal);
            tell(from, id, new Frame.Shut(refusal));
        }
    }

    private @Nullable String pass(Link from, long id, Frame.Open open, NextHop.Remote way) {
        if (open.hops() <= 1) {
            return "The way has more than " + Circuits.MAX_HOPS
                    + " hops, so the forwarders' routes run in a circle. Correct them.";
        }
        Link next = nextHops.linkOf(way, null);
        if (next == null) {
            return NextHops.notDialledIn(way);
        }
        if (next.id == 0 && !next.dialling) {
            if (next.dueMillis - LinkPool.REDIAL_MILLIS + REDIAL_MILLIS > turn.nowMillis) {
                return cannotReach(next, String.valueOf(next.failure));
            }
            links.dial(next);
        } else if (next.isUp() && way.mirror() != null && !next.brokers.contains(way.broker())) {
            return NextHops.noPrincipal(next, way);
        }
        Leg back = new Leg(from, id);
        Leg onward = new Leg(next, links.newId());
        back.other = onward;
        onward.other = back;
        onward.open = open;
        onward.way = way;
        proceed(onward);
        return null;
    }

    private void proceed(Leg onward) {
        Frame.Open open = onward.open;
        if (open != null && !onward.sent && onward.link.isUp()) {
            onward.sent = true;
            // A circuit's window is a small part of the limit, so that several fit.
            tell(
                    onward.link,
                    onward.id,
                    new Frame.Open(
                            open.service(),
                            requireNonNull(onward.way).broker(),
                            open.instance(),
                            Math.min(open.hops(), Circuits.MAX_HOPS) - 1,
                            clip(Circuits.through(requireNonNull(onward.other).link, open.path())),
                            Math.min(open.windowBytes(), limitBytes() / 8)));
        }
    }

    private NextHop route(Frame.Open open) {
        return router.route(BuiltIns.MSDB, open.service(), open.broker(), true, 0);
    }

    private void shut(Leg leg, String reason) {
        Leg other = requireNonNull(leg.other);
        remove(leg);
        tell(leg.link, leg.id, new Frame.Shut(reason));
        tell(other.link, other.id, new Frame.Shut(reason));
    }

    private void remove(Leg leg) {
        for (Leg each : List.of(leg, requireNonNull(leg.other))) {
            each.link.legs.remove(each.id);
            linkAgenda.unused(each.link);
        }
    }

    private void tell(Link link, long circuit, Frame frame) {
        if (link.id != 0) {
            host.transmit(link.id, new Packet(frame, circuit), List.of(), null);
        }
    }

    private long limitBytes() {
        Definition.NetworkEndpoint endpoint = transportCatalog.endpoint();
        return endpoint == null ? 0 : (long) endpoint.forwardMebibytes() << 20;
    }

    private static String cannotReach(Link link, String reason) {
        return "A forwarder has no link to " + link.label() + ": " + reason;
    }

    private static String clip(String path) {
        return path.substring(0, Math.min(path.length(), MAX_PATH_CHARS));
    }
}
