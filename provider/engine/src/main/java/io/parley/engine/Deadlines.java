package io.parley.engine;

import io.parley.engine.log.Change;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import java.util.List;

/** Delivery delays and expiry. An expired dialog message is a dead letter; a plain one is dropped, as JMS has it. */
final class Deadlines {
    private static final int PER_SWEEP = 4096;

    /** A sweep reads a whole lane, so they are spaced. A receive never returns an expired message in between. */
    private static final long SWEEP_MILLIS = 1000;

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
        }
        core.emit(new Change.RowRemoved(lane.id, Shelf.READY, row.order()));
        return true;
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
