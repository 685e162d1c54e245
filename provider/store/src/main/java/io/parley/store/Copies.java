package io.parley.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Copies data directories, running or not, without their broker's help. */
public final class Copies {
    private static final int ATTEMPTS = 20;
    private static final int CHUNK_BYTES = 1 << 20;

    private final Path from;
    private final Path to;
    private final ProgressListener progress;
    /** Open files stay readable when the broker deletes them. */
    private final Map<Path, FileChannel> open = new LinkedHashMap<>();

    private long doneBytes;
    private long totalBytes;

    private Copies(Path from, Path to, ProgressListener progress) {
        this.from = from;
        this.to = to;
        this.progress = progress;
    }

    /** Makes a new directory that is marked as incomplete, with the keys and certificates of another. */
    public static void begin(Path from, Path to) throws IOException {
        if (Files.exists(to) && !(Files.isDirectory(to) && Disk.isEmpty(to))) {
            throw new StoreException(to + " is not empty, and is never overwritten. Name a new directory.");
        }
        Disk.REAL.createDirectory(to);
        Marker.INCOMPLETE.put(to);
        Path certs = from.resolve("certs");
        try (Stream<Path> files =
                Files.isDirectory(certs) ? Files.walk(certs, FileVisitOption.FOLLOW_LINKS) : Stream.empty()) {
            for (Path file : files.toList()) {
                Path copy = to.resolve(from.relativize(file));
                if (Files.isDirectory(file)) {
                    Disk.REAL.createDirectory(copy);
                } else {
                    Disk.REAL.replace(copy, out -> Files.copy(file, out));
                }
            }
        }
    }

    /** Copies one state of the store into such a directory. It holds all that was acknowledged before the call; of a node of a cluster, only its checkpoint. */
    public static void copy(Path from, Path to, ProgressListener progress) throws IOException {
        Format.refuseNewer(from);
        Manifest manifest = Manifest.read(from.resolve(Manifest.FILE));
        Copies copies = new Copies(from, to, progress);
        try {
            for (int attempt = 1; !copies.openAll(); attempt++) {
                if (attempt == ATTEMPTS) {
                    throw new StoreException(
                            "The checkpoints in " + from + " follow each other too fast to be copied. Try again.");
                }
            }
            copies.copyAll(manifest);
        } finally {
            copies.closeAll();
        }
    }

    /** False if a checkpoint came between, and may have deleted what the open snapshot needs. */
    private boolean openAll() throws IOException {
        closeAll();
        byte[] before = snapshotStart();
        List<Path> files = new ArrayList<>(before.length == 0 ? List.of() : List.of(from.resolve(SnapshotFile.FILE)));
        files.addAll(Disk.numbered(from.resolve(BodyStore.FOLDER), BodyFile.FILE_NAME)
                .values());
        files.addAll(Disk.numbered(from.resolve(JournalLog.FOLDER), JournalLog.FILE_NAME)
                .values());
        try {
            for (Path file : files) {
                open.put(file, FileChannel.open(file));
            }
        } catch (NoSuchFileException e) {
            return false;
        }
        return Arrays.equals(before, snapshotStart());
    }

    /** The start of the snapshot file, enough to include the log point that it covers. */
    private byte[] snapshotStart() throws IOException {
        try (InputStream in = Files.newInputStream(from.resolve(SnapshotFile.FILE))) {
            return in.readNBytes(64);
        } catch (NoSuchFileException e) {
            return new byte[0];
        }
    }

    private void copyAll(Manifest manifest) throws IOException {
        Path logDir = to.resolve(JournalLog.FOLDER);
        for (FileChannel file : open.values()) {
            totalBytes += file.size();
        }
        Disk.REAL.createDirectory(logDir);
        Disk.REAL.createDirectory(to.resolve(BodyStore.FOLDER));
        List<Path> log = open.keySet().stream()
                .filter(file -> file.startsWith(from.resolve(JournalLog.FOLDER)))
                .toList();
        for (Path file : open.keySet()) {
            if (!log.contains(file)) {
                copy(file);
            }
        }
        Disk.REAL.syncDirectory(to.resolve(BodyStore.FOLDER));
        if (!Files.exists(from.resolve(JournalLog.FOLDER))) {
            manifest.write(Disk.REAL, to.resolve(Manifest.FILE));
            return;
        }
        Log.Point covered = Files.exists(to.resolve(SnapshotFile.FILE))
                ? new SnapshotFile(to.resolve(SnapshotFile.FILE), manifest.storeId())
                        .read(index -> {}, chunk -> {}, DamageHandler.REFUSE)
                : Log.Point.ORIGIN;
        for (int attempt = 1; ; attempt++) {
            for (Path file : log) {
                copy(file);
            }
            LogReplay replay = new LogReplay(Disk.REAL, logDir, manifest, covered, batch -> {}, DamageHandler.REFUSE);
            try {
                replay.run().cut(Disk.REAL, logDir);
                new Manifest(manifest.storeId(), replay.last().position()).write(Disk.REAL, to.resolve(Manifest.FILE));
                return;
            } catch (StoreException e) {
                // A writer that overtakes the copy leaves a hole in it. The next copy finds that filled.
                if (attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private void copy(Path file) throws IOException {
        FileChannel source = requireNonNull(open.get(file));
        Disk.REAL.write(to.resolve(from.relativize(file)), out -> {
            ByteBuffer chunk = ByteBuffer.allocate(CHUNK_BYTES);
            for (long at = 0; source.read(chunk.clear(), at) > 0; at += chunk.position()) {
                out.write(chunk.array(), 0, chunk.position());
                doneBytes = Math.min(totalBytes, doneBytes + chunk.position());
                progress.report("Copying", doneBytes, totalBytes);
            }
        });
    }

    private void closeAll() throws IOException {
        for (FileChannel file : open.values()) {
            file.close();
        }
        open.clear();
    }
}
