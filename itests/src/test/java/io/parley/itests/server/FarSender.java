package io.parley.itests.server;

import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.StringJoiner;

/** A single instance that sends to a running cluster's queue {@code Arrivals}, over a link that only it dials. */
public final class FarSender implements AutoCloseable {
    final ServerProcess process;

    private final JMSContext context;

    public FarSender(Path directory, Cluster cluster) throws IOException {
        Path home = Files.createDirectory(directory.resolve("far"));
        process = new ServerProcess(
                home,
                "256m -XX:TieredStopAtLevel=1",
                "server",
                "--data",
                "data",
                "--anonymous",
                "--listen",
                "127.0.0.1:0",
                "--endpoint",
                "127.0.0.1:" + Loopback.freePort());
        try {
            context = Parley.connectionFactory(process.url()).createContext();
            Files.copy(
                    cluster.leaderBut(null).home.resolve("data/certs/instance.pem"),
                    home.resolve("data/certs/trusted/cluster.pem"));
            StringJoiner nodes = new StringJoiner(",", "TCP://", "");
            for (int i = 0; i < 3; i++) {
                Files.copy(
                        home.resolve("data/certs/instance.pem"),
                        Files.createDirectories(cluster.node(i).home.resolve("data/certs/trusted"))
                                .resolve("far.pem"));
                nodes.add("127.0.0.1:" + cluster.node(i).linkPort);
            }
            cluster.execute("CREATE QUEUE Arrivals CREATE SERVICE Shop ON QUEUE Arrivals ([DEFAULT])");
            Dialogs.of(context).execute("CREATE ROUTE r WITH SERVICE_NAME = 'Shop', ADDRESS = '" + nodes + "'");
        } catch (IOException | RuntimeException e) {
            process.close();
            throw e;
        }
    }

    /** Sends a message, and waits until the cluster has acknowledged it. */
    public void deliver() {
        context.createProducer().setProperty("JMSXGroupID", "key").send(context.createQueue("service:Shop"), "order");
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(2))
                .until(() -> Dialogs.of(context)
                        .execute("SELECT TOP 1 1 FROM sys.transmission_queue")
                        .rows()
                        .isEmpty());
    }

    @Override
    public void close() {
        try (process) {
            context.close();
        }
    }
}
