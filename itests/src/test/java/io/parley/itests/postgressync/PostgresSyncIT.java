package io.parley.itests.postgressync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.testkit.DatabaseServer.Product;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example's {@code run} script, called as a user calls it, from some other directory. */
class PostgresSyncIT {
    private static final Path RUN = Path.of("../examples/postgres-sync/run").toAbsolutePath();

    private final Set<ProcessHandle> started = new HashSet<>();

    @TempDir
    private Path directory;

    @TempDir
    private Path temporary;

    private Process run;

    @BeforeEach
    void prepare() throws IOException {
        assumeTrue(Product.POSTGRESQL.isInstalled(), "PostgreSQL is not installed");
        // Under root, the databases run as another user.
        Files.setPosixFilePermissions(temporary, PosixFilePermissions.fromString("rwx--x--x"));
    }

    @AfterEach
    void stop() {
        if (run != null) {
            run.destroy();
            run.onExit().join();
        }
    }

    @Test
    void oncePrintsTheTableOfBAfterAKill() throws Exception {
        start("--once");

        assertThat(exitStatus()).as(() -> read("err")).isZero();
        assertThat(read("out")).isEqualToIgnoringWhitespace("""
                 id |      name      | stock
                ----+----------------+-------
                  1 | tea            |   400
                  2 | baker's "best" |   400
                  4 | maté           |  1600
                  5 | milk           |  2000
                  6 | coffee         |  1600
                (5 rows)
                """);
        assertThat(read("err")).contains("Killed B's broker");
        assertNothingIsLeft();
    }

    @Test
    void thePrintedCommandsWorkAndSigtermLeavesNothingBehind() throws Exception {
        start();
        watchUntil(() -> read("out").contains("For example") || !run.isAlive());
        assertThat(run.isAlive()).as(() -> read("err")).isTrue();

        assertThat(psql("A", "SHOW is_superuser")).isEqualTo("off");
        psql("A", "INSERT INTO item VALUES (1, 'tea', 10)");
        watchUntil(() -> psql("B", "TABLE item").equals("1|tea|10"));
        run.destroy();

        assertThat(exitStatus()).isEqualTo(143);
        assertNothingIsLeft();
    }

    @Test
    void anUnknownOptionIsAWrongCall() throws Exception {
        start("--twice");

        assertThat(exitStatus()).isEqualTo(2);
        assertThat(read("err")).contains("there is no option --twice", "Usage:");
    }

    private void start(String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(RUN.toString())
                .directory(directory.toFile())
                .redirectOutput(directory.resolve("out").toFile())
                .redirectError(directory.resolve("err").toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("POSTGRES_SYNC_BUILT", "1");
        builder.environment().put("TMPDIR", temporary.toString());
        builder.environment().put("LC_ALL", "C");
        run = builder.start();
    }

    private String psql(String side, String sql) throws Exception {
        String command = read("out").replaceAll("(?s).*\n  " + side + ": ([^\n]*).*", "$1");
        Process psql = new ProcessBuilder("bash", "-c", command + " -XAt -c \"$0\"", sql)
                .redirectErrorStream(true)
                .start();
        String output = new String(psql.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(psql.waitFor()).as(output).isZero();
        return output.strip();
    }

    private int exitStatus() {
        watchUntil(() -> !run.isAlive());
        return run.exitValue();
    }

    /** Notes the script's processes meanwhile, since those that outlive it are no longer its descendants. */
    private void watchUntil(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(6)).until(() -> {
            run.descendants().forEach(started::add);
            return condition.call();
        });
    }

    private void assertNothingIsLeft() {
        assertThat(started).isNotEmpty().noneMatch(ProcessHandle::isAlive);
        assertThat(temporary).isEmptyDirectory();
    }

    private String read(String file) {
        return contentOf(directory.resolve(file).toFile(), StandardCharsets.UTF_8);
    }
}
