package io.parley.testkit;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A PostgreSQL or MariaDB of the test's own, from Debian's packages, on loopback and with its stock settings. */
public final class DatabaseServer implements AutoCloseable {
    public static final String USER = "sa";

    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    public final Product product;
    public final int port = Loopback.freePort();

    private final Path directory;
    private final List<String> options;
    private Process process;

    /** What it can be. */
    public enum Product {
        POSTGRESQL("/usr/lib/postgresql"),
        MARIADB("/usr/sbin/mariadbd");
        private final Path programs;

        Product(String programs) {
            this.programs = Path.of(programs);
        }

        public boolean isInstalled() {
            return Files.exists(programs);
        }
    }

    /** Skips the test if the product is not installed. The options are for the server's command line. */
    public DatabaseServer(Product product, String... options) throws IOException {
        assumeTrue(product.isInstalled(), product + " is not installed");
        directory = Files.createTempDirectory("parley-database");
        this.product = product;
        this.options = List.of(options);
        if (ROOT) {
            Files.setOwner(
                    directory,
                    directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
        }
        if (product == Product.POSTGRESQL) {
            run(postgres("initdb"), "-D", "data", "-U", USER, "-A", "trust", "-E", "UTF8", "--no-sync");
        } else {
            run("mariadb-install-db", "--no-defaults", "--datadir=" + directory.resolve("data"), "--skip-test-db");
            Files.writeString(
                    directory.resolve("init.sql"),
                    "CREATE DATABASE IF NOT EXISTS bank;\nGRANT ALL ON *.* TO sa@'127.0.0.1' IDENTIFIED BY 'sa' WITH GRANT OPTION;\n");
        }
        start();
    }

    public String url() {
        return url(port);
    }

    public String url(int through) {
        return product == Product.POSTGRESQL
                ? "jdbc:postgresql://127.0.0.1:" + through + "/postgres"
                : "jdbc:mariadb://127.0.0.1:" + through + "/bank";
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), USER, USER);
    }

    /** The first column of what the last statement gives. */
    public static List<String> run(Connection connection, String... statements) throws SQLException {
        List<String> found = new ArrayList<>();
        for (String sql : statements) {
            found.clear();
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null) {
                while (rows != null && rows.next()) {
                    found.add(rows.getString(1));
                }
            }
        }
        return found;
    }

    public List<String> query(String... statements) throws SQLException {
        try (Connection connection = connect()) {
            return run(connection, statements);
        }
    }

    public void start() throws IOException {
        List<String> command = new ArrayList<>(
                product == Product.POSTGRESQL
                        ? List.of(postgres("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", "" + port, "-k", "")
                        : List.of(
                                "/usr/sbin/mariadbd",
                                "--no-defaults",
                                "--datadir=" + directory.resolve("data"),
                                "--socket=" + directory.resolve("socket"),
                                "--init-file=" + directory.resolve("init.sql"),
                                "--skip-name-resolve",
                                "--bind-address=127.0.0.1",
                                "--port=" + port));
        command.addAll(options);
        process = launch(command);
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .failFast("the database has ended; see " + directory, () -> !process.isAlive())
                .until(() -> !query("SELECT 1").isEmpty());
    }

    /** SIGKILL, for all of its processes. */
    public void kill() throws IOException {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
        // One that has ended stays in the process table until something reaps it, but has no command any more.
        await().until(() ->
                children.stream().allMatch(each -> each.info().command().isEmpty()));
        Files.deleteIfExists(directory.resolve("data/postmaster.pid"));
    }

    /** Takes a copy of its files, as a crash leaves them. */
    public void backUp() throws IOException {
        kill();
        run("cp", "-a", "data", "backup");
        start();
    }

    public void restore() throws IOException {
        kill();
        run("rm", "-r", "data");
        run("mv", "backup", "data");
        start();
    }

    @Override
    public void close() throws IOException {
        // So that it gives its shared memory back.
        process.descendants().forEach(ProcessHandle::destroy);
        process.destroy();
        process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
        kill();
        FileTrees.delete(directory);
    }

    /** Where one of PostgreSQL's programs is: under {@code -Dpostgres.bin}, or else with Debian's newest. */
    public static String postgres(String program) throws IOException {
        String chosen = System.getProperty("postgres.bin");
        if (chosen != null) {
            return Path.of(chosen, program).toString();
        }
        try (Stream<Path> versions = Files.list(Product.POSTGRESQL.programs)) {
            return versions.map(version -> version.resolve("bin").resolve(program))
                    .filter(Files::exists)
                    .max(Comparator.naturalOrder())
                    .orElseThrow()
                    .toString();
        }
    }

    private void run(String... command) throws IOException {
        int status = launch(List.of(command)).onExit().join().exitValue();
        assertEquals(0, status, Files.readString(directory.resolve("log")));
    }

    /** Neither will run as root. */
    private Process launch(List<String> command) throws IOException {
        List<String> whole = new ArrayList<>(
                ROOT ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups") : List.of());
        whole.addAll(command);
        return new ProcessBuilder(whole)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("log").toFile()))
                .start();
    }
}
