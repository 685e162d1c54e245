package io.parley.store;

import com.carrotsearch.hppc.LongObjectHashMap;
import io.parley.store.BodyIndex.FilePin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Message bodies by id, in a bounded cache or in body files. Thread-safe.
 *
 * <p>A body is durable through the log batch that carries it, until a checkpoint takes over. Arrays are shared, not
 * copied: change none that was put or read.
 */
public final class BodyStore {
    static final String FOLDER = "bodies";

    private static final Logger LOG = LoggerFactory.getLogger(BodyStore.class);

    /**
     * The most that one checkpoint moves, which bounds how long spills wait. What is left makes another checkpoint due.
     */
    private static final long MAX_MOVED_BYTES = 256 << 20;

    private static final long SMALL_FILE_BYTES = 1 << 20;
    private static final int MAX_SMALL_FILES = 16;

    private final Disk disk;
    private final Path dir;
    private final long storeId;
    private final long cacheBytes;
    /** Held by whatever writes or deletes files. */
    private final Object maintenance;

    private final BodyIndex index = new BodyIndex();
    private final OpenFiles openFiles = new OpenFiles();
    /** Readers share it from look-up to last byte, so that no file is deleted under them. */
    private final ReadWriteLock fileUse = new ReentrantReadWriteLock();

    private long lastFileNumber;
    private volatile boolean closed;

    BodyStore(Disk disk, Path dir, long storeId, long cacheBytes, Object maintenance) throws IOException {
        this.disk = disk;
        this.dir = dir;
        this.storeId = storeId;
        this.cacheBytes = cacheBytes;
        this.maintenance = maintenance;
        NavigableMap<Long, Path> existing = Disk.numbered(dir, BodyFile.FILE_NAME);
        lastFileNumber = existing.isEmpty() ? 0 : existing.lastKey();
    }

    /** Caches a body, replacing any with that id. No I/O. Lower ids spill first. */
    public void put(long id, byte[] bytes) {
        index.put(id, bytes);
    }

    /** Forgets a body, if there is one. No I/O. */
    public void free(long id) {
        index.free(id);
    }

    /** Returns the body, or null if it was freed. */
    public byte @Nullable [] read(long id) throws IOException {
        if (index.find(id) instanceof byte[] cached) {
            return cached;
        }
        fileUse.readLock().lock();
        try {
            checkOpen();
            Object place = index.find(id);
            if (!(place instanceof BodyFile file)) {
                return (byte[]) place;
            }
            BodyFile.Entry entry = openFiles.read(file, file.slotOf(id));
            if (!entry.intact()) {
                throw file.damagedAt(file.slotOf(id));
            }
            return entry.bytes();
        } finally {
            fileUse.readLock().unlock();
        }
    }

    /** Whether {@link #read} would need no I/O just now. */
    public boolean isCached(long id) {
        return index.find(id) instanceof byte[];
    }

    /** Frees every body that fails the test. */
    public void keepOnly(LongPredicate wanted) {
        index.keepOnly(wanted);
    }

    long filedCount() {
        return index.filedCount();
    }

    public boolean spillDue() {
        return index.cachedBytes() > cacheBytes;
    }

    /** Whether the cache is past twice its limit, so that senders should wait for a spill. */
    public boolean overfull() {
        return index.cachedBytes() - cacheBytes > cacheBytes;
    }

    /**
     * Moves the oldest cached bodies to files, if that is due. It goes on until the cache is half full, so that the
     * files are not tiny.
     */
    public void spill() throws IOException {
        synchronized (maintenance) {
            checkOpen();
            if (spillDue()) {
                BodyMover mover = new BodyMover(index, this::writeFile);
                moveOldest(index.copyCache(), index.cachedBytes() - cacheBytes / 2, mover);
                mover.finish();
            }
        }
    }

    private static void moveOldest(LongObjectHashMap<byte[]> cached, long bytes, BodyMover mover) throws IOException {
        long[] ids = cached.keys().toArray();
        Arrays.sort(ids);
        long moved = 0;
        for (int i = 0; i < ids.length && moved < bytes; i++) {
            byte[] body = cached.get(ids[i]);
            mover.add(BodyFile.Entry.of(ids[i], body), body);
            moved += BodyIndex.weight(body);
        }
    }

