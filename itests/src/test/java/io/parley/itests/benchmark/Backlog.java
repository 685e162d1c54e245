package io.parley.itests.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.parley.api.EmbeddedBroker;
import io.parley.itests.server.ServerProcess;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Ten million messages of 1 KiB in a 1 GB heap: stalls while they gather, a restart, the drain, and the disk after it. The argument {@code gather} stops after the first, and {@code operate} times an operator's commands instead. */
public final class Backlog {
    private static final int MESSAGES = Integer.getInteger("messages", 10_000_000);
    private static final int BYTES = Integer.getInteger("bytes", 1024);
    private static final int SHALLOW = 40_000;
    private static final int THREADS = 4;
    private static final int KEYS = 1024;
    private static final int BATCH = 100;

    /** The worst of all commits: whole, without the pauses of the garbage collector, and those pauses. */
    private record Stalls(long millis, long ownMillis, long collectingMillis) {}

    private Backlog() {}

    public static void main(String[] arguments) throws Exception {
        try (Scratch scratch = Scratch.create()) {
            if (List.of(arguments).contains("operate")) {
                operate(scratch.path());
                return;
            }
            Path data = scratch.path().resolve("data");
            double[] shallow = new double[15];
            try (EmbeddedBroker broker = EmbeddedBroker.open(data)) {
                for (int round = 0; round < shallow.length; round++) {
                    fill(broker, SHALLOW);
                    shallow[round] = drain(broker, SHALLOW);
                }
            }
            Arrays.sort(shallow);
            double emptySeconds = restart(scratch.path());
            try (EmbeddedBroker broker = EmbeddedBroker.open(data)) {
                Stalls worst = stalls(broker, CompletableFuture.runAsync(() -> fill(broker, MESSAGES)));
                System.out.printf(
                        "%,d messages take %.0f MB of heap and %,d MB of disk. The slowest commit meanwhile took %d ms, and the slowest less its garbage collections %d ms. The longest time in those was %d ms.%n",
                        MESSAGES,
                        Scratch.liveMegabytes(),
                        scratch.megabytes(),
                        worst.millis,
                        worst.ownMillis,
                        worst.collectingMillis);
            }
            if (List.of(arguments).contains("gather")) {
                return;
            }
            double fullSeconds = restart(scratch.path());
            System.out.printf(
                    "A server restarts in %.1f s, and an empty one in %.1f s: %.1f times.%n",
                    fullSeconds, emptySeconds, fullSeconds / emptySeconds);
            try (EmbeddedBroker broker = EmbeddedBroker.open(data)) {
                double deep = drain(broker, MESSAGES);
                double median = shallow[shallow.length / 2];
                System.out.printf(
                        "They drain at %,.0f a second, and %,d at %,.0f: %.0f%%.%n",
                        deep, SHALLOW, median, 100 * deep / median);
                await().atMost(Duration.ofMinutes(1)).until(() -> scratch.megabytes() < 200);
                System.out.printf("Afterwards the directory has %d MB.%n", scratch.megabytes());
            }
        }
    }

    private static void operate(Path directory) {
        try (EmbeddedBroker broker = EmbeddedBroker.open(directory.resolve("data"))) {
            fill(broker, MESSAGES);
            broker.execute("CREATE QUEUE Other");
            for (String command : List.of(
                    "list --queue Deep --key 7 --count",
                    "export --queue Deep --to all.jsonl",
                    "export --queue Deep --limit 1000000 --to some.jsonl",
                    "move --queue Deep --to-queue Other --yes",
                    "purge --queue Other --yes",
                    "import --queue Deep --from some.jsonl")) {
                long startNanos = System.nanoTime();
                FutureTask<String> run = new FutureTask<>(
                        () -> ServerProcess.run(directory, ("messages " + command + " --data data").split(" ")));
                Stalls worst = stalls(broker, CompletableFuture.runAsync(run));
                System.out.printf(
                        "%s: %s It took %.0f s, and the slowest commit meanwhile %d ms.%n",
                        command,
                        assertDoesNotThrow(() -> run.get()).strip(),
                        (System.nanoTime() - startNanos) / 1e9,
                        worst.millis);
            }
        }
    }

    private static double restart(Path directory) throws IOException {
        long startNanos = System.nanoTime();
        try (ServerProcess server = ServerProcess.anonymous(directory, "1g", 0)) {
            server.url();
            return (System.nanoTime() - startNanos) / 1e9;
        }
    }

    private static Stalls stalls(EmbeddedBroker broker, CompletableFuture<Void> load) {
        Stalls worst = new Stalls(0, 0, 0);
        try (JMSContext context = broker.connectionFactory().createContext()) {
            Destination probe = context.createQueue("Probe");
            JMSConsumer consumer = context.createConsumer(probe);
            for (boolean sends = true; !load.isDone() || !sends; sends = !sends) {
                long collecting = -collectingMillis();
                long startNanos = System.nanoTime();
                if (sends) {
                    context.createProducer().send(probe, "probe");
                } else {
                    consumer.receive();
                }
                long millis = (System.nanoTime() - startNanos) / 1_000_000;
                collecting += collectingMillis();
                worst = new Stalls(
                        Math.max(worst.millis, millis),
                        Math.max(worst.ownMillis, millis - collecting),
                        Math.max(worst.collectingMillis, collecting));
            }
        }
        load.join();
        return worst;
    }

    private static long collectingMillis() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum();
    }

    private static void fill(EmbeddedBroker broker, int messages) {
        inParallel(broker, (context, thread) -> {
            Destination queue = context.createQueue("Deep");
            for (int sent = 1; sent <= messages / THREADS; sent++) {
                context.createProducer()
                        .setProperty("JMSXGroupID", Integer.toString((sent * THREADS + thread) % KEYS))
                        .send(queue, new byte[BYTES]);
                if (sent % BATCH == 0) {
                    context.commit();
                }
            }
        });
    }

    private static double drain(EmbeddedBroker broker, int messages) {
        LongAdder received = new LongAdder();
        long startNanos = System.nanoTime();
        inParallel(broker, (context, thread) -> {
            JMSConsumer consumer = context.createConsumer(context.createQueue("Deep"));
            for (int count = 1; consumer.receiveNoWait() != null; count++) {
                received.increment();
                if (count % BATCH == 0) {
                    context.commit();
                }
            }
        });
        assertThat(received.sum()).isEqualTo(messages);
        return messages * 1e9 / (System.nanoTime() - startNanos);
    }

    private static void inParallel(EmbeddedBroker broker, ObjIntConsumer<JMSContext> work) {
        CompletableFuture.allOf(IntStream.range(0, THREADS)
                        .mapToObj(thread -> CompletableFuture.runAsync(
                                () -> {
                                    try (JMSContext context =
                                            broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
                                        work.accept(context, thread);
                                        context.commit();
                                    }
                                },
                                task -> new Thread(task).start()))
                        .toArray(CompletableFuture[]::new))
                .join();
    }
}
