package io.parley.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Output;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;

/** Writes what {@code EXPORT MESSAGES} gives. A file gets its name only once it is whole, and on disk. */
final class MessageExport {
    private final MessageSession session;
    private final String statement;
    private final ProgressMeter meter = new ProgressMeter();
    private long lines;
    private @Nullable IOException failure;

    MessageExport(MessageSession session, String statement) {
        this.session = session;
        this.statement = statement;
    }

    /** Returns how many messages it wrote. */
    long to(@Nullable Path file) {
        try {
            if (file == null) {
                write(new FileOutputStream(FileDescriptor.out));
                return lines;
            } else if (Files.exists(file)) {
                throw new BrokerException(Errors.BAD_ARGUMENT, file + " exists. Remove it, or name another file.");
            }
            // Only its owner can read a temporary file, and so the messages.
            Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), file.getFileName() + ".", ".part");
            draft.toFile().deleteOnExit();
            try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
                write(out);
                out.getFD().sync();
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return lines;
        } catch (IOException e) {
            throw new BrokerException(
                    Errors.STORAGE,
                    "Cannot write " + requireNonNullElse(file, "the output") + ": " + e
                            + ". No message was removed. Check the folder and its disk.",
                    e);
        }
    }

    private void write(FileOutputStream stream) throws IOException {
        Writer out = new BufferedWriter(new OutputStreamWriter(stream, UTF_8), 64 << 10);
        session.run(
                statement,
                output -> {
                    if (output instanceof Output.Values row) {
                        add(row, out);
                    }
                },
                () -> failure != null);
        if (failure != null) {
            throw failure;
        }
        out.flush();
    }

    private void add(Output.Values row, Writer out) {
        try {
            out.write(requireNonNull(row.cells().get(0).text()));
            if ("1".equals(row.cells().get(1).text())) {
                out.write('\n');
                meter.count(++lines, "exported");
            }
        } catch (IOException e) {
            failure = e;
        }
    }
}
