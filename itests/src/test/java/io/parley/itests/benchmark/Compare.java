package io.parley.itests.benchmark;

import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/**
 * Parley, Artemis and ActiveMQ Classic through the same JMS code. For each workload all are warmed up, Artemis tries
 * its journal settings and keeps the best, and then they take turns. Arguments name the workloads; none means all.
 */
public final class Compare {
    private static final int ROUNDS = Integer.getInteger("rounds", 3);
    private static final long MILLIS = Long.getLong("millis", 2500);
    private static final int MAX_WARM_UPS = 10;
    private static final boolean PEERS = !Boolean.getBoolean("alone");

    private final Chart chart = new Chart();

    private Compare() {}

    public static void main(String[] arguments) throws Exception {
        List<String> wanted = List.of(arguments);
        System.out.printf("The disk alone: %,.0f syncs a second.%n", syncsPerSecond());
        System.out.printf(
                "%-15s %-28s %9s %19s %6s %8s %8s %8s%n",
                "workload", "broker", "median/s", "range", "ratio", "p50 ms", "p99 ms", "max ms");
        Compare compare = new Compare();
        for (Workload workload : Workload.ALL) {
            if (wanted.isEmpty() || wanted.contains(workload.name())) {
                compare.measure(workload);
            }
        }
        compare.chart.write(Path.of("target/benchmarks.svg"));
        // The peers leave threads behind.
        System.exit(0);
    }

    private void measure(Workload workload) throws Exception {
        List<Contender> contenders = new ArrayList<>(List.of(ParleyContender.PLAIN));
        if (workload.equals(Workload.BUSY)) {
            contenders.add(ParleyContender.KEYED);
        }
        if (PEERS) {
            contenders.add(0, tune(workload));
            contenders.add(new ClassicContender());
        }
        contenders.removeIf(contender -> !contender.offers(workload.shape()));
        for (Contender contender : contenders) {
            warmUp(workload, contender);
        }
        double peak = alternate(workload, contenders);
        if (workload.equals(Workload.BUSY) && PEERS) {
            alternate(workload.paced("half-load", (int) (peak / 2)), contenders.subList(0, 2));
        }
    }

    /** On few cores the JIT compiler needs many seconds, and takes them from whoever is running. */
    private static void warmUp(Workload workload, Contender contender) throws Exception {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long compiledMillis = MILLIS;
        for (int run = 0; run < MAX_WARM_UPS && compiledMillis > MILLIS / 3; run++) {
            long before = compiler.getTotalCompilationTime();
            Run.of(workload, contender, MILLIS);
            compiledMillis = compiler.getTotalCompilationTime() - before;
        }
    }

    private static Contender tune(Workload workload) throws Exception {
        Contender best = ArtemisContender.tunings().get(1);
        if (!workload.style().listens()) {
            warmUp(workload, best);
            double most = 0;
            for (Contender tuning : ArtemisContender.tunings()) {
                double rate = Run.of(workload, tuning, MILLIS / 2).perSecond();
                best = rate > most ? tuning : best;
                most = Math.max(most, rate);
            }
        }
        return best;
    }

    /** Returns the first contender's median. */
    private double alternate(Workload workload, List<Contender> contenders) throws Exception {
        Map<Contender, List<Run.Result>> results = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            for (Contender contender : contenders) {
                results.computeIfAbsent(contender, any -> new ArrayList<>()).add(Run.of(workload, contender, MILLIS));
            }
        }
        double base = 0;
        for (Contender contender : contenders) {
            double[] rates = results.get(contender).stream()
                    .mapToDouble(Run.Result::perSecond)
                    .sorted()
                    .toArray();
            double median = rates[rates.length / 2];
            base = base == 0 ? median : base;
            Histogram micros = new Histogram(2);
            results.get(contender).forEach(result -> micros.add(result.micros()));
            System.out.printf(
                    "%-15s %-28s %,9.0f %,8.0f to %,7.0f %6.2f %8.2f %8.2f %8.1f%n",
                    workload.name(),
                    contender,
                    median,
                    rates[0],
                    rates[rates.length - 1],
                    median / base,
                    micros.getValueAtPercentile(50) / 1e3,
                    micros.getValueAtPercentile(99) / 1e3,
                    micros.getMaxValue() / 1e3);
            if (contender.equals(ParleyContender.PLAIN) && workload.perSecond() == 0) {
                chart.add(workload.name(), median / base);
            }
        }
        return base;
    }

    /** Writes of 1 KiB into a file that has its length already, each synced. */
    private static double syncsPerSecond() throws IOException {
        try (Scratch scratch = Scratch.create();
                FileChannel file = FileChannel.open(
                        scratch.path().resolve("raw"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            int syncs = 2000;
            file.write(ByteBuffer.allocate(syncs << 10));
            file.force(true);
            long startNanos = System.nanoTime();
            for (long i = 0; i < syncs; i++) {
                file.write(ByteBuffer.allocate(1024), i << 10);
                file.force(false);
            }
            return syncs * 1e9 / (System.nanoTime() - startNanos);
        }
    }
}
