package io.parley.broker;

import static io.parley.broker.Fixtures.numbered;
import static io.parley.broker.Fixtures.receive;
import static io.parley.broker.Fixtures.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialog;
import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two real brokers over TLS on loopback. */
@Timeout(120)
class LinkTest {
    @TempDir
    Path directory;

    private int port;
    private EmbeddedBroker a;
    private EmbeddedBroker b;
    private JMSContext buyer;

    @BeforeEach
    void start() throws IOException {
        port = Loopback.freePort();
        a = EmbeddedBroker.open(directory.resolve("a"));
        startB();
        a.execute(Fixtures.SHOP + "CREATE ROUTE ToShop WITH SERVICE_NAME = 'Shop', ADDRESS = 'TCP://127.0.0.1:" + port
                + "'");
        b.execute(Fixtures.SHOP);
        buyer = a.connectionFactory().createContext();
    }

    @AfterEach
    void stop() {
        buyer.close();
        a.close();
        b.close();
    }

    private void startB() {
        b = EmbeddedBroker.open("file:" + directory.resolve("b") + "?endpoint=127.0.0.1:" + port);
    }

    private void trust(String truster, String peer) throws IOException {
        Files.copy(
                directory.resolve(peer + "/certs/instance.pem"),
                directory.resolve(truster + "/certs/trusted/peer.pem"));
    }

    private void awaitStatus(String... parts) {
        await().untilAsserted(() -> assertThat(
                        Dialogs.of(buyer).transmitting(1).get(0).transmissionStatus())
                .contains(parts));
    }

    @Test
    void anUnknownCertificateIsNamedAndTheMessageGoesOnceItIsTrusted() throws IOException {
        trust("a", "b");
        send(buyer, "service:Shop", "key", "waiting");
        awaitStatus("does not trust this instance's certificate", "instance.pem", "certs/trusted");

        trust("b", "a");
        try (JMSContext shop = b.connectionFactory().createContext()) {
            assertThat(receive(shop, "service:Shop", 1)).containsExactly("waiting");
        }
    }

    @Test
    void messagesWaitForAStoppedBrokerAndRepliesNeedNoRoute() throws Exception {
        trust("a", "b");
        trust("b", "a");
        b.close();
        send(buyer, "service:Shop?from=Buyer", "key", numbered(600));
        awaitStatus("TCP://127.0.0.1:" + port, "refused");

        startB();
        try (JMSContext shop = b.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer orders = shop.createConsumer(shop.createQueue("service:Shop"));
            for (int i = 0; i < 600; i++) {
                Message order = orders.receive(30_000);
                shop.createProducer().send(order.getJMSReplyTo(), order.getBody(String.class));
                shop.commit();
            }
        }
        assertThat(receive(buyer, "service:Buyer", 600)).containsExactly(numbered(600));
        await().until(() -> Dialogs.of(buyer).transmitting(1).isEmpty());
    }

    @Test
    void theFarBrokersValidationComesBackAsAnError() throws IOException {
        trust("a", "b");
        trust("b", "a");
        Dialog order =
                Dialogs.of(buyer).begin("Buyer").to("Shop").contract("Ordering").open();
        order.send("Order", "<open>");
        DialogMessage.Failure failure =
                order.receive(Duration.ofSeconds(30)).orElseThrow().failure().orElseThrow();
        assertThat(failure.code()).isEqualTo(-9615);
        assertThat(failure.description()).contains("'Order'", "WELL_FORMED_XML");
    }
}
