package io.parley.wire;

import static io.parley.wire.Peer.HOST;
import static io.parley.wire.Peer.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.channel.Channel;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class PeerLinkTest extends TwoPeers {
    private static byte[] frame(int seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    private static byte[] numbered(int number) {
        return frame(number, number % 100 == 0 ? number * 20 : number % 300);
    }

    @Test
    void framesArriveInOrderBothWays() throws Exception {
        startTrusting(WireLimits.DEFAULT);
        List<PeerLink> ends = List.of(a.linkTo(b), next(b.ups));
        for (int i = 0; i < 5000; i++) {
            int number = i;
            for (PeerLink end : ends) {
                end.send(() -> Thread.currentThread().getName().endsWith("worker") ? numbered(number) : null);
                end.send(() -> null);
            }
        }
        for (int i = 0; i < 5000; i++) {
            assertThat(next(a.frames)).isEqualTo(numbered(i));
            assertThat(next(b.frames)).isEqualTo(numbered(i));
        }
    }

    @Test
    void theLargestFramePassesAndALargerOneIsNotSent() throws Exception {
        startTrusting(WireLimits.DEFAULT);
        PeerLink link = a.linkTo(b);
        byte[] largest = frame(1, PeerLink.MAX_FRAME_BYTES);
        link.send(() -> largest);
        assertThat(next(b.frames)).isEqualTo(largest);

        link.send(() -> new byte[PeerLink.MAX_FRAME_BYTES + 1]);
        assertThat(next(a.downs)).contains("over the limit");
    }

    @ParameterizedTest
    @ValueSource(ints = {PeerLink.MAX_FRAME_BYTES + 1, Integer.MAX_VALUE, -1})
    void anOversizeFrameIsRefusedFromItsHeader(int length) throws Exception {
        startTrusting(WireLimits.DEFAULT);
        try (Socket socket = a.say(b, preambleAndFrame(length))) {
            assertThat(next(b.downs)).contains("over the limit", ":" + socket.getLocalPort());
        }
    }

    @Test
    void aBlockedListenerHoldsTheSenderBackAndTheLinkStaysUp() throws Exception {
        startTrusting(new WireLimits(10_000, 50, 20, 8, 8, 10_000));
        CompletableFuture<Void> unblock = new CompletableFuture<>();
        AtomicInteger made = new AtomicInteger();
        AtomicInteger heard = new AtomicInteger();
        b.onFrame = frame -> {
            unblock.join();
            heard.incrementAndGet();
        };
        PeerLink link = a.linkTo(b);
        byte[] frame = new byte[100_000];
        for (int i = 0; i < 1000; i++) {
            link.send(() -> {
                made.incrementAndGet();
                return frame;
            });
        }
        try {
            await().until(() -> made.get() > 40);
            // Longer than a peer may be silent.
            await().during(Duration.ofMillis(1500)).until(() -> made.get() < 700 && b.downs.isEmpty());
        } finally {
            unblock.complete(null);
        }
        await().until(() -> heard.get() == 1000);
        assertThat(a.downs).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aResetIsPutDownToWhatFirstMetIt(PeerLink.IoError first) throws Exception {
        startTrusting(new WireLimits(10_000, 60_000, 4, 8, 8, 100));
        PeerLink link;
        try (Socket plain = new Socket(HOST, b.port)) {
            a.say(plain, b, preambleAndFrame(1));
            link = next(b.ups);
            assertThat(next(b.frames)).containsExactly(7);
            Channel channel = ((ChannelLink) link).channel();
            channel.eventLoop()
                    .submit(() -> channel.config().setAutoRead(first == PeerLink.IoError.RECEIVE))
                    .sync();
            plain.setSoLinger(true, 0);
        }
        if (first == PeerLink.IoError.SEND) {
            await().until(() -> {
                link.sendAtOnce(new byte[1]);
                return !b.downs.isEmpty();
            });
        }

        assertThat(next(b.downs)).contains("was lost");
        assertThat(link.ioError()).isEqualTo(first);
    }

    @Test
    void aSilentPeerGoesDown() throws Exception {
        startTrusting(new WireLimits(10_000, 50, 4, 8, 8, 100));
        try (Socket socket = a.say(b, preambleAndFrame(1))) {
            assertThat(next(b.frames)).containsExactly(7);
            assertThat(next(b.downs)).contains("silent", ":" + socket.getLocalPort());
        }
    }

    @Test
    void closingSendsWhatWasQueuedAndTellsThePeerWhy() throws Exception {
        startTrusting(WireLimits.DEFAULT);
        PeerLink link = a.linkTo(b);
        link.send(() -> new byte[] {1});
        link.close("The route was dropped.");
        link.close("A later reason.");
        link.send(() -> new byte[] {2});

        assertThat(next(a.downs)).isEqualTo("The route was dropped.");
        assertThat(next(b.downs)).endsWith("closed the link: The route was dropped.");
        assertThat(b.frames).containsExactly(new byte[] {1});
    }

    @Test
    void noFrameFollowsOneThatCouldNotBeMade() throws Exception {
        startTrusting(WireLimits.DEFAULT);
        PeerLink link = a.linkTo(b);
        link.send(() -> {
            throw new IllegalStateException("bad disk");
        });
        link.send(() -> new byte[1]);

        assertThat(next(a.downs)).contains("bad disk");
        next(b.downs);
        assertThat(b.frames).isEmpty();
    }

    @Test
    void noFrameFollowsOneThatCouldNotBeHandled() throws Exception {
        startTrusting(WireLimits.DEFAULT);
        b.onFrame = frame -> {
            b.frames.add(frame);
            throw new IllegalStateException("bad frame");
        };
        PeerLink link = a.linkTo(b);
        link.send(() -> new byte[1]);
        link.send(() -> new byte[2]);

        assertThat(next(b.downs)).contains("bad frame");
        assertThat(b.frames).hasSize(1);
    }

    @Test
    void aFullQueueTakesTheLinkDownEvenWhenThePeerReadsNothing() throws Exception {
        startTrusting(new WireLimits(10_000, 5000, 6, 8, 8, 100));
        try (Socket socket = a.say(b, YES)) {
            PeerLink link = next(b.ups);
            byte[] frame = new byte[1 << 20];
            for (int i = 0; i < 300; i++) {
                link.send(() -> frame);
            }
            assertThat(next(b.downs)).contains("More than 100 frames", ":" + socket.getLocalPort());
        }
    }

    @Test
    void closingTheTransportEndsEachLinkAndDialOnceAndLeavesNoThreads() throws Exception {
        startTrusting(WireLimits.DEFAULT);
        a.linkTo(b);
        for (int i = 0; i < 20; i++) {
            a.transport.dial(HOST, b.port, "racing " + i);
        }
        a.close();

        assertThat(a.ups.size() + a.failedDials.size()).isEqualTo(20);
        assertThat(a.downs).hasSize(a.ups.size() + 1);
        await().until(() -> b.downs.stream().anyMatch(reason -> reason.contains("shutting down")));
        b.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("parley-"));
        a.failedDials.clear();
        assertThat(a.failToDial(HOST, b.port)).contains("shutting down");
    }
}
