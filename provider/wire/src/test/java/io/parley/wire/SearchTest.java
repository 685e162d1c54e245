package io.parley.wire;

import static io.parley.wire.Peer.HOST;
import static io.parley.wire.Peer.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.testkit.Loopback;
import io.parley.testkit.Relay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Dials of several addresses. Two relays to one peer stand for the nodes of a cluster. */
@Tag("slow")
class SearchTest extends TwoPeers {
    private final AtomicBoolean elected = new AtomicBoolean();
    private Relay leader;
    private Relay follower;

    @BeforeEach
    void startNodes() throws IOException {
        // No timeout ends a dial or a link in these tests.
        startTrusting(new WireLimits(600_000, 100, 6000, 64, 8, 100));
        leader = new Relay(b.port);
        follower = new Relay(b.port, () -> (request, bytes, count) -> elected.get());
    }

    @AfterEach
    void stopNodes() throws IOException {
        leader.close();
        follower.close();
    }

    private void dial(int... ports) {
        a.transport.dial(
                IntStream.of(ports)
                        .mapToObj(port -> InetSocketAddress.createUnresolved(HOST, port))
                        .toList(),
                "route");
    }

    /** Returns once a frame has come, and so the peer's first heartbeat. */
    private PeerLink linkToLeader() throws InterruptedException {
        dial(leader.port(), follower.port());
        PeerLink link = next(a.ups);
        next(b.ups).send(() -> new byte[] {1});
        next(a.frames);
        return link;
    }

    private void awaitMoreTries() {
        long before = follower.accepted();
        await().until(() -> follower.accepted() > before + 2);
    }

    @Test
    void aSilentLinkGoesDownBeforeOneToAnotherAddressComesUp() throws Exception {
        linkToLeader();
        leader.stall();
        awaitMoreTries();
        elected.set(true);

        PeerLink second = next(a.ups);
        assertThat(a.downs).singleElement().asString().contains(":" + leader.port() + " has fallen silent");
        assertThat(second.peer()).endsWith(":" + follower.port());
        assertThat(second.tag()).isEqualTo("route");
        second.send(() -> new byte[] {2});
        assertThat(next(b.frames)).containsExactly(2);
        assertThat(a.failedDials).isEmpty();
    }

    @Test
    void aSilentLinkStaysWhileNoOtherAddressAnswers() throws Exception {
        PeerLink link = linkToLeader();
        leader.stall();
        link.send(() -> new byte[] {2});
        awaitMoreTries();
        leader.resume();

        assertThat(next(b.frames)).containsExactly(2);
        assertThat(a.downs).isEmpty();
        assertThat(a.failedDials).isEmpty();
    }

    @Test
    void anAnswerThatComesAfterTheSilenceHasEndedIsTooLate() throws Exception {
        ChannelLink link = (ChannelLink) linkToLeader();
        leader.stall();
        awaitMoreTries();
        Transport.Search search = new Transport.Search(List.of(), "route", link);
        assertThat(search.isOver()).isFalse();
        leader.resume();

        await().until(search::isOver);
        assertThat(search.end()).isFalse();
    }

    @Test
    void anAddressThatRefusedIsTriedAgainWhileAFrozenOneKeepsTheDialOpen() throws Exception {
        try (ServerSocket frozen = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            dial(frozen.getLocalPort(), follower.port());
            awaitMoreTries();
            elected.set(true);

            assertThat(next(a.ups).peer()).endsWith(":" + follower.port());
            assertThat(a.failedDials).isEmpty();
        }
    }

    @Test
    void aDialFailsOnceEachAddressHas() throws Exception {
        int closed = Loopback.freePort();
        dial(closed, follower.port());

        assertThat(next(a.failedDials)).contains(":" + closed, ":" + follower.port());
    }
}
