package io.parley.engine.state;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Slows a queue whose every delivery fails, as in an outage. First deliveries and retries have a pace each, so keys that
 * fail for good do not delay a new message. In memory only.
 */
public final class Pacing {
    private static final int FREE_FAILURES = 32;
    private static final long STEP_MILLIS = 2;

    /**
     * How many further failures are allowed once a sample has succeeded, which shows that there is no outage. A
     * <i>sample</i> is a message taken from further back in the queue; see {@link #turnsAway}.
     */
    private static final int SAMPLE_CREDIT = 1000;

    private static final double GOLDEN_RATIO = 1.618033988749895;
    private static final long MIN_CAP_MILLIS = 100;
    private static final long MAX_CAP_MILLIS = 1000;

    /** The pace lets every failing group have its turn in about this time, unless there are very many. */
    private static final long ROUND_MILLIS = 10_000;

    /** Groups that were put behind the others, so that retries take turns. */
    public final Set<Group> yielding = new LinkedHashSet<>(2);

    private final Pace fresh = new Pace();
    private final Pace retries = new Pace();
    private boolean otherNext;
    private boolean sampling;
    private long sampledOrder;

    /** The order of the latest arrival. Groups that yield rank later still, and are not worth sampling. */
    public long lastOrder;

    private long samples;

    private static final class Pace {
        long failures;
        long nextMillis;
    }

    public boolean isOn() {
        return sampling || fresh.failures > FREE_FAILURES || retries.failures > FREE_FAILURES;
    }

    public void failed(boolean retry) {
        (retry ? retries : fresh).failures++;
    }

    public void sampled(long order) {
        sampledOrder = order;
    }

    public void succeeded(long order) {
        boolean sample = order == sampledOrder;
        reset();
        if (sample) {
            sampling = true;
            fresh.failures = -SAMPLE_CREDIT;
            retries.failures = -SAMPLE_CREDIT;
        }
    }

    public void reset() {
        sampling = false;
        sampledOrder = 0;
        fresh.failures = 0;
        fresh.nextMillis = 0;
        retries.failures = 0;
        retries.nextMillis = 0;
    }

    public long nextMillis(boolean retry) {
        return (retry ? retries : fresh).nextMillis;
    }

    public void delivered(boolean retry, int failingGroups, long nowMillis) {
        Pace pace = retry ? retries : fresh;
        long capMillis = retry
                ? Math.max(MIN_CAP_MILLIS, Math.min(MAX_CAP_MILLIS, ROUND_MILLIS / (failingGroups + 1)))
                : MAX_CAP_MILLIS;
        pace.nextMillis = nowMillis + Math.min(capMillis, STEP_MILLIS * (pace.failures - FREE_FAILURES));
    }

    /**
     * Whether the next first delivery is a sample from further back in the queue. While many fail, every other one is,
     * so that a run of bad messages cannot hide the good ones.
     */
    public boolean turnsAway() {
        otherNext = !otherNext;
        return otherNext && (sampling || fresh.failures > FREE_FAILURES);
    }

    /**
     * Where to take the next sample, from 0 (front) to 1 (back). Every other one is at the back; the rest spread
     * evenly.
     */
    public double nextPlace() {
        return ++samples % 2 == 0 ? 1 : samples * GOLDEN_RATIO / 2 % 1;
    }
}
