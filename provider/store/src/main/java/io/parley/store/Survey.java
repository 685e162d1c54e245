package io.parley.store;

import java.io.Closeable;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** Reads all that a stopped directory holds, past any damage, and changes none of it. */
public final class Survey implements Closeable {
    /** Takes a body whose checksum is right. */
    public interface Intact {
        void accept(long id, byte[] bytes) throws IOException;
    }

    private final Path dir;
    private final Closeable lock;
    private final DamageHandler damage;
    private final ProgressListener progress;
    private final List<BodyFile> files = new ArrayList<>();
    private long storeId;

    /** Locks the directory, unless no broker can run on it: a backup, or one that is read-only. */
    public Survey(Path dir, DamageHandler damage, ProgressListener progress) throws IOException {
        this(dir, damage, progress, true);
    }

    /** For the checkpoint of a node of a cluster, whose log is elsewhere. */
    public static Survey ofCheckpoint(Path dir, DamageHandler damage, ProgressListener progress) throws IOException {
        return new Survey(dir, damage, progress, false);
    }

    private Survey(Path dir, DamageHandler damage, ProgressListener progress, boolean locks) throws IOException {
        this.dir = dir;
        this.damage = damage;
        this.progress = progress;

        Format.refuseNewer(dir);
        lock = !locks || Marker.BACKUP.isIn(dir) || !Files.isWritable(dir) ? () -> {} : DirectoryLock.take(dir);
    }

    /** Feeds the snapshot's chunks, and then each later batch. */
    public void records(Consumer<byte[]> chunks) throws IOException {
        Manifest manifest = manifest();
        Log.Point covered = checkpoint(manifest, chunks);
        progress.report("Reading the log", 0, 1);
        new LogReplay(Disk.REAL, dir.resolve(JournalLog.FOLDER), manifest, covered, chunks, damage).run();
    }

    /** Feeds the snapshot's chunks alone, and returns the point that they cover. */
    public Log.Point checkpoint(Consumer<byte[]> chunks) throws IOException {
        return checkpoint(manifest(), chunks);
    }

    private Log.Point checkpoint(Manifest manifest, Consumer<byte[]> chunks) throws IOException {
        storeId = manifest.storeId();
        Log.Point covered = Log.Point.ORIGIN;
        if (Files.exists(dir.resolve(SnapshotFile.FILE))) {
            progress.report("Reading the snapshot", 0, 1);
            covered = new SnapshotFile(dir.resolve(SnapshotFile.FILE), storeId)
                    .read(index -> files.add(BodyFile.decode(dir.resolve(BodyStore.FOLDER), index)), chunks, damage);
        }
        return covered;
    }

    /** After the records: feeds the bodies of the snapshot that are wanted. */
    public void bodies(LongPredicate wanted, Intact intact) throws IOException {
        for (int i = 0; i < files.size(); i++) {
            progress.report("Reading bodies", i, files.size());
            BodyFile file = files.get(i);
            file.check(storeId, damage);
            if (Files.exists(file.path())) {
                read(file, wanted, intact);
            }
        }
    }

    /** Feeds the bodies of the files that no index names, as far as each can be read. Some were freed long ago. */
    public void unlistedBodies(Intact intact) throws IOException {
        NavigableMap<Long, Path> unlisted = Disk.numbered(dir.resolve(BodyStore.FOLDER), BodyFile.FILE_NAME);
        files.forEach(file -> unlisted.remove(file.number()));
        for (Path file : unlisted.values()) {
            BodyFile.scan(file, intact);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private void read(BodyFile file, LongPredicate wanted, Intact intact) throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(file.path().toFile(), "r")) {
            for (int slot = 0; slot < file.slots(); slot++) {
                BodyFile.Entry entry;
                try {
                    entry = wanted.test(file.id(slot)) ? file.read(in, slot) : null;
                } catch (EOFException e) {
                    // The file's size has been reported.
                    return;
                } catch (IOException e) {
                    damage.found(StoreException.failed("read body " + file.id(slot) + " from", file.path(), e));
                    continue;
                }
                if (entry != null && entry.intact()) {
                    intact.accept(entry.id(), entry.bytes());
                } else if (entry != null) {
                    damage.found(file.damagedAt(slot));
                }
            }
        }
    }

    /**
     * Reads the manifest. Every checksum needs the store's id, so if the manifest is lost it comes from another header.
     */
    private Manifest manifest() throws IOException {
        try {
            return Manifest.read(dir.resolve(Manifest.FILE));
        } catch (StoreException e) {
            damage.found(e);
            for (String name : List.of(SnapshotFile.FILE, Manifest.SPARE, Manifest.FILE)) {
                if (dir.resolve(name).toFile().length() >= Format.HEADER_BYTES) {
                    try (InputStream in = new FileInputStream(dir.resolve(name).toFile())) {
                        return new Manifest(
                                ByteBuffer.wrap(in.readNBytes(Format.HEADER_BYTES))
                                        .getLong(Long.BYTES),
                                0);
                    }
                }
            }
            return new Manifest(0, 0);
        }
    }
}
