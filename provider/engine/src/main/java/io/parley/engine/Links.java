package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.link.Frame;
import io.parley.engine.link.Packet;
import io.parley.engine.port.TraceEvent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dials, keeps and closes links, and shares each among its dialogs. */
final class Links {
    static final long REDIAL_MILLIS = 1000;
    private static final long IDLE_MILLIS = 90_000;

    private final Core core;
    private final Map<String, Link> byAddress = new LinkedHashMap<>();
    private final Map<Long, Link> connections = new LinkedHashMap<>();

    /** The links that are up, oldest first: by peer and, circuits aside, by login. */
    private final Map<Object, List<Link>> live = new LinkedHashMap<>();

    private final Set<Link> toFill = new LinkedHashSet<>();

    private final Alarms.Alarm expiry;

    Links(Core core) {
        this.core = core;
        this.expiry = core.alarms.create(this::keepRoutes);
    }

    @Nullable
    Link connection(long id) {
        return connections.get(id);
    }

    List<Link> connections() {
        return List.copyOf(connections.values());
    }

    /** With those that are down. */
    List<Link> all() {
        return Stream.concat(connections.values().stream(), byAddress.values().stream())
                .distinct()
                .toList();
    }

    /** The link to an address, dialled if it is new. */
    Link dialled(String address) {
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
        link.alarm = core.alarms.create(() -> tend(link));
        dial(link);
    }

    /** The newest link to a peer or a login, whichever side opened it (RTE-7). An older one may be dead and not know it. */
    @Nullable
    Link to(@Nullable Object peerOrLogin) {
        List<Link> links = live.get(peerOrLogin);
        return links == null ? null : links.get(links.size() - 1);
    }

    void keepRoutes() {
        Set<String> addresses = new LinkedHashSet<>();
        for (Entry entry : core.state.catalog.everywhere(Kind.ROUTE)) {
            if (entry.definition() instanceof Definition.Route route
                    && route.keepConnected()
                    && (route.expiresAtMillis() == 0 || route.expiresAtMillis() > core.nowMillis)
                    && core.transportCatalog.obstacle() == null) {
                expiry.ringBy(route.expiresAtMillis() == 0 ? Alarms.NEVER : route.expiresAtMillis());
                addresses.add(route.address());
            }
        }
        addresses.forEach(this::dialled);
        byAddress.forEach((address, link) -> {
            boolean before = link.kept;
            link.kept = addresses.contains(address);
            if (before) {
                unused(link);
            }
        });
    }

    /** Tries at once whatever is down. */
    void redial() {
        for (Link link : byAddress.values()) {
            if (link.id == 0 && !link.dialling) {
                due(link, 0);
            }
        }
    }

    void connected(long id, @Nullable String address, String login) {
        Link link = address == null ? new Link(null, null) : byAddress.get(address);
        if (link == null || link.id != 0) {
            core.host.hangUp(id, "it is no longer needed");
            return;
        }
        link.id = id;
        connections.put(id, link);
        established(link, login);
        trace(address == null ? "Accept" : "Connected", link, "");
        core.trace.rare(
                TraceEvent.Kind.AUDIT_LOGIN,
                "Login Success",
                "",
                "Login '" + login + "' on the link to " + link.label() + ".");
    }

    /** The far end is there, and has yet to say who it is. */
    void established(Link link, String login) {
        link.login = login;
        link.sinceMillis = core.nowMillis;
        link.dialling = false;
        core.history.greet(link);
        unused(link);
    }

    void up(Link link, UUID instance, UUID peer) {
        link.instance = instance;
        link.peer = peer;
        link.failure = null;
        keysOf(link)
                .forEach(key ->
                        live.computeIfAbsent(key, any -> new ArrayList<>(1)).add(link));
        link.users.forEach(core.transmitter::retry);
        changed(link);
    }

    /** The far side's definitions, or its being there, have changed. */
    void changed(Link link) {
        if (link.twin != null) {
            link.users.forEach(core.agenda::touch);
            link.twin.users.forEach(core.agenda::touch);
        }
        core.forwarder.changed(link);
        link.wanted.values().stream().filter(circuit -> circuit.id == 0).forEach(circuit -> due(circuit, 0));
        core.transmitter.retryDelayed();
    }

