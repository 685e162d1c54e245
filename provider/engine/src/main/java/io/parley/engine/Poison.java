package io.parley.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Definition.PoisonAction;
import io.parley.engine.catalog.Definition.PoisonHandling;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What rollbacks lead to: a disabled queue (PSN-1), or a group that backs off and is parked. */
final class Poison {
    private static final int ROLLBACKS_TO_DISABLE = 5;
    private static final int IMMEDIATE_RETRIES = 2;
    private static final long MAX_DELAY_MILLIS = 60_000;

    private final Core core;

    Poison(Core core) {
        this.core = core;
    }

    void consumed(Group group) {
        group.queue.rollbacks = 0;
        group.queue.lastConsumedMillis = core.nowMillis;
        if (group.trouble != null) {
            core.emit(new Change.GroupTroubled(group.id, null));
        }
    }

    /** Counts the receives among operations that were rolled back. */
    void returned(List<Operation> operations, Blame blame, @Nullable String given) {
        core.selections.returned(operations);
        String cause = requireNonNullElse(given, "the transaction was rolled back");
        Set<Object> counted = new HashSet<>();
        for (Operation operation : blame == Blame.UNSEEN ? List.<Operation>of() : operations) {
            if (operation instanceof Operation.Consume consume) {
                Lane lane = core.state.lane(consume.lane());
                if (lane != null && lane.find(consume.shelf(), consume.order()) != null) {
                    core.emit(new Change.RowReturned(lane.id, consume.shelf(), consume.order()));
                    if (blame == Blame.FAILED) {
                        lane.group.returned++;
                        lane.group.queue.returned++;
                        failed(lane, consume, cause, counted);
                    }
                }
            }
        }
    }

    private void failed(Lane lane, Operation.Consume consume, String cause, Set<Object> counted) {
        // Not the group that a lender's uncommitted MOVE has put it in.
        Group group =
                lane.endpoint == null ? lane.group : requireNonNull(core.state.groups.get(lane.endpoint.info.group()));
        Definition.Queue queue = core.state.queueOf(group);
        PoisonAction action = queue == null ? PoisonAction.NONE : queue.poison().action();
        if (queue == null || action == PoisonAction.NONE) {
            return;
        }
        if (action == PoisonAction.DISABLE) {
            if (counted.add(group.queue) && ++group.queue.rollbacks >= ROLLBACKS_TO_DISABLE && queue.enabled()) {
                disable(group.info.database(), queue, cause);
            }
        } else if (group.info.shared()) {
            isolate(lane, requireNonNull(lane.find(consume.shelf(), consume.order())), queue, cause);
        } else if (counted.add(group)) {
            trouble(
                    group,
                    queue,
                    group.trouble == null ? 1 : group.trouble.failures() + 1,
                    cause,
                    lane.id,
                    consume.order());
        }
    }

    private void disable(String database, Definition.Queue queue, String cause) {
        Entry entry = requireNonNull(core.state.catalog.entry(database, Kind.QUEUE, queue.name()));
        core.effects.define(entry.with(new Definition.Queue(
                queue.name(),
                false,
                queue.retention(),
                queue.poison(),
                queue.activation(),
                queue.quota(),
                queue.inSchema())));
        core.notifications.raise(database, queue, Definition.QueueEvent.BROKER_QUEUE_DISABLED);
        core.trace.rare(
                TraceEvent.Kind.QUEUE_DISABLED,
                "",
                database,
                "Queue '" + queue.name() + "'. The last rollback's cause: " + cause);
        core.host.warn(Receives.disabled(queue).getMessage() + " The last rollback's cause: " + cause);
    }

    /** A message without a key gets a group of its own to rest in, so that it holds up no other. */
    private void isolate(Lane lane, Row row, Definition.Queue queue, String cause) {
        if (row.deliveries() > IMMEDIATE_RETRIES
                || row.deliveries() >= queue.poison().maxAttempts()) {
            GroupInfo from = lane.group.info;
            GroupInfo own = new GroupInfo(core.host.newId(), from.database(), from.queue(), null, null, false, null);
            Group group = requireNonNull(core.groups.put(own));
            core.emit(new Change.RowAdded(group.id, Shelf.READY, row));
            core.emit(new Change.RowRemoved(lane.id, Shelf.READY, row.order()));
            trouble(group, queue, row.deliveries(), cause, group.id, row.order());
        }
    }

    private void trouble(Group group, Definition.Queue queue, int failures, String cause, UUID lane, long order) {
        PoisonHandling handling = queue.poison();
        boolean parked = failures >= handling.maxAttempts();
        int doublings = Math.min(failures - IMMEDIATE_RETRIES - 1, 20);
        long delayMillis =
                doublings < 0 ? 0 : Math.min(MAX_DELAY_MILLIS, (long) handling.retryDelayMillis() << doublings);
        long retryAtMillis = parked || delayMillis == 0 ? 0 : core.nowMillis + delayMillis;
        core.emit(new Change.GroupTroubled(group.id, new Trouble(failures, retryAtMillis, parked, cause, lane, order)));
        if (parked) {
            core.host.warn("Conversation group " + group.id
                    + (group.info.key() == null ? "" : " (key '" + group.info.key() + "')") + " on queue '"
                    + queue.name() + "' is parked after " + failures
                    + " failed deliveries. Retry, skip or dead-letter its first message. The last cause: " + cause);
        }
    }

    /** Ends a back-off that has run its time, and forgets failures once their messages have gone. */
    void tend(Group group) {
        Trouble trouble = group.trouble;
        if (trouble != null && group.owner == null && group.bestLane() == null) {
            core.emit(new Change.GroupTroubled(group.id, null));
        } else if (trouble == null || trouble.retryAtMillis() == 0) {
            if (group.retry != null) {
                group.retry.cancel();
                group.retry = null;
            }
        } else if (trouble.retryAtMillis() <= core.nowMillis) {
            core.emit(new Change.GroupTroubled(
                    group.id,
                    new Trouble(trouble.failures(), 0, false, trouble.cause(), trouble.lane(), trouble.order())));
        } else {
            if (group.retry == null) {
                group.retry = core.alarms.create(() -> core.agenda.touch(group));
            }
            group.retry.ringBy(trouble.retryAtMillis());
        }
    }

    Request.Done mend(Request.Mend request, Call call) {
        Group group = core.groups.lock(request.group(), call);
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
                    String reason = "Its delivery from queue '" + group.info.queue() + "' failed " + trouble.failures()
                            + " times: " + trouble.cause();
                    core.deadLetters.keep(
                            group.info.database(), core.host.newId(), group.info.key(), reason, row.payload());
                }
                core.emit(new Change.RowRemoved(lane.id, shelf, row.order()));
                return;
            }
        }
    }
}
