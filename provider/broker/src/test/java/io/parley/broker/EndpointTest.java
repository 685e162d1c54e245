package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialog;
import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.testkit.Loopback;
import io.parley.testkit.Relay;
import io.parley.testkit.TlsRelay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class EndpointTest extends TwoSites {

    @Test
    void aPortChangesWhileTheBrokerRuns() throws IOException {
        connect();
        int next = Loopback.freePort();
        b.execute("ALTER ENDPOINT link AS TCP (LISTENER_PORT = " + next + ")");
        a.order("moved");
        a.awaitStatus("refused");

        a.execute("ALTER" + a.routeTo(next));
        assertThat(b.orders(1)).containsExactly("moved");
    }

    @Test
    void aPortInUseIsReportedAndTakenOnceItIsFree() throws IOException {
        connect();
        b.execute("ALTER ENDPOINT link STATE = STOPPED");
        try (ServerSocket rival = new ServerSocket(b.port, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> b.execute("ALTER ENDPOINT link STATE = STARTED"))
                    .hasMessageContainingAll("Cannot listen on 127.0.0.1:" + rival.getLocalPort(), "every second");
        }
        assertDelivers("at last");
    }

    @Test
    void rte9ARouteToTheOwnPortGoesThroughTcp() throws IOException {
        b.secure();
        try (Relay relay = new Relay(b.port)) {
            relay.losesRequests = true;
            b.execute("CREATE" + b.routeTo(relay.port()));
            b.order("round");
            await().until(() -> relay.lostBytes() > 0);
            assertThat(Fixtures.drain(b.context, "service:Shop")).isEmpty();

            relay.cut();
            assertThat(b.orders(1)).containsExactly("round");
        }
    }

    @Test
    void certificatesRotateUnderLoad() throws Exception {
        connect();
        AtomicInteger sent = new AtomicInteger();
        AtomicBoolean sending = new AtomicBoolean(true);
        CompletableFuture<Void> sender = CompletableFuture.runAsync(() -> {
            while (sending.get()) {
                a.order(Integer.toString(sent.getAndIncrement()));
            }
        });
        for (Site site : List.of(a, b)) {
            Site peer = site == a ? b : a;
            Path file = directory.resolve(site.name + "2.cer");
            for (Runnable step : List.<Runnable>of(
                    () -> site.execute(
                            "USE master CREATE CERTIFICATE own2 WITH SUBJECT = 'next' BACKUP CERTIFICATE own2 TO FILE = '"
                                    + file + "'"),
                    () -> peer.execute("USE master CREATE CERTIFICATE next AUTHORIZATION " + site.name
                            + " FROM FILE = '" + file + "'"),
                    () -> site.execute(
                            "ALTER ENDPOINT link FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE own2) USE master DROP CERTIFICATE own"),
                    () -> peer.execute("USE master DROP CERTIFICATE " + site.name))) {
                int before = sent.get();
                await().pollInterval(Duration.ofMillis(10)).until(() -> sent.get() > before + 50);
                step.run();
            }
        }
        sending.set(false);
        sender.get();
        assertThat(b.orders(sent.get())).containsExactly(Fixtures.numbered(sent.get()));
        assertDelivers("under the new ones");
    }

    @Test
    void aRevokedPeerLosesItsOpenLink() {
        connect();
        assertDelivers("before");
        b.execute("REVOKE CONNECT ON ENDPOINT::link FROM a");
        await().untilAsserted(() -> {
            a.order("after");
            assertThat(Dialogs.of(a.context).transmitting(1))
                    .anyMatch(each -> each.transmissionStatus().contains("CONNECT"));
        });
    }

    @Test
    void aStrangerLearnsNoNameAndHoldsNoThread() throws Exception {
        connect();
        assertDelivers("warm");
        long before = wireThreads();
        List<Socket> silent = new ArrayList<>();
        try {
            for (int i = 0; i < 300; i++) {
                silent.add(new Socket(InetAddress.getLoopbackAddress(), b.port));
            }
            // Those past the limit of handshakes are closed at once.
            assertThat(silent.get(299).getInputStream().read()).isEqualTo(-1);
            assertThat(wireThreads()).isLessThanOrEqualTo(before);
            assertDelivers("the open link goes on");
        } finally {
            for (Socket socket : silent) {
                socket.close();
            }
        }
        await().ignoreExceptions().untilAsserted(() -> {
            try (TlsRelay stranger = Fixtures.inspecting(b.port, "");
                    Socket socket = stranger.dial(b.port)) {
                byte[] trusting = {'P', 'R', 'L', 'Y', 0, 1, 0, 1};
                socket.getOutputStream().write(trusting);
                assertThat(socket.getInputStream().readAllBytes()).containsExactly('P', 'R', 'L', 'Y', 0, 1, 0, 2);
            }
        });
    }

    private static long wireThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("parley-wire-worker"))
                .count();
    }

    @Test
    void dse2ASecuredDialogCrossesARealForwarder() throws IOException {
        try (Site gate = new Site(directory, "gate", "").secure()) {
            for (Site end : List.of(a.secure(), b.secure())) {
                end.trust(gate);
                gate.trust(end);
                end.execute(
                        "CREATE MASTER KEY CREATE CERTIFICATE mine WITH SUBJECT = 'dialogs' BACKUP CERTIFICATE mine TO FILE = '../../"
                                + end.name + "-dialogs.cer'");
            }
            gate.execute("ALTER ENDPOINT link FOR SERVICE_BROKER (MESSAGE_FORWARDING = ENABLED) USE msdb CREATE"
                    + gate.routeTo(b.port));
            a.execute("ALTER" + a.routeTo(gate.port));
            Dialog order =
                    Dialogs.of(a.context).begin("Buyer").to("Shop").encrypted().open();
            order.send("DEFAULT", new byte[3 << 20]);
            a.awaitStatus("CREATE REMOTE SERVICE BINDING");

            String far =
                    "CREATE USER far WITHOUT LOGIN CREATE CERTIFICATE far AUTHORIZATION far FROM FILE = '../../%s-dialogs.cer' ";
            b.execute(
                    far.formatted("a") + "REVOKE SEND ON SERVICE::Shop FROM public GRANT SEND ON SERVICE::Shop TO far");
            a.execute(far.formatted("b") + "CREATE REMOTE SERVICE BINDING ToShop TO SERVICE 'Shop' WITH USER = far");
            DialogMessage got = Dialogs.of(b.context)
                    .from("ShopQueue")
                    .waitUpTo(Duration.ofSeconds(30))
                    .receive()
                    .get(0);
            assertThat(got.bytes()).hasSize(3 << 20);
            got.dialog().send("DEFAULT", "thanks");
            assertThat(order.receive(Duration.ofSeconds(30)).orElseThrow().text())
                    .isEqualTo("thanks");
        }
    }
}
