package io.parley.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.cluster.Membership;
import io.parley.store.ProgressListener;
import io.parley.testkit.Loopback;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The backups and the cluster that {@link ReleaseSampleMaker} had a release write still open, whole. */
@Timeout(180)
class ReleaseSamplesTest {
    private static final int MESSAGES = 8;
    private static final Pattern ADDRESS = Pattern.compile("127\\.0\\.0\\.1:\\d{5}");

    private final Backups backups = new Backups(ProgressListener.NONE, finding -> fail(finding));

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"backup-1", "node-backup-1"})
    void aBackupRestoresWhole(String sample) throws IOException {
        Path restored = directory.resolve("restored");
        assertThat(backups.restore(Sample.unpack(sample, directory.resolve("backup")), restored))
                .isEqualTo(MESSAGES);
        try (EmbeddedBroker broker = EmbeddedBroker.open(restored)) {
            broker.execute("ALTER DATABASE parley SET ENABLE_BROKER");
            takeAllAndGoOn(broker.connectionFactory());
        }
        try (EmbeddedBroker broker = EmbeddedBroker.open(restored)) {
            assertOnlyTheNewWorkIsLeft(broker.connectionFactory());
        }
    }

    /** Only a leader serves, so this is what shows that no node rests on the others. */
    @ParameterizedTest
    @ValueSource(strings = {"a", "b", "c"})
    void eachNodeHoldsEveryMessage(String node) throws IOException {
        Path home = Sample.unpack("cluster-1", directory).resolve(node);
        assertThat(home.resolve("snapshots")).isNotEmptyDirectory();
        assertThat(backups.verify(home, null)).isEqualTo(MESSAGES);
    }

    @Test
    @Tag("slow")
    void aClusterStartsWholeAndGoesOn() throws IOException {
        Sample.unpack("cluster-1", directory);
        Map<String, String> members = moveToFreePorts();
        Map<String, String> listeners = new HashMap<>();
        members.keySet().forEach(node -> listeners.put(node, "127.0.0.1:" + Loopback.freePort()));
        ConnectionFactory factory = Parley.connectionFactory("tcp://" + String.join(",", listeners.values()));
        Map<String, Server> running = new HashMap<>();
        try {
            listeners.forEach((node, listen) -> running.put(
                    node,
                    Server.start(
                            directory.resolve(node),
                            Map.of("listen", listen, "anonymous", "on", "clientTimeout", "30s"),
                            List.of(),
                            new Membership(node, members, false, null, null, null, null))));
            awaitLeader(factory);
            takeAllAndGoOn(factory);
            running.remove(awaitLeader(factory)).close();
            awaitLeader(factory);
            assertOnlyTheNewWorkIsLeft(factory);
        } finally {
            running.values().forEach(Server::close);
        }
    }

    private static String awaitLeader(ConnectionFactory factory) {
        return await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(
                        () -> {
                            try (JMSContext context = factory.createContext()) {
                                return (String) Dialogs.of(context)
                                        .execute(
                                                "SELECT node_name FROM sys.dm_broker_cluster_nodes WHERE role_desc = 'LEADER'")
                                        .rows()
                                        .get(0)
                                        .get(0);
                            }
                        },
                        Objects::nonNull);
    }

    private static void takeAllAndGoOn(ConnectionFactory factory) {
        try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            Dialogs dialogs = Dialogs.of(context);
            assertThat(dialogs.execute("""
                            SELECT s.name, q.name FROM sys.services s
                            JOIN sys.service_queues q ON q.object_id = s.service_queue_id
                            WHERE s.name IN ('Buyer', 'Late', 'Shop') ORDER BY s.name
                            """).rows())
                    .containsExactly(
                            List.of("Buyer", "BuyerQueue"), List.of("Late", "LateQueue"), List.of("Shop", "ShopQueue"));
            assertThat(dialogs.execute("SELECT validation FROM sys.service_message_types WHERE name = 'Order'")
                            .rows())
                    .extracting(row -> row.get(0).toString().strip())
                    .containsExactly("X");

            List<String> keyed = Fixtures.drain(context, "Keyed");
            assertThat(keyed).filteredOn(text -> text.startsWith("blue")).containsExactly("blue 1", "blue 2");
            assertThat(keyed)
                    .filteredOn(text -> !text.startsWith("blue"))
                    .containsExactly("red 1", "x".repeat(300_000), "red 2");
            assertThat(Fixtures.drain(context, "Filler")).isEmpty();

            List<DialogMessage> orders = dialogs.from("ShopQueue").receive();
            assertThat(orders)
                    .extracting(order -> order.sequence() + " " + order.type() + " " + order.text())
                    .containsExactly("0 Order <first/>", "1 Order <second/>", "2 Order <third/>");

            orders.get(0).dialog().send("Receipt", "paid");
            dialogs.begin("Buyer").to("Late").contract("Ordering").open().send("Order", "<new/>");
            Fixtures.send(context, "Keyed", "red", "red 3");
            context.commit();
        }
    }

    private static void assertOnlyTheNewWorkIsLeft(ConnectionFactory factory) {
        try (JMSContext context = factory.createContext()) {
            assertThat(Fixtures.drain(context, "Keyed")).containsExactly("red 3");
            assertThat(Fixtures.drain(context, "ShopQueue")).isEmpty();
            assertThat(Fixtures.drain(context, "BuyerQueue")).containsExactly("paid");
            assertThat(Fixtures.drain(context, "LateQueue")).containsExactly("<new/>");
        }
    }

    /**
     * Nodes dial the addresses that they have stored, and those ports may be another program's now. Each is replaced by
     * a free one of the same length, so that nothing else moves.
     */
    private Map<String, String> moveToFreePorts() throws IOException {
        Map<String, String> members = Membership.parse(Files.readString(directory.resolve("members")));
        Map<String, String> moves = new HashMap<>();
        members.values().forEach(old -> moves.put(old, "127.0.0.1:" + Loopback.freePort()));
        assertThat(moves.values()).allMatch(ADDRESS.asMatchPredicate());
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                if (name.startsWith("log_") || name.equals("raft-meta.conf")) {
                    byte[] stored = Files.readAllBytes(file);
                    byte[] moved = ADDRESS.matcher(new String(stored, ISO_8859_1))
                            .replaceAll(old -> moves.get(old.group()))
                            .getBytes(ISO_8859_1);
                    if (name.startsWith("log_")) {
                        carryChecksumsOver(stored, moved);
                    }
                    Files.write(file, moved);
                }
            }
        }
        members.replaceAll((node, old) -> moves.get(old));
        return members;
    }

    /** A segment is a header, then entries with a length before and a checksum behind, then zeros. */
    private static void carryChecksumsOver(byte[] stored, byte[] moved) throws IOException {
        for (int at = "RaftLog1".length(); at < stored.length && stored[at] != 0; ) {
            CodedInputStream in = CodedInputStream.newInstance(stored, at, stored.length - at);
            int end = at + in.readRawVarint32() + in.getTotalBytesRead();
            assertThat(ByteBuffer.wrap(stored).getInt(end)).isEqualTo(checksum(stored, at, end));
            ByteBuffer.wrap(moved).putInt(end, checksum(moved, at, end));
            at = end + Integer.BYTES;
        }
    }

    private static int checksum(byte[] bytes, int from, int to) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, to - from);
        return (int) crc.getValue();
    }
}
