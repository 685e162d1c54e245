package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.testkit.Loopback;
import io.parley.testkit.Relay;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Drounds=N} says how many faults the first test deals. */
@EnabledOnOs(OS.LINUX)
class ClusterIT {
    @TempDir
    Path directory;

    @Test
    void killsFreezesAndCutsLoseDoubleAndReorderNothing() throws Exception {
        Path farHome = Files.createDirectory(directory.resolve("far"));
        int farPort = Loopback.freePort();
        try (Cluster cluster = new Cluster(directory).start();
                ServerProcess far = new ServerProcess(
                        farHome,
                        "256m -XX:TieredStopAtLevel=1",
                        "server",
                        "--data",
                        "data",
                        "--anonymous",
                        "--listen",
                        "127.0.0.1:0",
                        "--endpoint",
                        "127.0.0.1:" + farPort)) {
            String farUrl = far.url();
            cluster.awaitNodes("a", "b", "c");
            Files.copy(
                    cluster.leaderBut(null).home.resolve("data/certs/instance.pem"),
                    farHome.resolve("data/certs/trusted/near.pem"));
            StringJoiner near = new StringJoiner(",", "TCP://", "");
            for (int i = 0; i < 3; i++) {
                Files.copy(
                        farHome.resolve("data/certs/instance.pem"),
                        Files.createDirectories(cluster.node(i).home.resolve("data/certs/trusted"))
                                .resolve("far.pem"));
                near.add("127.0.0.1:" + cluster.node(i).linkPort);
            }
            cluster.execute(Workout.NEAR + "CREATE ROUTE r WITH SERVICE_NAME = 'Far', ADDRESS = 'TCP://127.0.0.1:"
                    + farPort + "'");
            ServerProcess.run(
                    directory,
                    "sql",
                    "--url",
                    farUrl,
                    "-Q",
                    Workout.FAR + "CREATE ROUTE r WITH SERVICE_NAME = 'Near', ADDRESS = '" + near + "'");
            try (Workout workout = new Workout(cluster.url(), farUrl)) {
                for (int round = 0; round < Integer.getInteger("rounds", 4); round++) {
                    workout.awaitProgress();
                    hurt(cluster, workout, round);
                    cluster.awaitNodes("a", "b", "c");
                }
                workout.finish();
            }
            assertThat(far.errors()).doesNotContain("restored");
        }
    }

    /** Three rounds for the leader, then three for a follower. */
    private static void hurt(Cluster cluster, Workout workout, int round) throws Exception {
        Cluster.Node leader = cluster.leaderBut(null);
        Cluster.Node victim = round % 6 < 3 ? leader : cluster.node(leader == cluster.node(round % 2) ? 2 : round % 2);
        switch (round % 3) {
            case 0 -> victim.kill();
            case 1 -> victim.signal("STOP");
            default -> victim.ways().forEach(Relay::stall);
        }
        cluster.leaderBut(victim);
        workout.awaitMoves();
        switch (round % 3) {
            case 0 -> victim.start();
            case 1 -> victim.signal("CONT");
            default -> victim.ways().forEach(Relay::resume);
        }
    }

