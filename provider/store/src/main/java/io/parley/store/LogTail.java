package io.parley.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import org.apache.activemq.artemis.core.journal.impl.JournalImpl;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where the last intact batch lies in its last file. Log files start as zeros, so other bytes past it are torn. */
record LogTail(long file, int batchStart, int batchEnd) {
    static final LogTail OF_EMPTY_LOG = new LogTail(0, 0, 0);

    private static final Logger LOG = LoggerFactory.getLogger(LogTail.class);

    /** Copies any torn bytes to the folder {@code torn}. */
    void setAside(Disk disk, Path dir, long position) throws IOException {
        for (Map.Entry<Long, Path> each :
                Disk.numbered(dir, JournalLog.FILE_NAME).tailMap(file, true).entrySet()) {
            int from = each.getKey() == file ? batchEnd : JournalImpl.SIZE_HEADER;
            byte[] torn = readWritten(each.getValue(), from);
            if (torn.length > 0) {
                Path folder = dir.resolveSibling("torn");
                Path copy = folder.resolve(position + "-" + each.getValue().getFileName() + "-at-" + from);
                disk.createDirectory(folder);
                disk.replace(copy, out -> out.write(torn));
                LOG.warn(
                        "{} holds an incomplete batch at offset {}, as a crash during a write leaves it. Its {} bytes"
                                + " were moved to {}, which may be deleted. If there was no crash, check the disk.",
                        each.getValue(),
                        from,
                        torn.length,
                        copy);
            }
        }
    }

    /** Makes the log end here. A crash on the way leaves a shorter torn tail. */
    void cut(Disk disk, Path dir) throws IOException {
        NavigableMap<Long, Path> files = Disk.numbered(dir, JournalLog.FILE_NAME);
        // Unused files go too, or the journal would renumber them.
        for (Path later : files.tailMap(file, false).descendingMap().values()) {
            disk.delete(later);
            disk.syncDirectory(dir);
        }
        Path lastFile = files.get(file);
        if (lastFile != null) {
            // If the last batch's sync failed, the page cache may show bytes that the disk lacks.
            byte[] bytes = readWritten(lastFile, batchStart);
            bytes = Arrays.copyOf(bytes, Math.max(bytes.length, batchEnd - batchStart));
            Arrays.fill(bytes, batchEnd - batchStart, bytes.length, (byte) 0);
            try (RandomAccessFile out = new RandomAccessFile(lastFile.toFile(), "rw")) {
                disk.writing(lastFile, batchStart, bytes.length);
                out.seek(batchStart);
                out.write(bytes);
                disk.sync(lastFile, out.getFD()::sync);
            }
            disk.syncDirectory(dir);
        }
    }

    /** The bytes from an offset to the last that is not zero. */
    private static byte[] readWritten(Path source, int from) throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(source.toFile(), "r")) {
            byte[] rest = new byte[(int) in.length() - from];
            in.seek(from);
            in.readFully(rest);
            int length = rest.length;
            while (length > 0 && rest[length - 1] == 0) {
                length--;
            }
            return Arrays.copyOf(rest, length);
        }
    }
}
