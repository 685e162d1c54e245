package io.parley.cli;

import io.parley.protocol.Execution;
import io.parley.protocol.Output;
import io.parley.protocol.Port;
import io.parley.protocol.catalog.Quoting;
import io.parley.protocol.error.BrokerException;
import io.parley.sql.Sqlcmd;
import io.parley.sql.Syntax;
import io.parley.sql.view.Views;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jline.reader.Candidate;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;

/** {@code parley sql} at a terminal. */
final class Shell {
    private static final String ORIGIN = "input";
    private static final String NAMES = """
            SELECT name FROM sys.service_queues UNION SELECT name FROM sys.databases UNION SELECT name FROM sys.routes
            UNION SELECT name FROM sys.topics UNION SELECT name FROM sys.services UNION SELECT name FROM sys.service_contracts
            UNION SELECT name FROM sys.service_message_types""";

    private final Terminal terminal;
    private final Port port;
    private final SqlSession session;
    private final Sqlcmd reader;
    private final Printer printer;
    private final List<String> lines = new ArrayList<>();

    Shell(Terminal terminal, Port port, SqlSession session, Sqlcmd reader, Printer printer) {
        this.terminal = terminal;
        this.port = port;
        this.session = session;
        this.reader = reader;
        this.printer = printer;
    }

    void run(Path history) throws IOException {
        if (!Files.exists(history)
                && Files.isWritable(history.getParent())
                && history.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.createFile(
                    history, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
        LineReader input = LineReaderBuilder.builder()
                .terminal(terminal)
                .completer((any, line, candidates) -> complete(line, candidates))
                .parser(new Words())
                .variable(LineReader.HISTORY_FILE, history)
                .history(new Discreet())
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .build();
        terminal.handle(Terminal.Signal.INT, signal -> session.cancel());
        terminal.writer()
                .println(
                        "End a batch with GO, or a simple statement with a semicolon. Ctrl-C cancels, and exit leaves.");
        while (true) {
            try {
                String text = input.readLine(
                        lines.isEmpty()
                                ? Printer.visible(session.database, false) + (session.transactions > 0 ? "*> " : "> ")
                                : (lines.size() + 1) + "> ");
                if (lines.isEmpty() && text.strip().matches("(?i):?(exit|quit);?")) {
                    return;
                }
                take(text);
            } catch (UserInterruptException e) {
                lines.clear();
            } catch (EndOfFileException e) {
                return;
            }
        }
    }

    private void take(String text) {
        lines.addAll(text.lines().toList());
        String script = String.join("\n", lines);
        Execution.Part part = new Execution.Part(ORIGIN, 1, script);
        if (script.isBlank()
                || (lines.size() == 1 && Sqlcmd.isCommand(script))
                || lines.get(lines.size() - 1).strip().matches("(?i)go\\b.*")
                || isWhole(part)) {
            lines.clear();
            try {
                session.run(reader.read(part).finish());
            } catch (BrokerException e) {
                reader.discard();
                printer.complain("Error " + e.number() + ": " + e.getMessage());
            }
        }
    }

    /** Variables end with their batch, so one that declares any waits for GO. */
    private static boolean isWhole(Execution.Part part) {
        return part.text().stripTrailing().endsWith(";")
                && !part.text().matches("(?is).*\\bDECLARE\\b.*")
                && !Syntax.isUnfinished(part);
    }

    private void complete(ParsedLine line, List<Candidate> candidates) {
        List<String> words = new ArrayList<>(Syntax.keywords());
        Views.names().forEach(view -> words.add("sys." + view));
        try {
            for (Output output : port.execute(Execution.alone(session.database, ORIGIN, NAMES))) {
                if (output instanceof Output.Values row) {
                    String name = String.valueOf(row.cells().get(0).text());
                    words.add(
                            line.word().startsWith("'")
                                    ? "'" + name.replace("'", "''") + "'"
                                    : line.word().startsWith("[") || !name.matches("\\w+") ? Quoting.name(name) : name);
                }
            }
        } catch (BrokerException e) {
            terminal.writer().print('\u0007');
        }
        words.stream()
                .distinct()
                .filter(word -> word.equals(Printer.visible(word, false)))
                .forEach(word -> candidates.add(new Candidate(word)));
    }

    /** Keeps no line that may have a password. */
    private static final class Discreet extends DefaultHistory {
        @Override
        public void add(Instant time, String line) {
            if (!line.toLowerCase(Locale.ROOT).contains("password")) {
                super.add(time, line);
            }
        }
    }

    /** Quotes and backslashes mean nothing to the line editor. */
    private static final class Words extends DefaultParser {
        Words() {
            setQuoteChars(new char[0]);
            setEscapeChars(null);
        }

        @Override
        public boolean isDelimiterChar(CharSequence buffer, int position) {
            return super.isDelimiterChar(buffer, position) || "(),=;".indexOf(buffer.charAt(position)) >= 0;
        }
    }
}
