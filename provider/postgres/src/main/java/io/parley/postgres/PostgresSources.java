package io.parley.postgres;

import io.parley.protocol.Health;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.catalog.Kind;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Keeps one {@link SourceRunner} for each external data source that may be PostgreSQL. Thread-safe. */
public final class PostgresSources implements AutoCloseable {
    private static final Driver DRIVER = driver();
    private static final long SET_UP_MILLIS = 10_000;
    private static final long CLOSE_MILLIS = 3000;

    private final SourceHost host;
    private final Port port;
    private final boolean serves;
    private final Map<List<String>, SourceRunner> runners = new ConcurrentHashMap<>();
    private final HeapBudget budget = new HeapBudget();

    // Guarded by this.
    private final List<SourceRunner> stopping = new ArrayList<>();
    private boolean closed;

    /** @param serves false to install the schema, and neither relay nor activate */
    public PostgresSources(SourceHost host, Port port, boolean serves) {
        this.host = host;
        this.port = port;
        this.serves = serves;
    }

    public static boolean isLocation(String location) {
        return location.startsWith("jdbc:postgresql:");
    }

    /** A copy of Parley's own must not answer for the application's driver in DriverManager. */
    private static Driver driver() {
        try {
            if (org.postgresql.Driver.class.getName().startsWith("io.parley.")) {
                org.postgresql.Driver.deregister();
            }
        } catch (SQLException e) {
            throw new IllegalStateException("PostgreSQL's driver cannot be taken out of DriverManager.", e);
        }
        return new org.postgresql.Driver();
    }

    /** Uses Parley's own copy of the driver, which DriverManager may not see in an application server. */
    public static Connection connect(String location, Properties login) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(login);
        // It would wait for ever on a server that accepts and says nothing.
        properties.putAll(Map.of("socketTimeout", "15", "tcpKeepAlive", "true", "ApplicationName", "Parley"));
        // In the adapter the driver's classes, which a URL's options may name, are in another package.
        return DRIVER.connect(
                location.replace("=org.postgresql.", "=" + DRIVER.getClass().getPackageName() + "."), properties);
    }

    /** Follows the broker's definitions. */
    public void refresh() {
        // Asked under the lock, so that an older list never replaces a newer one.
        synchronized (this) {
            if (closed) {
                return;
            }
            Map<List<String>, Join.Defined> wanted = new HashMap<>();
            for (Join.Defined each : port.call(new JoinRequest.ListSources())) {
                String location = each.source().location();
                if (!each.bindings().isEmpty()
                        || (each.source().wantsOutbox() && (isLocation(location) || location.startsWith("java:")))) {
                    wanted.put(keyOf(each.database(), each.source().name()), each);
                }
            }
            stopping.removeIf(runner -> runner.awaitEnd(0));
            runners.forEach((key, runner) -> {
                Join.Defined now = wanted.get(key);
                if (now == null || !now.source().equals(runner.source)) {
                    runners.remove(key);
                    runner.stop();
                    stopping.add(runner);
                }
            });
            wanted.forEach((key, each) ->
                    runners.computeIfAbsent(key, any -> start(each)).bind(each.bindings()));
        }
    }

    /** Waits for the first attempt at each of a database's sources. Returns what stops those that were new. */
    public List<String> await(String database) {
        refresh();
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(SET_UP_MILLIS);
        return runners.values().stream()
                .filter(runner -> runner.database.equals(database))
                .flatMap(runner -> runner.status.awaitNews(endNanos).stream())
                .toList();
    }

    /** A copy of the broker must not delete the markers of the one that has the outbox. */
    public boolean maySweep(Join.Table table) {
        SourceRunner runner = table.database() == null ? null : runners.get(keyOf(table.database(), table.source()));
        return runner == null || !table.schema().equals(OutboxSchema.NAME) || runner.status.isRunning();
    }

    public List<Health.Outbox> report() {
        return runners.values().stream()
                .flatMap(runner -> Stream.ofNullable(runner.report()))
                .sorted(Comparator.comparing(Health.Outbox::database).thenComparing(Health.Outbox::source))
                .toList();
    }

    /** Gives commits in progress a moment to finish, and then cuts their connections. */
    @Override
    public void close() {
        List<SourceRunner> all;
        synchronized (this) {
            closed = true;
            all = Stream.concat(stopping.stream(), runners.values().stream()).toList();
        }
        all.forEach(SourceRunner::stop);
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(CLOSE_MILLIS);
        for (SourceRunner runner : all) {
            if (!runner.awaitEnd(endNanos - System.nanoTime())) {
                runner.abort();
            }
        }
    }

    private SourceRunner start(Join.Defined defined) {
        SourceRunner runner = new SourceRunner(new SourceContext(
                host,
                port,
                defined.database(),
                defined.source(),
                budget,
                serves,
                (database, source) -> runners.containsKey(keyOf(database, source))));
        runner.bind(defined.bindings());
        runner.start();
        return runner;
    }

    private static List<String> keyOf(String database, String source) {
        return List.of(database, Kind.DATA_SOURCE.key(source));
    }
}
