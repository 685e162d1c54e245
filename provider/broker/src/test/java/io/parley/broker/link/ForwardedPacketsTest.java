package io.parley.broker.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Packet;
import io.parley.wire.PeerLink;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ForwardedPacketsTest {
    private final AtomicLong clock = new AtomicLong();
    private final ForwardedPackets relaying = new ForwardedPackets(clock::get);

    /** A next hop that takes frames only when told to. */
    private record Hop(long id, ArrayDeque<Supplier<byte[]>> queued, String tag, String peer, String login)
            implements PeerLink {
        Hop(long id) {
            this(id, new ArrayDeque<>(), "", "", "");
        }

        @Override
        public void send(Supplier<byte[]> frame) {
            queued.add(frame);
        }

        @Override
        public void close(String reason) {}
    }

    private static Packet packet(int bytes, long consumedMillis) {
        return new Packet(new Frame.Shut(""), new byte[bytes], 1, 0, consumedMillis, null);
    }

    @Test
    void fwd3And4EachHopAddsItsDelayAndDropsWhatIsOutOfTime() {
        Hop hop = new Hop(1);
        relaying.relay(hop, packet(1, 200), 1 << 20);
        relaying.relay(hop, packet(1, ForwardedPackets.LIFETIME_MILLIS - 50), 1 << 20);
        clock.addAndGet(50);

        assertThat(Packet.decode(hop.queued.remove().get()).consumedMillis()).isEqualTo(250);
        assertThat(hop.queued.remove().get()).isNull();
    }

    @Test
    void fwd4AStalledHopFillsOnlyItsShareOfTheMemory() {
        Hop stalled = new Hop(1);
        Hop other = new Hop(2);
        assertThat(Stream.generate(() -> relaying.relay(stalled, packet(100_000, 0), 1_000_000))
                        .takeWhile(taken -> taken)
                        .count())
                .isEqualTo(8);
        assertThat(relaying.relay(other, packet(100_000, 0), 1_000_000)).isTrue();
        assertThat(relaying.relay(other, packet(100_000, 0), 1_000_000)).isFalse();

        relaying.down(1);
        assertThat(relaying.relay(other, packet(100_000, 0), 1_000_000)).isTrue();
    }
}