    void disconnected(long id, String reason) {
        Link link = connections.get(id);
        if (link != null) {
            down(link, reason);
        }
    }

    /** Ends a link from this side, after what has been sent on it. */
    void close(Link link, String reason) {
        trace("Closing", link, reason);
        long id = link.id;
        if (link.carrier == null) {
            core.ledger.afterEverything(() -> core.host.hangUp(id, reason));
        } else {
            send(link, new Frame.Shut(reason));
        }
        down(link, reason);
    }

    void down(Link link, String reason) {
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
        link.users.forEach(core.transmitter::retry);
        if (link.twin != null) {
            link.twin.users.forEach(core.agenda::touch);
        }
        core.circuits.carrierDown(link, reason);
        failed(link, reason);
    }

    void dialFailed(String address, String reason) {
        Link link = byAddress.get(address);
        if (link != null && link.id == 0) {
            if (!reason.equals(link.failure) || core.trace.isOn()) {
                trace("Connect Failed", link, reason);
            }
            failed(link, reason);
        }
    }

    void send(Link link, Frame frame) {
        send(link, frame, List.of(), null);
    }

    /** Nothing leaves before all that it could rest on is durable. */
    void send(Link link, Frame frame, List<Long> pieces, @Nullable Sealing sealing) {
        long connection = link.connection().id;
        core.trace.carried(frame, link, "Sent");
        link.connection().framesSent++;
        link.connection().activeMillis = core.nowMillis;
        Packet packet = new Packet(frame, new byte[0], link.carrier == null ? 0 : link.id, core.state.stamp, 0, null);
        core.ledger.afterEverything(() -> core.host.transmit(connection, packet, pieces, sealing));
    }

    void broadcast(Frame frame) {
        for (Link link : connections.values()) {
            send(link, frame);
            link.circuits.values().forEach(circuit -> send(circuit, frame));
        }
    }

    void touch(Link link) {
        toFill.add(link);
    }

    void fill() {
        if (toFill.isEmpty()) {
            return;
        }
        for (Link link : toFill) {
            while (link.hasRoom() && !link.turns.isEmpty()) {
                core.transmitter.sendNext(link.takeTurn(), link);
            }
        }
        toFill.clear();
    }

    /** Starts the idle time of a link that may have lost its last user (XMT-9). */
    void unused(Link link) {
        if (!link.isUsed() && link.id != 0) {
            due(link, IDLE_MILLIS);
        }
        if (link.twin != null && !link.twin.isUsed() && link.twin.id != 0) {
            due(link.twin, IDLE_MILLIS);
        }
    }

    void dial(Link link) {
        // The same failure once a second would push out everything else.
        if (link.failure == null || core.trace.isOn()) {
            trace("Connecting", link, "");
        }
        link.dialling = true;
        if (link.carrier == null) {
            // The transport must have heard of an endpoint that was defined just now.
            core.ledger.afterEverything(() -> core.host.dial(requireNonNull(link.address)));
        } else {
            core.circuits.open(link);
        }
    }

    private void failed(Link link, String reason) {
        if (link.alarm != null
                && !reason.equals(link.failure)
                && link.isUsed()
                && core.transportCatalog.obstacle() == null) {
            core.trace.rare(
                    TraceEvent.Kind.TRANSMISSION, "", "", "The link to " + link.label() + " is down: " + reason);
            core.host.warn("The link to " + link.address + " is down, and is tried again every second: " + reason);
        }
        link.dialling = false;
        link.failure = reason;
        core.forwarder.failed(link, reason);
        due(link, REDIAL_MILLIS);
    }

    private void trace(String subclass, Link link, String reason) {
        core.trace.rare(
                TraceEvent.Kind.CONNECTION,
                subclass,
                "",
                "The link to " + link.label() + (reason.isEmpty() ? "." : ": " + reason));
    }

    private void due(Link link, long afterMillis) {
        if (link.alarm != null) {
            link.dueMillis = core.nowMillis + afterMillis;
            link.alarm.ringBy(link.dueMillis);
        }
    }

    private void tend(Link link) {
        if (link.dueMillis > core.nowMillis) {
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
            unused(link.carrier);
        }
    }

    private static List<Object> keysOf(Link link) {
        return link.carrier == null
                ? List.of(requireNonNull(link.peer), link.login)
                : List.of(requireNonNull(link.peer));
    }
}
