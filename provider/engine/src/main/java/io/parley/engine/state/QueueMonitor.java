package io.parley.engine.state;

import io.parley.engine.table.Alarms;

/**
 * Decides when a queue needs another external reader (ACT-3, ACT-5, ACT-9).
 *
 * <pre>
 * INACTIVE -a group waits-&gt; NOTIFIED -a receive-&gt; RECEIVES_OCCURRING -nothing is left-&gt; INACTIVE
 * </pre>
 */
public final class QueueMonitor {
    private static final long EVALUATION_MILLIS = 5000;
    private static final long TIMEOUT_MILLIS = 60_000;

    public final String database;
    public final String queue;
    public final Alarms.Alarm alarm;
    private Phase phase = Phase.INACTIVE;

    /** No notification goes out before this, unless the monitor is inactive. */
    private long quietUntilMillis;

    private enum Phase {
        INACTIVE,
        NOTIFIED,
        RECEIVES_OCCURRING
    }

    public QueueMonitor(String database, String queue, Alarms.Alarm alarm) {
        this.database = database;
        this.queue = queue;
        this.alarm = alarm;
    }

    public String phase() {
        return phase.name();
    }

    /** @param idle whether it could have had any group, and got none */
    public void received(boolean idle, long nowMillis) {
        if (phase == Phase.NOTIFIED || (idle && phase == Phase.RECEIVES_OCCURRING)) {
            phase = Phase.RECEIVES_OCCURRING;
            quietUntilMillis = nowMillis + EVALUATION_MILLIS;
        }
    }

    /** Call once the waiting readers are served, so that a group that is still free is one that nobody waits for. */
    public boolean needsReader(QueueState state, long nowMillis) {
        boolean due = nowMillis >= quietUntilMillis;
        if (state.ready == 0 && (phase == Phase.RECEIVES_OCCURRING || due)) {
            phase = Phase.INACTIVE;
        }
        boolean needed = !state.offers.isEmpty() && (phase == Phase.INACTIVE || due);
        if (needed) {
            phase = Phase.NOTIFIED;
            quietUntilMillis = nowMillis + TIMEOUT_MILLIS;
        } else if (due) {
            quietUntilMillis = nowMillis + EVALUATION_MILLIS;
        }
        if (phase != Phase.INACTIVE) {
            alarm.ringBy(quietUntilMillis);
        }
        return needed;
    }
}
