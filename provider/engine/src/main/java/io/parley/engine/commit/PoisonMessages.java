package io.parley.engine.commit;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Subscribers;
import io.parley.engine.access.Tracer;
import io.parley.engine.dialog.Notifications;
import io.parley.engine.group.DeadLetters;
import io.parley.engine.group.Groups;
import io.parley.engine.host.Host;
import io.parley.engine.link.Admission;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.log.Trouble;
import io.parley.engine.queue.Selections;
import io.parley.engine.queue.Suspects;
import io.parley.engine.state.Group;
import io.parley.engine.state.Lock;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.Request.Remedy;
import io.parley.protocol.TraceEvent;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.PoisonAction;
import io.parley.protocol.catalog.PoisonHandling;
import io.parley.protocol.error.Plural;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Responds to rollbacks. Depending on the queue's poison handling, the group backs off or is parked, the message
 * becomes a dead letter, or the queue is disabled.
 */
public final class PoisonMessages {

    private static final int ROLLBACKS_TO_DISABLE = 5;

    /** The longest back-off. With the delay that {@code Pacing} adds, work resumes within 30 s. */
    private static final long MAX_RETRY_MILLIS = 20_000;

    private static final long MAX_DELAY_MILLIS = 60_000;

    /** Past this many failing groups on a queue, each takes as little memory as it can. */
    private static final int MANY_GROUPS = 1000;

    private static final int SHORT_CAUSE_CHARS = 100;
    private static final long WARNING_MILLIS = 60_000;
    private static final String LOST =
            "its consumer was closed, or lost its connection, before it committed or rolled back";

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final Recorder recorder;
    private final Agenda agenda;
    private final Subscribers subscribers;
    private final Tracer trace;
    private final Groups groups;
    private final DeadLetters deadLetters;
    private final Notifications notifications;
    private final Selections selections;
    private final DefinitionEffects effects;

    /** A message that has come back, with that delivery counted. */
    private record Return(Subqueue subqueue, RowKind rowKind, Row row) {}

