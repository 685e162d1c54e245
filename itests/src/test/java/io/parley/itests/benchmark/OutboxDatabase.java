package io.parley.itests.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.EmbeddedBroker;
import io.parley.testkit.DatabaseServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** The PostgreSQL of {@link Outbox}, and its writers. They and the relay use an ordinary role. */
final class OutboxDatabase implements AutoCloseable {
    private static final String ROLE = "shop";

    final DatabaseServer server = new DatabaseServer(DatabaseServer.Product.POSTGRESQL, "-c", "wal_level=logical");

    /** How a backlog comes about. */
    enum Backlog {
        TRANSACTIONS("DO $$ BEGIN FOR n IN 0..%2$d LOOP PERFORM %1$s; COMMIT; END LOOP; END $$"),
        STATEMENT("DO $$ BEGIN PERFORM %1$s FROM generate_series(0, %2$d) n; END $$");

        private final String sql;

        Backlog(String sql) {
            this.sql = sql;
        }
    }

    OutboxDatabase() throws IOException, SQLException {
        server.query("CREATE ROLE " + ROLE + " LOGIN", "ALTER DATABASE postgres OWNER TO " + ROLE);
    }

    /** The call that sends the row whose number is {@code n}. */
    static String send() {
        return "parley.send('%s', rpad(n || ' ', 200, md5(n::text)), key => (n %% %d)::text)"
                .formatted(OutboxReader.QUEUE, OutboxOrder.KEYS);
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection(server.url(), ROLE, ROLE);
    }

    List<String> run(String... statements) throws SQLException {
        try (Connection connection = connect()) {
            return DatabaseServer.run(connection, statements);
        }
    }

    /** Leaves a new outbox, and a broker in the directory that will relay it once it is opened. */
    void install(Path directory) throws SQLException {
        run("DROP SCHEMA IF EXISTS parley CASCADE");
        try (EmbeddedBroker broker = EmbeddedBroker.open(directory)) {
            broker.execute("CREATE QUEUE " + OutboxReader.QUEUE);
            broker.execute("CREATE EXTERNAL DATA SOURCE Shop WITH (LOCATION = '%s', USER = '%s', PASSWORD = '%2$s')"
                    .formatted(server.url(), ROLE));
        }
    }

    /** This is not timed, so it syncs only at the end. */
    void write(Backlog backlog, int rows) throws SQLException {
        run("SET synchronous_commit = off", backlog.sql.formatted(send(), rows - 1));
        server.query("CHECKPOINT");
    }

    /** Returns transactions a second. Each must add one row to the table. */
    double pgbench(String script, String table, int clients, int seconds, Path directory) throws Exception {
        server.query("TRUNCATE plain_outbox, parley.outbox, parley.commits", "VACUUM ANALYZE account", "CHECKPOINT");
        Path file = Files.writeString(directory.resolve("script.sql"), script);
        int threads = Math.min(clients, Runtime.getRuntime().availableProcessors());
        ProcessBuilder command = new ProcessBuilder(DatabaseServer.postgres("pgbench"), "-f", file.toString());
        command.command()
                .addAll(List.of("-n -M prepared -c %d -j %d -T %d -h 127.0.0.1 -p %d -U %s postgres"
                        .formatted(clients, threads, seconds, server.port, ROLE)
                        .split(" ")));
        Process process = command.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        assertThat(server.query("SELECT count(*) FROM " + table))
                .containsExactly(output.replaceAll("(?s).*actually processed: (\\d+).*", "$1"));
        return Double.parseDouble(output.replaceAll("(?s).*tps = ([\\d.]+).*", "$1"));
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
