package io.parley.itests.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.testkit.DatabaseServer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A PostgreSQL for the class; and for each test a database, an ordinary user that owns it, and a durable broker. */
abstract class ShopFixture {
    static final Duration PATIENCE = Duration.ofMinutes(1);

    static DatabaseServer server;
    private static int databases;

    @TempDir
    Path directory;

    EmbeddedBroker broker;
    String database;

    @BeforeAll
    static void startServer() throws Exception {
        server = new DatabaseServer(DatabaseServer.Product.POSTGRESQL, "-c", "max_prepared_transactions=5");
        server.query("CREATE USER parley", "CREATE USER app");
    }

    @AfterAll
    static void stopServer() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void open() throws SQLException {
        database = "shop" + ++databases;
        server.query("CREATE DATABASE " + database + " OWNER parley");
        broker = EmbeddedBroker.open(directory.resolve("data"));
    }

    @AfterEach
    void close() {
        broker.close();
    }

    String location() {
        return "jdbc:postgresql://127.0.0.1:" + server.port + "/" + database;
    }

    String source() {
        return "CREATE EXTERNAL DATA SOURCE Shop WITH (LOCATION = '" + location()
                + "', USER = 'parley', PASSWORD = 'p');";
    }

    Connection connect(String user) throws SQLException {
        return DriverManager.getConnection(location(), user, "p");
    }

    List<String> sql(String... statements) throws SQLException {
        return sqlAs("parley", statements);
    }

    List<String> sqlAs(String user, String... statements) throws SQLException {
        try (Connection connection = connect(user)) {
            return DatabaseServer.run(connection, statements);
        }
    }

    List<String> column(String query) {
        return broker.execute(query).rows().stream()
                .map(row -> String.valueOf(row.get(0)))
                .toList();
    }

    List<String> texts(String queue) {
        try (JMSContext context = broker.connectionFactory().createContext()) {
            return Dialogs.of(context).browse(queue, 1000).stream()
                    .map(DialogMessage::text)
                    .toList();
        }
    }

    void awaitTexts(String queue, String... expected) {
        eventually(() -> assertThat(texts(queue)).containsExactly(expected));
    }

    String outbox(String column) {
        return column("SELECT " + column + " FROM sys.dm_broker_outboxes").get(0);
    }

    void awaitState(String state) {
        eventually(
                () -> assertThat(outbox("state_desc")).as(outbox("last_error")).isEqualTo(state));
    }

    void awaitDrained() {
        eventually(() -> assertThat(sql("SELECT count(*) FROM parley.outbox")).containsExactly("0"));
    }

    String diagnose() throws IOException {
        Process run = new ProcessBuilder(
                        Path.of("../parley").toAbsolutePath().toString(),
                        "diagnose",
                        "--data",
                        directory.resolve("data").toString())
                .redirectErrorStream(true)
                .start();
        return new String(run.getInputStream().readAllBytes(), UTF_8);
    }

    void restart(Path data) {
        broker.close();
        broker = EmbeddedBroker.open(data);
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .ignoreExceptions()
                .untilAsserted(assertion);
    }
}
