package io.parley.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.core.journal.IOCompletion;
import org.apache.activemq.artemis.core.journal.impl.JournalFile;
import org.apache.activemq.artemis.core.journal.impl.JournalImpl;
import org.apache.activemq.artemis.utils.actors.ArtemisExecutor;
import org.jspecify.annotations.Nullable;

/**
 * The log on artemis-journal. An append is one write and one sync on the calling thread.
 *
 * <p>Covered files are deleted whole and never reused. That takes no delete records, so it works on a full disk, and
 * it leaves no old bytes that could hide a torn write.
 */
final class JournalLog implements Log {
    static final String FOLDER = "log";
    static final Pattern FILE_NAME = Pattern.compile("parley-(\\d{1,18})\\.log");

    private static final int MIN_FILES = 2;
    private static final int PARTS_PER_FILE = 8;
    private static final int OPEN_TIMEOUT_SECONDS = 5;

    private final Disk disk;
    private final Path dir;
    private final Path manifestFile;
    private final Manifest manifest;
    private final JournalFiles files;
    private final JournalImpl journal;
    private final long epoch = new SecureRandom().nextLong();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final NavigableMap<Long, Long> lastEndedByFile = new ConcurrentSkipListMap<>();

    private volatile Point last = Point.ORIGIN;
    private @Nullable Thread fileMaker;
    private boolean replayed;
    private boolean closed;

    JournalLog(Disk disk, Path dir, Path manifestFile, Manifest manifest) {
        this.disk = disk;
        this.dir = dir;
        this.manifestFile = manifestFile;
        this.manifest = manifest;
        files = new JournalFiles(disk, dir);
        journal = new JournalImpl(
                () -> ArtemisExecutor.delegate(Runnable::run),
                disk.logFileBytes(),
                MIN_FILES,
                /* poolSize= */ 0,
                /* compactMinFiles= */ 0,
                /* compactPercentage= */ 0,
                OPEN_TIMEOUT_SECONDS,
                files,
                "parley",
                "log",
                /* maxAIO= */ 1,
                Format.VERSION,
                (cause, message, file) -> failure.compareAndSet(null, cause),
                /* maxAtticFiles= */ 0);
        journal.setAutoReclaim(false);
    }

    @Override
    public synchronized void replay(Point after, Consumer<byte[]> batches) throws IOException {
        LogReplay replay = new LogReplay(disk, dir, manifest, after, batches, DamageHandler.REFUSE);
        LogTail tail = replay.run();
        last = replay.last();
        tail.setAside(disk, dir, last.position());
        tail.cut(disk, dir);
        lastEndedByFile.putAll(replay.lastEndedByFile().headMap(tail.file()));
        try {
            journal.start();
            journal.getFilesRepository().setExecutor(this::makeNextFile);
            journal.loadInternalOnly();
            journal.getRecords().clear();
            disk.syncDirectory(dir);
        } catch (Exception e) {
            failure.compareAndSet(null, e);
        }
        write(LogPart.START, new byte[0]);
        recordReach();
        replayed = true;
    }

    @Override
    public synchronized long append(byte[] batch) throws IOException {
        if (closed) {
            throw StoreException.closed(dir);
        }
        if (!replayed) {
            throw new IllegalStateException("The log in " + dir + " has not been replayed. Recover before appending.");
        }
        return write(LogPart.BATCH, batch);
    }

    private long write(byte kind, byte[] batch) throws StoreException {
        checkHealthy();
        Point point = new Point(epoch, last.position() + 1);
        try {
            int offset = 0;
            do {
                int length = Math.min(disk.logFileBytes() / PARTS_PER_FILE, batch.length - offset);
                int fileOffset = makeRoom(LogPart.OVERHEAD_BYTES + length);
                ByteBuffer payload = ByteBuffer.wrap(batch, offset, length);
                write(new LogPart(kind, point, last.epoch(), fileOffset, offset, batch.length, payload));
                offset += length;
            } while (offset < batch.length);
        } catch (Exception | Error e) {
            failure.compareAndSet(null, e);
        }
        checkHealthy();
        last = point;
        return point.position();
    }

    /** Only the last part is synced here: the journal syncs each file that it leaves. */
    private void write(LogPart part) throws Exception {
        long position = part.point().position();
        JournalFile before = journal.getCurrentFile();
        Outcome outcome = new Outcome();
        disk.writing(before.getFile().getJavaFile().toPath(), part.fileOffset(), part.fileEnd() - part.fileOffset());
        journal.appendAddRecord(position, part.kind(), part.encode(manifest.storeId()), part.endsBatch(), outcome);
        checkHealthy();
        if (!outcome.done || journal.getCurrentFile().getFile().position() != part.fileEnd()) {
            throw new IOException(outcome.error);
        }
        // The journal tracks records only to reclaim files, which dropThrough does instead.
        journal.getRecords().remove(position);
        if (before.getFileID() != journal.getCurrentFile().getFileID()) {
            lastEndedByFile.put(before.getFileID(), last.position());
        }
    }

    /** Returns the offset that the next record will have. */
    private int makeRoom(int recordBytes) throws StoreException {
        var file = journal.getCurrentFile().getFile();
        if (file.fits(recordBytes)) {
            return (int) file.position();
        }
        // The journal's own wait can be interrupted, and when it times out it uses files out of order.
        awaitNextFile();
        checkHealthy();
        return JournalImpl.SIZE_HEADER;
    }

    private void makeNextFile(Runnable task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                        disk.syncDirectory(dir);
                    } catch (IOException | RuntimeException | Error e) {
                        failure.compareAndSet(null, e);
                    }
                },
                "parley-log-file");
        thread.setDaemon(true);
        fileMaker = thread;
        disk.start(thread);
    }

    private void awaitNextFile() {
        Thread thread = fileMaker;
        boolean interrupted = false;
        while (thread != null && thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void checkHealthy() throws StoreException {
        Throwable cause = failure.get();
        if (cause != null) {
            throw new StoreException(
                    "The log in " + dir + " cannot be written, and has stopped: " + cause
                            + ". Check the disk's health and free space, then restart the broker.",
                    cause);
        }
    }

    @Override
    public Point last() {
        return last;
    }

    /** The file in which {@code position} ends stays, as proof that the log reaches the checkpoint. */
    @Override
    public void dropThrough(long position) throws IOException {
        for (JournalFile file : journal.getDataFiles()) {
            Long lastEnded = lastEndedByFile.get(file.getFileID());
            if (lastEnded == null || lastEnded >= position) {
                return;
            }
            disk.delete(file.getFile().getJavaFile().toPath());
            journal.getFilesRepository().removeDataFile(file);
            lastEndedByFile.remove(file.getFileID());
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        awaitNextFile();
        try {
            journal.stop();
        } finally {
            files.closeAll();
        }
        if (replayed && failure.get() == null) {
            recordReach();
        }
    }

    private void recordReach() throws IOException {
        new Manifest(manifest.storeId(), last.position()).write(disk, manifestFile);
    }

    /** A failed write returns normally, so only {@code done} counts as success. */
    private static final class Outcome implements IOCompletion {
        private boolean done;
        private String error = "the journal did not write the record where expected";

        @Override
        public void storeLineUp() {
            // Nothing queues: the write runs on the calling thread.
        }

        @Override
        public void done() {
            done = true;
        }

        @Override
        public void onError(int code, String message) {
            done = false;
            error = message;
        }
    }
}