    @Test
    @Tag("long")
    void aSingleInstanceGrowsIntoAClusterWhoseNodesAreReplaced() throws Exception {
        byte[] large = new byte[40 << 20];
        new Random(1).nextBytes(large);
        try (Cluster cluster = new Cluster(directory)) {
            Cluster.Node a = cluster.node(0);
            List<List<Object>> id;
            try (EmbeddedBroker single = EmbeddedBroker.open(a.home.resolve("data"));
                    JMSContext context = single.connectionFactory().createContext()) {
                context.createProducer().send(context.createQueue("Q"), large);
                id = single.execute("SELECT service_broker_guid FROM sys.databases")
                        .rows();
            }
            String key = Files.readString(a.home.resolve("data/certs/service.key"));
            a.start();
            assertThat(a.process.process.waitFor()).isEqualTo(2);
            assertThat(a.process.errors()).contains("holds a single instance");
            a.start(List.of(a));
            List<Cluster.Node> three = List.of(a, cluster.node(1), cluster.node(2));
            cluster.node(1).start(three, "--join");
            cluster.node(2).start(three, "--join");
            cluster.awaitNodes("a", "b", "c");
            assertThat(cluster.node(1).get("/health/ready")).contains("is a follower. Node a leads");

            // Node b misses so much that the log no longer has it.
            cluster.node(1).kill();
            try (JMSContext context = Parley.connectionFactory(cluster.url()).createContext()) {
                for (int i = 0; i < 2; i++) {
                    context.createProducer().send(context.createQueue("Q"), large);
                }
            }
            assertThat(ServerProcess.run(directory, "diagnose", "--url", cluster.url()))
                    .contains("node-down", "no further loss");
            await().untilAsserted(() ->
                    assertThat(a.get("/metrics")).contains("parley_cluster_nodes 3", "parley_cluster_spare_nodes 0"));
            cluster.node(1).start();
            cluster.awaitNodes("a", "b", "c");

            a.kill();
            cluster.node(3).start(List.of(cluster.node(1), cluster.node(2), cluster.node(3)), "--join");
            cluster.awaitNodes("b", "c", "d");
            cluster.node(2).kill();
            assertThat(cluster.execute("SELECT service_broker_guid FROM sys.databases")
                            .rows())
                    .isEqualTo(id);
            assertThat(cluster.node(3).home.resolve("data/certs/service.key")).hasContent(key);
            ServerProcess.run(directory, "backup", "--data", "d/data", "--to", "backup");
            try (JMSContext context = Parley.connectionFactory(cluster.url() + "?reconnectTimeout=20s")
                    .createContext()) {
                assertHolds(context, large);
                Cluster.Node leader = cluster.leaderBut(null);
                cluster.node(leader == cluster.node(1) ? 3 : 1).kill();
                assertThatThrownBy(() -> context.createProducer().send(context.createQueue("Q"), "no majority"))
                        .hasMessageContaining("majority");
            }
            ServerProcess.run(directory, "restore", "--from", "backup", "--data", "single");
            try (EmbeddedBroker single = EmbeddedBroker.open(directory.resolve("single"));
                    JMSContext context = single.connectionFactory().createContext()) {
                assertHolds(context, large);
            }
        }
    }

    private static void assertHolds(JMSContext context, byte[] body) {
        JMSConsumer consumer = context.createConsumer(context.createQueue("Q"));
        for (int i = 0; i < 3; i++) {
            assertThat(Arrays.equals(consumer.receiveBody(byte[].class, 60_000), body))
                    .isTrue();
        }
        assertThat(consumer.receiveNoWait()).isNull();
    }

    @Test
    void aNodeWhoseCertificateIsNotTrustedGetsNothing() throws Exception {
        try (Cluster cluster = new Cluster(directory)) {
            Path trust = directory.resolve("trust.pem");
            for (int i = 0; i < 3; i++) {
                Cluster.Node node = cluster.node(i);
                Process openssl = new ProcessBuilder(
                                "openssl",
                                "req",
                                "-x509",
                                "-newkey",
                                "rsa:2048",
                                "-nodes",
                                "-keyout",
                                "key.pem",
                                "-out",
                                "cert.pem",
                                "-subj",
                                "/CN=" + node.name,
                                "-addext",
                                "subjectAltName=DNS:node-" + node.name)
                        .directory(node.home.toFile())
                        .start();
                assertThat(openssl.waitFor()).isZero();
                Files.write(
                        trust,
                        i < 2 ? Files.readAllBytes(node.home.resolve("cert.pem")) : new byte[0],
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
                node.security = List.of(
                        "--cluster-key", "key.pem", "--cluster-cert", "cert.pem", "--cluster-trust", trust.toString());
            }
            List<Cluster.Node> two = List.of(cluster.node(0), cluster.node(1));
            cluster.node(0).start(two);
            cluster.node(1).start(two);
            cluster.node(2).start(List.of(cluster.node(0), cluster.node(1), cluster.node(2)), "--join");
            cluster.node(2).process.url();
            cluster.execute(
                    "DECLARE @i int = 0 WHILE @i < 100 BEGIN EXEC ('CREATE QUEUE q DROP QUEUE q') SET @i += 1 END");
            cluster.awaitNodes("a", "b");
            assertThat(cluster.node(2).get("/health/ready")).contains("has an empty directory");
            assertThat(cluster.node(2).home.resolve("data/certs")).doesNotExist();
        }
    }
}
