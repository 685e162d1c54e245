package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.PoisonAction;
import io.parley.engine.catalog.PoisonHandling;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.log.Trouble;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Blame;
import io.parley.engine.port.Request.Remedy;
import io.parley.engine.port.TraceEvent;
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

/** What rollbacks lead to: a group that backs off, is parked or loses a message to the dead letters; or a disabled queue. */
final class Poison {
    static final int IMMEDIATE_RETRIES = 2;

    private static final int ROLLBACKS_TO_DISABLE = 5;

    /** With the queue's pace on top, work resumes within 30 s. */
    private static final long MAX_RETRY_MILLIS = 20_000;

    private static final long MAX_DELAY_MILLIS = 60_000;

    /** Past this many failing groups on a queue, each takes as little memory as it can. */
    private static final int MANY_GROUPS = 1000;

    private static final int SHORT_CAUSE_CHARS = 100;
    private static final long WARNING_MILLIS = 60_000;
    private static final String LOST =
            "its consumer was closed, or lost its connection, before it committed or rolled back";

    private final Core core;

    /** A message that has come back, with that delivery counted. */
    private record Return(Lane lane, Shelf shelf, Row row) {}

    Poison(Core core) {
        this.core = core;
    }

    void consumed(Group group, long order) {
        QueueState queue = group.queue;
        queue.rollbacks = 0;
        queue.lastConsumedMillis = core.nowMillis;
        queue.pacing.succeeded(order);
        if (!queue.pacing.yielding.isEmpty()) {
            queue.pacing.yielding.forEach(each -> {
                each.yieldStamp = 0;
                each.rank();
            });
            queue.pacing.yielding.clear();
        }
        if (group.trouble != null) {
            core.emit(new Change.GroupTroubled(group.id, null));
        }
    }

    /** A queue has been altered, so its parked groups may be free to go on. */
    void redefined(QueueState queue) {
        queue.rollbacks = 0;
        queue.pacing.reset();
        if (queue.troubled > 0) {
            core.state.troubled.stream().filter(group -> group.queue == queue).forEach(core.agenda::touch);
        }
    }

