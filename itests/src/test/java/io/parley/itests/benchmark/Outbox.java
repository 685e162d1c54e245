package io.parley.itests.benchmark;

import static org.awaitility.Awaitility.await;

import io.parley.itests.benchmark.OutboxDatabase.Backlog;
import io.parley.itests.benchmark.OutboxReader.Reading;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;

/**
 * Sending from PostgreSQL: Parley's relay beside Debezium, and {@code parley.send} beside a plain insert. Arguments name
 * the parts, of {@code drain}, {@code latency} and {@code writer}; none means all. {@code --quick} only shows that it
 * works.
 */
public final class Outbox {
    private static final List<String> PARTS = List.of("drain", "latency", "writer");
    private static final int PER_SECOND = 500;
    private static final OutboxReader PARLEY = new RelayReader();

    private static final String ACCOUNT = "\\set id random(1, 100000)\n";
    private static final String UPDATE = "UPDATE account SET balance = balance + 1 WHERE id = :id;\n";
    private static final String BODY = "'" + "x".repeat(200) + "'";
    private static final Writer INSERT = new Writer(
            "INSERT", "plain_outbox", "INSERT INTO plain_outbox (destination, key, body) VALUES ('Out', :id, %s);\n");
    private static final Writer SEND =
            new Writer("parley.send", "parley.outbox", "SELECT parley.send('Out', %s, key => :id);\n");

    private final OutboxDatabase database;
    private final Size size;

    private record Size(int rows, int seconds, int rounds, List<DebeziumReader> tunings) {
        static final Size FULL = new Size(
                200_000, Integer.getInteger("seconds", 4), Integer.getInteger("rounds", 3), DebeziumReader.TUNINGS);
        static final Size QUICK = new Size(5000, 1, 1, DebeziumReader.TUNINGS.subList(0, 2));
    }

    private record Writer(String name, String table, String statement) {
        String script(boolean updates) {
            String send = statement.formatted(BODY);
            return ACCOUNT + (updates ? "BEGIN;\n" + UPDATE + send + "COMMIT;\n" : send);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private interface Turn<C, R> {
        R take(C contender) throws Exception;
    }

    private Outbox(OutboxDatabase database, Size size) {
        this.database = database;
        this.size = size;
    }

    public static void main(String[] arguments) throws Exception {
        List<String> wanted = new ArrayList<>(List.of(arguments));
        Size size = wanted.remove("--quick") ? Size.QUICK : Size.FULL;
        if (!PARTS.containsAll(wanted)) {
            System.err.println("Choose from " + PARTS + " and --quick.");
            System.exit(2);
        }
        try (OutboxDatabase database = new OutboxDatabase()) {
            System.out.printf(
                    "PostgreSQL %s. Debezium's figures are its max.batch.size and poll.interval.ms.%n",
                    database.run("SHOW server_version").get(0));
            Outbox outbox = new Outbox(database, size);
            for (String part : wanted.isEmpty() ? PARTS : wanted) {
                switch (part) {
                    case "drain" -> outbox.compareDrains();
                    case "latency" -> outbox.compareLatencies();
                    default -> outbox.compareWriters();
                }
            }
        }
    }

    private void compareDrains() throws Exception {
        for (Backlog backlog : Backlog.values()) {
            System.out.printf(
                    "%nRows a second from a backlog of %,d (%s)%n",
                    size.rows, backlog.name().toLowerCase(Locale.ROOT));
            Turn<OutboxReader, Double> turn = reader -> drain(reader, backlog);
            DebeziumReader best = tune(turn, rate -> rate, "%,.0f", true);
            printRates(alternate(List.of(best, PARLEY, best.counting()), turn));
        }
    }

    private double drain(OutboxReader reader, Backlog backlog) throws Exception {
        try (Scratch scratch = Scratch.create();
                Reading reading = prepare(reader, scratch)) {
            database.write(backlog, size.rows);
            System.gc();
            Instant began = reading.start();
            await().atMost(Duration.ofMinutes(10))
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> reading.hasCarried(size.rows));
            double rate =
                    size.rows * 1e9 / Duration.between(began, Instant.now()).toNanos();
            reading.check(size.rows);
            return rate;
        }
    }

    private void compareLatencies() throws Exception {
        System.out.printf("%nMilliseconds from commit to consumer, at %d transactions a second%n", PER_SECOND);
        DebeziumReader best = tune(this::latency, micros -> millisAt(micros, 50), "median %.2f", false);
        alternate(List.of(best, PARLEY), this::latency).forEach((reader, rounds) -> {
            Histogram micros = new Histogram(3);
            rounds.forEach(micros::add);
            System.out.printf(
                    "  %-40s median %7.2f   p99 %7.2f   worst %7.1f%n",
                    reader, millisAt(micros, 50), millisAt(micros, 99), millisAt(micros, 100));
        });
    }

