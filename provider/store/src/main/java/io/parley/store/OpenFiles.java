package io.parley.store;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads body files through a bounded pool of handles. Each read has a handle to itself, and ignores interrupts. */
final class OpenFiles {
    private static final int MAX_READING = 16;
    private static final int MAX_IDLE = 16;
    private static final long WAIT_SECONDS = 60;

    private record Handle(BodyFile file, RandomAccessFile in) {}

    private final Semaphore reading = new Semaphore(MAX_READING);
    private final Deque<Handle> idle = new ArrayDeque<>();

    BodyFile.Entry read(BodyFile file, int slot) throws StoreException {
        acquire(file);
        try {
            Handle handle = takeIdle(file);
            if (handle == null) {
                handle = new Handle(file, new RandomAccessFile(file.path().toFile(), "r"));
            }
            try {
                return file.read(handle.in, slot);
            } finally {
                giveBack(handle);
            }
        } catch (IOException e) {
            throw StoreException.failed("read body " + file.id(slot) + " from", file.path(), e);
        } finally {
            reading.release();
        }
    }

    private void acquire(BodyFile file) throws StoreException {
        long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(WAIT_SECONDS);
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    if (reading.tryAcquire(endNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                        return;
                    }
                    throw StoreException.failed(
                            "read",
                            file.path(),
                            new IOException("other reads have not ended within " + WAIT_SECONDS + " s"));
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private synchronized @Nullable Handle takeIdle(BodyFile file) {
        for (Iterator<Handle> handles = idle.iterator(); handles.hasNext(); ) {
            Handle handle = handles.next();
            if (handle.file.equals(file)) {
                handles.remove();
                return handle;
            }
        }
        return null;
    }

    private synchronized void giveBack(Handle handle) throws IOException {
        idle.addFirst(handle);
        if (idle.size() > MAX_IDLE) {
            idle.removeLast().in.close();
        }
    }

    synchronized void closeIdle() throws IOException {
        while (!idle.isEmpty()) {
            idle.removeLast().in.close();
        }
    }
}
