package io.parley.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;

/**
 * A file, {@code ballast}, that only takes up room. It is deleted when something else has filled the disk, so that
 * consumers can still drain their queues.
 */
final class ReservedSpace {
    private static final int LOG_FILES = 8;

    private final Disk disk;
    private final Path dir;
    private final Path file;

    ReservedSpace(Disk disk, Path dir) {
        this.disk = disk;
        this.dir = dir;
        this.file = dir.resolve("ballast");
    }

    /** Refuses a write that would take the room that only the log may have. */
    static void requireRoom(Disk disk, Path file, long bytes) throws IOException {
        if (disk.usableBytes(file.resolveSibling(".")) < bytes + logRoomBytes(disk)) {
            throw new IOException("the disk has room only for the log");
        }
    }

    private static long logRoomBytes(Disk disk) {
        return 3L * disk.logFileBytes();
    }

    void dropIfNeeded() throws IOException {
        if (disk.usableBytes(dir) < logRoomBytes(disk)) {
            disk.delete(file);
        }
    }

    void takeOn(long reserveBytes) throws IOException {
        long bytes = (long) LOG_FILES * disk.logFileBytes();
        if (file.toFile().length() < bytes
                && disk.usableBytes(dir) > Math.max(reserveBytes, logRoomBytes(disk)) + bytes) {
            // Zeros would take no room on a disk that compresses.
            byte[] noise = new byte[disk.logFileBytes() / 8];
            SplittableRandom random = new SplittableRandom();
            disk.write(file, out -> {
                for (long at = 0; at < bytes; at += noise.length) {
                    random.nextBytes(noise);
                    out.write(noise);
                }
            });
        }
    }
}
