package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.api.ParleyFactory;
import io.parley.testkit.DatabaseServer;
import io.parley.testkit.Loopback;
import io.parley.testkit.Relay;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An hour of mixed clients in a 256 MB heap, while the database, the disk, the network and single consumers fail and
 * return. It needs root, for a small disk. {@code -Dsoak.minutes} changes its length.
 */
@Tag("long")
class SoakIT {
    private static final int KEYS = 40;
    private static final int PAUSE_MILLIS = 25;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> clients = new ArrayList<>();
    private final AtomicIntegerArray sent = new AtomicIntegerArray(KEYS);

    /** The next number of each key, by the destination that it was received from. */
    private final Map<String, AtomicIntegerArray> expected = new ConcurrentHashMap<>();

    private final Random random = new Random(1);
    private volatile boolean sending = true;
    private volatile boolean running = true;
    private volatile String badKey = "";
    private volatile boolean badKeyKills;
    private String url;

    @Test
    void everythingArrivesOnceAndInOrderWithNobodysHelp(@TempDir Path directory) throws Exception {
        assumeTrue(System.getProperty("user.name").equals("root"), "only root can mount a disk");
        Path disk = Files.createDirectory(directory.resolve("disk"));
        Programs.run("mount", "-t", "tmpfs", "-o", "size=600m", "tmpfs", disk.toString());
        int port = Loopback.freePort();
        try (DatabaseServer database = new DatabaseServer(DatabaseServer.Product.POSTGRESQL);
                ServerProcess server = new ServerProcess(
                        directory,
                        "256m",
                        "server",
                        "--data",
                        "disk/data",
                        "--listen",
                        "127.0.0.1:" + port,
                        "--anonymous");
                Relay network = new Relay(port)) {
            setUp(server.url(), database);
            url = "tcp://127.0.0.1:" + network.port() + "?reconnectTimeout=5m";
            Footprint before = Footprint.of(server, disk);
            startClients(database);
            int faults = 0;
            for (long endNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(Long.getLong("soak.minutes", 60));
                    System.nanoTime() < endNanos;
                    faults++) {
                strike(random.nextInt(6), database, network, disk);
                last(random.nextInt(20));
            }
            sending = false;
            clients.get(0).get();
            await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> {
                failIfAClientHas();
                assertThat(expected)
                        .hasSize(3)
                        .allSatisfy((from, next) ->
                                assertThat(next.toString()).as(from).isEqualTo(sent.toString()));
            });
            running = false;
            for (Future<?> client : clients) {
                client.get();
            }
            int total = IntStream.range(0, KEYS).map(sent::get).sum();
            assertThat(database.query("SELECT SUM(next) FROM ledger")).containsExactly("" + total);
            assertThat(ServerProcess.run(directory, "diagnose", "--data", "disk/data"))
                    .doesNotContain("ERROR", "dead-letters");
            await().pollInterval(Duration.ofSeconds(5))
                    .atMost(Duration.ofMinutes(3))
                    .untilAsserted(() -> Footprint.of(server, disk).assertBackAt(before));
            System.out.printf(
                    "%,d transactions and %d faults. Before: %s. After: %s.%n",
                    total, faults, before, Footprint.of(server, disk));
        } finally {
            running = false;
            threads.shutdownNow();
            Programs.run("umount", "-l", disk.toString());
        }
    }

    private record Footprint(long heapMebibytes, long threads, long files, long diskMebibytes) {
        static Footprint of(ServerProcess server, Path disk) throws IOException {
            String pid = Long.toString(server.process.pid());
            String[] total = Programs.run(
                            Path.of(System.getProperty("java.home"), "bin", "jcmd")
                                    .toString(),
                            pid,
                            "GC.class_histogram")
                    .strip()
                    .split("\\s+");
            return new Footprint(
                    Long.parseLong(total[total.length - 1]) >> 20,
                    new File("/proc/" + pid + "/task").list().length,
                    new File("/proc/" + pid + "/fd").list().length,
                    (disk.toFile().getTotalSpace() - disk.toFile().getUsableSpace()) >> 20);
        }

        /** The log grows to 64 MiB between checkpoints, and the ballast comes after the start. */
        void assertBackAt(Footprint before) {
            assertThat(heapMebibytes).isLessThanOrEqualTo(before.heapMebibytes + 8);
            assertThat(threads).isLessThanOrEqualTo(before.threads + 6);
            assertThat(files).isLessThanOrEqualTo(before.files + 8);
            assertThat(diskMebibytes).isLessThanOrEqualTo(before.diskMebibytes + 160);
        }
    }

    private static void setUp(String direct, DatabaseServer database) throws SQLException {
        database.query("CREATE TABLE ledger AS SELECT key, 0 AS next FROM generate_series(0, " + (KEYS - 1) + ") key");
        try (ParleyFactory factory = Parley.connectionFactory(direct);
                JMSContext context = factory.createContext()) {
            Dialogs.of(context)
                    .execute(
                            "CREATE QUEUE Orders CREATE SERVICE Shop ON QUEUE Orders ([DEFAULT]) CREATE QUEUE Audit CREATE EXTERNAL DATA SOURCE Bank WITH (LOCATION = '"
                                    + database.url() + "', USER = 'sa')");
            context.createSharedDurableConsumer(context.createTopic("News"), "kept")
                    .close();
        }
    }

    private void startClients(DatabaseServer database) {
        clients.add(threads.submit(this::send));
        IntStream.range(0, 3).forEach(i -> clients.add(threads.submit(() -> book(database))));
        Stream.of("Audit", "News", "ParleyClientQueue").forEach(from -> clients.add(threads.submit(() -> check(from))));
    }

    private void strike(int fault, DatabaseServer database, Relay network, Path disk) throws Exception {
        int seconds = 1 + random.nextInt(random.nextInt(4) == 0 ? 90 : 15);
        switch (fault) {
            case 0 -> {
                database.kill();
                last(seconds);
                database.start();
            }
            case 1 -> {
                // To within the broker's reserve, or to the last block.
                // The broker writes meanwhile, so the room that was measured may have gone.
                long leftBytes = random.nextBoolean() ? 100 << 20 : 1 << 20;
                await().pollDelay(Duration.ZERO)
                        .atMost(Duration.ofMinutes(2))
                        .untilAsserted(() -> Programs.run(
                                "fallocate",
                                "-l",
                                Long.toString(disk.toFile().getUsableSpace() - leftBytes),
                                disk.resolve("filler").toString()));
                last(seconds);
                Files.delete(disk.resolve("filler"));
            }
            case 2 -> network.cut();
            case 3 -> {
                network.stall();
                last(seconds);
                network.resume();
            }
            default -> {
                badKeyKills = fault == 4;
                badKey = Integer.toString(random.nextInt(KEYS));
                last(seconds);
                badKey = "";
            }
        }
    }

    private void last(int seconds) {
        await().pollInterval(Duration.ofMillis(200))
                .during(Duration.ofSeconds(seconds))
                .atMost(Duration.ofSeconds(seconds + 60L))
                .failFast(this::failIfAClientHas)
                .until(() -> running);
    }

    private void failIfAClientHas() throws Exception {
        for (Future<?> client : clients) {
            if (client.isDone()) {
                client.get();
            }
        }
    }

    private JMSContext open() {
        return await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(5))
                .ignoreExceptions()
                .until(
                        () -> Parley.connectionFactory(url).createContext(JMSContext.SESSION_TRANSACTED),
                        Objects::nonNull);
    }

    private void send() {
        try (JMSContext context = open()) {
            for (int key = 0; sending; key = (key + 1) % KEYS) {
                try {
                    JMSProducer producer = context.createProducer()
                            .setProperty("JMSXGroupID", Integer.toString(key))
                            .setProperty("number", sent.get(key));
                    byte[] body = new byte[sent.get(key) % 100 == key ? 300_000 : 300];
                    producer.send(context.createQueue("service:Shop"), body)
                            .send(context.createQueue("Audit"), body)
                            .send(context.createTopic("News"), body);
                    context.commit();
                    sent.incrementAndGet(key);
                } catch (JMSRuntimeException e) {
                    context.rollback();
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
            }
        }
    }

    /** Reads a row and writes it back, and replies with what it read. */
    private Void book(DatabaseServer database) throws Exception {
        Connection rows = null;
        try (JMSContext context = open()) {
            JMSConsumer orders = await().ignoreExceptions()
                    .atMost(Duration.ofMinutes(5))
                    .until(() -> context.createConsumer(context.createQueue("service:Shop")), Objects::nonNull);
            while (running) {
                try {
                    Message order = orders.receive(500);
                    if (order != null) {
                        rows = rows == null ? database.connect() : rows;
                        rows.setAutoCommit(false);
                        String key = order.getStringProperty("JMSXGroupID");
                        int next =
                                Integer.parseInt(DatabaseServer.run(rows, "SELECT next FROM ledger WHERE key = " + key)
                                        .get(0));
                        DatabaseServer.run(rows, "UPDATE ledger SET next = " + (next + 1) + " WHERE key = " + key);
                        context.createProducer()
                                .setProperty("number", next == order.getIntProperty("number") ? next : -1)
                                .send(order.getJMSReplyTo(), "receipt");
                        Dialogs.of(context).commitWith("Bank", rows);
                    }
                } catch (SQLException | JMSRuntimeException e) {
                    context.rollback();
                    if (rows != null) {
                        rows.close();
                    }
                    rows = null;
                }
            }
        } finally {
            if (rows != null) {
                rows.close();
            }
        }
        return null;
    }

    /** Takes ten at a time, and fails or goes away when the bad key is among them. */
    private Void check(String from) throws JMSException {
        AtomicIntegerArray next = expected.computeIfAbsent(from, any -> new AtomicIntegerArray(KEYS));
        while (running) {
            try (JMSContext context = open()) {
                JMSConsumer consumer = from.equals("News")
                        ? context.createSharedDurableConsumer(context.createTopic(from), "kept")
                        : context.createConsumer(context.createQueue(from));
                for (boolean alive = true; running && alive; ) {
                    List<Message> batch = Stream.generate(() -> consumer.receive(100))
                            .takeWhile(Objects::nonNull)
                            .limit(10)
                            .toList();
                    boolean bad = false;
                    for (Message message : batch) {
                        bad |= badKey.equals(message.getStringProperty("JMSXGroupID"));
                    }
                    alive = !(bad && badKeyKills);
                    if (!bad) {
                        context.commit();
                        for (Message message : batch) {
                            assertThat(message.getIntProperty("number"))
                                    .as(from)
                                    .isEqualTo(next.getAndIncrement(
                                            Integer.parseInt(message.getStringProperty("JMSXGroupID"))));
                        }
                    } else if (alive) {
                        context.rollback();
                    }
                }
            } catch (JMSRuntimeException e) {
                assertThat(e.getErrorCode()).as(e.getMessage()).isIn("60001", "60003", "60017");
            }
        }
        return null;
    }
}
