package io.parley.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.api.ParleyFactory;
import io.parley.testkit.DatabaseServer;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SIGKILL under load, on PostgreSQL. {@code -Dkills=N} makes it longer. */
@Tag("slow")
class KillTest {
    private static final int KILLS = Integer.getInteger("kills", 1);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @TempDir
    Path directory;

    private Process bank;

    @AfterEach
    void kill() {
        if (bank != null) {
            bank.destroyForcibly().onExit().join();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void spr1EachRowHasItsMessageOnceAndEachMessageItsRow(boolean embedded) throws Exception {
        String address = "127.0.0.1:" + Loopback.freePort();
        String own = "file:" + directory.resolve("data") + "?anonymous=on&listen=" + address;
        try (DatabaseServer database = new DatabaseServer(DatabaseServer.Product.POSTGRESQL);
                EmbeddedBroker server = embedded ? null : EmbeddedBroker.open(own);
                ParleyFactory remote = Parley.connectionFactory("tcp://" + address)) {
            database.query("CREATE TABLE booked (n serial, id text)");
            String url = embedded ? own : "tcp://" + address;
            for (int round = 0; round < KILLS; round++) {
                start(database, url, "--pay");
                awaitBookings(database);
                if (round % 3 == 0) {
                    database.kill();
                    database.start();
                    awaitBookings(database);
                }
                kill();
            }
            start(database, url, "--idle");
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .until(() -> Applications.query(remote, "SELECT * FROM sys.dm_tran_in_doubt")
                                    .isEmpty()
                            && Applications.query(remote, "SELECT COUNT(*) FROM Payments")
                                    .equals(List.of("0")));

            List<String> paid = database.query("SELECT id FROM payment ORDER BY id COLLATE \"C\"");
            assertThat(database.query("SELECT id FROM booked ORDER BY left(id, 7), n"))
                    .as("in each payer's order")
                    .isEqualTo(paid);
            assertThat(Applications.drain(remote, "Receipts").stream().sorted().toList())
                    .isEqualTo(paid);
            await().atMost(PATIENCE)
                    .until(() ->
                            database.query("SELECT marker FROM parley_commits").isEmpty());
        }
    }

    private void awaitBookings(DatabaseServer database) throws SQLException {
        int before = database.query("SELECT n FROM booked").size();
        await().atMost(PATIENCE)
                .failFast(() -> assertThat(bank.isAlive())
                        .as(Files.readString(directory.resolve("log")))
                        .isTrue())
                .until(() -> database.query("SELECT n FROM booked").size() > before + 200);
    }

    private void start(DatabaseServer database, String url, String mode) throws IOException {
        bank = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Bank.class.getName(),
                        mode,
                        "--parley.url=" + url,
                        "--spring.datasource.url=" + database.url(),
                        "--spring.datasource.username=sa")
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("log").toFile()))
                .start();
    }
}
