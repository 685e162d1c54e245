package io.parley.wire;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Reports refused connections: each host and reason once a minute, and only so many lines in all. Thread-safe. */
final class RefusalLog {
    static final long WINDOW_NANOS = 60_000_000_000L;
    static final int LINES_PER_WINDOW = 20;

    private final Consumer<String> lines;
    private final LongSupplier nanoClock;
    private final Set<String> reported = new HashSet<>();
    private long windowStartNanos;
    private long unreported;

    RefusalLog(Consumer<String> lines, LongSupplier nanoClock) {
        this.lines = lines;
        this.nanoClock = nanoClock;
        windowStartNanos = nanoClock.getAsLong();
    }

    synchronized void refused(String host, String reason) {
        long nowNanos = nanoClock.getAsLong();
        if (nowNanos - windowStartNanos >= WINDOW_NANOS) {
            windowStartNanos = nowNanos;
            reported.clear();
        }
        String line = "Refused a connection from " + host + ": " + reason;
        if (reported.size() < LINES_PER_WINDOW && reported.add(line)) {
            lines.accept(unreported == 0 ? line : line + " (" + unreported + " earlier refusals were not logged.)");
            unreported = 0;
        } else {
            unreported++;
        }
    }
}
