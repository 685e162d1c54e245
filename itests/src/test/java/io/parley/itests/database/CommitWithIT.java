package io.parley.itests.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.api.Results;
import io.parley.itests.database.Tripwire.Step;
import io.parley.itests.server.ServerProcess;
import io.parley.testkit.DatabaseServer;
import io.parley.testkit.DatabaseServer.Product;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Joined commits outside an application server, on real databases. */
class CommitWithIT {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String TABLE = "CREATE TABLE paid (name VARCHAR(50) PRIMARY KEY)";

    @TempDir
    private Path directory;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
    private DatabaseServer database;
    private Tripwire wire;
    private String url;

    @AfterEach
    void close() throws Exception {
        threads.shutdownNow();
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    @ParameterizedTest(name = "JNT-1, JNT-2, JNT-6: {0}")
    @EnumSource(Product.class)
    void aCutConnectionLeavesBothOrNeither(Product product) throws Exception {
        start(product);
        pay("whole;");
        for (Step step : Step.JOINED) {
            wire.arm(step + ";", step);
            Future<?> call = payLater(step + ";");
            wire.awaitHeld(1);
            wire.cut();
            if (step == Step.AFTER_COMMIT) {
                call.get();
            } else {
                assertThatThrownBy(call::get).isInstanceOf(ExecutionException.class);
            }
        }
        assertThat(messages()).containsExactly("whole;", "after_commit;");
        assertThat(database.query("SELECT name FROM paid")).containsExactlyInAnyOrderElementsOf(messages());
        await().atMost(PATIENCE)
                .until(() -> database.query("SELECT marker FROM parley_commits").isEmpty());
    }

    @ParameterizedTest(name = "JNT-2: {0}")
    @EnumSource(Product.class)
    void anOpenSessionIsNamedAndWaitedFor(Product product) throws Exception {
        start(product);
        wire.arm("late;", Step.BEFORE_COMMIT);
        Future<?> call = payLater("late;");
        wire.awaitHeld(1);
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(diagnose()).containsPattern("Session \\d+ of that database"));
        assertThat(messages()).isEmpty();
        wire.resume();
        call.get();
        assertThat(messages()).containsExactly("late;");
    }

    @ParameterizedTest(name = "JNT-7: {0}")
    @EnumSource(Product.class)
    void aRestoredDatabaseStopsCommitsUntilItIsAccepted(Product product) throws Exception {
        start(product);
        pay("kept;");
        database.backUp();
        pay("lost;");
        database.restore();
        assertThatThrownBy(() -> pay("refused;")).hasMessageContainingAll("was restored", "DELETE FROM");
        assertThat(diagnose()).contains("was restored");
        database.query("DELETE FROM parley_history");
        pay("accepted;");
        assertThat(messages()).containsExactly("kept;", "lost;", "accepted;");
        assertThat(database.query("SELECT name FROM paid")).containsExactlyInAnyOrder("kept;", "accepted;");
    }

    @ParameterizedTest(name = "JNT-1: {0}")
    @EnumSource(Product.class)
    void aUserWhoMayNotCreateTablesGetsTheOwnersStatements(Product product) throws Exception {
        start(product);
        database.query(
                product == Product.POSTGRESQL ? "CREATE USER clerk" : "CREATE USER clerk IDENTIFIED BY 'sa'",
                "GRANT INSERT ON paid TO clerk");
        execute("ALTER EXTERNAL DATA SOURCE Bank WITH (USER = 'clerk')");
        String refusal = catchThrowable(() -> pay("early;")).getMessage();
        assertThat(database.query("SELECT name FROM paid")).isEmpty();
        assertThat(messages()).isEmpty();
        database.query(refusal.lines().skip(1).toArray(String[]::new));
        pay("later;");
        assertThat(messages()).containsExactly("later;");
    }

    @ParameterizedTest(name = "JNT-1: {0}")
    @EnumSource(Product.class)
    void oldSnapshotsAndReadOnlyTransactionsCommit(Product product) throws Exception {
        start(product);
        try (Connection rows = database.connect();
                JMSContext context = transacted()) {
            rows.setAutoCommit(false);
            rows.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            DatabaseServer.run(rows, "SELECT * FROM paid", "INSERT INTO paid VALUES ('first')");
            context.createProducer().send(context.createQueue("Paid"), "first");
            Dialogs.of(context).commitWith("bank", rows);
            DatabaseServer.run(rows, "SET TRANSACTION READ ONLY", "SELECT * FROM paid");
            context.createProducer().send(context.createQueue("Paid"), "read only");
            Dialogs.of(context).commitWith("bank", rows);
        }
        assertThat(messages()).containsExactly("first", "read only");
    }

