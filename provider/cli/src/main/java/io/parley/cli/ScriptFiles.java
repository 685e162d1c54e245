package io.parley.cli;

import io.parley.protocol.Execution;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import io.parley.sql.Position;
import io.parley.sql.ScriptText;
import io.parley.sql.Sqlcmd;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads scripts, and those that they include. */
final class ScriptFiles implements Sqlcmd.Includes {

    /** @param file null for standard input */
    static Execution.Part read(@Nullable Path file) {
        String origin = file == null ? "standard input" : file.toString();
        try (InputStream in = file == null ? System.in : Files.newInputStream(file)) {
            return new Execution.Part(origin, 1, ScriptText.decode(origin, in.readNBytes(Limits.SCRIPT_SIZE + 1)));
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The script " + origin
                            + (e instanceof NoSuchFileException ? " does not exist." : " cannot be read: " + e),
                    e);
        }
    }

    /** From the working directory, as sqlcmd does, or else beside the script that names it. */
    @Override
    public Execution.Part read(String name, Position from) {
        try {
            Path given = Path.of(name.replace('\\', '/'));
            return read(
                    Files.exists(given)
                            ? given
                            : Path.of(from.origin()).resolveSibling(given).normalize());
        } catch (BrokerException | InvalidPathException e) {
            throw from.error(Errors.STORAGE, String.valueOf(e.getMessage()));
        }
    }
}
