package io.parley.engine.group;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Subscribers;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.table.RowTable;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.Origin;
import java.time.Instant;
import java.util.List;

/** Delivery delays and expiry. An expired dialog message is a dead letter; a plain one is dropped, as JMS has it. */
public final class Deadlines {
    private static final int PER_SWEEP = 4096;

    /**
     * The least time between sweeps for expired messages, since each reads a whole subqueue. Even between sweeps, a
     * receive never returns an expired message.
     */
    private static final long SWEEP_MILLIS = 1000;

    /** If the broker starts this long after a message was sent, its clock may be wrong. */
    private static final long SUSPECT_MILLIS = 10 * 60_000;

    /** How long expiry is then put off, so that a restart with the right time finds the messages still there. */
    private static final long GRACE_MILLIS = 5 * 60_000;

    private final Turn turn;
    private final Alarms alarms;
    private final Recorder recorder;
    private final Agenda agenda;
    private final Subscribers subscribers;
    private final DeadLetters deadLetters;

    public Deadlines(
            Turn turn,
            Alarms alarms,
            Recorder recorder,
            Agenda agenda,
            Subscribers subscribers,
            DeadLetters deadLetters) {
        this.turn = turn;
        this.alarms = alarms;
        this.recorder = recorder;
        this.agenda = agenda;
        this.subscribers = subscribers;
        this.deadLetters = deadLetters;
    }

    public boolean expire(Subqueue subqueue, Row row) {
        if (!row.payload().isExpiredAt(turn.nowMillis)) {
            return false;
        }
        if (subqueue.endpoint != null) {
            deadLetters.keep(
                    subqueue.endpoint,
                    RowKind.READY,
                    row,
                    "delivered this message, and it expired before it was received.");
        } else if (isSuspect(row.timeMillis(), row.payload().expiresAtMillis())) {
            GroupInfo from = subqueue.group.info;
            deadLetters.keepTogether(
                    from.database(),
                    "It expired on " + subscribers.describe(from.database(), from.queue())
                            + " while the broker was off, unless the clock was wrong at its start: "
                            + Instant.ofEpochMilli(turn.startedMillis) + ".",
                    Origin.ofQueue(from.queue()),
                    row.payload());
        }
        recorder.emit(new Change.RowRemoved(subqueue.id, RowKind.READY, row.order()));
        return true;
    }

    /** When to remove something that expires: at its expiry or, if the clock may be wrong, after the grace period. */
    public long graceEnd(long sinceMillis, long expiresAtMillis) {
        return isSuspect(sinceMillis, expiresAtMillis) ? turn.startedMillis + GRACE_MILLIS : expiresAtMillis;
    }

    private boolean isSuspect(long sinceMillis, long expiresAtMillis) {
        return expiresAtMillis <= turn.startedMillis && turn.startedMillis - sinceMillis > SUSPECT_MILLIS;
    }

    public void tend(Subqueue subqueue) {
        RowTable rows = subqueue.rows(RowKind.READY);
        if (rows == null || !rows.hasDeadlines()) {
            if (subqueue.alarm != null) {
                subqueue.alarm.cancel();
                subqueue.alarm = null;
            }
            return;
        }
        if (rows.nextExpiryMillis() <= turn.startedMillis) {
            subqueue.sweepMillis = Math.max(
                    subqueue.sweepMillis, graceEnd(requireNonNull(rows.first()).timeMillis(), rows.nextExpiryMillis()));
        }
        if (Math.max(rows.nextExpiryMillis(), subqueue.sweepMillis) <= turn.nowMillis) {
            List<Row> expired = rows.expired(turn.nowMillis, PER_SWEEP);
            subqueue.sweepMillis = turn.nowMillis + (expired.size() == PER_SWEEP ? 1 : SWEEP_MILLIS);
            expired.forEach(row -> expire(subqueue, row));
        }
        if (subqueue.alarm == null) {
            subqueue.alarm = alarms.create(() -> agenda.touch(subqueue));
        }
        subqueue.alarm.ringBy(Math.max(rows.nextExpiryMillis(), subqueue.sweepMillis));
        Row head = rows.firstUnclaimed();
        if (head != null && head.payload().dueAtMillis() > turn.nowMillis) {
            subqueue.alarm.ringBy(head.payload().dueAtMillis());
        } else if (head != null && head.payload().dueAtMillis() > subqueue.rankedMillis) {
            // It fell due since the subqueue was ranked, as after a restart.
            agenda.touch(subqueue);
        }
    }
}
