package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.api.ParleyFactory;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alert rules that ship, run by Prometheus's own tool on what a real server shows during each fault. */
class AlertsIT {
    private static final Path PROMTOOL = Path.of("/usr/bin/promtool");
    private static final Path RULES =
            Path.of("../provider/cli/src/dist/parley-alerts.yml").toAbsolutePath();

    @TempDir
    Path directory;

    private int metrics;

    @Test
    void eachFaultShowsInHealthAndFiresItsAlert() throws Exception {
        assumeTrue(Files.exists(PROMTOOL), "Prometheus is not installed");
        metrics = Loopback.freePort();
        try (ServerProcess server = new ServerProcess(
                        directory,
                        "64m",
                        "server",
                        "--data",
                        "data",
                        "--listen",
                        "127.0.0.1:0",
                        "--anonymous",
                        "--metrics",
                        "127.0.0.1:" + metrics);
                ParleyFactory factory = Parley.connectionFactory(server.url());
                JMSContext context = factory.createContext();
                JMSContext stuck = factory.createContext(JMSContext.SESSION_TRANSACTED);
                JMSContext failing = factory.createContext()) {
            assertThat(get("/health").statusCode()).isEqualTo(200);
            assertThat(get("/").statusCode()).isEqualTo(404);
            assertFiring(get("/metrics").body());
            Dialogs.of(context)
                    .execute(
                            "CREATE QUEUE Held CREATE QUEUE Failing CREATE QUEUE [Off] WITH STATUS = OFF SEND TO QUEUE Held WITH KEY = 'k' ('1') SEND TO QUEUE Held WITH KEY = 'k' ('2') SEND TO QUEUE Failing ('m')");
            stuck.createConsumer(stuck.createQueue("Held")).receive();
            failing.createConsumer(failing.createQueue("Failing")).setMessageListener(message -> {
                throw new IllegalStateException("wrapped", new IOException("no such account"));
            });
            context.createProducer().send(context.createQueue("service:Nowhere"), "m");
            assertThatThrownBy(
                            () -> Dialogs.of(context)
                                    .execute(
                                            "DECLARE @i int = 0, @k nvarchar(999) WHILE 1 = 1 BEGIN SET @k = REPLICATE('k', 900) + CAST(@i AS nvarchar(9)) SEND TO QUEUE Held WITH KEY = @k ('m') SET @i += 1 END"))
                    .hasMessageContaining("queue 'Held'");
            await().atMost(Duration.ofMinutes(2))
                    .untilAsserted(() -> assertThat(get("/health").body())
                            .contains(
                                    "transaction-stuck",
                                    "group-failing",
                                    "queue-disabled",
                                    "sends-refused",
                                    "transmission-stuck"));
            assertThat(get("/health").statusCode()).isEqualTo(503);
            assertFiring(
                    get("/metrics").body(),
                    "ParleyTransactionStuck",
                    "ParleyGroupsFailing",
                    "ParleyQueueDisabled",
                    "ParleySendsRefused",
                    "ParleyTransmissionStuck",
                    "ParleyRoomShort");
            assertThat(server.errors()).contains("java.io.IOException: no such account");
            Dialogs.of(context)
                    .execute(
                            "DECLARE @id nvarchar(20) = (SELECT transaction_id FROM sys.dm_broker_transactions WHERE is_blocking = 1) ALTER TRANSACTION @id ROLLBACK");
            await().untilAsserted(() -> assertThat(get("/health").body()).doesNotContain("transaction-stuck"));
        }
        assertFiring("", "ParleyNotServing");
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + metrics + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    /** If a scrape stayed the same for ten minutes. */
    private void assertFiring(String scrape, String... alerts) throws IOException {
        String series = scrape.lines()
                .filter(line -> line.startsWith("parley_"))
                .map(line -> "{series: '%s', values: '%s+0x10'}"
                        .formatted(
                                line.substring(0, line.lastIndexOf(' ')),
                                new BigDecimal(line.substring(line.lastIndexOf(' ') + 1)).toPlainString()))
                .collect(Collectors.joining(", "));
        String samples = Stream.of(alerts)
                .map(name -> "{labels: '{alertname=\"" + name + "\"}', value: 1}")
                .collect(Collectors.joining(", "));
        Files.copy(RULES, directory.resolve("rules.yml"), StandardCopyOption.REPLACE_EXISTING);
        Path test = Files.writeString(directory.resolve("test.yml"), """
rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series: [%s]
    promql_expr_test:
      - {expr: 'group by (alertname) (ALERTS{alertstate="firing"})', eval_time: 10m, exp_samples: [%s]}
""".formatted(series, samples));
        Process tool = new ProcessBuilder(PROMTOOL.toString(), "test", "rules", test.toString())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(tool.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("SUCCESS");
    }
}
