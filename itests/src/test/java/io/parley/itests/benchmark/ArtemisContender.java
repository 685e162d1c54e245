package io.parley.itests.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.testkit.Loopback;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.BridgeConfiguration;
import org.apache.activemq.artemis.core.config.ClusterConnectionConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.ha.ReplicaPolicyConfiguration;
import org.apache.activemq.artemis.core.config.ha.ReplicatedPolicyConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.io.aio.AIOSequentialFileFactory;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** ActiveMQ Artemis, with one setting of its journal. */
record ArtemisContender(JournalType journal, int timeoutMicros) implements Contender, Serializable {
    private static final String QUEUE = "orders";

    /** The settings to try, so that it can compete with its best. */
    static List<ArtemisContender> tunings() {
        return Stream.of(JournalType.NIO, JournalType.ASYNCIO)
                .filter(journal -> journal == JournalType.NIO || AIOSequentialFileFactory.isSupported())
                .flatMap(journal ->
                        IntStream.of(0, 20, 100, 400, 1600).mapToObj(micros -> new ArtemisContender(journal, micros)))
                .toList();
    }

    @Override
    public Running start(Path directory, Shape shape) throws Exception {
        if (shape == Shape.REPLICATED) {
            return pair(directory);
        }
        if (shape == Shape.TCP) {
            return server(directory);
        }
        String tcp = "tcp://127.0.0.1:" + Loopback.freePort();
        String url = "vm://0";
        Configuration target = configuration(directory.resolve("b"), url);
        List<AutoCloseable> parts = new ArrayList<>();
        if (shape != Shape.LINKED) {
            Side side = start(target, url, parts);
            return new Running(side, side, parts);
        }
        String keys =
                "?sslEnabled=true;verifyHost=false;needClientAuth=true;keyStorePath=%1$s;keyStorePassword=benchmark;trustStorePath=%1$s;trustStorePassword=benchmark"
                        .formatted(keyStore(directory));
        Side consumers = start(target.addAcceptorConfiguration("tls", tcp + keys), url, parts);
        Configuration source =
                configuration(directory.resolve("a"), "vm://1").addConnectorConfiguration("b", tcp + keys);
        source.getBridgeConfigurations()
                .add(new BridgeConfiguration()
                        .setName("bridge")
                        .setQueueName(QUEUE)
                        .setForwardingAddress(QUEUE)
                        .setStaticConnectors(List.of("b"))
                        .setUseDuplicateDetection(true));
        return new Running(start(source, "vm://1", parts), consumers, parts);
    }

    @Override
    public String toString() {
        return "Artemis, " + journal + ", " + timeoutMicros + " us";
    }

    Configuration configuration(Path directory, String url) throws Exception {
        Configuration configuration = new ConfigurationImpl()
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setJournalType(journal)
                .setJournalDatasync(true)
                .setJournalSyncTransactional(true)
                .setJournalPoolFiles(50)
                .setJournalBufferTimeout_NIO(timeoutMicros * 1000)
                .setJournalBufferTimeout_AIO(timeoutMicros * 1000)
                .setMaxDiskUsage(-1)
                .addQueueConfiguration(QueueConfiguration.of(QUEUE).setRoutingType(RoutingType.ANYCAST))
                .addAcceptorConfiguration("clients", url);
        configuration.setBrokerInstance(directory.toFile());
        return configuration;
    }

    static Side start(Configuration configuration, String url, List<AutoCloseable> parts) throws Exception {
        EmbeddedActiveMQ server = serve(configuration);
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(url);
        parts.addAll(0, List.<AutoCloseable>of(factory, server::stop));
        return new Side(factory, QUEUE);
    }

    private static Path keyStore(Path directory) throws Exception {
        Path file = directory.resolve("keys.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-storepass",
                        "benchmark",
                        "-keystore",
                        file.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        return file;
    }

    private Running server(Path directory) throws IOException {
        String data = directory.toString();
        int port = Loopback.freePort();
        List<AutoCloseable> parts = new ArrayList<>();
        parts.add(
                BrokerJvm.start("artemis", () -> serve(configuration(Path.of(data), "tcp://127.0.0.1:" + port))::stop));
        // Otherwise clients could learn the broker's own port, and pass the relay by.
        return connect(
                "tcp://127.0.0.1:" + SlowNetwork.before(port, parts) + "?useTopologyForLoadBalancing=false", parts);
    }

    /** A primary and its backup, once that is in sync. */
    private Running pair(Path directory) throws IOException {
        String data = directory.toString();
        String primaryUrl = "tcp://127.0.0.1:" + Loopback.freePort();
        String backupUrl = "tcp://127.0.0.1:" + Loopback.freePort();
        List<AutoCloseable> parts = new ArrayList<>();
        parts.add(BrokerJvm.start(
                "artemis-primary",
                () -> serve(member(Path.of(data, "a"), primaryUrl, backupUrl)
                        .setHAPolicyConfiguration(new ReplicatedPolicyConfiguration()))::stop));
        parts.add(0, BrokerJvm.start("artemis-backup", () -> {
            EmbeddedActiveMQ backup = serve(member(Path.of(data, "b"), backupUrl, primaryUrl)
                    .setHAPolicyConfiguration(new ReplicaPolicyConfiguration()));
            await().atMost(Duration.ofMinutes(1)).until(backup.getActiveMQServer()::isReplicaSync);
            return backup::stop;
        }));
        return connect(primaryUrl, parts);
    }

    private static EmbeddedActiveMQ serve(Configuration configuration) throws Exception {
        return new EmbeddedActiveMQ().setConfiguration(configuration).start();
    }

    private static Running connect(String url, List<AutoCloseable> parts) {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(url);
        parts.add(0, factory);
        Side side = new Side(factory, QUEUE);
        return new Running(side, side, parts);
    }

    private Configuration member(Path directory, String own, String other) throws Exception {
        return configuration(directory, own)
                .addConnectorConfiguration("own", own)
                .addConnectorConfiguration("other", other)
                .addClusterConfiguration(new ClusterConnectionConfiguration()
                        .setName("pair")
                        .setConnectorName("own")
                        .setStaticConnectors(List.of("other")));
    }
}
