package io.parley.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.api.Parley;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import jakarta.jms.ConnectionFactory;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every password here has the same marker, which must show nowhere, however its statement fails. */
class SecretsTest {
    private static final String MARK = "hunter2";

    @Test
    void noPasswordShowsInALogViewTraceErrorOrFile(@TempDir Path directory) throws Exception {
        PrintStream before = System.err;
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        PrintStream all = new PrintStream(seen, true, UTF_8);
        System.setErr(all);
        try (Served served = new Served(directory, "");
                Port port = Directories.reach(directory)) {
            port.call(new Request.Trace(0, true));
            for (String statement : List.of(
                    "CREATE LOGIN app WITH PASSWORD = '%s'",
                    "CREATE LOGIN app WITH PASSWORD = '%s'",
                    "ALTER LOGIN nobody WITH PASSWORD = N'%s'",
                    "CREATE LOGIN a WITH PASSWORD '%s'",
                    "CREATE LOGIN a WITH PASSWORD = '%s",
                    "CREATE LOGIN a WITH PASSWORD = %s",
                    "CREATE LOGIN a WITH PASSWORD = \"%s\"",
                    "CREATE LOGIN a WITH PASWORD = '%s'",
                    "CREATE LOGIN a WITH PASSWORD = '%s' nonsense here",
                    "CREATE LOGIN a WITH PASSWORD = 'it's %s'",
                    "EXEC ('CREATE LOGIN app WITH PASSWORD = ''%s'' ,')",
                    "CREATE USER u WITH PASSWORD = '%s'",
                    "CREATE APPLICATION ROLE r WITH PASSWORD = '%s'",
                    "CREATE CREDENTIAL c WITH IDENTITY = 'i', SECRET = '%s'",
                    "CREATE MASTER KEY ENCRYPTION BY PASSWORD = '%s'",
                    "OPEN MASTER KEY DECRYPTION BY PASSWORD = 'wrong %s'",
                    "CREATE CERTIFICATE c FROM FILE = 'none' WITH PRIVATE KEY (FILE = 'none', DECRYPTION BY PASSWORD = '%s')")) {
                try {
                    all.println(served.broker.execute(statement.formatted(MARK)));
                } catch (RuntimeException e) {
                    e.printStackTrace(all);
                }
            }
            for (String url : List.of(
                    served.url("tcp"),
                    served.url("file"),
                    served.url("tcp") + "?password=" + MARK,
                    "tcp://app:" + MARK + "@127.0.0.1:" + served.port)) {
                assertThatThrownBy(() -> {
                            ConnectionFactory factory = url.startsWith("file")
                                    ? served.broker.connectionFactory()
                                    : Parley.connectionFactory(url, "app", MARK + "x");
                            all.println(factory);
                            factory.createContext("app", MARK + "x").close();
                        })
                        .satisfies(failure -> failure.printStackTrace(all));
            }
            all.println(served.keep(
                    Parley.connectionFactory(served.url("tcp"), "app", MARK).createContext()));
            Matcher views =
                    Pattern.compile("(?m)^\\| `(\\w+)`").matcher(Files.readString(Path.of("../../docs/views.md")));
            views.results()
                    .map(found -> found.group(1))
                    .distinct()
                    .forEach(view -> all.println(served.broker.execute("SELECT * FROM sys." + view)));
            all.println(port.call(new Request.Trace(0, true)));
        } finally {
            System.setErr(before);
        }
        assertThat(seen.toString(UTF_8).lines().filter(line -> line.contains(MARK)))
                .isEmpty();
        assertThat(seen.toString(UTF_8))
                .contains("Login failed", "already exists")
                .doesNotContain(
                        Files.readString(directory.resolve("certs/service.key")).strip());
        assertThat(Files.readString(directory.resolve("log/parley-1.log"), StandardCharsets.ISO_8859_1)
                        .contains(MARK))
                .isFalse();
    }
}