    /** JNT-1: a copy has the same identity, and a probe would not find the marker in it. */
    @Test
    void aConnectionToACopyIsRefused() throws Exception {
        start(Product.POSTGRESQL);
        // A template may have no other connection, and a relay keeps one.
        execute("ALTER EXTERNAL DATA SOURCE Bank SET OUTBOX = OFF");
        pay("first;");
        await().ignoreExceptions()
                .until(() -> database.query("CREATE DATABASE staging TEMPLATE postgres")
                        .isEmpty());
        try (Connection copy =
                        DriverManager.getConnection(database.url().replaceFirst("postgres$", "staging"), "sa", "sa");
                JMSContext context = transacted()) {
            copy.setAutoCommit(false);
            DatabaseServer.run(copy, "INSERT INTO paid VALUES ('copy')");
            context.createProducer().send(context.createQueue("Paid"), "copy");
            assertThatThrownBy(() -> Dialogs.of(context).commitWith("Bank", copy))
                    .hasMessageContaining("leads to staging");
            assertThat(DatabaseServer.run(copy, "SELECT name FROM paid")).containsExactly("first;");
        }
        pay("second;");
        assertThat(messages()).containsExactly("first;", "second;");
    }

    /** JNT-1, JNT-5: on PostgreSQL. */
    @Test
    void whatWouldCommitOneSideAloneIsRefused() throws Exception {
        start(Product.POSTGRESQL);
        pay("first;");
        database.query("CREATE DATABASE other");
        try (Connection rows = database.connect();
                Connection other =
                        DriverManager.getConnection(database.url().replaceFirst("postgres$", "other"), "sa", "sa");
                JMSContext context = transacted()) {
            Dialogs dialogs = Dialogs.of(context);
            context.createProducer().send(context.createQueue("Paid"), "refused");
            assertThatThrownBy(() -> dialogs.commitWith("Bank", rows)).hasMessageContaining("auto-commit");
            rows.setAutoCommit(false);
            assertThatThrownBy(() -> DatabaseServer.run(rows, "INSERT INTO paid VALUES ('x')", "SELECT 1 / 0"));
            assertThatThrownBy(() -> dialogs.commitWith("Bank", rows)).hasMessageContaining("rolled back");
            other.setAutoCommit(false);
            DatabaseServer.run(other, TABLE);
            context.createProducer().send(context.createQueue("Paid"), "refused");
            assertThatThrownBy(() -> dialogs.commitWith("Bank", other)).hasMessageContaining("Nothing was committed");
            DatabaseServer.run(rows, "SET synchronous_commit = off", "INSERT INTO paid VALUES ('last')");
            context.createProducer().send(context.createQueue("Paid"), "last");
            dialogs.commitWith("Bank", rows);
            database.kill();
        }
        database.start();
        assertThat(database.query("SELECT name FROM paid")).containsExactlyInAnyOrder("first;", "last");
        assertThat(messages()).containsExactly("first;", "last");
    }

    /** JNT-2: a killed broker settles by its own probe. */
    @Test
    void aRemoteBrokerSettlesAfterItsKill() throws Exception {
        int port = Loopback.freePort();
        ServerProcess first = keep(ServerProcess.anonymous(directory, "256m", port));
        url = first.url();
        start(Product.POSTGRESQL);
        pay("first;");
        wire.arm("undone;", Step.BEFORE_COMMIT);
        wire.arm("made;", Step.AFTER_COMMIT);
        List.of("undone;", "made;").forEach(this::payLater);
        wire.awaitHeld(2);
        first.close();
        wire.cut();
        keep(ServerProcess.anonymous(directory, "256m", port)).url();
        await().atMost(PATIENCE)
                .until(() ->
                        execute("SELECT * FROM sys.dm_tran_in_doubt").rows().isEmpty());
        assertThat(messages()).containsExactly("first;", "made;");
        assertThat(ServerProcess.run(directory, "script", "--url", url))
                .contains("CREATE EXTERNAL DATA SOURCE [Bank]", "PASSWORD = '$(Bank_PASSWORD)'");
    }

