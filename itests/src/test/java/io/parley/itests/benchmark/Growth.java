package io.parley.itests.benchmark;

import io.parley.api.Dialog;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Parley against itself: what an operation costs among ten times as many things, and what an idle broker costs. */
public final class Growth {
    private static final int SAMPLE = 20_000;
    private static final byte[] BODY = new byte[1024];

    private final EmbeddedBroker broker;
    private final JMSContext context;
    private final Dialogs dialogs;

    private Growth(EmbeddedBroker broker, JMSContext context) {
        this.broker = broker;
        this.context = context;
        this.dialogs = Dialogs.of(context);
        broker.execute("CREATE QUEUE Q; CREATE SERVICE S ON QUEUE Q ([DEFAULT])");
    }

    public static void main(String[] arguments) throws Exception {
        with(Growth::dialogPerMessage);
        with(Growth::messages);
        with(growth -> growth.dialogs(false));
        with(growth -> growth.dialogs(true));
        with(Growth::queues);
    }

    private static void with(Consumer<Growth> experiment) throws Exception {
        try (Scratch scratch = Scratch.create();
                EmbeddedBroker broker = EmbeddedBroker.open(scratch.path());
                JMSContext context = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
            experiment.accept(new Growth(broker, context));
        }
    }

    /** A transaction sends, and another receives. */
    private void dialogPerMessage() {
        JMSConsumer consumer = context.createConsumer(context.createQueue("service:S"));
        Dialog reused = begin();
        IntFunction<Double> cost = own -> micros(SAMPLE / 4, i -> {
            Dialog dialog = own == 1 ? begin() : reused;
            dialog.send("DEFAULT", BODY);
            if (own == 1) {
                dialog.end();
            }
            context.commit();
            consumer.receive();
            context.commit();
        });
        report("A dialog for each message, against one for all", cost.apply(0), cost.apply(1));
        long before = cpuMillis();
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(10));
        System.out.printf("Idle for 10 s, the broker's threads use %d ms of CPU.%n", cpuMillis() - before);
    }

    private void messages() {
        Destination queue = context.createQueue("Deep");
        JMSConsumer consumer = context.createConsumer(queue);
        IntConsumer send = i -> context.createProducer()
                .setProperty("JMSXGroupID", "k" + i % 1024)
                .send(queue, new byte[64]);
        grow("messages", 100_000, send, i -> {
            send.accept(i);
            consumer.receive();
        });
    }

    private void dialogs(boolean timers) {
        JMSConsumer consumer = context.createConsumer(context.createQueue("service:S"));
        List<UUID> handles = new ArrayList<>();
        Random random = new Random(1);
        Consumer<Dialog> use = dialog -> {
            if (timers) {
                dialog.startTimer(Duration.ofSeconds(3600 + random.nextInt(3600)));
            } else {
                dialog.send("DEFAULT", BODY);
                consumer.receiveNoWait();
            }
        };
        grow(
                timers ? "timers" : "dialogs",
                100_000,
                i -> {
                    Dialog dialog = begin();
                    handles.add(dialog.handle());
                    use.accept(dialog);
                },
                i -> use.accept(dialogs.dialog(handles.get(random.nextInt(handles.size())))));
        handles.clear();
        // Idle dialogs are packed after two seconds.
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(5));
        System.out.printf(
                "  They take %,.0f MB of heap%s.%n",
                Scratch.liveMegabytes(), timers ? ", with one side each" : ", with both sides here");
    }

    private void queues() {
        List<Destination> queues = new ArrayList<>();
        Random random = new Random(1);
        grow(
                "queues",
                1000,
                i -> {
                    queues.add(context.createQueue("q" + queues.size()));
                    broker.execute("CREATE QUEUE q" + (queues.size() - 1));
                },
                i -> {
                    Destination queue = queues.get(random.nextInt(queues.size()));
                    context.createProducer().send(queue, BODY);
                    try (JMSConsumer consumer = context.createConsumer(queue)) {
                        consumer.receiveNoWait();
                    }
                });
    }

    private void grow(String things, int few, IntConsumer add, IntConsumer operation) {
        repeat(few, add);
        double amongFew = micros(SAMPLE, operation);
        repeat(9 * few, add);
        report(String.format("Among %,d %s, against %,d", 10 * few, things, few), amongFew, micros(SAMPLE, operation));
    }

    /** The median of nine rounds. */
    private double micros(int count, IntConsumer operation) {
        return IntStream.range(0, 9)
                .mapToDouble(round -> {
                    long startNanos = System.nanoTime();
                    repeat(count, operation);
                    return (System.nanoTime() - startNanos) / 1e3 / count;
                })
                .sorted()
                .toArray()[4];
    }

    private void repeat(int count, IntConsumer operation) {
        for (int i = 1; i <= count; i++) {
            operation.accept(i);
            if (i % 100 == 0) {
                context.commit();
            }
        }
    }

    private Dialog begin() {
        return dialogs.begin("//parley/Client").to("S").open();
    }

    private static long cpuMillis() {
        return Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().startsWith("parley"))
                        .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                        .sum()
                / 1_000_000;
    }

    private static void report(String what, double baseMicros, double micros) {
        System.out.printf("%s: %.1f us and %.1f us, %.2f times.%n", what, micros, baseMicros, micros / baseMicros);
    }
}
