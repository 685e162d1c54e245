package io.parley.cli;

import io.parley.broker.lines.Line;
import io.parley.broker.lines.LineReader;
import io.parley.broker.lines.LineSender;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Place;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Plural;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.UUID;

/** Checks a whole file, and then sends it in batches. Each commits with the number of its last line (OPS-3). */
final class MessageImport {
    private static final int BATCH_MESSAGES = 1000;
    private static final int BATCH_BYTES = 4 << 20;

    private final Port port;
    private final String database;
    private final Place to;
    private final Path file;
    private final LineSender sender;
    private final ProgressMeter meter = new ProgressMeter();
    private UUID digest = new UUID(0, 0);
    private long marked;
    private long lastLine;
    private long sent;
    private long expired;

    MessageImport(Port port, String database, Place to, Path file) {
        this.port = port;
        this.database = database;
        this.to = to;
        this.file = file;
        this.sender = new LineSender(port::submitLazily, database, to);
    }

    /** Returns what it did, as sentences. */
    String run(boolean again) {
        if (!Files.isRegularFile(file)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    file + " is not a file. An import reads it twice, so save a pipe's output first.");
        }
        try {
            long count = check();
            OperatorRequest.ImportPoint point = port.call(new OperatorRequest.GetImport(database, to, digest));
            marked = point.lines();
            if (count > 0 && marked >= lastLine && !again) {
                return "This file was imported to " + to + " at " + Instant.ofEpochMilli(point.atMillis())
                        + ", so nothing was sent. To send it once more, give --again.";
            }
            long passed = again && marked >= lastLine ? 0 : marked;
            send(passed);
            return "Imported " + Plural.of(sent, "message") + " to " + to + "."
                    + (passed == 0 ? "" : " An earlier run had come to line " + passed + ".")
                    + (expired == 0 ? "" : " Left out, since expired: " + expired + ".");
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "Cannot read " + file + ": " + e + ".", e);
        }
    }

    private long check() throws IOException, NoSuchAlgorithmException {
        try (DigestInputStream in =
                new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("SHA-256"))) {
            LineReader lines = new LineReader(file.toString(), in);
            long count = sender.check(lines, () -> {
                lastLine = lines.number();
                meter.count(lastLine, "checked");
            });
            digest = UUID.nameUUIDFromBytes(in.getMessageDigest().digest());
            return count;
        } catch (BrokerException e) {
            throw new BrokerException(e.number(), e.getMessage() + " Nothing was sent.", e);
        }
    }

    private void send(long passed) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            LineReader lines = new LineReader(file.toString(), in);
            while (lines.number() < passed && lines.next() != null) {
                meter.count(lines.number(), "passed over");
            }
            while (lines.number() < lastLine && sendBatch(lines)) {
                meter.count(sent, "imported");
            }
        } catch (BrokerException e) {
            throw new BrokerException(
                    e.number(),
                    e.getMessage() + " The import stopped after " + Plural.of(sent, "message")
                            + ". Run it again to go on.",
                    e);
        }
    }

    /** False at the end of the file. */
    private boolean sendBatch(LineReader lines) throws IOException {
        long transaction = port.call(new Request.Begin(Request.NO_TRANSACTION, false));
        int count = 0;
        int read = 0;
        try {
            for (long bytes = 0; read < BATCH_MESSAGES && bytes < BATCH_BYTES && lines.number() < lastLine; read++) {
                Line line = lines.next();
                if (line == null) {
                    break;
                }
                count += sender.send(line, transaction) ? 1 : 0;
                bytes += line.content().lengthBytes();
            }
            sender.await();
            port.call(new OperatorRequest.MarkImport(transaction, database, to, digest, marked, lines.number()));
        } catch (BrokerException | IOException e) {
            port.tell(new Request.Rollback(transaction, Request.Blame.UNSEEN));
            throw e;
        }
        port.call(new Request.Commit(transaction));
        marked = lines.number();
        sent += count;
        expired += read - count;
        return read > 0;
    }
}
