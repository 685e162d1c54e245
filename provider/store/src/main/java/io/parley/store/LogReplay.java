package io.parley.store;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.activemq.artemis.core.journal.impl.JournalImpl;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log one file at a time, changing nothing, and tells a torn tail from damage.
 *
 * <p>A batch is written only once the one before it is durable. So a broken batch is a torn tail if no later one
 * exists and the manifest does not vouch for it. Anything else that is missing was acknowledged, and is refused.
 */
final class LogReplay {
    private final Disk disk;
    private final Path dir;
    private final Manifest manifest;
    private final Log.Point checkpoint;
    private final Consumer<byte[]> batches;
    private final DamageHandler damage;
    private final NavigableMap<Long, Long> lastEndedByFile = new TreeMap<>();

    private Log.Point last;
    private @Nullable LogTail tail;
    private byte[] batch = new byte[0];
    private int filledBytes;

    LogReplay(
            Disk disk,
            Path dir,
            Manifest manifest,
            Log.Point checkpoint,
            Consumer<byte[]> batches,
            DamageHandler damage) {
        this.disk = disk;
        this.damage = damage;
        this.dir = dir;
        this.manifest = manifest;
        this.checkpoint = checkpoint;
        this.batches = batches;
        this.last = checkpoint;
    }

    /** Feeds the batches after the checkpoint, and returns where the last one ends. */
    LogTail run() throws IOException {
        NavigableMap<Long, Path> files = Disk.numbered(dir, JournalLog.FILE_NAME);
        for (Map.Entry<Long, Path> file : files.entrySet()) {
            int batchStart = JournalImpl.SIZE_HEADER;
            for (LogPart part : read(file.getKey(), file.getValue())) {
                if (part.batchOffset() == 0) {
                    batchStart = part.fileOffset();
                }
                if (accept(part, file.getValue())) {
                    tail = new LogTail(file.getKey(), batchStart, part.fileEnd());
                }
            }
            lastEndedByFile.put(file.getKey(), last.position());
        }
        long known = Math.max(manifest.reached(), checkpoint.position());
        if (last.position() < known || (tail == null && known > 0)) {
            damage.found(breakBefore(
                    null, "the log is known to have reached position " + known + ", but ends at " + last.position()));
        }
        LogTail end = tail == null ? LogTail.OF_EMPTY_LOG : tail;
        // The next file is made ahead of need, so a gap before it shows the loss of the newest batches.
        long expected = end.file() + 1;
        for (long number : files.tailMap(end.file(), false).keySet()) {
            if (number != expected) {
                damage.found(StoreException.missing(fileOf(expected), "the newest batches, if it had any"));
            }
            expected = number + 1;
        }
        return end;
    }

    Log.Point last() {
        return last;
    }

    /** For each file, a position such that no later batch ends in it. */
    NavigableMap<Long, Long> lastEndedByFile() {
        return lastEndedByFile;
    }

    /** Returns whether the part is now the end of the intact log. */
    private boolean accept(LogPart part, Path file) throws IOException {
        long position = part.point().position();
        if (position <= last.position()) {
            return tail == null && part.point().equals(checkpoint) && part.endsBatch();
        }
        if (position > last.position() + 1) {
            damage.found(breakBefore(
                    file,
                    "the log has a hole from position " + (last.position() + 1) + " to " + (position - 1)
                            + ", and goes on in " + file.getFileName() + " at offset " + part.fileOffset()));
            last = new Log.Point(part.previousEpoch(), position - 1);
            filledBytes = 0;
        }
        if (part.previousEpoch() != last.epoch()) {
            damage.found(StoreException.damaged(
                    file, part.fileOffset(), "position " + position + " comes from another copy of this directory"));
        }
        if (part.batchOffset() != filledBytes) {
            return false;
        }
        if (filledBytes == 0) {
            batch = new byte[part.batchBytes()];
        }
        int length = part.payload().remaining();
        part.payload().get(0, batch, filledBytes, length);
        filledBytes += length;
        if (!part.endsBatch()) {
            return false;
        }
        filledBytes = 0;
        last = part.point();
        if (part.kind() == LogPart.BATCH) {
            batches.accept(batch);
        }
        return true;
    }

    /** Names the place at which the intact log ends, or the file that should follow it. */
    private StoreException breakBefore(@Nullable Path later, String cause) throws IOException {
        NavigableMap<Long, Path> files = Disk.numbered(dir, JournalLog.FILE_NAME);
        if (tail == null) {
            Path snapshot = dir.resolveSibling(SnapshotFile.FILE);
            return !files.containsKey(1L) && !Files.exists(snapshot) && later != null
                    ? StoreException.missing(
                            snapshot, "the oldest data, or else " + fileOf(1) + " is missing; " + cause)
                    : files.isEmpty()
                            ? StoreException.missing(dir, "all its files; " + cause)
                            : StoreException.damaged(
                                    files.firstEntry().getValue(),
                                    JournalImpl.SIZE_HEADER,
                                    cause
                                            + (files.firstKey() > 1
                                                    ? "; or else " + fileOf(files.firstKey() - 1) + " is missing"
                                                    : ""));
        }
        return !files.containsKey(tail.file() + 1) && files.higherKey(tail.file()) != null
                ? StoreException.missing(fileOf(tail.file() + 1), "its batches; " + cause)
                : StoreException.damaged(fileOf(tail.file()), tail.batchEnd(), cause);
    }

    private Path fileOf(long number) {
        return dir.resolve("parley-" + number + ".log");
    }

    private List<LogPart> read(long number, Path file) throws IOException {
        try {
            checkHeader(number, file);
        } catch (StoreException e) {
            damage.found(e);
        }
        List<LogPart> parts = new ArrayList<>();
        ByteBuffer bytes;
        try (InputStream in = new FileInputStream(file.toFile())) {
            bytes = ByteBuffer.wrap(in.readNBytes(disk.logFileBytes()));
        } catch (IOException e) {
            damage.found(StoreException.failed("read", file, e));
            return parts;
        }
        // The journal's own reader gives up on a file that is short.
        int at = JournalImpl.SIZE_HEADER;
        while (at + LogPart.OVERHEAD_BYTES <= bytes.limit()) {
            LogPart part = LogPart.decode(manifest.storeId(), number, bytes, at);
            at = part == null ? at + 1 : part.fileEnd();
            if (part != null) {
                parts.add(part);
            }
        }
        return parts;
    }

    /** The journal would delete a short file, and take one with a wrong number for empty. */
    private void checkHeader(long number, Path file) throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            if (in.length() >= JournalImpl.SIZE_HEADER) {
                int journalVersion = in.readInt();
                Format.checkVersion(file, in.readInt());
                if (journalVersion != JournalImpl.FORMAT_VERSION || in.readLong() != number) {
                    throw StoreException.damaged(file, 0, "its header is wrong");
                }
            }
            if (in.length() != disk.logFileBytes()) {
                throw StoreException.damaged(
                        file,
                        Math.min(in.length(), disk.logFileBytes()),
                        "it has " + in.length() + " bytes, not " + disk.logFileBytes());
            }
        }
    }
}
