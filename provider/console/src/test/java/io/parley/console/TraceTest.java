package io.parley.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Activation;
import io.parley.api.Parley;
import io.parley.protocol.Request;
import io.parley.protocol.TraceEvent;
import io.parley.testkit.Relay;
import io.parley.wire.Credentials;
import io.parley.wire.PeerLink;
import io.parley.wire.Transport;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class TraceTest extends Pair {
    private static List<TraceEvent> listen(ConsoleNode node) {
        return node.port.call(new Request.Trace(0, true));
    }

    private static void assertFires(ConsoleNode node, String... events) {
        await().pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> assertThat(listen(node))
                        .extracting(event -> (event.kind().id + " " + event.subclass()).strip())
                        .contains(events));
    }

    @Test
    void normalTrafficLeavesNoEventsUnlessSomebodyListens() {
        assertFlows();
        assertThat(listen(a))
                .extracting(TraceEvent::kind)
                .containsOnly(TraceEvent.Kind.CONNECTION, TraceEvent.Kind.AUDIT_LOGIN);
    }

    @Test
    void aDialogsLife() {
        List.of(a, b).forEach(TraceTest::listen);
        String receive =
                "DECLARE @h uniqueidentifier WAITFOR (RECEIVE TOP (1) @h = conversation_handle FROM %s), TIMEOUT 9000; ";
        a.broker.execute(ORDER);
        b.broker.execute(receive.formatted("Orders") + "END CONVERSATION @h");
        a.broker.execute(receive.formatted("Receipts") + "END CONVERSATION @h");
        a.broker.execute(ORDER);
        b.broker.execute(receive.formatted("Orders") + "END CONVERSATION @h WITH ERROR = 1 DESCRIPTION = 'No'");
        a.broker.execute(receive.formatted("Receipts") + "END CONVERSATION @h WITH CLEANUP");

        assertFires(
                a,
                "124 BEGIN DIALOG",
                "124 Dialog Created",
                "124 SEND Message",
                "124 Received END CONVERSATION",
                "124 END CONVERSATION",
                "124 Received END CONVERSATION WITH ERROR",
                "124 END CONVERSATION WITH CLEANUP",
                "136 Create",
                "136 Drop",
                "138 Connecting",
                "138 Connected",
                "141 Remote",
                "149 Acknowledgement Received",
                "149 Message With Acknowledgement Received",
                "159 Login Success");
        assertFires(
                b,
                "124 Received Sequenced Message",
                "124 END CONVERSATION WITH ERROR",
                "124 Received END CONVERSATION Ack",
                "138 Accept",
                "149 Acknowledgement Sent",
                "149 Message With Acknowledgement Sent");
    }

    @Test
    void troubleWithDialogs() {
        listen(a);
        assertFlows();
        b.broker.execute("REVOKE SEND ON SERVICE::Shop FROM A");
        a.broker.execute(ORDER);
        assertFires(b, "158 Run As Target Failure", "160 Sequenced Message");
        secure();
        b.broker.execute("DROP CERTIFICATE Far");
        a.broker.execute(ORDER);
        assertFires(b, "158 No Certificate");
        b.broker.execute("DROP SERVICE Shop");
        a.broker.execute(
                "DECLARE @h uniqueidentifier BEGIN DIALOG @h FROM SERVICE Buyer TO SERVICE 'None' WITH LIFETIME = 1; SEND ON CONVERSATION @h BEGIN DIALOG @h FROM SERVICE Buyer TO SERVICE 'Buyer'; SEND ON CONVERSATION @h");

        assertFires(b, "124 Terminate Dialog");
        assertFires(a, "124 Received Broker Error Message", "124 Broker Initiated Error", "141 Delayed", "141 Local");
    }

    @Test
    void troubleWithLinks() {
        assertFlows();
        b.broker.execute("USE master REVOKE CONNECT ON ENDPOINT::Link FROM A");
        a.broker.execute(ORDER);
        assertFires(b, "138 Closed", "159 Authorization Failure");
        b.broker.execute("USE master DROP LOGIN A DROP CERTIFICATE A");

        assertFires(b, "159 Authentication Failure");
        assertFires(a, "138 Connect Failed", "142");
    }

    @Test
    void aConnectionThatIsReset() throws IOException {
        try (Relay relay = new Relay(b.endpoint)) {
            a.broker.execute("ALTER ROUTE ToShop WITH ADDRESS = 'TCP://127.0.0.1:" + relay.port() + "' " + ORDER);
            await().until(() -> relay.accepted() > 0
                    && a.value("SELECT COUNT(*) FROM sys.transmission_queue")
                            .toString()
                            .equals("0"));
            relay.reset();

            await().untilAsserted(() -> assertThat(listen(a))
                    .extracting(TraceEvent::subclass)
                    .contains("Closed")
                    .containsAnyOf("Receive IO Error", "Send IO Error"));
        }
    }

    @Test
    void aReaderThatFailsDisablesItsQueue() {
        listen(a);
        a.broker.execute(
                "CREATE QUEUE Work WITH POISON_MESSAGE_HANDLING (ACTION = DISABLE), ACTIVATION (STATUS = ON, PROCEDURE_NAME = Reader, MAX_QUEUE_READERS = 1, EXECUTE AS OWNER); SEND TO QUEUE Work WITH KEY = 'k' ('1')");
        try (Activation activation = Parley.activate(
                a.broker.connectionFactory(),
                "Reader",
                (context, message) -> Integer.parseInt(message.getBody(String.class)))) {
            assertFires(a, "163 start", "163 ended");
            a.broker.execute("SEND TO QUEUE Work WITH KEY = 'k' ('bad')");
            assertFires(a, "163 aborted", "143");
        }
    }

    @Test
    void aForwarderPassesOnOrDropsAndTheTraceContextArrives() throws Exception {
        try (ConsoleNode gateway = new ConsoleNode(directory.resolve("gateway")).listen();
                JMSContext sender = a.broker.connectionFactory().createContext();
                JMSContext reader = b.broker.connectionFactory().createContext()) {
            gateway.trust(a, "A");
            gateway.trust(b, "B");
            List.of(a, b).forEach(node -> node.trust(gateway, "Gateway"));
            gateway.broker.execute(
                    "ALTER ENDPOINT Link FOR SERVICE_BROKER (MESSAGE_FORWARDING = ENABLED) USE msdb CREATE ROUTE ToShop WITH SERVICE_NAME = 'Shop', ADDRESS = "
                            + b.address());
            a.broker.execute("ALTER ROUTE ToShop WITH ADDRESS = " + gateway.address());
            b.broker.execute("GRANT SEND ON SERVICE::Shop TO public");
            listen(gateway);
            String parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
            sender.createProducer()
                    .setProperty("traceparent", parent)
                    .setProperty("tracestate", "a=1")
                    .send(sender.createQueue("service:Shop"), "tea");
            Message message =
                    reader.createConsumer(reader.createQueue("service:Shop")).receive(20_000);

            assertThat(List.of(message.getStringProperty("traceparent"), message.getStringProperty("tracestate")))
                    .containsExactly(parent, "a=1");
            gateway.broker.execute("ALTER ENDPOINT Link FOR SERVICE_BROKER (MESSAGE_FORWARDING = DISABLED)");
            assertFires(gateway, "139", "140");
        }
    }

    @Test
    void aPeerThatSendsNonsense() throws IOException {
        Path certs = directory.resolve("peer");
        Files.createDirectories(certs.resolve("trusted"));
        a.broker.execute("USE master BACKUP CERTIFICATE Own TO FILE = '" + certs.resolve("trusted/a.pem") + "'");
        Credentials credentials = Credentials.open(certs, null);
        a.broker.execute(
                "USE master CREATE CERTIFICATE Odd FROM FILE = '" + certs.resolve("instance.pem")
                        + "' CREATE LOGIN Odd FROM CERTIFICATE Odd GRANT CONNECT ON ENDPOINT::Link TO Odd ALTER ENDPOINT Link STATE = STARTED");
        try (Socket plain = new Socket(InetAddress.getLoopbackAddress(), a.endpoint);
                Transport peer = Transport.start(credentials, new Transport.Listener() {
                    @Override
                    public void up(PeerLink link) {
                        link.send(() -> new byte[] {99});
                    }

                    @Override
                    public void received(PeerLink link, byte[] bytes) {}

                    @Override
                    public void down(PeerLink link, String reason) {}

                    @Override
                    public void dialFailed(String tag, String reason) {}
                })) {
            plain.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            peer.dial("127.0.0.1", a.endpoint, "a");

            assertFires(a, "161", "159 Message Format Error");
        }
    }
}
