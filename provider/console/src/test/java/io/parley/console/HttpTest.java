package io.parley.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.metrics.BrokerMeters;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The guards, the probes and the metrics. */
@Tag("slow")
class HttpTest {
    private ConsoleNode node;
    private Console console;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        node = new ConsoleNode(directory);
        console = Console.start(node.port, "127.0.0.1:0");
    }

    @AfterEach
    void close() {
        console.close();
        node.close();
    }

    private String ask(String request, String headers) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(console.url()).getPort())) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private String get(String path) throws IOException {
        return ask("GET " + path, "Host: localhost");
    }

    @Test
    void answersOnlyItsOwnPagesAndVisitors() throws IOException {
        assertThat(get("/"))
                .startsWith("HTTP/1.1 200")
                .containsIgnoringCase("Content-Security-Policy: default-src 'self'");
        assertThat(ask("GET /", "Host: other.example")).startsWith("HTTP/1.1 403");
        assertThat(ask("GET /metrics", "Host: localhost.other.example")).startsWith("HTTP/1.1 403");
        assertThat(ask("POST /api/login", "Host: localhost\r\nOrigin: http://other.example"))
                .startsWith("HTTP/1.1 403");
        assertThat(ask("POST /api/login", "Host: localhost")).startsWith("HTTP/1.1 401");
        assertThat(ask("POST /api/health", "Host: localhost\r\nAuthorization: Bearer guess"))
                .startsWith("HTTP/1.1 401");
        assertThat(get("/../Console.class")).startsWith("HTTP/1.1 404");
    }

    @Test
    void aClosedBrokerIsLiveAndNotReady() throws IOException {
        assertThat(get("/health/ready")).startsWith("HTTP/1.1 200");
        node.close();
        assertThat(get("/health/ready")).startsWith("HTTP/1.1 503");
        assertThat(get("/health/live")).startsWith("HTTP/1.1 200");
    }

    @Test
    void metricsCountAndStayBounded() {
        node.broker.execute(
                "CREATE QUEUE [a b] CREATE QUEUE a_b CREATE QUEUE [a*\":,=] CREATE QUEUE Orders; SEND TO QUEUE Orders ('1') SEND TO QUEUE Orders ('2') BEGIN TRAN; RECEIVE TOP (1) * FROM Orders ROLLBACK; RECEIVE TOP (1) * FROM Orders");
        String tags = "{database=\"parley\",queue=\"Orders\"} ";
        await().untilAsserted(() -> assertThat(get("/metrics"))
                .contains(
                        "parley_queue_messages" + tags + "1.0",
                        "parley_queue_enqueued_total" + tags + "2.0",
                        "parley_queue_rollbacks_total" + tags + "1.0")
                .containsPattern("parley_sync_seconds_count [1-9]")
                .containsPattern("parley_disk_free_bytes [1-9]"));
        await().untilAsserted(() -> assertThat(ManagementFactory.getPlatformMBeanServer()
                        .getAttribute(
                                new ObjectName(
                                        "io.parley." + URI.create(console.url()).getPort()
                                                + ":name=parleyQueueMessages.database.parley.queue.Orders,type=gauges"),
                                "Value"))
                .isEqualTo(1.0));

        node.broker.execute(
                "DECLARE @i int = 0 BEGIN TRAN WHILE @i < 300 BEGIN EXEC ('CREATE QUEUE q' + CAST(@i AS varchar)) SET @i += 1 END COMMIT");
        await().untilAsserted(() -> assertThat(
                        get("/metrics").lines().filter(line -> line.startsWith("parley_queue_messages{")))
                .hasSize(BrokerMeters.MAX_QUEUES + 1));
    }

    @Test
    void theCountersOfOtherQueuesNeverFall() {
        String sent = "parley_queue_enqueued_total{database=\"\",queue=\"(others)\"} ";
        for (String total : List.of("1.0", "2.0")) {
            try (JMSContext context = node.broker.connectionFactory().createContext()) {
                context.createProducer().send(context.createTemporaryQueue(), "m");
                await().untilAsserted(() -> assertThat(get("/metrics")).contains(sent + total));
            }
        }
    }

    @Test
    void aPeerThatSaysTooLittleIsDropped() throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(console.url()).getPort())) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write("GET / HT".getBytes(UTF_8));
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }
}
