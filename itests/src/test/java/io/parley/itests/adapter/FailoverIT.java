package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Parley;
import io.parley.examples.tablesync.launcher.Platform;
import io.parley.itests.server.Cluster;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Tag("long")
class FailoverIT {
    private static final int MESSAGES = 600;

    @Test
    void aBeanInWildFlyCountsEachMessageOnceThroughItsLeadersDeath(@TempDir Path directory) throws Exception {
        try (Cluster cluster = new Cluster(directory).start();
                Database database = new Database();
                ServerUnderTest server = ServerUnderTest.of(Platform.WILDFLY, database)) {
            server.install("url=" + cluster.url());
            server.start();
            server.deploy(server.export(Deployments.probe()));
            server.get("/probe/reset");
            cluster.execute("ALTER QUEUE CounterQueue WITH ACTIVATION (STATUS = OFF)");
            try (JMSContext context =
                    Parley.connectionFactory(cluster.url()).createContext(JMSContext.SESSION_TRANSACTED)) {
                IntStream.range(0, MESSAGES)
                        .forEach(n -> context.createProducer()
                                .setProperty("JMSXGroupID", "key" + n % 10)
                                .send(context.createQueue("service:Counter"), "1"));
                context.commit();
            }
            Cluster.Node leader = cluster.leaderBut(null);
            cluster.execute("ALTER QUEUE CounterQueue WITH ACTIVATION (STATUS = ON)");
            await().atMost(ServerUnderTest.PATIENCE)
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> RemoteBrokerIT.total(server) >= MESSAGES / 5);
            leader.kill();
            assertThat(RemoteBrokerIT.total(server)).isLessThan(MESSAGES);
            await().atMost(ServerUnderTest.PATIENCE)
                    .ignoreExceptions()
                    .until(() -> cluster.execute("SELECT TOP (1) status FROM CounterQueue")
                            .rows()
                            .isEmpty());
            await().atMost(ServerUnderTest.PATIENCE)
                    .untilAsserted(
                            () -> assertThat(RemoteBrokerIT.total(server)).isEqualTo(MESSAGES));
        }
    }
}
