package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.Names;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets a start after a crash mark what may have been delivered (TXN-7). A record for each delivery would cost a sync, so
 * one record covers a queue up to some order. That is exact while readers are slow, and runs ahead while they are fast.
 */
final class Deliveries {
    private static final long FAST_MILLIS = 100;
    private static final long IDLE_MILLIS = 1000;
    private static final long FIRST_LEAD = 16;
    private static final long MAX_LEAD = 1 << 20;

    private final Core core;
    private final Map<QueueState, Mark> marks = new LinkedHashMap<>();

    /** A queue's latest record, and what this run knows beside it. */
    static final class Mark {
        Change.Delivering record;
        long stamp;
        long lead;
        long highest;
        long renewedMillis;
        long usedMillis;
        Alarms.@Nullable Alarm alarm;

        Mark(Change.Delivering record) {
            this.record = record;
        }
    }

    Deliveries(Core core) {
        this.core = core;
    }

    void apply(Change.Delivering change) {
        QueueState queue = core.state.queue(change.database(), change.queue());
        queue.doubtful = change.doubtful();
        Mark mark = marks.computeIfAbsent(queue, any -> new Mark(change));
        mark.record = change;
        mark.stamp = core.state.stamp;
    }

    void forget(QueueState queue) {
        Mark mark = marks.remove(queue);
        if (mark != null && mark.alarm != null) {
            mark.alarm.cancel();
        }
    }

    List<Change.Delivering> records() {
        return marks.values().stream().map(mark -> mark.record).toList();
    }

    /** A row is being delivered. The request then waits until a record that covers it is durable. */
    void note(Lane lane, Shelf shelf, Row row, Call call) {
        GroupInfo group = lane.group.info;
        if (row.payload().nonPersistent() || core.state.format == 1 || Names.isTemporary(group.queue())) {
            return;
        }
        QueueState queue = lane.group.queue;
        Mark mark = marks.get(queue);
        if (mark == null || row.order() > mark.record.through()) {
            long lead = mark == null
                    ? 0
                    : core.nowMillis - mark.renewedMillis < FAST_MILLIS
                            ? Math.min(MAX_LEAD, Math.max(FIRST_LEAD, 2 * mark.lead))
                            : mark.lead / 2;
            core.emit(new Change.Delivering(
                    group.database(),
                    group.queue(),
                    queue.doubtful,
                    row.order() + lead,
                    call.transaction().byStatement ? null : lane.id,
                    shelf,
                    row.order()));
            mark = requireNonNull(marks.get(queue));
            mark.lead = lead;
            mark.renewedMillis = core.nowMillis;
            mark.alarm = mark.alarm == null ? core.alarms.create(() -> withdraw(queue)) : mark.alarm;
            mark.alarm.ringBy(core.nowMillis + IDLE_MILLIS);
        }
        mark.highest = Math.max(mark.highest, row.order());
        mark.usedMillis = core.nowMillis;
        call.waiter().restOn(mark.stamp);
    }

    /** A row has come back, so it is no longer the one that a crash would be counted against. */
    void returned(Lane lane, long order) {
        Mark mark = marks.get(lane.group.queue);
        if (mark != null && lane.id.equals(mark.record.lane()) && mark.record.order() == order) {
            Change.Delivering last = mark.record;
            mark.record = new Change.Delivering(
                    last.database(), last.queue(), last.doubtful(), last.through(), null, last.shelf(), last.order());
        }
    }

    void start() {
        for (Change.Delivering last : records()) {
            if (last.through() > 0) {
                emit(last, Math.max(last.doubtful(), Math.min(last.through(), core.state.stamp)), 0);
                Lane lane = last.lane() == null ? null : core.state.lane(last.lane());
                if (lane != null && lane.group.owner == null) {
                    // So that a message that ends the broker's own process backs off too.
                    core.poison.interrupted(new Operation.Consume(lane.id, last.shelf(), last.order()));
                }
            }
        }
    }

    /** Counts exactly what is out, in place of the guess. */
    void stop() {
        for (Transaction transaction : core.transactions.all()) {
            for (Operation operation : transaction.prepared ? List.<Operation>of() : transaction.operations) {
                if (operation instanceof Operation.Consume consume) {
                    Lane lane = core.state.lane(consume.lane());
                    if (lane != null && lane.find(consume.shelf(), consume.order()) != null) {
                        core.emit(new Change.RowReturned(lane.id, consume.shelf(), consume.order()));
                    }
                }
            }
        }
        records().stream().filter(last -> last.through() > 0).forEach(last -> emit(last, last.doubtful(), 0));
    }

    private void withdraw(QueueState queue) {
        Mark mark = requireNonNull(marks.get(queue));
        long through = queue.receipts > 0 ? mark.highest : 0;
        if (core.nowMillis - mark.usedMillis >= IDLE_MILLIS && through < mark.record.through()) {
            emit(mark.record, queue.doubtful, through);
            mark.lead = 0;
            mark.highest = through;
        }
        if (mark.record.through() > 0) {
            requireNonNull(mark.alarm).ringBy(core.nowMillis + IDLE_MILLIS);
        }
    }

    private void emit(Change.Delivering last, long doubtful, long through) {
        core.emit(new Change.Delivering(
                last.database(),
                last.queue(),
                doubtful,
                through,
                through == 0 ? null : last.lane(),
                last.shelf(),
                last.order()));
    }
}
