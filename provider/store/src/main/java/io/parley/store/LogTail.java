package io.parley.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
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

    /** Copies any torn bytes aside, then makes the log end here. A crash on the way leaves a shorter torn tail. */
    void cut(Path dir, NavigableMap<Long, Path> files, long position) throws IOException {
        int tornBytes = 0;
        for (Map.Entry<Long, Path> each : files.tailMap(file, true).entrySet()) {
            boolean isLast = each.getKey() == file;
            int length = setAside(dir, each.getValue(), isLast ? batchEnd : JournalImpl.SIZE_HEADER, position);
            if (isLast) {
                tornBytes = length;
            }
        }
        // Unused files go too, or the journal would renumber them.
        for (Path later : files.tailMap(file, false).descendingMap().values()) {
            Files.delete(later);
            Disk.syncDirectory(dir);
        }
        Path lastFile = files.get(file);
        if (lastFile != null) {
            try (RandomAccessFile out = new RandomAccessFile(lastFile.toFile(), "rw")) {
                // If the last batch's sync failed, the page cache may show bytes that the disk lacks.
                byte[] bytes = new byte[batchEnd - batchStart + tornBytes];
                out.seek(batchStart);
                out.readFully(bytes, 0, batchEnd - batchStart);
                out.seek(batchStart);
                out.write(bytes);
                out.getFD().sync();
            }
        }
    }

    private static int setAside(Path dir, Path source, int from, long position) throws IOException {
        byte[] rest = new byte[JournalFiles.FILE_BYTES - from];
        try (RandomAccessFile in = new RandomAccessFile(source.toFile(), "r")) {
            in.seek(from);
            in.readFully(rest);
        }
        int length = rest.length;
        while (length > 0 && rest[length - 1] == 0) {
            length--;
        }
        if (length > 0) {
            byte[] torn = Arrays.copyOf(rest, length);
            Path folder = dir.resolveSibling("torn");
            Path copy = folder.resolve(System.currentTimeMillis() + "-" + source.getFileName() + "-at-" + from);
            Disk.createDirectory(folder);
            Disk.replace(copy, out -> out.write(torn));
            LOG.warn(
                    "{} holds an incomplete batch after position {}, as a crash during a write leaves it. Its {} bytes"
                            + " were moved to {}, which may be deleted. If there was no crash, check the disk.",
                    source,
                    position,
                    length,
                    copy);
        }
        return length;
    }
}
