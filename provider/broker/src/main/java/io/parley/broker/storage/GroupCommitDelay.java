package io.parley.broker.storage;

import java.util.concurrent.TimeUnit;

/**
 * How long the log thread waits for the callers that it has just answered. Without that they split into two crowds
 * that take turns, so each commit lasts two syncs. Waiting pays only if syncs are slow and callers come straight back.
 */
final class GroupCommitDelay {
    private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int MAX_PAUSE_SYNCS = 255;

    private long usualSyncNanos;
    private int pauseSyncs;
    private int syncsToSkip;

    void synced(long nanos) {
        // One stall must not make a fast disk look slow.
        usualSyncNanos += (Math.min(nanos, 2 * usualSyncNanos + SLOW_NANOS) - usualSyncNanos) / 8;
        syncsToSkip = Math.max(0, syncsToSkip - 1);
    }

    /** Counted from the end of the last sync. */
    long allowedNanos() {
        return usualSyncNanos < SLOW_NANOS || syncsToSkip > 0 ? 0 : Math.min(usualSyncNanos / 2, MAX_NANOS);
    }

    /** Learns from a wait. */
    void waited(int answered, int returned) {
        boolean paid = 4L * returned >= 3L * answered;
        pauseSyncs = paid ? pauseSyncs / 4 : Math.min(2 * pauseSyncs + 1, MAX_PAUSE_SYNCS);
        syncsToSkip = paid ? 0 : pauseSyncs;
    }
}
