package io.parley.postgres;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Makes readers of large messages take turns, since each holds its body whole. Thread-safe. */
final class HeapBudget {
    /** The most pieces in a message that a routine can get: its body, and one more for its header. */
    static final int MAX_PIECES = Limits.BATCH_BYTES / Limits.PIECE_BYTES + 1;

    private static final int WAIT_MINUTES = 10;

    // A body is copied several times on its way.
    private final Semaphore pieces =
            new Semaphore((int) Math.max(MAX_PIECES, Runtime.getRuntime().maxMemory() / 32 / Limits.PIECE_BYTES), true);

    void take(int count) {
        try {
            if (count > 1 && !pieces.tryAcquire(count, WAIT_MINUTES, TimeUnit.MINUTES)) {
                throw new BrokerException(
                        Errors.LIMIT,
                        "Other routines have had the heap for large messages for " + WAIT_MINUTES
                                + " minutes. Give the JVM more heap.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BrokerException(Errors.CANCELLED, "The reader was interrupted.", e);
        }
    }

    void give(int count) {
        if (count > 1) {
            pieces.release(count);
        }
    }
}