    /** Counts the receives among operations that were rolled back. */
    void returned(Transaction transaction, List<Operation> operations, Blame blame, @Nullable String given) {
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
    void interrupted(Operation.Consume consume) {
        returned(List.of(consume), Blame.INTERRUPTED, false, "the broker's process ended during its delivery");
    }

    private void returned(List<Operation> operations, Blame blame, boolean statement, String cause) {
        core.selections.returned(operations);
        Map<QueueState, List<Return>> byQueue = new LinkedHashMap<>();
        for (Operation operation : blame == Blame.UNSEEN ? List.<Operation>of() : operations) {
            if (operation instanceof Operation.Consume consume) {
                Lane lane = core.state.lane(consume.lane());
                if (lane != null && lane.find(consume.shelf(), consume.order()) != null) {
                    core.emit(new Change.RowReturned(lane.id, consume.shelf(), consume.order()));
                    byQueue.computeIfAbsent(lane.group.queue, any -> new ArrayList<>())
                            .add(new Return(
                                    lane,
                                    consume.shelf(),
                                    requireNonNull(lane.find(consume.shelf(), consume.order()))));
                    if (blame != Blame.INTERRUPTED) {
                        lane.group.returned++;
                        lane.group.queue.returned++;
                    }
                }
            }
        }
        byQueue.values().forEach(returns -> judge(returns, blame, statement, cause));
    }

    /** Gives the cause of a failure that has been counted already. */
    void explain(Collection<Lock> locks, String cause) {
        for (Lock lock : locks) {
            if (lock instanceof Group group && group.trouble != null) {
                Trouble was = group.trouble;
                core.emit(new Change.GroupTroubled(
                        group.id,
                        new Trouble(
                                was.failures(),
                                was.retryAtMillis(),
                                was.parked(),
                                kept(cause, group),
                                was.lane(),
                                was.order())));
            }
        }
    }

    /** @param returns all that one transaction took from one queue */
    private void judge(List<Return> returns, Blame blame, boolean statement, String cause) {
        Return first = returns.get(0);
        Group group = groupOf(first.lane);
        Definition.Queue queue = core.state.queueOf(group);
        if (queue == null) {
            return;
        }
        PoisonAction action = queue.poison().action();
        if (blame == Blame.RECOVERED) {
            if (action != PoisonAction.RETRY && action != PoisonAction.DEFAULT) {
                judge(returns, Blame.FAILED, statement, cause);
            } else if (Suspects.isSuspect(first.row)) {
                // The session itself waits, so that nothing overtakes. This only makes it seen.
                core.emit(new Change.GroupTroubled(
                        group.id,
                        new Trouble(
                                first.row.deliveries(),
                                0,
                                false,
                                kept(cause, group),
                                first.lane.id,
                                first.row.order())));
                warn(group, first.row.deliveries(), false, cause);
            }
        } else if (Suspects.applyTo(queue, statement)) {
            if (blame == Blame.FAILED) {
                group.queue.pacing.failed(first.row.deliveries() > 1);
            }
            boolean alone = returns.size() == 1;
            // A reader that insists on batches gets another first message next time.
            if (alone
                    ? blame == Blame.FAILED || Suspects.isSuspect(first.row)
                    : first.row.deliveries() > IMMEDIATE_RETRIES + 1) {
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
                    .filter(each -> each.lane.group.info.shared() || counted.add(groupOf(each.lane)))
                    .forEach(each -> failed(each, queue, true, blame, cause));
        }
    }

    /** Not the group that a lender's uncommitted MOVE has put it in. */
    private Group groupOf(Lane lane) {
        return lane.endpoint == null ? lane.group : requireNonNull(core.state.groups.get(lane.endpoint.info.group()));
    }

    private void disable(String database, Definition.Queue queue, String cause) {
        Entry entry = requireNonNull(core.state.catalog.entry(database, Kind.QUEUE, queue.name()));
        core.effects.define(entry.with(queue.with(false, queue.poison())));
        core.notifications.raise(database, queue, Definition.QueueEvent.BROKER_QUEUE_DISABLED);
        core.trace.rare(
                TraceEvent.Kind.QUEUE_DISABLED,
                "",
                database,
                "Queue '" + queue.name() + "'. The last rollback's cause: " + cause);
        core.host.warn(Receives.disabled(queue).getMessage() + " The last rollback's cause: " + cause);
    }

    /** @param proven whether the fault is surely this message's, so that it may be parked or given up */
    private void failed(Return failure, Definition.Queue queue, boolean proven, Blame blame, String cause) {
        PoisonHandling handling = queue.poison();
        Group group = groupOf(failure.lane);
        Row row = failure.row;
        int failures = group.trouble != null && !group.info.shared()
                ? group.trouble.failures() + 1
                : group.info.shared() || !proven ? row.deliveries() : 1;
        boolean exhausted = proven && failures >= handling.maxAttempts();
        if (exhausted && handling.action() == PoisonAction.DEAD_LETTER) {
            core.emit(new Change.GroupTroubled(group.id, null));
            giveUp(group, row, failures, cause);
            core.emit(new Change.RowRemoved(failure.lane.id, failure.shelf, row.order()));
            return;
        }
        boolean parked = exhausted && handling.action() == PoisonAction.PARK;
        UUID lane = failure.lane.id;
        if (group.info.shared()) {
            group = parked || failures > IMMEDIATE_RETRIES || group.queue.pacing.isOn()
                    ? isolate(failure.lane, row)
                    : null;
            if (group == null) {
                return;
            }
            lane = group.id;
        }
        long delayMillis = delayMillis(handling, failures);
        if (blame != Blame.FAILED) {
            // Its consumer may take longer to come back than any delay.
            group.yieldStamp = core.state.stamp;
        }
        core.emit(new Change.GroupTroubled(
                group.id,
                new Trouble(
                        failures,
                        parked || delayMillis == 0 ? 0 : core.nowMillis + delayMillis,
                        parked,
                        kept(cause, group),
                        lane,
                        row.order())));
        warn(group, failures, parked, cause);
    }

    private static long delayMillis(PoisonHandling handling, int failures) {
        int doublings = Math.min(failures - IMMEDIATE_RETRIES - 1, 20);
        boolean limited = handling.action() == PoisonAction.PARK || handling.action() == PoisonAction.DEAD_LETTER;
        long capMillis = limited ? MAX_DELAY_MILLIS : Math.max(MAX_RETRY_MILLIS, handling.retryDelayMillis());
        return doublings < 0 ? 0 : Math.min(capMillis, (long) handling.retryDelayMillis() << doublings);
    }

    private static String kept(String cause, Group group) {
        return group.queue.troubled < MANY_GROUPS
                ? cause
                : cause.substring(0, Math.min(cause.length(), SHORT_CAUSE_CHARS));
    }

    /** A message without a key gets a group of its own to rest in. When too many have one, it goes to the back instead. */
    private @Nullable Group isolate(Lane lane, Row row) {
        GroupInfo from = lane.group.info;
        Group own = null;
        if (lane.group.queue.isolated < MANY_GROUPS) {
            own = requireNonNull(core.groups.put(
                    new GroupInfo(core.host.newId(), from.database(), from.queue(), null, null, false, null)));
            core.emit(new Change.RowAdded(own.id, Shelf.READY, row));
        } else {
            core.emit(new Change.RowAdded(
                    lane.id,
                    Shelf.READY,
                    new Row(
                            core.state.stamp + 1,
                            row.payload(),
                            row.sequence(),
                            row.timeMillis(),
                            row.priority(),
                            row.deliveries())));
        }
        core.emit(new Change.RowRemoved(lane.id, Shelf.READY, row.order()));
        return own;
    }

    private void warn(Group group, int failures, boolean parked, String cause) {
        QueueState queue = group.queue;
        if (parked || (failures > IMMEDIATE_RETRIES && core.nowMillis - queue.lastWarnedMillis >= WARNING_MILLIS)) {
            queue.lastWarnedMillis = core.nowMillis;
            core.host.warn("Conversation group " + group.id
                    + (group.info.key() == null ? "" : " (key '" + group.info.key() + "')")
                    + " on " + core.topics.describe(group.info.database(), group.info.queue())
                    + (parked
                            ? " is parked after " + failures
                                    + " failed deliveries. Retry, skip or dead-letter its first message."
                            : " has failed " + failures + " times, and is retried. Failing groups there: "
                                    + queue.troubled + ".")
                    + " The last cause: " + cause);
        }
    }

    private void giveUp(Group group, Row row, int failures, String cause) {
        core.deadLetters.keep(
                group.info.database(),
                group.id,
                group.info.key(),
                "Its delivery from " + core.topics.describe(group.info.database(), group.info.queue()) + " failed "
                        + failures + " times: " + cause,
                row.payload());
    }

    /** Ends a back-off that has run its time, and forgets failures once their messages have gone. */
    void tend(Group group) {
        Trouble trouble = group.trouble;
        if (trouble != null && group.owner == null && group.bestLane() == null) {
            core.emit(new Change.GroupTroubled(group.id, null));
        } else if (trouble != null
                && (trouble.parked()
                        ? !parks(group)
                        : trouble.retryAtMillis() != 0 && trouble.retryAtMillis() <= core.nowMillis)) {
            if (group.queue.pacing.isOn()) {
                group.yieldStamp = core.state.stamp;
                group.queue.pacing.yielding.add(group);
            }
            core.emit(new Change.GroupTroubled(
                    group.id,
                    new Trouble(trouble.failures(), 0, false, trouble.cause(), trouble.lane(), trouble.order())));
        } else if (trouble != null && trouble.retryAtMillis() != 0) {
            if (group.retry == null) {
                group.retry = core.alarms.create(() -> core.agenda.touch(group));
            }
            group.retry.ringBy(trouble.retryAtMillis());
        } else if (group.retry != null) {
            group.retry.cancel();
            group.retry = null;
        }
    }

    private boolean parks(Group group) {
        Definition.Queue queue = core.state.queueOf(group);
        return queue != null && queue.poison().action() == PoisonAction.PARK;
    }

    Request.Done mend(Request.Mend request, Call call) {
        Group group = core.state.groups.get(request.group());
        if (group != null && group.info.shared() && group.info.database().equals(call.database())) {
            core.access.receive(call.database(), group.info.queue());
        } else {
            group = core.groups.lock(request.group(), call);
        }
        if (group.trouble == null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "Conversation group " + group.id + " is neither parked nor failing, so there is nothing to mend.");
        }
        core.staging.stage(call.transaction(), new Operation.Mend(group.id, request.remedy()));
        return Request.Done.DONE;
    }

    void remedy(Operation.Mend mend) {
        Group group = core.state.groups.get(mend.group());
        Trouble trouble = group == null ? null : group.trouble;
        if (group == null || trouble == null) {
            return;
        }
        core.emit(new Change.GroupTroubled(group.id, null));
        Lane lane = core.state.lane(trouble.lane());
        if (lane == null || lane.group != group || mend.remedy() == Remedy.RETRY) {
            return;
        }
        for (Shelf shelf : Lane.RECEIVABLE) {
            Row row = lane.find(shelf, trouble.order());
            if (row != null) {
                if (mend.remedy() == Remedy.DEAD_LETTER) {
                    giveUp(group, row, trouble.failures(), trouble.cause());
                }
                core.emit(new Change.RowRemoved(lane.id, shelf, row.order()));
                return;
            }
        }
    }
}
