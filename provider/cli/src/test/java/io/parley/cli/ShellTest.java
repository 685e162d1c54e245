package io.parley.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.jms.client.Client;
import io.parley.protocol.Port;
import io.parley.sql.Sqlcmd;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;
import org.jline.terminal.Size;
import org.jline.terminal.impl.LineDisciplineTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The prompt, typed at through a terminal's line discipline. */
class ShellTest {
    @Test
    void completesRunsCancelsAndRemembers(@TempDir Path directory) throws Exception {
        ConditionFactory patiently = await().atMost(Duration.ofMinutes(1));
        Path history = directory.resolve("history");
        ByteArrayOutputStream screen = new ByteArrayOutputStream();
        StringWriter results = new StringWriter();
        Printer printer = new Printer(Printer.Format.TABLE, new PrintWriter(results), new PrintWriter(results), true);
        try (Client client = Client.open("mem:" + UUID.randomUUID());
                LineDisciplineTerminal terminal = new LineDisciplineTerminal("test", "xterm", screen, UTF_8)) {
            terminal.setSize(new Size(120, 40));
            Port port = client.port();
            Shell shell = new Shell(
                    terminal,
                    port,
                    new SqlSession(port, "parley", printer, false),
                    new Sqlcmd(any -> null, new ScriptFiles()),
                    printer);
            Future<?> running = ForkJoinPool.commonPool().submit(() -> {
                shell.run(history);
                return null;
            });

            patiently.until(() -> screen.toString(UTF_8).contains("parley>"));
            terminal.processInputBytes(
                    "CREATE QUEUE Invoices; -- password\nGO\nSELECT COUNT(*) + 41 FROM Invo\t;\n".getBytes(UTF_8));
            patiently.until(results::toString, text -> text.contains("41"));
            terminal.processInputBytes("PRINT 'wait' + 'ing' WAITFOR (RECEIVE * FROM Invoices);\n".getBytes(UTF_8));
            patiently.until(results::toString, text -> text.contains("waiting"));
            terminal.processInputByte(3);
            patiently.until(results::toString, text -> text.contains("Error 60022"));
            terminal.processInputBytes("DECLARE @n int = 6;\nPRINT @n * 111;\ngo\nexit\n".getBytes(UTF_8));
            running.get(30, TimeUnit.SECONDS);
        }
        assertThat(results.toString()).contains("666");
        assertThat(Files.readString(history)).contains("FROM Invoices").doesNotContain("password");
    }
}
