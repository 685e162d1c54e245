package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Check.Verdict;
import io.parley.engine.link.Frame;
import io.parley.engine.link.Packet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Dials, keeps and closes links, and shares each among its dialogs. */
final class Links {
    static final long REDIAL_MILLIS = 1000;

    private static final long IDLE_MILLIS = 90_000;

    private final Core core;
    private final Map<String, Link> byAddress = new HashMap<>();
    private final Map<Long, Link> connected = new LinkedHashMap<>();
    private final Set<Link> toFill = new LinkedHashSet<>();

    Links(Core core) {
        this.core = core;
    }

    /** The link to an address, dialled if it is new. */
    Link to(String address) {
        Link link = byAddress.get(address);
        if (link == null) {
            Link added = new Link(address);
            added.alarm = core.alarms.create(() -> tend(added));
            byAddress.put(address, added);
            dial(added);
            return added;
        }
        return link;
    }

    /** The newest link to an instance, whichever side opened it (RTE-7). An older one may be dead and not know it. */
    @Nullable
    Link to(UUID instance) {
        Link newest = null;
        for (Link link : connected.values()) {
            if (instance.equals(link.instance)) {
                newest = link;
            }
        }
        return newest;
    }

    void up(long id, @Nullable String address) {
        Link link = address == null ? new Link(null) : byAddress.get(address);
        if (link == null || link.id != 0) {
            core.host.hangUp(id);
            return;
        }
        link.id = id;
        link.dialling = false;
        connected.put(id, link);
        send(link, new Frame.Hello(core.state.instance), 0);
        unused(link);
    }

    void down(long id, String reason) {
        Link link = connected.remove(id);
        if (link != null) {
            link.id = 0;
            link.instance = null;
            link.turns.clear();
            link.users.forEach(core.transmitter::retry);
            failed(link, reason);
        }
    }

    void dialFailed(String address, String reason) {
        Link link = byAddress.get(address);
        if (link != null) {
            link.dialling = false;
            failed(link, reason);
        }
    }

    void received(long id, Packet packet, @Nullable Verdict verdict) {
        Link link = connected.get(id);
        if (link == null) {
            return;
        }
        if (packet.frame() instanceof Frame.Hello hello) {
            link.instance = hello.instance();
            link.failure = null;
            link.users.forEach(core.transmitter::retry);
            core.transmitter.retryDelayed();
        } else if (packet.frame() instanceof Frame.Changed) {
            core.transmitter.retryDelayed();
        } else if (link.instance != null) {
            Frame answer = core.arrivals.fromNetwork(packet, verdict, link.instance);
            if (answer != null) {
                send(link, answer, 0);
            }
        }
    }

    /** Nothing leaves before all that it could rest on is durable. */
    void send(Link link, Frame frame, long body) {
        long id = link.id;
        List<Long> pieces = core.state.bodies.pieces(body);
        core.ledger.afterEverything(() -> core.host.transmit(id, frame, pieces));
    }

    void broadcast(Frame frame) {
        connected.values().forEach(link -> send(link, frame, 0));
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
        if (link.users.isEmpty() && link.id != 0 && link.alarm != null) {
            link.dueMillis = core.nowMillis + IDLE_MILLIS;
            link.alarm.ringBy(link.dueMillis);
        }
    }

    private void failed(Link link, String reason) {
        if (link.alarm != null) {
            if (!reason.equals(link.failure) && !link.users.isEmpty()) {
                core.host.warn("The link to " + link.address + " is down, and is tried again every second: " + reason);
            }
            link.failure = reason;
            link.dueMillis = core.nowMillis + REDIAL_MILLIS;
            link.alarm.ringBy(link.dueMillis);
        }
    }

    private void tend(Link link) {
        if (link.dueMillis > core.nowMillis) {
            requireNonNull(link.alarm).ringBy(link.dueMillis);
        } else if (link.id != 0) {
            if (link.users.isEmpty()) {
                core.host.hangUp(link.id);
                down(link.id, "it was closed when idle");
            }
        } else if (!link.dialling) {
            if (link.users.isEmpty()) {
                byAddress.remove(link.address);
            } else {
                dial(link);
            }
        }
    }

    private void dial(Link link) {
        link.dialling = true;
        core.host.dial(requireNonNull(link.address));
    }
}
