package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.testkit.Loopback;
import io.parley.testkit.Relay;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Fifty transacted clients of a server process that is killed, and whose connections are cut. Half of them send
 * numbered messages, and half pass those on. None has any duplicate detection: each believes what its commits say.
 */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class KillAndCutTest {
    private static final int PAIRS = 25;
    private static final int FAULTS = Integer.getInteger("faults", 8);

    private final AtomicIntegerArray sent = new AtomicIntegerArray(PAIRS);
    private final AtomicInteger passed = new AtomicInteger();
    private final AtomicInteger undone = new AtomicInteger();
    private volatile boolean sending = true;
    private volatile boolean passing = true;

    @TempDir
    Path directory;

    /** The server. It ends with its parent. */
    public static void main(String[] arguments) throws IOException {
        Server server =
                Server.start(Path.of(arguments[0]), Map.of("listen", arguments[1], "anonymous", "on"), List.of());
        System.out.println(server.url());
        System.in.readAllBytes();
    }

    private Process startServer(int port) throws IOException {
        Process server = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        directory.resolve("data").toString(),
                        "127.0.0.1:" + port)
                .redirectError(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("log").toFile()))
                .start();
        assertThat(server.inputReader().readLine()).isEqualTo("tcp://127.0.0.1:" + port);
        return server;
    }

    @Test
    void nothingIsLostDoubledOrReordered() throws Exception {
        int port = Loopback.freePort();
        Process server = startServer(port);
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Relay relay = new Relay(port)) {
            ConnectionFactory factory = Parley.connectionFactory(relay.url() + "?reconnectTimeout=2m");
            List<JMSContext> clients = Stream.generate(() -> factory.createContext(JMSContext.SESSION_TRANSACTED))
                    .limit(2 * PAIRS)
                    .toList();
            Dialogs.of(clients.get(0))
                    .execute(
                            "CREATE QUEUE S WITH POISON_MESSAGE_HANDLING (STATUS = OFF) CREATE SERVICE S ON QUEUE S ([DEFAULT])");
            clients.get(0).commit();
            List<JMSConsumer> consumers = IntStream.range(0, PAIRS)
                    .mapToObj(i ->
                            clients.get(PAIRS + i).createConsumer(clients.get(i).createQueue(route(i))))
                    .toList();
            List<Future<?>> senders = IntStream.range(0, PAIRS)
                    .<Future<?>>mapToObj(i -> threads.submit(() -> send(clients.get(i), i)))
                    .toList();
            List<Future<?>> passers = IntStream.range(0, PAIRS)
                    .<Future<?>>mapToObj(i -> threads.submit(() -> pass(clients.get(PAIRS + i), consumers.get(i))))
                    .toList();
            for (int fault = 0; fault < FAULTS; fault++) {
                int before = passed.get();
                await().atMost(1, TimeUnit.MINUTES).until(() -> passed.get() > before + 1000);
                if (fault % 2 == 0) {
                    relay.cut();
                } else {
                    server.destroyForcibly().waitFor();
                    server = startServer(port);
                }
            }
            sending = false;
            for (Future<?> sender : senders) {
                sender.get();
            }
            await().atMost(1, TimeUnit.MINUTES)
                    .until(
                            passed::get,
                            count -> count
                                    >= IntStream.range(0, PAIRS).map(sent::get).sum());
            passing = false;
            for (Future<?> passer : passers) {
                passer.get();
            }
            check(clients.get(0));
            clients.forEach(JMSContext::close);
        } finally {
            threads.shutdownNow();
            server.destroyForcibly().waitFor();
        }
    }

    private static String route(int client) {
        return client % 2 == 0 ? "In" : "service:S";
    }

    private void send(JMSContext client, int key) {
        while (sending) {
            // Runs of one key, so that there is something to prefetch.
            String[] run = IntStream.range(0, 1 + key % 4)
                    .mapToObj(i -> key + ":" + (sent.get(key) + i))
                    .toArray(String[]::new);
            if (commits(client, () -> Fixtures.send(client, route(key), "key" + key, run))) {
                sent.addAndGet(key, run.length);
            }
        }
    }

    private void pass(JMSContext client, JMSConsumer consumer) {
        while (passing) {
            AtomicReference<Message> got = new AtomicReference<>();
            boolean committed = commits(client, () -> {
                got.set(consumer.receive(200));
                if (got.get() != null) {
                    client.createProducer().send(client.createQueue("Out"), got.get());
                }
            });
            passed.addAndGet(committed && got.get() != null ? 1 : 0);
        }
    }

    private boolean commits(JMSContext client, Runnable work) {
        try {
            work.run();
            client.commit();
            return true;
        } catch (JMSRuntimeException e) {
            assertThat(e.getErrorCode()).as(e.getMessage()).isIn("60003", "60017");
            client.rollback();
            undone.incrementAndGet();
            return false;
        }
    }

    private void check(JMSContext client) {
        int[] next = new int[PAIRS];
        for (String text : Fixtures.drain(client, "Out")) {
            int key = Integer.parseInt(text.substring(0, text.indexOf(':')));
            assertThat(text).isEqualTo(key + ":" + next[key]++);
        }
        assertThat(next).isEqualTo(IntStream.range(0, PAIRS).map(sent::get).toArray());
        assertThat(passed).hasValue(IntStream.of(next).sum());
        assertThat(Fixtures.drain(client, "In")).isEmpty();
        assertThat(Fixtures.drain(client, "S")).isEmpty();
        assertThat(undone).as("transactions that a fault undid").hasValueGreaterThan(FAULTS);
    }
}
