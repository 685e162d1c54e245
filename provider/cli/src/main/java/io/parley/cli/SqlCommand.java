package io.parley.cli;

import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Execution;
import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.Sqlcmd;
import io.parley.sql.run.Session;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code parley sql}. */
@Command(
        name = "sql",
        description = "Runs Service Broker scripts: from files, from -Q, from standard input or at a prompt.",
        sortOptions = false,
        sortSynopsis = false)
final class SqlCommand implements Callable<Integer> {
    @Mixin
    private BrokerTarget target = new BrokerTarget();

    @Option(
            names = {"-d", "--database"},
            paramLabel = "DATABASE",
            description = "The database to start in; parley by default.")
    private @Nullable String database;

    @Option(
            names = {"-i", "--input"},
            paramLabel = "FILE",
            description = "A script. With neither this nor -Q, standard input is read.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = {"-Q", "--query"},
            paramLabel = "TEXT",
            description = "Statements, run after the scripts.")
    private @Nullable String query;

    @Option(
            names = {"-v", "--variable"},
            paramLabel = "NAME=VALUE",
            description = "The value of $(NAME). The environment gives the others.")
    private Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    @Option(
            names = {"-b", "--exit-on-error"},
            description = "Stop after the first batch that fails, as :on error exit does.")
    private boolean exitsOnError;

    @Option(
            names = "--format",
            paramLabel = "table|csv|json",
            description = "How results are printed; table by default.")
    private Printer.Format format = Printer.Format.TABLE;

    @Option(
            names = "--skip-unsupported",
            description = "Skip and list the statements that Parley does not have, and run the rest.")
    private boolean skipsUnsupported;

    @Option(names = "--check", description = "Only parse. This needs no broker.")
    private boolean checks;

    @Override
    public Integer call() throws IOException {
        boolean atTerminal = Main.isAtTerminal();
        Printer printer = new Printer(
                format,
                Main.writerOf(FileDescriptor.out),
                Main.writerOf(FileDescriptor.err),
                atTerminal && format == Printer.Format.TABLE);
        Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        given.putAll(System.getenv());
        given.putAll(variables);
        Sqlcmd reader = new Sqlcmd(given::get, new ScriptFiles());
        boolean prompts = atTerminal && query == null && files.isEmpty() && !checks;
        List<Sqlcmd.Batch> batches = prompts ? List.of() : read(reader);
        if (checks) {
            return check(batches, printer);
        }
        try (Port port = target.open(true)) {
            SqlSession session =
                    new SqlSession(port, requireNonNullElse(database, target.database), printer, skipsUnsupported);
            if (prompts) {
                try (Terminal terminal = TerminalBuilder.builder().system(true).build()) {
                    new Shell(terminal, port, session, reader, printer)
                            .run(Path.of(System.getProperty("user.home"), ".parley_history"));
                }
            } else {
                session.run(batches);
            }
            session.end();
            printer.requireWritten();
            return session.failures > 0 && !prompts ? 1 : 0;
        }
    }

    /** All of it, so that a missing file or variable is found before anything runs. */
    private List<Sqlcmd.Batch> read(Sqlcmd reader) {
        List<Execution.Part> texts =
                new ArrayList<>(exitsOnError ? List.of(new Execution.Part("-b", 1, ":on error exit")) : List.of());
        files.forEach(file -> texts.add(ScriptFiles.read(file)));
        if (query != null || files.isEmpty()) {
            texts.add(query == null ? ScriptFiles.read(null) : new Execution.Part("-Q", 1, query));
        }
        return texts.stream()
                .flatMap(text -> reader.read(text).finish().stream())
                .toList();
    }

    private int check(List<Sqlcmd.Batch> batches, Printer printer) {
        int status = 0;
        for (Sqlcmd.Batch batch : batches) {
            for (BrokerException fault : Session.check(batch.parts())) {
                boolean skipped = skipsUnsupported && fault.number() == Errors.UNSUPPORTED;
                printer.complain((skipped ? "Would skip " : "Error " + fault.number() + ": ") + fault.getMessage());
                status |= skipped ? 0 : 1;
            }
        }
        return status;
    }
}
