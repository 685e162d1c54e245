package io.parley.engine.transaction;

import static java.util.Objects.requireNonNull;

import io.parley.engine.commit.PoisonMessages;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.state.Waiter;
import io.parley.engine.table.Alarms;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.catalog.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets a start after a crash mark as redelivered what may have been delivered (TXN-7). A record for each delivery would
 * cost a sync, so one record covers a queue's rows up to some order. While readers are slow, that is exactly the row
 * delivered. While they are fast, the record also covers rows ahead of them.
 */
public final class Deliveries {
    private static final long FAST_MILLIS = 100;
    private static final long IDLE_MILLIS = 1000;
    private static final long FIRST_LEAD = 16;
    private static final long MAX_LEAD = 1 << 20;

    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final Recorder recorder;
    private final PoisonMessages poisonMessages;
    private final Transactions transactions;
    private final Map<QueueState, Mark> marks = new LinkedHashMap<>();

    /** A queue's latest {@code Delivering} record, and what decides when the next is written and how far it reaches. */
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

    public Deliveries(
            State state,
            Turn turn,
            Alarms alarms,
            Recorder recorder,
            PoisonMessages poisonMessages,
            Transactions transactions) {
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.recorder = recorder;
        this.poisonMessages = poisonMessages;
        this.transactions = transactions;
    }

    public void apply(Change.Delivering change) {
        QueueState queue = state.queue(change.database(), change.queue());
        queue.doubtful = change.doubtful();
        Mark mark = marks.computeIfAbsent(queue, any -> new Mark(change));
        mark.record = change;
        mark.stamp = state.stamp;
    }

    public void forget(QueueState queue) {
        Mark mark = marks.remove(queue);
        if (mark != null && mark.alarm != null) {
            mark.alarm.cancel();
        }
    }

    public List<Change.Delivering> records() {
        return marks.values().stream().map(mark -> mark.record).toList();
    }

    /** A row is being delivered. The request then waits until a record that covers it is durable. */
    public void note(Subqueue subqueue, RowKind rowKind, Row row, Transaction transaction, Waiter<?> waiter) {
        GroupInfo group = subqueue.group.info;
        if (row.payload().nonPersistent() || state.format == 1 || Names.isTemporary(group.queue())) {
            return;
        }
        QueueState queue = subqueue.group.queue;
        Mark mark = marks.get(queue);
        if (mark == null || row.order() > mark.record.through()) {
            long lead = mark == null
                    ? 0
                    : turn.nowMillis - mark.renewedMillis < FAST_MILLIS
                            ? Math.min(MAX_LEAD, Math.max(FIRST_LEAD, 2 * mark.lead))
                            : mark.lead / 2;
            recorder.emit(new Change.Delivering(
                    group.database(),
                    group.queue(),
                    queue.doubtful,
                    row.order() + lead,
                    transaction.byStatement ? null : subqueue.id,
                    rowKind,
                    row.order()));
            mark = requireNonNull(marks.get(queue));
            mark.lead = lead;
            mark.renewedMillis = turn.nowMillis;
            mark.alarm = mark.alarm == null ? alarms.create(() -> withdraw(queue)) : mark.alarm;
            mark.alarm.ringBy(turn.nowMillis + IDLE_MILLIS);
        }
        mark.highest = Math.max(mark.highest, row.order());
        mark.usedMillis = turn.nowMillis;
        waiter.restOn(mark.stamp);
    }

    /** A row has come back, so it is no longer the one that a crash would be counted against. */
    public void returned(Subqueue subqueue, long order) {
        Mark mark = marks.get(subqueue.group.queue);
        if (mark != null && subqueue.id.equals(mark.record.subqueue()) && mark.record.order() == order) {
            Change.Delivering last = mark.record;
            mark.record = new Change.Delivering(
                    last.database(), last.queue(), last.doubtful(), last.through(), null, last.rowKind(), last.order());
        }
    }

    public void start() {
        for (Change.Delivering last : records()) {
            if (last.through() > 0) {
                emit(last, Math.max(last.doubtful(), Math.min(last.through(), state.stamp)), 0);
                Subqueue subqueue = last.subqueue() == null ? null : state.subqueue(last.subqueue());
                if (subqueue != null && subqueue.group.owner == null) {
                    // So that a message that ends the broker's own process backs off too.
                    poisonMessages.interrupted(new Operation.Consume(subqueue.id, last.rowKind(), last.order()));
                }
            }
        }
    }

    /** At a clean stop, records exactly which messages are being delivered, in place of the estimate. */
    public void stop() {
        for (Transaction transaction : transactions.all()) {
            for (Operation operation : transaction.prepared ? List.<Operation>of() : transaction.operations) {
                if (operation instanceof Operation.Consume consume) {
                    Subqueue subqueue = state.subqueue(consume.subqueue());
                    if (subqueue != null && subqueue.find(consume.rowKind(), consume.order()) != null) {
                        recorder.emit(new Change.RowReturned(subqueue.id, consume.rowKind(), consume.order()));
                    }
                }
            }
        }
        records().stream().filter(last -> last.through() > 0).forEach(last -> emit(last, last.doubtful(), 0));
    }

    private void withdraw(QueueState queue) {
        Mark mark = requireNonNull(marks.get(queue));
        long through = queue.receipts > 0 ? mark.highest : 0;
        if (turn.nowMillis - mark.usedMillis >= IDLE_MILLIS && through < mark.record.through()) {
            emit(mark.record, queue.doubtful, through);
            mark.lead = 0;
            mark.highest = through;
        }
        if (mark.record.through() > 0) {
            requireNonNull(mark.alarm).ringBy(turn.nowMillis + IDLE_MILLIS);
        }
    }

    private void emit(Change.Delivering last, long doubtful, long through) {
        recorder.emit(new Change.Delivering(
                last.database(),
                last.queue(),
                doubtful,
                through,
                through == 0 ? null : last.subqueue(),
                last.rowKind(),
                last.order()));
    }
}
