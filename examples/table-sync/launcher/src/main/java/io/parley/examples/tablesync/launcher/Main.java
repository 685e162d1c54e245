package io.parley.examples.tablesync.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Started by the {@code run} script as {@code BUILD_DIR once|serve PLATFORM_A PLATFORM_B [FILE_NAME]}, with the file on standard input. */
public final class Main {
    private static final Duration STALL_LIMIT = Duration.ofMinutes(2);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(3);
    private static final Table STARTER = new Table(List.of(List.of("Name", "City", "Note")));

    private static volatile boolean signalled;

    private Main() {}

    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> signalled = true));
        try {
            run(
                    Path.of(args[0]),
                    args[1].equals("once"),
                    Platform.valueOf(args[2]),
                    Platform.valueOf(args[3]),
                    args.length > 4 ? read(args[4]) : STARTER);
        } catch (IOException e) {
            // Ctrl-C takes the servers away from under whatever was using them, which is no news.
            if (!signalled) {
                System.err.println("table-sync: " + e.getMessage());
            }
            System.exit(1);
        }
    }

    private static Table read(String name) throws IOException {
        try {
            Csv.Input input = Csv.read(System.in);
            System.err.printf(
                    "Read %s (rows: %d, columns: %d, encoding: %s, separator: %s).%n",
                    name,
                    input.table().lastRow(),
                    input.table().header().size(),
                    input.encoding(),
                    input.separator() == '\t' ? "tab" : "'" + input.separator() + "'");
            return input.table();
        } catch (IOException e) {
            throw new IOException(name + ": " + e.getMessage(), e);
        }
    }

    private static void run(Path build, boolean once, Platform ofA, Platform ofB, Table table)
            throws IOException, InterruptedException {
        Workspace workspace = new Workspace();
        Servers servers = workspace.createServers(build, ofA, ofB);
        Table copy;
        try {
            System.err.println("Starting servers A (" + ofA + ") and B (" + ofB + ").");
            servers.start();
            servers.a().app().load(table);
            if (!once) {
                Page page = new Page(servers, table.header());
                System.err.println("The page is ready at " + page.address() + " (Ctrl-C stops everything).");
                return;
            }
            awaitConfirmation(servers, table.lastRow());
            copy = servers.b().app().arrivedTable();
        } catch (IOException e) {
            throw signalled
                    ? e
                    : new IOException(e.getMessage() + "\nThe servers' logs are kept in " + workspace.keep(), e);
        }
        // Not System.out, which would hide a full disk and might not be UTF-8.
        Csv.write(copy, new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8)));
    }

    private static void awaitConfirmation(Servers servers, long lastRow) throws IOException, InterruptedException {
        long confirmed = -1;
        long progressNanos = System.nanoTime();
        long reportNanos = progressNanos;
        while (confirmed < lastRow) {
            TimeUnit.MILLISECONDS.sleep(200);
            long nowNanos = System.nanoTime();
            long latest = servers.a().app().tally().confirmed();
            if (latest > confirmed) {
                confirmed = latest;
                progressNanos = nowNanos;
            } else if (servers.b().state() != ServerInstance.State.RUNNING) {
                throw new IOException("Server B stopped before it had confirmed every row.");
            } else if (nowNanos - progressNanos > STALL_LIMIT.toNanos()) {
                throw new IOException("Server B has confirmed no row for " + STALL_LIMIT.toMinutes() + " minutes.");
            }
            if (confirmed >= lastRow || nowNanos - reportNanos > REPORT_INTERVAL.toNanos()) {
                System.err.printf("B has confirmed %d of %d rows.%n", Math.max(0, confirmed), lastRow);
                reportNanos = nowNanos;
            }
        }
    }
}