    /** Counts from the call of commit, since a message may arrive before that returns. */
    private Histogram latency(OutboxReader reader) throws Exception {
        int leadIn = PER_SECOND;
        int rows = leadIn + size.seconds * PER_SECOND;
        try (Scratch scratch = Scratch.create();
                Reading reading = prepare(reader, scratch)) {
            reading.start();
            FutureTask<long[]> writer = new FutureTask<>(() -> writePaced(rows));
            long[] receivedNanos;
            try (JMSContext context = reading.broker().connectionFactory().createContext()) {
                JMSConsumer consumer = context.createConsumer(context.createQueue(OutboxReader.QUEUE));
                new Thread(writer, "writer").start();
                receivedNanos = receive(consumer, rows);
            } finally {
                writer.get();
            }
            long[] committedNanos = writer.get();
            reading.check(0);
            Histogram micros = new Histogram(3);
            for (int row = leadIn; row < rows; row++) {
                micros.recordValue((receivedNanos[row] - committedNanos[row]) / 1000);
            }
            return micros;
        }
    }

    private long[] writePaced(int rows) throws Exception {
        long[] committedNanos = new long[rows];
        try (Connection connection = database.connect();
                PreparedStatement send =
                        connection.prepareStatement("SELECT " + OutboxDatabase.send() + " FROM CAST(? AS int) n")) {
            connection.setAutoCommit(false);
            long startNanos = System.nanoTime();
            for (int row = 0; row < rows; row++) {
                LockSupport.parkNanos(startNanos + row * 1_000_000_000L / PER_SECOND - System.nanoTime());
                send.setInt(1, row);
                send.execute();
                committedNanos[row] = System.nanoTime();
                connection.commit();
            }
            double rate = rows * 1e9 / (System.nanoTime() - startNanos);
            if (rate < 0.98 * PER_SECOND) {
                System.out.printf("  (the writer reached only %.0f a second)%n", rate);
            }
        }
        return committedNanos;
    }

    private static long[] receive(JMSConsumer consumer, int rows) throws JMSException {
        long[] receivedNanos = new long[rows];
        OutboxOrder order = new OutboxOrder();
        for (int received = 0; received < rows; received++) {
            Message message = consumer.receive(60_000);
            long nowNanos = System.nanoTime();
            receivedNanos[order.add(Objects.requireNonNull(message, "A row did not arrive."))] = nowNanos;
        }
        return receivedNanos;
    }

    private void compareWriters() throws Exception {
        try (Scratch scratch = Scratch.create()) {
            database.install(scratch.path().resolve("broker"));
            database.run("""
                    DROP TABLE IF EXISTS account, plain_outbox;
                    CREATE TABLE account (id int PRIMARY KEY, balance bigint NOT NULL);
                    INSERT INTO account SELECT n, 0 FROM generate_series(1, 100000) n;
                    CREATE TABLE plain_outbox (id bigserial PRIMARY KEY, destination text NOT NULL, key text, body text,
                        created timestamptz NOT NULL DEFAULT now())""");
            for (boolean updates : new boolean[] {true, false}) {
                for (int clients : new int[] {1, 4, 16}) {
                    System.out.printf(
                            "%nTransactions a second that %s, clients: %d%n",
                            updates ? "update a row and send" : "only send", clients);
                    printRates(alternate(
                            List.of(INSERT, SEND),
                            writer -> database.pgbench(
                                    writer.script(updates), writer.table, clients, size.seconds, scratch.path())));
                }
            }
        }
    }

    private Reading prepare(OutboxReader reader, Scratch scratch) throws Exception {
        Path directory = scratch.path().resolve("broker");
        database.install(directory);
        return reader.prepare(database, directory);
    }

    /** Debezium tries its settings, once it is warm, and competes with the best. */
    private <R> DebeziumReader tune(Turn<OutboxReader, R> turn, ToDoubleFunction<R> score, String format, boolean most)
            throws Exception {
        turn.take(size.tunings.get(0));
        Map<DebeziumReader, Double> scores = new LinkedHashMap<>();
        for (DebeziumReader tuning : size.tunings) {
            scores.put(tuning, score.applyAsDouble(turn.take(tuning)));
            System.out.printf("  (tried %s: " + format + ")%n", tuning, scores.get(tuning));
        }
        return (most
                        ? Collections.max(scores.entrySet(), Map.Entry.comparingByValue())
                        : Collections.min(scores.entrySet(), Map.Entry.comparingByValue()))
                .getKey();
    }

    /** The first round is the warm-up, and is left out. */
    private <C, R> Map<C, List<R>> alternate(List<C> contenders, Turn<C, R> turn) throws Exception {
        Map<C, List<R>> results = new LinkedHashMap<>();
        for (int round = 0; round <= size.rounds; round++) {
            for (C contender : contenders) {
                R result = turn.take(contender);
                if (round > 0) {
                    results.computeIfAbsent(contender, any -> new ArrayList<>()).add(result);
                }
            }
        }
        return results;
    }

    private static <C> void printRates(Map<C, List<Double>> results) {
        double base = 0;
        for (Map.Entry<C, List<Double>> result : results.entrySet()) {
            List<Double> rates = result.getValue().stream().sorted().toList();
            double median = rates.get(rates.size() / 2);
            base = base == 0 ? median : base;
            System.out.printf(
                    "  %-40s median %,8.0f   range %,8.0f to %,8.0f   ratio %5.2f%n",
                    result.getKey(), median, rates.get(0), rates.get(rates.size() - 1), median / base);
        }
    }

    private static double millisAt(Histogram micros, double percentile) {
        return micros.getValueAtPercentile(percentile) / 1e3;
    }
}
