package io.parley.itests.tds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;

/** FreeTDS, through its own shell, pymssql and ODBC, and Node's tedious. Each script checks the replies that it gets. */
class OtherDriversIT extends Drivers {
    private static final Path SCRIPTS = Path.of("src/test/resources/tds").toAbsolutePath();

    @Test
    void tds1FreeTdsTalksWithAJmsConsumer() throws IOException {
        assumeTrue(
                Files.exists(Path.of("/usr/lib/python3/dist-packages/pymssql")), "It needs Debian's python3-pymssql.");
        assertThat(run("", "/usr/bin/python3", SCRIPTS.resolve("echo.py").toString(), "" + port))
                .endsWith("done\n");
        assertThat(heard).containsExactly(UNICODE, XML, LARGE_BYTES);
    }

    @Test
    void tds1OdbcTalksWithAJmsConsumer() throws IOException {
        assumeTrue(
                run("", "sh", "-c", "dpkg -s tdsodbc python3-pyodbc >/dev/null && echo present || true")
                        .equals("present\n"),
                "It needs Debian's tdsodbc and python3-pyodbc.");
        assertThat(run("", "/usr/bin/python3", SCRIPTS.resolve("odbc.py").toString(), "" + port))
                .endsWith("done\n");
        assertThat(heard).containsExactly(UNICODE.repeat(500), XML, LARGE_BYTES);
    }

    @Test
    void tds3TheShellOfFreeTdsShowsRowsAndMessages() throws IOException {
        assumeTrue(Files.exists(Path.of("/usr/bin/tsql")), "It needs Debian's freetds-bin.");
        assertThat(run(
                        "PRINT 'said'\nSELECT 2.50, CAST('2020-01-02' AS date)\nSELECT 1 / 0\ngo\nexit\n",
                        "/usr/bin/tsql",
                        "-H",
                        "127.0.0.1",
                        "-p",
                        "" + port,
                        "-U",
                        "app",
                        "-P",
                        "example"))
                .contains("said", "2.50", "2020", "Msg 8134 (severity 16, state 1) from Parley Line 3");
    }

    @Test
    void tds1TediousTalksWithAJmsConsumer() throws IOException {
        assumeTrue(run("", "sh", "-c", "command -v npm || true").contains("npm"), "It needs Node.js and npm.");
        Path home = Files.createDirectories(Path.of("target/tedious")).toAbsolutePath();
        run(
                "",
                "npm",
                "install",
                "--prefix",
                home.toString(),
                "--no-audit",
                "--no-fund",
                "--no-update-notifier",
                "--ignore-scripts",
                "tedious@18.6.2");
        Path script =
                Files.copy(SCRIPTS.resolve("echo.js"), home.resolve("echo.js"), StandardCopyOption.REPLACE_EXISTING);
        assertThat(run("", "node", script.toString(), "" + port)).endsWith("done\n");
        assertThat(heard).containsExactly(UNICODE, XML, LARGE_BYTES);
    }

    private static String run(String input, String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
        return output;
    }
}
