package io.parley.engine;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Slows a queue whose every delivery fails, as in an outage. First deliveries and retries have a pace each, so keys that
 * fail for good do not delay a new message. In memory only.
 */
final class Pacing {
    private static final int FREE_FAILURES = 32;
    private static final long STEP_MILLIS = 2;
    private static final long MIN_CAP_MILLIS = 100;
    private static final long MAX_CAP_MILLIS = 1000;

    /** The pace lets every failing group have its turn in about this time, unless there are very many. */
    private static final long ROUND_MILLIS = 10_000;

    /** Groups that were put behind the others, so that retries take turns. */
    final Set<Group> yielding = new LinkedHashSet<>(2);

    private final Pace fresh = new Pace();
    private final Pace retries = new Pace();
    private boolean newestNext;

    private static final class Pace {
        long failures;
        long nextMillis;
    }

    boolean isOn() {
        return fresh.failures > FREE_FAILURES || retries.failures > FREE_FAILURES;
    }

    void failed(boolean retry) {
        (retry ? retries : fresh).failures++;
    }

    void succeeded() {
        fresh.failures = 0;
        fresh.nextMillis = 0;
        retries.failures = 0;
        retries.nextMillis = 0;
    }

    long nextMillis(boolean retry) {
        return (retry ? retries : fresh).nextMillis;
    }

    void delivered(boolean retry, int failingGroups, long nowMillis) {
        Pace pace = retry ? retries : fresh;
        long capMillis = retry
                ? Math.max(MIN_CAP_MILLIS, Math.min(MAX_CAP_MILLIS, ROUND_MILLIS / (failingGroups + 1)))
                : MAX_CAP_MILLIS;
        pace.nextMillis = nowMillis + Math.min(capMillis, STEP_MILLIS * (pace.failures - FREE_FAILURES));
    }

    /** Every other first delivery is the newest message, so that a run of bad ones cannot hide the good ones behind it. */
    boolean turnsToNewest() {
        newestNext = !newestNext;
        return newestNext && fresh.failures > FREE_FAILURES;
    }
}
