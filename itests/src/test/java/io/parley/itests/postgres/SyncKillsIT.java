package io.parley.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.itests.server.Cluster;
import io.parley.itests.server.ServerProcess;
import io.parley.testkit.DatabaseServer;
import io.parley.testkit.DatabaseServer.Product;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A trigger sends and a routine applies, under pgbench with rollbacks, while each broker and database is killed in turn.
 * {@code -Dsync.rounds} says how often.
 */
class SyncKillsIT {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final int KEYS = 20;

    /** The account's lock is taken after the first send, so the order of the rows' ids is not that of the commits. */
    private static final String WRITER = """
   \\set account random(1, %d)
   \\set fate random(1, 10)
   BEGIN;
   SELECT parley.send('service:Ledger', 'note', :account::text);
   UPDATE account SET version = version + 1 WHERE id = :account;
   \\if :fate = 1
   ROLLBACK;
   \\elif :fate = 2
   SAVEPOINT s;
   UPDATE account SET version = version + 1 WHERE id = :account;
   ROLLBACK TO s;
   COMMIT;
   \\else
   COMMIT;
   \\endif
   """.formatted(KEYS);

    private static final String ACCOUNTS =
            "CREATE TABLE account AS SELECT n AS id, 0 AS version FROM generate_series(1, " + KEYS + ") n";

    private static final String TRIGGER = """
   CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
       PERFORM parley.send('service:Ledger', NEW.version::text, NEW.id::text); RETURN NULL; END $$;
   CREATE TRIGGER tell AFTER UPDATE ON account FOR EACH ROW EXECUTE FUNCTION tell()""";

    /** It logs and never refuses, so that a repeat or a gap shows and is not retried away. */
    private static final String ROUTINE = """
   CREATE TABLE log (n bigserial, key text, body text);
   CREATE PROCEDURE apply(m parley.message) LANGUAGE sql AS 'INSERT INTO log (key, body) VALUES (m.key, m.body)'""";

    private static final String LEDGER = """
   CREATE QUEUE Ledger WITH ACTIVATION (PROCEDURE_NAME = Db.[public].[apply], MAX_QUEUE_READERS = 4, EXECUTE AS OWNER);
   CREATE SERVICE Ledger ON QUEUE Ledger ([DEFAULT]);""";

    @TempDir
    private Path directory;

    private final Map<String, ServerProcess> brokers = new HashMap<>();
    private final Map<String, Integer> ports = Map.of("a", Loopback.freePort(), "b", Loopback.freePort());
    private Process writers;

    @AfterEach
    void stop() {
        brokers.values().forEach(ServerProcess::close);
        stopWriters();
    }

    @Test
    @DisplayName("OBX-1, OBX-2, OBX-8: two databases and two linked brokers")
    void eachIsKilledInTurn() throws Exception {
        try (DatabaseServer from = new DatabaseServer(Product.POSTGRESQL);
                DatabaseServer to = new DatabaseServer(Product.POSTGRESQL)) {
            restart("a");
            restart("b");
            ServerProcess.run(directory, "sql", "--data", "a", "-Q", source(from));
            ServerProcess.run(directory, "sql", "--data", "b", "-Q", source(to) + LEDGER);
            ServerProcess.run(
                    directory, "pair", "--data", "a", "--to-data", "b", "--to-address", "127.0.0.1:" + ports.get("b"));
            from.query(ACCOUNTS, TRIGGER);
            to.query(ROUTINE);
            for (int round = 0; round < Integer.getInteger("sync.rounds", 1); round++) {
                for (String name : List.of("a", "b")) {
                    awaitFlow(from, to);
                    restart(name);
                }
                for (DatabaseServer each : List.of(from, to)) {
                    awaitFlow(from, to);
                    each.kill();
                    each.start();
                }
            }
            awaitFlow(from, to);
            assertInStep(from, to);
        }
    }

    @Tag("long")
    @Test
    @DisplayName("OBX-1, OBX-8: a cluster's next leader goes on")
    void theLeaderIsKilled() throws Exception {
        try (DatabaseServer database = new DatabaseServer(Product.POSTGRESQL);
                Cluster cluster = new Cluster(directory).start()) {
            cluster.execute(source(database) + LEDGER);
            database.query(ACCOUNTS, TRIGGER, ROUTINE);
            for (int round = 0; round < 1 + Integer.getInteger("sync.rounds", 1); round++) {
                awaitFlow(database, database);
                cluster.awaitNodes("a", "b", "c");
                Cluster.Node leader = cluster.leaderBut(null);
                leader.kill();
                cluster.leaderBut(leader);
                leader.start();
            }
            awaitFlow(database, database);
            assertInStep(database, database);
        }
    }

    private void assertInStep(DatabaseServer from, DatabaseServer to) throws Exception {
        stopWriters();
        await().atMost(PATIENCE)
                .until(() -> from.query("SELECT 1 FROM pg_stat_activity WHERE application_name = 'pgbench'")
                        .isEmpty());
        long commits =
                Long.parseLong(from.query("SELECT sum(version) FROM account").get(0));
        await().atMost(PATIENCE)
                .until(() -> applied(to) >= 2 * commits
                        && from.query("SELECT 1 FROM parley.outbox").isEmpty());
        // Each commit is a note and then the next version, in each key.
        assertThat(
                        to.query(
                                "SELECT key || ': ' || string_agg(body, ' ' ORDER BY n) FROM log GROUP BY key ORDER BY key::integer"))
                .isEqualTo(
                        from.query(
                                "SELECT id || ': ' || string_agg('note ' || n, ' ' ORDER BY n) FROM account, generate_series(1, version) n GROUP BY id ORDER BY id"));
        System.out.println(commits + " commits arrived once and in order, on " + from.query("SHOW server_version"));
    }

    private void awaitFlow(DatabaseServer from, DatabaseServer to) throws Exception {
        long before = applied(to);
        await().atMost(PATIENCE).until(() -> {
            if (writers == null || !writers.isAlive()) {
                writers = new ProcessBuilder(
                                DatabaseServer.postgres("pgbench"),
                                "-h127.0.0.1",
                                "-p" + from.port,
                                "-U" + DatabaseServer.USER,
                                "-n",
                                "-c8",
                                "-R150",
                                "-T3600",
                                "-f" + Files.writeString(directory.resolve("writer.sql"), WRITER),
                                "postgres")
                        .redirectErrorStream(true)
                        .redirectOutput(directory.resolve("pgbench.log").toFile())
                        .start();
            }
            return applied(to) > before + 500;
        });
    }

    private void stopWriters() {
        if (writers != null) {
            writers.destroyForcibly().onExit().join();
        }
    }

    private void restart(String name) throws IOException {
        if (brokers.containsKey(name)) {
            brokers.get(name).close();
        }
        brokers.put(
                name,
                new ServerProcess(
                        directory,
                        "256m -XX:TieredStopAtLevel=1",
                        "server",
                        "--data",
                        name,
                        "--listen",
                        "127.0.0.1:" + Loopback.freePort()));
        brokers.get(name).url();
    }

    private static long applied(DatabaseServer to) throws SQLException {
        return Long.parseLong(to.query("SELECT count(*) FROM log").get(0));
    }

    private static String source(DatabaseServer server) {
        return "CREATE EXTERNAL DATA SOURCE Db WITH (LOCATION = '" + server.url() + "', USER = 'sa', PASSWORD = 'sa');";
    }
}