    /** JNT-2, JNT-5: on H2, whose open session is not taken for a commit. */
    @Test
    void h2IsProbedToo() throws Exception {
        url = "file:" + directory.resolve("data");
        keep(transacted());
        String location = "jdbc:h2:file:" + directory.resolve("h2");
        execute("CREATE EXTERNAL DATA SOURCE Bank WITH (LOCATION = '" + location
                + "', USER = 'sa', PASSWORD = 'a secret')");
        try (Connection real = DriverManager.getConnection(location, "sa", "a secret");
                JMSContext context = transacted()) {
            DatabaseServer.run(real, TABLE);
            real.setAutoCommit(false);
            Connection failing = (Connection) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                        if (method.getName().equals("commit")) {
                            await().atMost(PATIENCE).until(() -> diagnose().contains("ABORT_SESSION"));
                            throw new SQLException("cut");
                        }
                        return method.invoke(real, arguments);
                    });
            DatabaseServer.run(real, "INSERT INTO paid VALUES ('undone')");
            context.createProducer().send(context.createQueue("Paid"), "undone");
            assertThatThrownBy(() -> Dialogs.of(context).commitWith("Bank", failing))
                    .hasMessageContaining("were rolled back");
            DatabaseServer.run(real, "INSERT INTO paid VALUES ('done')");
            context.createProducer().send(context.createQueue("Paid"), "done");
            Dialogs.of(context).commitWith("Bank", real);
            assertThat(DatabaseServer.run(real, "SELECT name FROM paid")).containsExactly("done");
        }
        assertThat(messages()).containsExactly("done");
        try (Stream<Path> files = Files.walk(directory.resolve("data"))) {
            for (Path file : files.filter(each -> Files.isRegularFile(each)
                            && !each.getFileName().toString().matches("lock.*|ballast"))
                    .toList()) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).contains("a secret"))
                        .as("%s", file)
                        .isFalse();
            }
        }
    }

    private void start(Product product) throws Exception {
        database = keep(new DatabaseServer(product));
        wire = keep(new Tripwire(database.port));
        database.query(TABLE);
        if (url == null) {
            url = "file:" + directory.resolve("data");
            keep(transacted());
        }
        execute("CREATE QUEUE Paid CREATE EXTERNAL DATA SOURCE Bank WITH (LOCATION = '" + database.url()
                + "', USER = 'sa', PASSWORD = 'sa')");
    }

    private void pay(String name) throws SQLException {
        String through =
                database.url(wire.port()) + (database.product == Product.POSTGRESQL ? Tripwire.IN_PLAIN_TEXT : "");
        try (Connection rows = DriverManager.getConnection(through, "sa", "sa");
                JMSContext context = transacted()) {
            rows.setAutoCommit(false);
            DatabaseServer.run(rows, "INSERT INTO paid VALUES ('" + name + "')");
            context.createProducer().send(context.createQueue("Paid"), name);
            Dialogs.of(context).commitWith("Bank", rows);
        }
    }

    private Future<?> payLater(String name) {
        return threads.submit(() -> {
            pay(name);
            return null;
        });
    }

    private List<String> messages() {
        try (JMSContext context = transacted()) {
            return Dialogs.of(context).browse("Paid", 100).stream()
                    .map(DialogMessage::text)
                    .toList();
        }
    }

    private String diagnose() throws IOException {
        Process run = new ProcessBuilder(
                        Path.of("../parley").toAbsolutePath().toString(),
                        "diagnose",
                        "--data",
                        directory.resolve("data").toString())
                .redirectErrorStream(true)
                .start();
        return new String(run.getInputStream().readAllBytes(), UTF_8);
    }

    private Results execute(String script) {
        try (JMSContext context = keep(Parley.connectionFactory(url)).createContext()) {
            return Dialogs.of(context).execute(script);
        }
    }

    private JMSContext transacted() {
        return keep(Parley.connectionFactory(url)).createContext(JMSContext.SESSION_TRANSACTED);
    }

    private <C extends AutoCloseable> C keep(C closeable) {
        opened.push(closeable);
        return closeable;
    }
}