    public PoisonMessages(
            Host host,
            State state,
            Turn turn,
            Alarms alarms,
            Recorder recorder,
            Agenda agenda,
            Subscribers subscribers,
            Tracer trace,
            Groups groups,
            DeadLetters deadLetters,
            Notifications notifications,
            Selections selections,
            DefinitionEffects effects) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.recorder = recorder;
        this.agenda = agenda;
        this.subscribers = subscribers;
        this.trace = trace;
        this.groups = groups;
        this.deadLetters = deadLetters;
        this.notifications = notifications;
        this.selections = selections;
        this.effects = effects;
    }

    void consumed(Group group, long order) {
        QueueState queue = group.queue;
        queue.rollbacks = 0;
        queue.lastConsumedMillis = turn.nowMillis;
        queue.pacing.succeeded(order);
        if (!queue.pacing.yielding.isEmpty()) {
            queue.pacing.yielding.forEach(each -> {
                each.yieldStamp = 0;
                each.rank();
            });
            queue.pacing.yielding.clear();
        }
        if (group.trouble != null) {
            recorder.emit(new Change.GroupTroubled(group.id, null));
        }
    }

    /** Counts the receives among operations that were rolled back. */
    public void returned(Transaction transaction, List<Operation> operations, Blame blame, @Nullable String given) {
        boolean failed = blame == Blame.FAILED || blame == Blame.RECOVERED;
        returned(
                operations,
                blame,
                transaction.byStatement,
                Stream.of(transaction.owner.cause, failed ? transaction.refusal : null, given)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(
                                blame == Blame.RECOVERED
                                        ? "its session called recover()"
                                        : failed ? "the transaction was rolled back" : LOST));
    }

    /** A delivery was in progress when the broker crashed. */
    public void interrupted(Operation.Consume consume) {
        returned(List.of(consume), Blame.INTERRUPTED, false, "the broker's process ended during its delivery");
    }

    private void returned(List<Operation> operations, Blame blame, boolean statement, String cause) {
        selections.returned(operations);
        Map<QueueState, List<Return>> byQueue = new LinkedHashMap<>();
        for (Operation operation : blame == Blame.UNSEEN ? List.<Operation>of() : operations) {
            if (operation instanceof Operation.Consume consume) {
                Subqueue subqueue = state.subqueue(consume.subqueue());
                if (subqueue != null && subqueue.find(consume.rowKind(), consume.order()) != null) {
                    recorder.emit(new Change.RowReturned(subqueue.id, consume.rowKind(), consume.order()));
                    byQueue.computeIfAbsent(subqueue.group.queue, any -> new ArrayList<>())
                            .add(new Return(
                                    subqueue,
                                    consume.rowKind(),
                                    requireNonNull(subqueue.find(consume.rowKind(), consume.order()))));
                    if (blame != Blame.INTERRUPTED) {
                        subqueue.group.returned++;
                        subqueue.group.queue.returned++;
                    }
                }
            }
        }
        byQueue.values().forEach(returns -> judge(returns, blame, statement, cause));
    }

    /** Gives the cause of a failure that has been counted already. */
    public void explain(Collection<Lock> locks, String cause) {
        for (Lock lock : locks) {
            if (lock instanceof Group group && group.trouble != null) {
                Trouble was = group.trouble;
                recorder.emit(new Change.GroupTroubled(
                        group.id,
                        new Trouble(
                                was.failures(),
                                was.retryAtMillis(),
                                was.parked(),
                                kept(cause, group),
                                was.subqueue(),
                                was.order())));
            }
        }
    }

    /** @param returns all that one transaction took from one queue */
    private void judge(List<Return> returns, Blame blame, boolean statement, String cause) {
        Return first = returns.get(0);
        Group group = groupOf(first.subqueue);
        Definition.Queue queue = state.queueOf(group);
        if (queue == null) {
            return;
        }
        PoisonAction action = queue.poison().action();
        if (blame == Blame.RECOVERED) {
            if (action != PoisonAction.RETRY && action != PoisonAction.DEFAULT) {
                judge(returns, Blame.FAILED, statement, cause);
            } else if (Suspects.isSuspect(first.row)) {
                // The session itself backs off, so that no message overtakes. This record only makes the failure
                // visible.
                recorder.emit(new Change.GroupTroubled(
                        group.id,
                        new Trouble(
                                first.row.deliveries(),
                                0,
                                false,
                                kept(cause, group),
                                first.subqueue.id,
                                first.row.order())));
                warn(group, first.row.deliveries(), false, cause);
            }
        } else if (Suspects.applyTo(queue, statement)) {
            if (blame == Blame.FAILED) {
                group.queue.pacing.failed(first.row.deliveries() > 1);
            }
            boolean alone = returns.size() == 1;
            // A failed batch counts against its first message only after more tries, so the next batch starts
            // elsewhere.
            if (alone
                    ? blame == Blame.FAILED || Suspects.isSuspect(first.row)
                    : first.row.deliveries() > Suspects.IMMEDIATE_RETRIES + 1) {
                failed(
                        first,
                        queue,
                        alone && (blame == Blame.FAILED || action == PoisonAction.DEAD_LETTER),
                        blame,
                        cause);
            }
        } else if (blame == Blame.FAILED && (action == PoisonAction.DISABLE || action == PoisonAction.DEFAULT)) {
            if (++group.queue.rollbacks >= ROLLBACKS_TO_DISABLE && queue.enabled()) {
                disable(group.info.database(), queue, cause);
            }
        } else if (blame == Blame.FAILED && action != PoisonAction.NONE) {
            Set<Group> counted = new HashSet<>();
            returns.stream()
                    .filter(each -> each.subqueue.group.info.shared() || counted.add(groupOf(each.subqueue)))
                    .forEach(each -> failed(each, queue, true, blame, cause));
        }
    }

    /** The subqueue's committed group, ignoring a MOVE CONVERSATION that a lender has yet to commit. */
    private Group groupOf(Subqueue subqueue) {
        return subqueue.endpoint == null
                ? subqueue.group
                : requireNonNull(state.groups.get(subqueue.endpoint.info.group()));
    }

    private void disable(String database, Definition.Queue queue, String cause) {
        Entry entry = requireNonNull(state.catalog.entry(database, Kind.QUEUE, queue.name()));
        effects.define(entry.with(queue.with(false, queue.poison())));
        notifications.raise(database, queue, Definition.QueueEvent.BROKER_QUEUE_DISABLED);
        trace.rare(
                TraceEvent.Kind.QUEUE_DISABLED,
                "",
                database,
                "Queue '" + queue.name() + "'. The last rollback's cause: " + cause);
        host.warn(Admission.disabled(queue).getMessage() + " The last rollback's cause: " + cause);
    }

    /** @param proven whether the fault is surely this message's, so that it may be parked or given up */
    private void failed(Return failure, Definition.Queue queue, boolean proven, Blame blame, String cause) {
        PoisonHandling handling = queue.poison();
        Group group = groupOf(failure.subqueue);
        Row row = failure.row;
        int failures = group.trouble != null && !group.info.shared()
                ? group.trouble.failures() + 1
                : group.info.shared() || !proven ? row.deliveries() : 1;
        boolean exhausted = proven && failures >= handling.maxAttempts();
        if (exhausted && handling.action() == PoisonAction.DEAD_LETTER) {
            recorder.emit(new Change.GroupTroubled(group.id, null));
            giveUp(failure.subqueue, failure.rowKind, row, failures, cause);
            recorder.emit(new Change.RowRemoved(failure.subqueue.id, failure.rowKind, row.order()));
            return;
        }
        boolean parked = exhausted && handling.action() == PoisonAction.PARK;
        UUID subqueue = failure.subqueue.id;
        if (group.info.shared()) {
            group = parked || failures > Suspects.IMMEDIATE_RETRIES || group.queue.pacing.isOn()
                    ? isolate(failure.subqueue, row)
                    : null;
            if (group == null) {
                return;
            }
            subqueue = group.id;
        }
        long delayMillis = delayMillis(handling, failures);
        if (blame != Blame.FAILED) {
            // Rank the group behind the others, since its consumer may take longer to come back than any delay.
            group.yieldStamp = state.stamp;
        }
        recorder.emit(new Change.GroupTroubled(
                group.id,
                new Trouble(
                        failures,
                        parked || delayMillis == 0 ? 0 : turn.nowMillis + delayMillis,
                        parked,
                        kept(cause, group),
                        subqueue,
                        row.order())));
        warn(group, failures, parked, cause);
    }

    private static long delayMillis(PoisonHandling handling, int failures) {
        int doublings = Math.min(failures - Suspects.IMMEDIATE_RETRIES - 1, 20);
        boolean limited = handling.action() == PoisonAction.PARK || handling.action() == PoisonAction.DEAD_LETTER;
        long capMillis = limited ? MAX_DELAY_MILLIS : Math.max(MAX_RETRY_MILLIS, handling.retryDelayMillis());
        return doublings < 0 ? 0 : Math.min(capMillis, (long) handling.retryDelayMillis() << doublings);
    }

    private static String kept(String cause, Group group) {
        return group.queue.troubled < MANY_GROUPS
                ? cause
                : cause.substring(0, Math.min(cause.length(), SHORT_CAUSE_CHARS));
    }

    /**
     * Moves a failing message without a key to a group of its own, where it can back off without delaying others. If
     * the queue has too many such groups, moves it to the back instead, and returns null.
     */
    private @Nullable Group isolate(Subqueue subqueue, Row row) {
        GroupInfo from = subqueue.group.info;
        Group own = null;
        if (subqueue.group.queue.isolated < MANY_GROUPS) {
            own = requireNonNull(
                    groups.put(new GroupInfo(host.newId(), from.database(), from.queue(), null, null, false, null)));
            recorder.emit(new Change.RowAdded(own.id, RowKind.READY, row));
        } else {
            recorder.emit(new Change.RowAdded(
                    subqueue.id,
                    RowKind.READY,
                    new Row(
                            state.stamp + 1,
                            row.payload(),
                            row.sequence(),
                            row.timeMillis(),
                            row.priority(),
                            row.deliveries())));
        }
        recorder.emit(new Change.RowRemoved(subqueue.id, RowKind.READY, row.order()));
        return own;
    }

    private void warn(Group group, int failures, boolean parked, String cause) {
        QueueState queue = group.queue;
        if (parked
                || (failures > Suspects.IMMEDIATE_RETRIES
                        && turn.nowMillis - queue.lastWarnedMillis >= WARNING_MILLIS)) {
            queue.lastWarnedMillis = turn.nowMillis;
            host.warn("Conversation group " + group.id
                    + (group.info.key() == null ? "" : " (key '" + group.info.key() + "')")
                    + " on " + subscribers.describe(group.info.database(), group.info.queue())
                    + (parked
                            ? " is parked after " + failures
                                    + " failed deliveries. Retry, skip or dead-letter its first message."
                            : " has failed " + failures + " times, and is retried. Failing groups there: "
                                    + queue.troubled + ".")
                    + " The last cause: " + cause);
        }
    }

    private void giveUp(Subqueue subqueue, RowKind rowKind, Row row, int failures, String cause) {
        GroupInfo group = subqueue.group.info;
        deadLetters.keep(
                subqueue,
                rowKind,
                row,
                "Its delivery from " + subscribers.describe(group.database(), group.queue()) + " failed "
                        + Plural.of(failures, "time") + ": " + cause);
    }

    /** Ends a back-off that has run its time, and forgets failures once their messages have gone. */
    public void tend(Group group) {
        Trouble trouble = group.trouble;
        if (trouble != null && group.owner == null && group.bestSubqueue() == null) {
            recorder.emit(new Change.GroupTroubled(group.id, null));
        } else if (trouble != null
                && (trouble.parked()
                        ? !parks(group)
                        : trouble.retryAtMillis() != 0 && trouble.retryAtMillis() <= turn.nowMillis)) {
            if (group.queue.pacing.isOn()) {
                group.yieldStamp = state.stamp;
                group.queue.pacing.yielding.add(group);
            }
            recorder.emit(new Change.GroupTroubled(
                    group.id,
                    new Trouble(trouble.failures(), 0, false, trouble.cause(), trouble.subqueue(), trouble.order())));
        } else if (trouble != null && trouble.retryAtMillis() != 0) {
            if (group.retry == null) {
                group.retry = alarms.create(() -> agenda.touch(group));
            }
            group.retry.ringBy(trouble.retryAtMillis());
        } else if (group.retry != null) {
            group.retry.cancel();
            group.retry = null;
        }
    }

    private boolean parks(Group group) {
        Definition.Queue queue = state.queueOf(group);
        return queue != null && queue.poison().action() == PoisonAction.PARK;
    }

    public void remedy(Operation.Mend mend) {
        Group group = state.groups.get(mend.group());
        Trouble trouble = group == null ? null : group.trouble;
        if (group == null || trouble == null) {
            return;
        }
        recorder.emit(new Change.GroupTroubled(group.id, null));
        Subqueue subqueue = state.subqueue(trouble.subqueue());
        if (subqueue == null || subqueue.group != group || mend.remedy() == Remedy.RETRY) {
            return;
        }
        for (RowKind rowKind : Subqueue.RECEIVABLE) {
            Row row = subqueue.find(rowKind, trouble.order());
            if (row != null) {
                if (mend.remedy() == Remedy.DEAD_LETTER) {
                    giveUp(subqueue, rowKind, row, trouble.failures(), trouble.cause());
                }
                recorder.emit(new Change.RowRemoved(subqueue.id, rowKind, row.order()));
                return;
            }
        }
    }
}
