package io.parley.cli;

import static java.util.Objects.requireNonNullElse;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.sql.ScriptText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code parley sql}. */
@Command(
        name = "sql",
        description = "Runs definition statements, each in a transaction of its own.",
        sortOptions = false,
        sortSynopsis = false)
final class SqlCommand implements Runnable {
    @Mixin
    private Target target = new Target();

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

    private record Text(String origin, String statements) {}

    @Override
    public void run() {
        List<Text> texts = new ArrayList<>();
        files.forEach(file -> texts.add(read(file)));
        if (query != null || files.isEmpty()) {
            texts.add(query == null ? read(null) : new Text("-Q", query));
        }
        try (Port port = target.open(true)) {
            texts.forEach(text -> port.execute(
                    Request.NO_TRANSACTION,
                    requireNonNullElse(database, target.database),
                    text.origin,
                    text.statements));
        }
    }

    private static Text read(@Nullable Path file) {
        String origin = file == null ? "standard input" : file.toString();
        try (InputStream in = file == null ? System.in : Files.newInputStream(file)) {
            return new Text(origin, ScriptText.decode(origin, in.readNBytes(Limits.SCRIPT_SIZE + 1)));
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The script " + origin
                            + (e instanceof NoSuchFileException ? " does not exist." : " cannot be read: " + e),
                    e);
        }
    }
}
