package io.parley.jms.remote;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides who reads a connection's socket. A caller that waits for an answer reads it itself, which spares a change of
 * thread in every round trip. A <i>stand-in</i> thread reads whenever an answer has no such caller, and when no caller has
 * read for a moment. Thread-safe.
 */
final class ReadingTurns {
    /** How long a caller reads in silence. A socket's read ignores interrupts, so a longer wait is left to the stand-in. */
    static final int BRIEF_MILLIS = 20;

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Reader reader;
    private final BooleanSupplier down;
    private final AtomicBoolean taken = new AtomicBoolean();

    /** How many answers need the stand-in. */
    private final AtomicInteger unattended = new AtomicInteger();

    private final AtomicLong waits = new AtomicLong();
    private volatile @Nullable Thread standIn;

    /** Reads one frame. False if the connection is down, or a brief wait has brought nothing. */
    interface Reader {
        boolean readOne(boolean brief);
    }

    ReadingTurns(Reader reader, BooleanSupplier down) {
        this.reader = reader;
        this.down = down;
    }

    /** Reads until the answer has come, if nobody else is reading and it comes soon. */
    void readFor(Future<?> answer) {
        waits.incrementAndGet();
        Thread caller = Thread.currentThread();
        // An interrupt of a virtual thread would close the socket.
        if (!caller.getClass().getName().endsWith("VirtualThread") && taken.compareAndSet(false, true)) {
            try {
                boolean reads = true;
                while (reads && !answer.isDone() && !caller.isInterrupted()) {
                    reads = reader.readOne(true);
                }
            } finally {
                taken.set(false);
                if (unattended.get() > 0) {
                    LockSupport.unpark(standIn);
                }
            }
        }
    }

    void needStandIn() {
        unattended.incrementAndGet();
        if (!taken.get()) {
            LockSupport.unpark(standIn);
        }
    }

    void needNoStandIn() {
        unattended.decrementAndGet();
    }

    /** The stand-in's whole life. */
    void standIn() {
        standIn = Thread.currentThread();
        long seen = 0;
        while (!down.getAsBoolean()) {
            long now = waits.get();
            if ((unattended.get() > 0 || now == seen) && taken.compareAndSet(false, true)) {
                // It gives way once a caller has waited and has been served, since that one will be back.
                boolean reads = true;
                while (reads) {
                    reads = reader.readOne(false) && (unattended.get() > 0 || waits.get() == seen);
                }
                taken.set(false);
            } else {
                seen = now;
                LockSupport.parkNanos(LOOK_NANOS);
            }
        }
        standIn = null;
    }
}
