package io.parley.engine.table;

import java.util.Comparator;
import java.util.TreeSet;

/** Everything that waits for a time. */
public final class Alarms {
    public static final long NEVER = Long.MAX_VALUE;

    /** The most alarms that ring in one turn, so that a million expiries do not make one long turn. */
    private static final int PER_TURN = 4096;

    private final TreeSet<Alarm> pending = new TreeSet<>(
            Comparator.<Alarm>comparingLong(alarm -> alarm.atMillis).thenComparingLong(alarm -> alarm.order));
    private long made;

    /** May ring early, so its action checks the time and sets it again. */
    public final class Alarm {
        private final long order = made++;
        private final Runnable action;
        private long atMillis = NEVER;

        private Alarm(Runnable action) {
            this.action = action;
        }

        public void ringBy(long millis) {
            if (millis < atMillis) {
                cancel();
                atMillis = millis;
                pending.add(this);
            }
        }

        public long atMillis() {
            return atMillis;
        }

        public void cancel() {
            if (atMillis != NEVER) {
                pending.remove(this);
                atMillis = NEVER;
            }
        }
    }

    public Alarm create(Runnable action) {
        return new Alarm(action);
    }

    public long nextMillis() {
        return pending.isEmpty() ? NEVER : pending.first().atMillis;
    }

    public void ring(long nowMillis) {
        for (int rung = 0; rung < PER_TURN && nextMillis() <= nowMillis; rung++) {
            Alarm alarm = pending.first();
            alarm.cancel();
            alarm.action.run();
        }
    }
}
