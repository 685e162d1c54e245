package io.parley.store;

import java.util.function.LongSupplier;

/** Compares free disk space with the reserve, asking the file system at most ten times a second. Thread-safe. */
final class FreeSpace {
    private static final long FRESH_NANOS = 100_000_000;

    private record Reading(long takenNanos, long aboveReserve) {}

    private final LongSupplier usableBytes;
    private final long reserveBytes;
    private volatile Reading reading;

    FreeSpace(LongSupplier usableBytes, long reserveBytes) {
        this.usableBytes = usableBytes;
        this.reserveBytes = reserveBytes;
        reading = take();
    }

    boolean low() {
        return aboveReserve() < 0;
    }

    long aboveReserve() {
        Reading current = reading;
        if (System.nanoTime() - current.takenNanos > FRESH_NANOS) {
            current = take();
            reading = current;
        }
        return current.aboveReserve;
    }

    private Reading take() {
        return new Reading(System.nanoTime(), usableBytes.getAsLong() - reserveBytes);
    }
}
