package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import java.time.Instant;
import java.util.List;

/** Delivery delays and expiry. An expired dialog message is a dead letter; a plain one is dropped, as JMS has it. */
final class Deadlines {
    private static final int PER_SWEEP = 4096;

    /** A sweep reads a whole lane, so they are spaced. A receive never returns an expired message in between. */
    private static final long SWEEP_MILLIS = 1000;

    /** A start this long after a message was sent may have a wrong clock. */
    private static final long SUSPECT_MILLIS = 10 * 60_000;

    /** How long nothing is swept for such a clock, so that a start with the right one finds everything in place. */
    private static final long GRACE_MILLIS = 5 * 60_000;

    private final Core core;

    Deadlines(Core core) {
        this.core = core;
    }

    boolean expire(Lane lane, Row row) {
        if (!row.payload().isExpiredAt(core.nowMillis)) {
            return false;
        }
        if (lane.endpoint != null) {
            core.deadLetters.keep(
                    lane.endpoint, "delivered this message, and it expired before it was received.", row.payload());
        } else if (isSuspect(row.timeMillis(), row.payload().expiresAtMillis())) {
            GroupInfo from = lane.group.info;
            core.deadLetters.keepTogether(
                    from.database(),
                    "It expired on " + core.topics.describe(from.database(), from.queue())
                            + " while the broker was off, unless the clock was wrong at its start: "
                            + Instant.ofEpochMilli(core.startedMillis) + ".",
                    row.payload());
        }
        core.emit(new Change.RowRemoved(lane.id, Shelf.READY, row.order()));
        return true;
    }

    /** When something that has been there since the one time, and expires at the other, is to go. */
    long graceEnd(long sinceMillis, long expiresAtMillis) {
        return isSuspect(sinceMillis, expiresAtMillis) ? core.startedMillis + GRACE_MILLIS : expiresAtMillis;
    }

    private boolean isSuspect(long sinceMillis, long expiresAtMillis) {
        return expiresAtMillis <= core.startedMillis && core.startedMillis - sinceMillis > SUSPECT_MILLIS;
    }

    void tend(Lane lane) {
        Rows rows = lane.rows(Shelf.READY);
        if (rows == null || !rows.hasDeadlines()) {
            if (lane.alarm != null) {
                lane.alarm.cancel();
                lane.alarm = null;
            }
            return;
        }
        if (rows.nextExpiryMillis() <= core.startedMillis) {
            lane.sweepMillis = Math.max(
                    lane.sweepMillis, graceEnd(requireNonNull(rows.first()).timeMillis(), rows.nextExpiryMillis()));
        }
        if (Math.max(rows.nextExpiryMillis(), lane.sweepMillis) <= core.nowMillis) {
            List<Row> expired = rows.expired(core.nowMillis, PER_SWEEP);
            lane.sweepMillis = core.nowMillis + (expired.size() == PER_SWEEP ? 1 : SWEEP_MILLIS);
            expired.forEach(row -> expire(lane, row));
        }
        if (lane.alarm == null) {
            lane.alarm = core.alarms.create(() -> core.agenda.touch(lane));
        }
        lane.alarm.ringBy(Math.max(rows.nextExpiryMillis(), lane.sweepMillis));
        Row head = rows.firstUnclaimed();
        if (head != null && head.payload().dueAtMillis() > core.nowMillis) {
            lane.alarm.ringBy(head.payload().dueAtMillis());
        } else if (head != null && head.payload().dueAtMillis() > lane.rankedMillis) {
            // It fell due since the lane was ranked, as after a restart.
            core.agenda.touch(lane);
        }
    }
}
