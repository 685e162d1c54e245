package io.parley.engine.link;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Tracer;
import io.parley.engine.host.Host;
import io.parley.engine.state.Greeting;
import io.parley.engine.state.Link;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.turn.Epochs;
import io.parley.engine.turn.RecordBuffer;
import io.parley.protocol.TraceEvent;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Packet;
import io.parley.protocol.link.Sealing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dials, keeps and closes links, and shares each among its dialogs. */
public final class LinkPool {
    public static final long REDIAL_MILLIS = 1000;

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final RecordBuffer records;
    private final Tracer trace;
    private final Epochs epochs;
    private final LinkAgenda linkAgenda;
    private final Transmissions transmissions;
    private final TransportCatalog transportCatalog;
    private final Listener listener;
    private final Map<String, Link> byAddress = new LinkedHashMap<>();
    private final Map<Long, Link> connections = new LinkedHashMap<>();

    /** The links that are up, oldest first: by peer and, circuits aside, by login. */
    private final Map<Object, List<Link>> live = new LinkedHashMap<>();

    private final Alarms.Alarm expiry;

    /** By dialog, the acknowledgements that rest on the records after this stamp. */
    private final Map<Frame.@Nullable Addressee, WaitingAck> acks = new HashMap<>();

    private long acksAfterStamp;

    private static final class WaitingAck {
        final long connection;
        final @Nullable Sealing sealing;
        Packet packet;

        WaitingAck(long connection, Packet packet, @Nullable Sealing sealing) {
            this.connection = connection;
            this.packet = packet;
            this.sealing = sealing;
        }
    }

    /** Hears of links on behalf of the circuits that pass through this instance. */
    public interface Listener {
        void changed(Link link);

        void failed(Link link, String reason);
    }

