package io.parley.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.activemq.artemis.core.journal.RecordInfo;
import org.apache.activemq.artemis.core.journal.impl.JournalFileImpl;
import org.apache.activemq.artemis.core.journal.impl.JournalImpl;
import org.apache.activemq.artemis.core.journal.impl.JournalReaderCallback;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log one file at a time, changing nothing, and tells a torn tail from damage.
 *
 * <p>A batch is written only once the one before it is durable. So a broken batch is a torn tail if no later one
 * exists and the manifest does not vouch for it. Anything else that is missing was acknowledged, and is refused.
 */
final class LogReplay {
    private final Path dir;
    private final Manifest manifest;
    private final Log.Point checkpoint;
    private final Consumer<byte[]> batches;
    private final NavigableMap<Long, Long> lastEndedByFile = new TreeMap<>();

    private Log.Point last;
    private @Nullable LogTail tail;
    private byte[] batch = new byte[0];
    private int filledBytes;

    LogReplay(Path dir, Manifest manifest, Log.Point checkpoint, Consumer<byte[]> batches) {
        this.dir = dir;
        this.manifest = manifest;
        this.checkpoint = checkpoint;
        this.batches = batches;
        this.last = checkpoint;
    }

    /** Feeds the batches after the checkpoint, and returns where the last one ends. */
    LogTail run(NavigableMap<Long, Path> files) throws IOException {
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
            throw StoreException.damaged(
                    dir, "the log is known to have reached position " + known + ", but that batch cannot be read");
        }
        LogTail end = tail == null ? LogTail.OF_EMPTY_LOG : tail;
        // The next file is made ahead of need, so a gap before it shows the loss of the newest batches.
        long expected = end.file() + 1;
        for (long number : files.tailMap(end.file(), false).keySet()) {
            if (number != expected) {
                throw StoreException.damaged(dir, "log file number " + expected + " is missing");
            }
            expected++;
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
    private boolean accept(LogPart part, Path file) throws StoreException {
        long position = part.point().position();
        if (position <= last.position()) {
            return tail == null && part.point().equals(checkpoint) && part.endsBatch();
        }
        if (position > last.position() + 1) {
            throw StoreException.damaged(
                    dir,
                    "the log has a hole from position " + (last.position() + 1) + " to " + (position - 1)
                            + ", and goes on in " + file.getFileName());
        }
        if (part.previousEpoch() != last.epoch()) {
            throw StoreException.damaged(file, "position " + position + " comes from another copy of this directory");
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

    private List<LogPart> read(long number, Path file) throws IOException {
        checkHeader(number, file);
        List<LogPart> parts = new ArrayList<>();
        JournalReaderCallback collector = new JournalReaderCallback() {
            @Override
            public void onReadAddRecord(RecordInfo record) {
                LogPart part = LogPart.decode(manifest.storeId(), record.data);
                if (part != null) {
                    parts.add(part);
                }
            }
        };
        JournalFiles factory = new JournalFiles(dir);
        var source = factory.createSequentialFile(file.getFileName().toString());
        try {
            JournalImpl.readJournalFile(
                    factory, new JournalFileImpl(source, number, JournalImpl.FORMAT_VERSION), collector);
        } catch (Exception e) {
            throw StoreException.failed("read", file, e);
        }
        return parts;
    }

    /** The journal would delete a short file, and take one with a wrong number for empty. */
    private static void checkHeader(long number, Path file) throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            if (in.length() >= JournalImpl.SIZE_HEADER) {
                int journalVersion = in.readInt();
                Format.checkVersion(file, in.readInt());
                if (journalVersion != JournalImpl.FORMAT_VERSION || in.readLong() != number) {
                    throw StoreException.damaged(file, "its header is wrong");
                }
            }
            if (in.length() != JournalFiles.FILE_BYTES) {
                throw StoreException.damaged(file, "it has " + in.length() + " bytes, not " + JournalFiles.FILE_BYTES);
            }
        }
    }
}
