package io.parley.broker.storage;

import io.parley.engine.Engine;
import io.parley.engine.host.Batch;
import io.parley.engine.log.Batches;
import io.parley.engine.log.Change;
import io.parley.protocol.Health;
import io.parley.store.Checkpoint;
import io.parley.store.Store;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit and checkpoints. One thread writes whatever gathered during its last sync; another
 * spills bodies and publishes checkpoints, so that neither holds up a commit.
 */
public class DiskStorage implements Storage {
    private static final Logger LOG = LoggerFactory.getLogger(DiskStorage.class);
    private static final long RETRY_MILLIS = 5000;

    private final Store store;
    private final List<Thread> threads = new ArrayList<>();
    private final Semaphore chores = new Semaphore(0);
    private final AtomicReference<@Nullable Due> due = new AtomicReference<>();
    private final GroupCommitDelay linger = new GroupCommitDelay();
    private final LongAdder syncs = new LongAdder();
    private final LongAdder syncNanos = new LongAdder();
    private volatile long choresResumeNanos = System.nanoTime();
    private volatile boolean closing;
    private volatile @Nullable String fault;
    private volatile long writeBeganNanos;
    private volatile boolean writing;

    /** A batch, and perhaps a checkpoint of the state just after it. */
    private record Cut(Batch batch, @Nullable Checkpoint checkpoint, Iterator<Change> state) implements Writer.Taken {}

    private record Due(Checkpoint checkpoint, long position, Iterator<Change> state) {}

    public DiskStorage(Store store) {
        this.store = store;
    }

    @Override
    public void recover(Engine engine) throws IOException {
        store.recover(chunk -> {
            engine.recover(Batches.decode(chunk));
            try {
                store.bodies().spill();
            } catch (IOException e) {
                // On a full disk they stay in memory, or nobody could drain it.
                if (!store.lowOnSpace()) {
                    throw new UncheckedIOException(e);
                }
            }
        });
        store.bodies().keepOnly(engine::holdsBody);
    }

    @Override
    public void start(Writer writer) {
        threads.add(Threads.start("parley-log", () -> writer.guard(() -> log(writer))));
        threads.add(Threads.start("parley-checkpoint", () -> writer.guard(() -> maintain(writer))));
    }

    @Override
    public void put(long body, byte[] content) {
        store.bodies().put(body, content);
    }

    @Override
    public void free(long body) {
        store.bodies().free(body);
    }

    @Override
    public byte @Nullable [] read(long body) throws IOException {
        return store.bodies().read(body);
    }

    @Override
    public boolean isCached(long body) {
        return store.bodies().isCached(body);
    }

    @Override
    public boolean lowOnSpace() {
        return store.lowOnSpace();
    }

    @Override
    public long freeBytes() {
        return store.freeBytes();
    }

    @Override
    public @Nullable String fault() {
        return fault;
    }

    @Override
    public long writingNanos() {
        return writing ? System.nanoTime() - writeBeganNanos : 0;
    }

    @Override
    public boolean isBehind() {
        return store.bodies().overfull() && !store.lowOnSpace();
    }

    @Override
    public void close() {
        closing = true;
        chores.release();
        threads.forEach(Threads::join);
        Due left = due.getAndSet(null);
        if (left != null) {
            left.checkpoint.abandon();
        }
        store.close();
    }

    Batch take(Engine engine) {
        return engine.takeBatch();
    }

    public long append(byte[] batch) throws IOException {
        long startNanos = System.nanoTime();
        writeBeganNanos = startNanos;
        writing = true;
        long position = store.append(batch);
        writing = false;
        long nanos = System.nanoTime() - startNanos;
        linger.synced(nanos);
        syncNanos.add(nanos);
        syncs.increment();
        return position;
    }

    @Override
    public Health.Disk disk() {
        File volume = store.directory().toFile();
        return new Health.Disk(
                volume.getUsableSpace(), volume.getTotalSpace(), lowOnSpace(), syncs.sum(), syncNanos.sum(), fault);
    }

    private void log(Writer writer) {
        long durableStamp = 0;
        for (Cut cut = writer.awaitRecords(durableStamp, linger, this::cut);
                cut != null;
                cut = writer.awaitRecords(durableStamp, linger, this::cut)) {
            long position;
            try {
                position =
                        cut.batch.changes().isEmpty() ? store.position() : append(Batches.encode(cut.batch.changes()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            durableStamp = cut.batch.stamp();
            if (cut.checkpoint != null) {
                due.set(new Due(cut.checkpoint, position, cut.state));
            }
            if ((cut.checkpoint != null || store.bodies().spillDue()) && chores.availablePermits() == 0) {
                chores.release();
            }
        }
    }

    /** Runs between two turns, so the state is exactly that after the batch. */
    private Cut cut(Engine engine) {
        Batch batch = take(engine);
        return store.checkpointDue() && System.nanoTime() - choresResumeNanos >= 0
                ? new Cut(batch, store.beginCheckpoint(), engine.snapshot())
                : new Cut(batch, null, Collections.emptyIterator());
    }

    /** A deep queue's state takes seconds to write, and senders would wait that long for room in the cache. */
    private Iterator<byte[]> spillingBetween(Iterator<byte[]> chunks, Writer writer) {
        return new Iterator<>() {
            private boolean failed;

            @Override
            public boolean hasNext() {
                return chunks.hasNext();
            }

            @Override
            public byte[] next() {
                try {
                    if (!failed && store.bodies().spillDue()) {
                        store.bodies().spill();
                        writer.storageMoved(false);
                    }
                } catch (IOException e) {
                    // The spill after the checkpoint meets it again, and reports it.
                    failed = true;
                }
                return chunks.next();
            }
        };
    }

    private void maintain(Writer writer) {
        long trimmedNanos = System.nanoTime();
        while (!closing) {
            try {
                chores.tryAcquire(RETRY_MILLIS, TimeUnit.MILLISECONDS);
                Due next = due.getAndSet(null);
                if (next != null) {
                    next.checkpoint.publish(next.position, spillingBetween(Batches.chunks(next.state), writer));
                }
                if (!closing && System.nanoTime() - trimmedNanos >= TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS)) {
                    trimmedNanos = System.nanoTime();
                    store.trimReservedSpace();
                }
                if (System.nanoTime() - choresResumeNanos >= 0) {
                    store.bodies().spill();
                    fault = next == null && store.checkpointDue() ? fault : null;
                }
            } catch (IOException e) {
                // The log still has everything, so this costs only disk and memory.
                if (fault == null) {
                    LOG.error(
                            "A checkpoint or body file could not be written, and is tried again every 5 s: {}",
                            e.getMessage());
                }
                fault = String.valueOf(e.getMessage());
                choresResumeNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS);
            } catch (InterruptedException e) {
                throw new IllegalStateException("The checkpoint thread was interrupted.", e);
            }
            writer.storageMoved(store.checkpointDue());
        }
    }
}
