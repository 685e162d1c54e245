package io.parley.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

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
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Checks a whole file, and then sends it in batches. Each commits with the number of its last line, under the file's digest
 * (OPS-3). Until the end that is also kept under the file's name, so that an edit between two runs is noticed.
 */
final class MessageImport {
    private static final int BATCH_MESSAGES = 1000;
    private static final int BATCH_BYTES = 4 << 20;

    private final Port port;
    private final String database;
    private final Place to;
    private final Path file;
    private final UUID name;
    private final LineSender sender;
    private final ProgressMeter meter = new ProgressMeter();
    private UUID digest = new UUID(0, 0);
    private long byDigest;
    private long byName;
    private long lastLine;
    private long sent;
    private long expired;

    private record Numbered(long number, Line line) {}

    MessageImport(Port port, String database, Place to, Path file) {
        this.port = port;
        this.database = database;
        this.to = to;
        this.file = file;
        this.name = UUID.nameUUIDFromBytes(String.valueOf(file.getFileName()).getBytes(UTF_8));
        this.sender = new LineSender(port::submitLazily, database, to);
    }

    /**
     * Returns what it did, as sentences.
     *
     * @param after the line after which to begin, if the operator says so
     */
    String run(boolean again, @Nullable Long after) {
        if (!Files.isRegularFile(file)) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    file + " is not a file. An import reads it twice, so save a pipe's output first.");
        }
        try {
            check();
            OperatorRequest.ImportPoint point = port.call(new OperatorRequest.GetImport(database, to, digest));
            byDigest = point.lines();
            byName =
                    port.call(new OperatorRequest.GetImport(database, to, name)).lines();
            boolean finished = byDigest > 0 && byDigest >= lastLine;
            if (finished && !again) {
                return "This file was imported to " + to + " at " + Instant.ofEpochMilli(point.atMillis())
                        + ", so nothing was sent. To send it once more, give --again.";
            } else if (byDigest == 0 && byName > 0 && !again && after == null) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT,
                        "An import of " + file.getFileName() + " stopped after line " + byName
                                + ", and the file has changed since. To go on from there give --after " + byName
                                + ", and to send all of it --again.");
            }
            long passed = Math.max(finished ? 0 : byDigest, requireNonNullElse(after, 0L));
            send(passed);
            return "Imported " + Plural.of(sent, "message") + " to " + to + "."
                    + (passed == 0 ? "" : " It began after line " + passed + ".")
                    + (expired == 0 ? "" : " Left out, since expired: " + expired + ".");
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "Cannot read " + file + ": " + e + ".", e);
        }
    }

    private void check() throws IOException, NoSuchAlgorithmException {
        try (DigestInputStream in =
                new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("SHA-256"))) {
            LineReader lines = new LineReader(file.toString(), in);
            sender.check(lines, () -> {
                lastLine = lines.number();
                meter.count(lastLine, "checked");
            });
            digest = UUID.nameUUIDFromBytes(in.getMessageDigest().digest());
        } catch (BrokerException e) {
            throw new BrokerException(e.number(), e.getMessage() + " Nothing was sent.", e);
        }
    }

    private void send(long passed) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            LineReader lines = new LineReader(file.toString(), in);
            List<Numbered> batch = new ArrayList<>();
            long bytes = 0;
            for (Line line = lines.next(); line != null && lines.number() <= lastLine; line = lines.next()) {
                if (lines.number() > passed) {
                    batch.add(new Numbered(lines.number(), line));
                    bytes += line.content().lengthBytes();
                }
                if (!batch.isEmpty()
                        && (batch.size() == BATCH_MESSAGES || bytes >= BATCH_BYTES || lines.number() == lastLine)) {
                    sendWhatFits(batch);
                    batch.clear();
                    bytes = 0;
                }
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

    private void sendWhatFits(List<Numbered> batch) {
        try {
            commit(batch);
        } catch (BrokerException e) {
            if (e.number() != Errors.LIMIT || batch.size() == 1) {
                throw e;
            }
            sendWhatFits(batch.subList(0, batch.size() / 2));
            sendWhatFits(batch.subList(batch.size() / 2, batch.size()));
        }
    }

    private void commit(List<Numbered> batch) {
        long transaction = port.call(new Request.Begin(Request.NO_TRANSACTION, false));
        long through = batch.get(batch.size() - 1).number;
        long unfinished = through == lastLine ? 0 : through;
        String what = " '" + file.getFileName() + "' to " + to;
        long count;
        try {
            count = batch.stream()
                    .filter(each -> sender.send(each.line, transaction))
                    .count();
            sender.await();
            port.call(new OperatorRequest.MarkImport(
                    transaction,
                    database,
                    to,
                    digest,
                    byDigest,
                    through,
                    sent + expired > 0 ? null : "began to import" + what + ", at line " + batch.get(0).number + "."));
            port.call(new OperatorRequest.MarkImport(
                    transaction,
                    database,
                    to,
                    name,
                    byName,
                    unfinished,
                    unfinished > 0 ? null : "imported " + Plural.of(sent + count, "message") + " from" + what + "."));
        } catch (BrokerException e) {
            port.tell(new Request.Rollback(transaction, Request.Blame.UNSEEN));
            throw e;
        }
        port.call(new Request.Commit(transaction));
        byDigest = through;
        byName = unfinished;
        sent += count;
        expired += batch.size() - count;
    }
}