    public LinkPool(
            Host host,
            State state,
            Turn turn,
            Alarms alarms,
            RecordBuffer records,
            Tracer trace,
            Epochs epochs,
            LinkAgenda linkAgenda,
            Transmissions transmissions,
            TransportCatalog transportCatalog,
            Listener listener) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.records = records;
        this.trace = trace;
        this.epochs = epochs;
        this.linkAgenda = linkAgenda;
        this.transmissions = transmissions;
        this.transportCatalog = transportCatalog;
        this.listener = listener;
        this.expiry = alarms.create(this::keepRoutes);
    }

    public @Nullable Link connection(long id) {
        return connections.get(id);
    }

    public List<Link> connections() {
        return List.copyOf(connections.values());
    }

    /** Every link, including those that are down. */
    public List<Link> all() {
        return Stream.concat(connections.values().stream(), byAddress.values().stream())
                .distinct()
                .toList();
    }

    /** The link to an address, dialled if it is new. */
    public Link dialled(String address) {
        Link link = byAddress.get(address);
        if (link == null) {
            link = new Link(address, null);
            byAddress.put(address, link);
            keep(link);
        }
        return link;
    }

    /** Dials a link now, and again for as long as it is used. */
    void keep(Link link) {
        link.alarm = alarms.create(() -> tend(link));
        dial(link);
    }

    /** The newest link to a peer or a login, whichever side opened it (RTE-7). An older one may be dead and not know it. */
    public @Nullable Link to(@Nullable Object peerOrLogin) {
        List<Link> links = live.get(peerOrLogin);
        return links == null ? null : links.get(links.size() - 1);
    }

    public void keepRoutes() {
        Set<String> addresses = new LinkedHashSet<>();
        for (Entry entry : state.catalog.everywhere(Kind.ROUTE)) {
            if (entry.definition() instanceof Definition.Route route
                    && route.keepConnected()
                    && (route.expiresAtMillis() == 0 || route.expiresAtMillis() > turn.nowMillis)
                    && transportCatalog.obstacle() == null) {
                expiry.ringBy(route.expiresAtMillis() == 0 ? Alarms.NEVER : route.expiresAtMillis());
                addresses.add(route.address());
            }
        }
        addresses.forEach(this::dialled);
        byAddress.forEach((address, link) -> {
            boolean before = link.kept;
            link.kept = addresses.contains(address);
            if (before) {
                linkAgenda.unused(link);
            }
        });
    }

    /** Dials every link that is down, without waiting for its back-off. */
    public void redial() {
        for (Link link : byAddress.values()) {
            if (link.id == 0 && !link.dialling) {
                linkAgenda.due(link, 0);
            }
        }
    }

    public void connected(long id, @Nullable String address, String login) {
        Link link = address == null ? new Link(null, null) : byAddress.get(address);
        if (link == null || link.id != 0) {
            host.hangUp(id, "it is no longer needed");
            return;
        }
        link.id = id;
        connections.put(id, link);
        established(link, login);
        trace(address == null ? "Accept" : "Connected", link, "");
        trace.rare(
                TraceEvent.Kind.AUDIT_LOGIN,
                "Login Success",
                "",
                "Login '" + login + "' on the link to " + link.label() + ".");
    }

    /** The connection is made and the peer has logged in, so the greeting begins. */
    void established(Link link, String login) {
        link.login = login;
        link.sinceMillis = turn.nowMillis;
        link.dialling = false;
        greet(link);
        linkAgenda.unused(link);
    }

    public void up(Link link, UUID instance, UUID peer) {
        link.instance = instance;
        link.peer = peer;
        link.failure = null;
        keysOf(link)
                .forEach(key ->
                        live.computeIfAbsent(key, any -> new ArrayList<>(1)).add(link));
        transmissions.retryUsers(link);
        changed(link);
    }

    /** The far side has come, gone or changed its definitions, so dialogs that wait are tried again. */
    public void changed(Link link) {
        if (link.twin != null) {
            transmissions.touchUsers(link);
            transmissions.touchUsers(link.twin);
        }
        listener.changed(link);
        link.wanted.values().stream().filter(circuit -> circuit.id == 0).forEach(circuit -> linkAgenda.due(circuit, 0));
        transmissions.retryDelayed();
    }

    public void disconnected(long id, String reason) {
        Link link = connections.get(id);
        if (link != null) {
            down(link, reason);
        }
    }

    /** Ends a link from this side, after what has been sent on it. */
    public void close(Link link, String reason) {
        trace("Closing", link, reason);
        long id = link.id;
        if (link.carrier == null) {
            records.afterEverything(() -> host.hangUp(id, reason));
        } else {
            send(link, new Frame.Shut(reason));
        }
        down(link, reason);
    }

    public void down(Link link, String reason) {
        trace("Closed", link, reason);
        (link.carrier == null ? connections : link.carrier.circuits).remove(link.id);
        if (link.isUp()) {
            keysOf(link)
                    .forEach(key -> live.computeIfPresent(
                            key, (any, links) -> links.remove(link) && links.isEmpty() ? null : links));
        }
        link.id = 0;
        link.instance = null;
        link.peer = null;
        link.greeting = null;
        link.turns.clear();
        transmissions.retryUsers(link);
        if (link.twin != null) {
            transmissions.touchUsers(link.twin);
        }
        carrierDown(link, reason);
        failed(link, reason);
    }

    public void dialFailed(String address, String reason) {
        Link link = byAddress.get(address);
        if (link != null && link.id == 0) {
            if (!reason.equals(link.failure) || trace.isOn()) {
                trace("Connect Failed", link, reason);
            }
            failed(link, reason);
        }
    }

    public void send(Link link, Frame frame) {
        send(link, frame, List.of(), null);
    }

    /** Sends a frame once every record so far is durable, since the frame may depend on any of them. */
    public void send(Link link, Frame frame, List<Long> pieces, @Nullable Sealing sealing) {
        long connection = link.connection().id;
        count(link, frame);
        Packet packet = packetOf(link, frame);
        records.afterEverything(() -> host.transmit(connection, packet, pieces, sealing));
    }

    /**
     * Answers a frame. An acknowledgement that still waits for the next sync is replaced by its dialog's next one, so a busy
     * dialog costs one for each sync.
     */
    public void answer(Link link, Frame frame, @Nullable Sealing sealing) {
        if (acksAfterStamp != records.takenStamp()) {
            acksAfterStamp = records.takenStamp();
            acks.clear();
        }
        Frame.Addressee to = frame instanceof Frame.Addressed addressed ? addressed.to() : null;
        WaitingAck waiting = acks.remove(to);
        if (!(frame instanceof Frame.Ack) || state.stamp == acksAfterStamp) {
            send(link, frame, List.of(), sealing);
            return;
        }
        long connection = link.connection().id;
        Packet packet = packetOf(link, frame);
        if (waiting == null
                || waiting.connection != connection
                || waiting.packet.circuit() != packet.circuit()
                || !Objects.equals(waiting.sealing, sealing)) {
            WaitingAck fresh = new WaitingAck(connection, packet, sealing);
            count(link, frame);
            records.afterEverything(() -> host.transmit(connection, fresh.packet, List.of(), sealing));
            waiting = fresh;
        }
        waiting.packet = packet;
        acks.put(to, waiting);
    }

    private void count(Link link, Frame frame) {
        trace.carried(frame, link, "Sent");
        link.connection().framesSent++;
        link.connection().activeMillis = turn.nowMillis;
    }

    private Packet packetOf(Link link, Frame frame) {
        return new Packet(frame, new byte[0], link.carrier == null ? 0 : link.id, state.stamp, 0, null);
    }

    public void broadcast(Frame frame) {
        for (Link link : connections.values()) {
            send(link, frame);
            link.circuits.values().forEach(circuit -> send(circuit, frame));
        }
    }

    public void dial(Link link) {
        // The same failure, traced once a second, would push every other event out of the trace.
        if (link.failure == null || trace.isOn()) {
            trace("Connecting", link, "");
        }
        link.dialling = true;
        if (link.carrier == null) {
            // The transport must have heard of an endpoint that was defined just now.
            records.afterEverything(() -> host.dial(requireNonNull(link.address)));
        } else {
            open(link);
        }
    }

    private void failed(Link link, String reason) {
        if (link.alarm != null
                && !reason.equals(link.failure)
                && link.isUsed()
                && transportCatalog.obstacle() == null) {
            trace.rare(TraceEvent.Kind.TRANSMISSION, "", "", "The link to " + link.label() + " is down: " + reason);
            host.warn("The link to " + link.address + " is down, and is tried again every second: " + reason);
        }
        link.dialling = false;
        link.failure = reason;
        listener.failed(link, reason);
        linkAgenda.due(link, REDIAL_MILLIS);
    }

    private void trace(String subclass, Link link, String reason) {
        trace.rare(
                TraceEvent.Kind.CONNECTION,
                subclass,
                "",
                "The link to " + link.label() + (reason.isEmpty() ? "." : ": " + reason));
    }

    private void tend(Link link) {
        if (link.dueMillis > turn.nowMillis) {
            requireNonNull(link.alarm).ringBy(link.dueMillis);
        } else if (link.id != 0) {
            if (!link.isUsed()) {
                close(link, "it was closed when idle");
            }
        } else if (!link.dialling) {
            if (link.isUsed()) {
                dial(link);
            } else {
                forget(link);
            }
        }
    }

    private void forget(Link link) {
        if (link.carrier == null) {
            byAddress.remove(link.address, link);
        } else {
            link.carrier.wanted.remove(link.purpose, link);
            linkAgenda.unused(link.carrier);
        }
    }

    private static List<Object> keysOf(Link link) {
        return link.carrier == null
                ? List.of(requireNonNull(link.peer), link.login)
                : List.of(requireNonNull(link.peer));
    }

    void greet(Link link) {
        link.greeting = new Greeting();
        send(link, new Frame.Hello(state.name, epochs.epoch(), turn.nowMillis));
    }

    void open(Link circuit) {
        circuit.id = newId();
        requireNonNull(circuit.carrier).circuits.put(circuit.id, circuit);
        send(circuit, requireNonNull(circuit.purpose));
    }

    /**
     * Takes down the circuits over a lost connection. Their dialogs retry, and open new circuits once it is up again.
     */
    void carrierDown(Link carrier, String reason) {
        List.copyOf(carrier.circuits.values()).forEach(circuit -> down(circuit, reason));
        for (Link circuit : carrier.wanted.values()) {
            requireNonNull(circuit.alarm).cancel();
            circuit.alarm = null;
            transmissions.retryUsers(circuit);
        }
        carrier.wanted.clear();
    }

    public long newId() {
        return host.newId().getLeastSignificantBits() | 1;
    }
}
