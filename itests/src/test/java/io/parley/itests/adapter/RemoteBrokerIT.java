package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.examples.tablesync.launcher.Platform;
import io.parley.itests.server.ServerProcess;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A broker in another process that is down at deployment, and is later killed under load. */
class RemoteBrokerIT {
    private static final int KEYS = 10;
    private static final int EACH = 60;

    @ParameterizedTest
    @EnumSource(Platform.class)
    void deliveryResumesUnaidedAndCountsEachMessageOnce(Platform platform, @TempDir Path directory) throws Exception {
        int port = Loopback.freePort();
        try (EmbeddedBroker filling = EmbeddedBroker.open(directory.resolve("data"));
                JMSContext context = filling.connectionFactory().createContext()) {
            filling.deploy(getClass().getResource("/adapter/probe.sql"));
            filling.execute("ALTER QUEUE CounterQueue WITH ACTIVATION (STATUS = OFF)");
            IntStream.range(0, KEYS * EACH)
                    .forEach(n -> context.createProducer()
                            .setProperty("JMSXGroupID", "key" + n % KEYS)
                            .send(context.createQueue("service:Counter"), "1"));
        }
        try (Database database = new Database();
                ServerUnderTest server = ServerUnderTest.of(platform, database)) {
            server.install("url=tcp://127.0.0.1:" + port + "?reconnectTimeout=1s");
            server.start();
            server.deploy(server.export(Deployments.probe()));
            await().atMost(ServerUnderTest.PATIENCE).until(() -> server.log().contains("Counter cannot deliver"));
            ServerUnderTest.parley(List.of(
                    "sql",
                    "--data",
                    directory.resolve("data").toString(),
                    "-Q",
                    "ALTER QUEUE CounterQueue WITH ACTIVATION (STATUS = ON)"));
            server.get("/probe/reset");

            for (int kill = 1; kill <= 3; kill++) {
                int wanted = kill * KEYS * EACH / 5;
                try (ServerProcess broker = ServerProcess.anonymous(directory, "128m", port)) {
                    broker.url();
                    await().atMost(ServerUnderTest.PATIENCE)
                            .pollInterval(Duration.ofMillis(10))
                            .until(() -> total(server) >= wanted);
                }
                assertThat(total(server)).as("the count at kill %d", kill).isLessThan(KEYS * EACH);
            }
            try (ServerProcess broker = ServerProcess.anonymous(directory, "128m", port);
                    JMSContext context = Parley.connectionFactory(broker.url()).createContext()) {
                await().atMost(ServerUnderTest.PATIENCE)
                        .until(() ->
                                Dialogs.of(context).browse("CounterQueue", 1).isEmpty());
                await().atMost(ServerUnderTest.PATIENCE)
                        .untilAsserted(() -> assertThat(total(server)).isEqualTo(KEYS * EACH));
            }
        }
    }

    static int total(ServerUnderTest server) throws IOException, InterruptedException {
        return Pattern.compile("\\d+")
                .matcher(server.get("/probe/totals"))
                .results()
                .mapToInt(found -> Integer.parseInt(found.group()))
                .sum();
    }
}
