package io.parley.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One data directory: a log of batches, the last checkpoint, and message bodies.
 *
 * <p>Open it, {@link #recover} once, then {@link #append} on one thread while another spills bodies and publishes
 * checkpoints. Code in this process must not open the file {@code lock}, even to copy it: that drops a POSIX lock.
 */
public final class Store implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Store.class);

    /** The snapshot bytes for one body: its entry in the index and its message's record, rounded up. */
    private static final long SNAPSHOT_BYTES_PER_BODY = 80;

    private final Disk disk;
    private final ReservedSpace reservedSpace;
    private final Path dir;
    private final Path snapshotFile;
    private final StoreSettings settings;
    private final Closeable lock;
    private final long storeId;
    private final Log log;
    private final BodyStore bodies;
    private final FreeSpace freeSpace;
    /** Keeps recovery, spills, checkpoints and closing apart, so nothing writes once the directory is released. */
    private final Object maintenance = new Object();

    private final AtomicBoolean checkpointing = new AtomicBoolean();
    private final AtomicLong loggedBytes = new AtomicLong();
    private volatile long checkpointedBytes;
    private volatile long snapshotBytes;
    private volatile long snapshotBodies;
    private volatile boolean recovered;
    private boolean recoveryBegun;
    private boolean closed;

    private Store(Disk disk, Path dir, StoreSettings settings, Closeable lock, @Nullable Log given) throws IOException {
        this.disk = disk;
        this.dir = dir;
        this.settings = settings;
        this.lock = lock;
        snapshotFile = dir.resolve(SnapshotFile.FILE);
        Path manifestFile = dir.resolve(Manifest.FILE);
        Path logDir = dir.resolve(JournalLog.FOLDER);
        Path bodiesDir = dir.resolve(BodyStore.FOLDER);
        reservedSpace = new ReservedSpace(disk, dir);
        reservedSpace.dropIfNeeded();
        if (!Files.exists(manifestFile)
                && !Files.exists(snapshotFile)
                && Disk.numbered(logDir, JournalLog.FILE_NAME).isEmpty()) {
            Manifest first = new Manifest(new SecureRandom().nextLong(), 0);
            if (given == null) {
                first.write(disk, dir.resolve(Manifest.SPARE));
            }
            first.write(disk, manifestFile);
        }
        Manifest manifest = Manifest.read(manifestFile);
        if (given == null) {
            disk.createDirectory(logDir);
        }
        disk.createDirectory(bodiesDir);
        storeId = manifest.storeId();
        log = given == null ? new JournalLog(disk, logDir, manifestFile, manifest) : given;
        bodies = new BodyStore(disk, bodiesDir, storeId, settings.bodyCacheBytes(), maintenance);
        // Nothing is deleted before a checkpoint has been written, so the next one's room is not free.
        freeSpace = new FreeSpace(
                () -> Math.max(0, disk.usableBytes(dir) - SNAPSHOT_BYTES_PER_BODY * bodies.filedCount()),
                settings.reserveBytes());
    }

    /** Creates the directory if need be, locks it, and checks its format version. */
    public static Store open(Path dir, StoreSettings settings) throws IOException {
        for (Marker marker : Marker.values()) {
            marker.refuse(dir);
        }
        return open(Disk.REAL, dir, settings, null);
    }

    /**
     * The same, whatever the directory's markers.
     *
     * @param log null for the directory's own
     */
    public static Store open(Disk disk, Path dir, StoreSettings settings, @Nullable Log log) throws IOException {
        Path absolute = dir.toAbsolutePath();
        try {
            Format.refuseNewer(absolute);
            disk.createDirectory(absolute);
            DirectoryLock lock = DirectoryLock.take(absolute);
            try {
                return new Store(disk, absolute, settings, lock, log);
            } catch (IOException | RuntimeException | Error e) {
                lock.close();
                throw e;
            }
        } catch (IOException e) {
            throw StoreException.failed("open the data directory", absolute, e);
        }
    }

    /**
     * Loads the body index, feeds the snapshot's chunks and then each later batch, and logs this start's epoch. The
     * consumer may use {@link #bodies}. If this fails, discard what was fed and close the store.
     */
    public void recover(Consumer<byte[]> chunks) throws IOException {
        synchronized (maintenance) {
            checkOpen();
            if (recoveryBegun) {
                throw new IllegalStateException(dir + " can be recovered only once. Close it and open it again.");
            }
            recoveryBegun = true;
            // The journal opens files through channels, which a pending interrupt would close.
            boolean interrupted = Thread.interrupted();
            try {
                replay(chunks);
                recovered = true;
            } catch (IOException e) {
                throw StoreException.failed("recover", dir, e);
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    private void replay(Consumer<byte[]> chunks) throws IOException {
        // The last run may have died between renaming a snapshot and syncing the directory.
        disk.syncDirectory(dir);
        disk.delete(Disk.draftOf(snapshotFile));
        Log.Point covered = Log.Point.ORIGIN;
        if (Files.exists(snapshotFile)) {
            covered = new SnapshotFile(snapshotFile, storeId).read(bodies::load, chunks, DamageHandler.REFUSE);
            snapshotBytes = Files.size(snapshotFile);
            snapshotBodies = bodies.filedCount();
        }
        log.replay(covered, batch -> {
            count(batch);
            chunks.accept(batch);
        });
        // Delete these only now: had the snapshot been lost, they would be all that is left of their messages.
        bodies.deleteStrays();
    }

    /** Logs a batch of any size, all or nothing, and returns its position once durable. Any failure is final. */
    public long append(byte[] batch) throws IOException {
        long position = log.append(batch);
        count(batch);
        return position;
    }

    private void count(byte[] batch) {
        loggedBytes.addAndGet(LogPart.OVERHEAD_BYTES + (long) batch.length);
    }

    /** The last durable position. Each append takes the next one, and so does each start. */
    public long position() {
        return log.last().position();
    }

    /** This start's random epoch, once recovered. */
    long epoch() {
        return log.last().epoch();
    }

    public BodyStore bodies() {
        return bodies;
    }

    public Path directory() {
        return dir;
    }

    /** Whether the disk has less free space than the reserve. Cheap, on any thread. */
    public boolean lowOnSpace() {
        return freeSpace.low();
    }

    /** How many more bytes the disk takes before {@link #lowOnSpace} is true. Cheap, on any thread. */
    public long freeBytes() {
        return freeSpace.aboveReserve();
    }

    /** Call now and then: reserves some disk space while there is plenty, and gives it up when the disk is full. */
    public void trimReservedSpace() throws IOException {
        synchronized (maintenance) {
            checkOpen();
            reservedSpace.dropIfNeeded();
            reservedSpace.takeOn(settings.reserveBytes());
        }
    }

    /** Whether enough log or dead body bytes have gathered to repay a checkpoint, and none is in progress. Cheap. */
    public boolean checkpointDue() {
        long limit = settings.checkpointLogBytes();
        // A backlog that has been drained leaves a large snapshot, and makes the next one small.
        long goneBytes =
                Math.min(snapshotBytes, SNAPSHOT_BYTES_PER_BODY * Math.max(0, snapshotBodies - bodies.filedCount()));
        long costBytes = snapshotBytes - goneBytes;
        return recovered
                && !checkpointing.get()
                && (loggedBytes.get() - checkpointedBytes > Math.max(limit, costBytes)
                        || bodies.reclaimableBytes() + goneBytes > Math.max(limit / 4, costBytes));
    }

    /** Pins the bodies that are live now. No I/O. One checkpoint may be in progress at a time. */
    public Checkpoint beginCheckpoint() {
        if (!recovered) {
            throw new IllegalStateException(dir + " has not been recovered. Recover before a checkpoint.");
        }
        BodyIndex.Pin pin = bodies.pin();
        if (!checkpointing.compareAndSet(false, true)) {
            throw new IllegalStateException("A checkpoint of " + dir + " is in progress. Publish or abandon it first.");
        }
        return new Checkpoint(this, pin, log.last(), loggedBytes.get());
    }

    void publish(BodyIndex.Pin pin, Log.Point point, long coveredBytes, Iterator<byte[]> state) throws IOException {
        synchronized (maintenance) {
            checkOpen();
            try {
                Map<BodyFile, BitSet> places = bodies.persist(pin, !lowOnSpace());
                new SnapshotFile(snapshotFile, storeId).write(disk, point, places, state);
                checkpointedBytes = coveredBytes;
                snapshotBytes = Files.size(snapshotFile);
                snapshotBodies = bodies.filedCount();
                bodies.deleteDead(places.keySet());
                log.dropThrough(point.position());
            } catch (IOException e) {
                throw StoreException.failed("finish a checkpoint in", dir, e);
            }
        }
    }

    void endCheckpoint() {
        checkpointing.set(false);
    }

    /** Waits for writes in progress, records a clean shutdown unless the log failed, and releases the directory. */
    @Override
    public void close() {
        synchronized (maintenance) {
            if (closed) {
                return;
            }
            closed = true;
            for (Closeable part : List.<Closeable>of(log, bodies::close, lock)) {
                try {
                    part.close();
                } catch (IOException | RuntimeException e) {
                    LOG.warn("{} did not close cleanly. The next start recovers it as after a crash.", dir, e);
                }
            }
        }
    }

    private void checkOpen() throws StoreException {
        if (closed) {
            throw StoreException.closed(dir);
        }
    }
}
