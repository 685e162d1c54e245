package io.parley.itests.tablesync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code run} script, called as a user calls it, from some other directory. */
class RunIT {
    @TempDir
    private Path directory;

    @TempDir
    private Path temporary;

    private Process run;

    @AfterEach
    void stop() {
        run.destroy();
        run.onExit().join();
    }

    @Test
    void oncePrintsTheTableOfBAndNothingElse() throws Exception {
        Files.writeString(
                directory.resolve("my rows.csv"),
                "\uFEFFname;name\r\nZoë 🙂;\"a\r\nb\"\r\n\r\nR<&>D;\"x, \"\"y\"\"\"\r\nsame;\r\nsame;\r\n");
        start("--once", "my rows.csv");
        List<ProcessHandle> servers = awaitServers();

        assertThat(exitStatus()).as(this::errors).isZero();
        assertThat(output()).isEqualTo("name,name\nZoë 🙂,\"a\r\nb\"\nR<&>D,\"x, \"\"y\"\"\"\nsame,\nsame,\n");
        assertThat(errors()).contains("B has confirmed 4 of 4 rows");
        assertThat(servers).noneMatch(ProcessHandle::isAlive);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void sigtermLeavesNothingBehind() throws Exception {
        start();
        List<ProcessHandle> servers = awaitServers();

        run.destroy();

        assertThat(exitStatus()).isEqualTo(143);
        assertThat(servers).noneMatch(ProcessHandle::isAlive);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void aBadFileFailsBeforeAnyServerStarts() throws Exception {
        Files.writeString(directory.resolve("bad.csv"), "a,b\n1,2\n1,2,3\n");
        start("--once", "bad.csv");

        assertThat(exitStatus()).isEqualTo(1);
        assertThat(errors()).contains("bad.csv: line 3 has 3 cells").doesNotContain("Starting");
        assertThat(output()).isEmpty();
    }

    @Test
    void aMissingFileIsAWrongCall() throws Exception {
        start("--once", "missing.csv");

        assertThat(exitStatus()).isEqualTo(2);
        assertThat(errors()).contains("missing.csv does not exist", "Usage:");
    }

    private void start(String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Example.RUN.toString())
                .directory(directory.toFile())
                .redirectOutput(directory.resolve("out").toFile())
                .redirectError(directory.resolve("err").toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("TABLE_SYNC_BUILT", "1");
        builder.environment().put("TMPDIR", temporary.toString());
        builder.environment().put("LC_ALL", "C");
        run = builder.start();
    }

    private List<ProcessHandle> awaitServers() {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> run.children()
                                .filter(child ->
                                        child.info().commandLine().orElse("").contains("jboss"))
                                .toList(),
                        servers -> servers.size() == 2);
    }

    private int exitStatus() throws InterruptedException {
        assertThat(run.waitFor(6, TimeUnit.MINUTES)).as("run has ended").isTrue();
        return run.exitValue();
    }

    private String output() throws IOException {
        return Files.readString(directory.resolve("out"));
    }

    private String errors() {
        return contentOf(directory.resolve("err").toFile());
    }
}
