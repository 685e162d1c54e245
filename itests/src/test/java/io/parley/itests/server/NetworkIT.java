package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.testkit.Loopback;
import io.parley.testkit.Relay;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real processes, joined by {@code parley pair}. */
@Timeout(value = 420, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NetworkIT {
    private static final int MESSAGES = 100_000;
    private static final int DIALOGS = 1000;
    private static final int BATCH = 100;
    private static final String SHOP = "CREATE QUEUE Orders CREATE SERVICE Shop ON QUEUE Orders ([DEFAULT])";

    @TempDir
    Path directory;

    private final Map<String, ServerProcess> running = new HashMap<>();
    private final Map<String, Integer> clientPorts = new HashMap<>();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger received = new AtomicInteger();

    /** Keeps the sender from finishing before every fault has met traffic. */
    private volatile int allowed;

    @AfterEach
    void stop() {
        running.values().forEach(ServerProcess::close);
    }

    private void start(String name) throws IOException {
        clientPorts.putIfAbsent(name, Loopback.freePort());
        running.put(
                name,
                new ServerProcess(
                        directory,
                        "256m",
                        "server",
                        "--data",
                        name,
                        "--anonymous",
                        "--listen",
                        "127.0.0.1:" + clientPorts.get(name)));
        running.get(name).url();
    }

    private JMSContext connect(String name) {
        return Parley.connectionFactory("tcp://127.0.0.1:" + clientPorts.get(name) + "?reconnectTimeout=2m")
                .createContext(JMSContext.SESSION_TRANSACTED);
    }

    private String parley(String... arguments) throws IOException {
        try (ServerProcess command = new ServerProcess(directory, "128m", arguments)) {
            return command.output();
        }
    }

    private void execute(String name, String statements) {
        try (JMSContext context = connect(name)) {
            Dialogs.of(context).execute(statements);
            context.commit();
        }
    }

    @Test
    void thePrintedStatementsPairTwoInstancesToo() throws Exception {
        start("a");
        start("b");
        execute("b", SHOP);
        String[] scripts = parley(
                        "pair",
                        "--data",
                        "a",
                        "--to-data",
                        "b",
                        "--to-address",
                        "127.0.0.1:" + Loopback.freePort(),
                        "--print")
                .split("-- On the ");
        assertThat(scripts).hasSize(5);
        for (int i = 1; i < scripts.length; i++) {
            String side = i % 2 == 1 ? "a" : "b";
            execute(side, "--" + scripts[i]);
            try (Stream<Path> files = Files.list(directory.resolve(side + "/certs"))) {
                for (Path file :
                        files.filter(each -> each.toString().endsWith(".cer")).toList()) {
                    Files.write(
                            directory.resolve((side.equals("a") ? "b" : "a") + "/certs/" + file.getFileName()),
                            Files.readAllBytes(file));
                }
            }
        }
        try (JMSContext buyer = connect("a");
                JMSContext shop = connect("b")) {
            buyer.createProducer().send(buyer.createQueue("service:Shop"), "paired");
            buyer.commit();
            assertThat(shop.createConsumer(shop.createQueue("Orders")).receiveBody(String.class, 60_000))
                    .isEqualTo("paired");
        }
    }

    @Test
    @Tag("long")
    void everythingCrossesAForwarderOnceAndInOrderThroughFaultsAndKills() throws Exception {
        for (String name : List.of("sender", "forwarder", "target")) {
            start(name);
        }
        execute("target", SHOP + " GRANT SEND ON SERVICE::Shop TO public");
        int forwarderPort = Loopback.freePort();
        int targetPort = Loopback.freePort();
        parley("pair", "--data", "sender", "--to-data", "forwarder", "--to-address", "127.0.0.1:" + forwarderPort);
        parley(
                "pair",
                "--data",
                "forwarder",
                "--to-data",
                "target",
                "--address",
                "127.0.0.1:" + forwarderPort,
                "--to-address",
                "127.0.0.1:" + targetPort);
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Relay first = new Relay(forwarderPort);
                Relay second = new Relay(targetPort)) {
            String route = "CREATE ROUTE ToShop WITH SERVICE_NAME = 'Shop', ADDRESS = 'TCP://127.0.0.1:%d'";
            execute("sender", route.formatted(first.port()));
            execute(
                    "forwarder",
                    "ALTER ENDPOINT parley FOR SERVICE_BROKER (MESSAGE_FORWARDING = ENABLED) USE msdb "
                            + route.formatted(second.port()));
            List<Future<?>> work = List.of(threads.submit(this::send), threads.submit(this::receive));
            List<String> faults = List.of("cut", "stall", "half-close", "sender", "forwarder", "target");
            for (int round = 0; round < 2 * faults.size(); round++) {
                int base = round * MESSAGES / 13;
                allowed = base + MESSAGES / 13;
                await().atMost(2, TimeUnit.MINUTES)
                        .pollInterval(Duration.ofMillis(10))
                        .failFast(() -> work.stream().anyMatch(Future::isDone))
                        .until(() -> received.get() > base + BATCH);
                inflict(faults.get(round % faults.size()), round < faults.size() ? first : second);
            }
            allowed = MESSAGES;
            for (Future<?> each : work) {
                each.get();
            }
            try (JMSContext sender = connect("sender");
                    JMSContext target = connect("target")) {
                await().atMost(1, TimeUnit.MINUTES)
                        .until(() -> Dialogs.of(sender).transmitting(1).isEmpty());
                assertThat(Dialogs.of(target).browse("Orders", 1)).isEmpty();
                assertThat(Dialogs.of(target).endpoints(2 * DIALOGS)).hasSize(DIALOGS);
                assertThat(Dialogs.of(sender).browse("ParleyDeadLetters", 1)).isEmpty();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private void inflict(String fault, Relay proxy) throws IOException {
        switch (fault) {
            case "cut" -> proxy.cut();
            case "half-close" -> proxy.halfClose();
            case "stall" -> {
                proxy.stall();
                await().atMost(2, TimeUnit.MINUTES).until(() -> sent.get() >= allowed);
                proxy.resume();
            }
            default -> {
                running.get(fault).kill();
                start(fault);
            }
        }
    }

    private void send() {
        try (JMSContext context = connect("sender")) {
            while (sent.get() < MESSAGES) {
                await().forever()
                        .pollDelay(Duration.ZERO)
                        .pollInterval(Duration.ofMillis(5))
                        .until(() -> sent.get() < allowed);
                if (commits(
                        context,
                        () -> IntStream.range(sent.get(), sent.get() + BATCH)
                                .forEach(number -> context.createProducer()
                                        .setProperty("JMSXGroupID", "key" + number % DIALOGS)
                                        .send(context.createQueue("service:Shop"), Integer.toString(number))))) {
                    sent.addAndGet(BATCH);
                }
            }
        }
    }

    private void receive() {
        int[] next = IntStream.range(0, DIALOGS).toArray();
        try (JMSContext context = connect("target")) {
            while (received.get() < MESSAGES) {
                List<Integer> numbers = new ArrayList<>();
                if (commits(
                        context,
                        () -> Dialogs.of(context)
                                .from("Orders")
                                .waitUpTo(Duration.ofSeconds(1))
                                .receive()
                                .forEach(message -> numbers.add(Integer.valueOf(message.text()))))) {
                    for (int number : numbers) {
                        assertThat(number).isEqualTo(next[number % DIALOGS]);
                        next[number % DIALOGS] += DIALOGS;
                    }
                    received.addAndGet(numbers.size());
                }
            }
        }
    }

    private static boolean commits(JMSContext context, Runnable work) {
        try {
            work.run();
            context.commit();
            return true;
        } catch (JMSRuntimeException e) {
            assertThat(e.getErrorCode()).as(e.getMessage()).isIn("60003", "60017");
            context.rollback();
            return false;
        }
    }
}
