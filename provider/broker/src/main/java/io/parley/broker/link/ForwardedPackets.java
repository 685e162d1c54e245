package io.parley.broker.link;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Packet;
import io.parley.sql.view.Sources;
import io.parley.wire.PeerLink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/** The packets that a forwarder holds until their next link has room (FWD-3, FWD-4). Thread-safe. */
public final class ForwardedPackets {
    static final long LIFETIME_MILLIS = 30 * 60_000;
    private static final int OVERHEAD_BYTES = 512;

    private final LongSupplier clockMillis;

    // Guarded by this.
    private final Map<Long, Long> heldByLink = new HashMap<>();
    private final Set<Held> waiting = Collections.newSetFromMap(new IdentityHashMap<>());
    private long heldBytes;

    private record Held(PeerLink link, Packet packet, long sinceMillis) {}

    ForwardedPackets(LongSupplier clockMillis) {
        this.clockMillis = clockMillis;
    }

    /** False if there is no room. One link may fill three quarters, so that a stalled one does not stop the others. */
    boolean relay(PeerLink link, Packet packet, long limitBytes) {
        long bytes = weightOf(packet);
        Held held = new Held(link, packet, clockMillis.getAsLong());
        synchronized (this) {
            long own = heldByLink.getOrDefault(link.id(), 0L);
            // An idle forwarder takes any packet, so that one larger than the limit still gets through.
            if (heldBytes > 0 && (heldBytes + bytes > limitBytes || own > limitBytes / 4 * 3)) {
                return false;
            }
            heldByLink.put(link.id(), own + bytes);
            heldBytes += bytes;
            waiting.add(held);
        }
        link.send(() -> {
            release(held, bytes);
            Packet onward = packet.onward(packet.circuit(), clockMillis.getAsLong() - held.sinceMillis);
            return onward.consumedMillis() >= LIFETIME_MILLIS ? null : onward.encode();
        });
        return true;
    }

    synchronized void down(long link) {
        heldBytes -= requireNonNullElse(heldByLink.remove(link), 0L);
        waiting.removeIf(held -> held.link.id() == link);
    }

    public synchronized List<Sources.ForwardedRow> list() {
        List<Sources.ForwardedRow> rows = new ArrayList<>();
        for (Held held : waiting) {
            if (held.packet.frame() instanceof Frame.Transfer message) {
                long consumedMillis = held.packet.consumedMillis() + clockMillis.getAsLong() - held.sinceMillis;
                rows.add(new Sources.ForwardedRow(
                        message.to().shown(),
                        !message.to().initiator(),
                        message.terms().toService(),
                        message.toBroker(),
                        message.terms().fromService(),
                        message.fromBroker(),
                        requireNonNullElse(held.link.tag(), held.link.peer()),
                        message.sequence(),
                        message.fragment(),
                        LIFETIME_MILLIS - consumedMillis,
                        consumedMillis));
            }
        }
        return rows;
    }

    private synchronized void release(Held held, long bytes) {
        waiting.remove(held);
        if (heldByLink.computeIfPresent(held.link.id(), (any, own) -> own - bytes) != null) {
            heldBytes -= bytes;
        }
    }

    /** A peer may put its bulk anywhere in a packet, so all but the content is measured. */
    private static long weightOf(Packet packet) {
        return OVERHEAD_BYTES
                + (long) packet.content().length
                + packet.with(new byte[0], packet.seal()).encode().length;
    }
}
