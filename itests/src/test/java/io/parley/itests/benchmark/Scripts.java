package io.parley.itests.benchmark;

import io.parley.api.EmbeddedBroker;
import jakarta.jms.JMSContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How a script's time grows with its length, and what a query on a queue of millions costs. */
public final class Scripts {
    private static final int MESSAGES = 2_000_000;

    private Scripts() {}

    public static void main(String[] arguments) throws Exception {
        try (Scratch scratch = Scratch.create();
                EmbeddedBroker broker = EmbeddedBroker.open(scratch.path());
                JMSContext context = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
            for (int count : new int[] {1000, 1000, 10_000, 40_000}) {
                String script = "CREATE DATABASE Long USE Long "
                        + IntStream.range(0, count)
                                .mapToObj(i -> i % 2 == 0
                                        ? "CREATE QUEUE q" + i
                                        : "IF OBJECT_ID('q" + (i - 1) + "') IS NULL PRINT 'lost'")
                                .collect(Collectors.joining("\n"));
                time(count + " statements", broker, script);
                broker.execute("DROP DATABASE Long");
            }
            broker.execute("CREATE QUEUE Deep");
            for (int sent = 1; sent <= MESSAGES; sent++) {
                context.createProducer()
                        .setProperty("JMSXGroupID", "k" + sent % 1000)
                        .send(context.createQueue("Deep"), new byte[100]);
                if (sent % 1000 == 0) {
                    context.commit();
                }
            }
            for (String query :
                    List.of("SELECT TOP 10 * FROM Deep", "SELECT TOP 10 * FROM Deep", "SELECT COUNT(*) FROM Deep")) {
                time(query, broker, query);
            }

            CompletableFuture<Void> scan = CompletableFuture.runAsync(
                    () -> time("A full scan", broker, "SELECT priority, COUNT(*) FROM Deep GROUP BY priority"));
            long worstNanos = 0;
            while (!scan.isDone()) {
                long start = System.nanoTime();
                context.createProducer().send(context.createQueue("Other"), "a");
                context.commit();
                worstNanos = Math.max(worstNanos, System.nanoTime() - start);
            }
            scan.join();
            System.out.printf("The slowest send meanwhile: %.1f ms%n", worstNanos / 1e6);
        }
    }

    private static void time(String what, EmbeddedBroker broker, String script) {
        long start = System.nanoTime();
        broker.execute(script);
        System.out.printf("%s: %.1f ms%n", what, (System.nanoTime() - start) / 1e6);
    }
}