    private BodyFile writeFile(List<BodyFile.Entry> entries) throws StoreException {
        try {
            return BodyFile.write(disk, dir, ++lastFileNumber, storeId, entries);
        } catch (IOException e) {
            throw StoreException.failed("write a body file in", dir, e);
        }
    }

    /** Takes in one file's index from the snapshot. */
    void load(byte[] fileIndex) throws IOException {
        BodyFile file = BodyFile.decode(dir, fileIndex);
        file.check(storeId, DamageHandler.REFUSE);
        index.add(file);
        for (int slot = 0; slot < file.slots(); slot++) {
            index.move(file, slot, null);
        }
    }

    BodyIndex.Pin pin() {
        return index.pin();
    }

    long reclaimableBytes() {
        return index.reclaimableBytes();
    }

    /** Makes every pinned body durable in a file, and returns the files and slots that hold them. */
    Map<BodyFile, BitSet> persist(BodyIndex.Pin pin, boolean compacts) throws IOException {
        Map<BodyFile, BitSet> places = new LinkedHashMap<>();
        pin.files().forEach(each -> places.put(each.file(), each.slots()));
        BodyMover mover = new BodyMover(index, this::writeFile);
        for (FilePin source : worthEmptying(compacts ? pin.files() : List.of())) {
            List<BodyFile.Entry> survivors = readSurvivors(source);
            for (BodyFile.Entry entry : survivors) {
                mover.add(entry, source.file());
            }
            if (!survivors.isEmpty()) {
                places.remove(source.file());
            }
        }
        moveOldest(pin.cached(), Long.MAX_VALUE, mover);
        places.putAll(mover.finish());
        disk.syncDirectory(dir);
        return places;
    }

    /**
     * The files to compact: mostly dead ones, and small ones once they are many, since each checkpoint may leave one.
     */
    private static List<FilePin> worthEmptying(List<FilePin> files) {
        boolean merge = files.stream().filter(BodyStore::isSmall).count() > MAX_SMALL_FILES;
        List<FilePin> cheapestFirst = files.stream()
                .filter(each -> each.mostlyDead() || (merge && isSmall(each)))
                .sorted(Comparator.comparingLong(FilePin::liveBytes))
                .toList();
        int count = 0;
        for (long bytes = 0; count < cheapestFirst.size() && bytes < MAX_MOVED_BYTES; count++) {
            bytes += cheapestFirst.get(count).liveBytes();
        }
        return cheapestFirst.subList(0, count);
    }

    private static boolean isSmall(FilePin pin) {
        return pin.file().sizeBytes() < SMALL_FILE_BYTES && !pin.unreadable();
    }

    /** Returns none if the file cannot be read: one bad file must not stop all checkpoints. */
    private List<BodyFile.Entry> readSurvivors(FilePin source) {
        List<BodyFile.Entry> entries = new ArrayList<>();
        try {
            for (int slot : source.slots().stream().toArray()) {
                entries.add(openFiles.read(source.file(), slot));
            }
            return entries;
        } catch (StoreException e) {
            LOG.error("{} The file stays as it is until its messages are gone.", e.getMessage());
            index.markUnreadable(source.file());
            return List.of();
        }
    }

    /** Deletes the files that neither a live body nor the durable snapshot needs. */
    void deleteDead(Set<BodyFile> inSnapshot) throws IOException {
        if (!index.removeDead(inSnapshot).isEmpty()) {
            closeHandles();
        }
        deleteStrays();
    }

    /** Deletes the files that the index does not know, such as spills from before a restart. */
    void deleteStrays() throws IOException {
        NavigableMap<Long, Path> strays = Disk.numbered(dir, BodyFile.FILE_NAME);
        index.files().forEach(file -> strays.remove(file.number()));
        for (Path stray : strays.values()) {
            disk.delete(stray);
        }
    }

    void close() throws IOException {
        closed = true;
        closeHandles();
    }

    private void closeHandles() throws IOException {
        fileUse.writeLock().lock();
        try {
            openFiles.closeIdle();
        } finally {
            fileUse.writeLock().unlock();
        }
    }

    private void checkOpen() throws StoreException {
        if (closed) {
            throw StoreException.closed(dir);
        }
    }
}
