package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Delivery;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Received;
import io.parley.engine.port.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** RECEIVE and GET CONVERSATION GROUP. */
final class Receives {
    private final Core core;

    /** A source, looked up: a queue, perhaps narrowed to a group or one of its lanes. */
    record Scope(
            Definition.Queue definition,
            QueueState queue,
            @Nullable Group group,
            @Nullable Lane lane,
            @Nullable Sieve sieve,
            boolean dialogs,
            @Nullable Predicate<Lane> permitted) {}

    private record Next(Shelf shelf, Row row) {}

    Receives(Core core) {
        this.core = core;
    }

    static BrokerException disabled(Definition.Queue queue) {
        return new BrokerException(
                Errors.QUEUE_DISABLED,
                "Queue '" + queue.name()
                        + "' is disabled, by a statement or after five rollbacks in a row. Enable it with ALTER QUEUE ["
                        + queue.name() + "] WITH STATUS = ON.");
    }

    Received receive(Request.Receive request, Call call) {
        Waiter<?> waiter = call.waiter();
        long deadlineMillis = request.waitMillis() < 0 || request.waitMillis() > Alarms.NEVER - waiter.startedMillis
                ? Alarms.NEVER
                : waiter.startedMillis + request.waitMillis();
        boolean waits = core.nowMillis < deadlineMillis;
        waiter.owed = false;
        waiter.dueMillis = Alarms.NEVER;
        waiter.commitFirstMillis = Alarms.NEVER;
        for (int index = 0; index < request.sources().size(); index++) {
            Source source = request.sources().get(index);
            Scope scope = resolve(source, call);
            waiter.heldBackBy = null;
            if (scope.group == null && scope.sieve == null && scope.permitted == null) {
                scope.queue.lastSweptMillis = core.nowMillis;
            }
            if (!scope.definition.enabled()) {
                throw disabled(scope.definition);
            }
            if (scope.group != null && !Locks.isFreeFor(scope.group, call.transaction())) {
                if (request.waitForLock()) {
                    core.locks.acquire(scope.group, call.transaction(), waiter);
                } else if (waits) {
                    core.locks.block(scope.group, call.transaction(), waiter);
                }
                continue;
            }
            Received got =
                    scope.sieve == null ? receive(index, scope, request, call) : select(index, scope, request, call);
            if (scope.queue.monitor != null && (got != null || (!waits && waiter.heldBackBy == null))) {
                core.notifications.received(scope.queue, got == null && scope.group == null);
            }
            if (got != null) {
                return got;
            }
            if (waiter.heldBackBy != null) {
                waiter.watch(scope.queue.heldBack);
                continue;
            }
            scope.queue.lastEmptyMillis = core.nowMillis;
            if (scope.lane != null && requireNonNull(scope.lane.endpoint).deleted) {
                throw Conversations.notFound(scope.lane.id, call.database());
            }
            waiter.owed |= core.leases.recall(scope.queue, waiter);
            waiter.watch(
                    scope.sieve != null
                            ? scope.sieve.waiters
                            : scope.group != null
                                    ? scope.group.waiters
                                    : scope.permitted == null ? scope.queue.waiters : scope.queue.heldBack);
        }
        if (waits && deadlineMillis != Alarms.NEVER) {
            if (waiter.commitFirstMillis <= core.nowMillis) {
                return Received.COMMIT_FIRST;
            }
            waiter.dueMillis = Math.min(waiter.dueMillis, waiter.commitFirstMillis);
        }
        if (waits || waiter.owed) {
            throw core.waiters.suspend(
                    waiter, call.transaction(), waits ? Math.min(deadlineMillis, waiter.dueMillis) : Alarms.NEVER);
        }
        return Received.NOTHING;
    }

    private @Nullable Received receive(int index, Scope scope, Request.Receive request, Call call) {
        Group group = choose(scope, request.sources().get(index), call.transaction());
        if (group == null) {
            return null;
        }
        Source source = request.sources().get(index);
        Row row = requireNonNull(next(requireNonNull(laneOf(group, scope)), source)).row;
        if (request.max() > 0 && Suspects.applyTo(scope.definition, request.statement())) {
            if (core.suspects.mustCommitFirst(scope.queue, row, call)) {
                return null;
            }
            if (scope.group == null
                    && scope.permitted == null
                    && scope.queue.pacing.isOn()
                    && !request.statement()
                    && call.transaction().receipts == 0) {
                Suspects.Choice choice = core.suspects.pace(group, row, call);
                if (choice == null) {
                    return null;
                }
                return choice.row() == null
                        ? take(index, choice.group(), scope, request, call)
                        : takeOne(index, requireNonNull(choice.group().plainLane), choice.row(), scope, call);
            }
        }
        Received got = take(index, group, scope, request, call);
        return request.prefetch() > 0
                        && !call.transaction().tookSuspect
                        && group.plainLane != null
                        && scope.group == null
                        && request.sources().size() == 1
                ? core.leases.extend(got, request.prefetch(), scope.queue, scope.definition, call)
                : got;
    }

    /** Takes one plain message that matches, or those of a dialog that does. */
    private @Nullable Received select(int index, Scope scope, Request.Receive request, Call call) {
        Sieve sieve = requireNonNull(scope.sieve);
        for (Lane lane = scope.dialogs ? core.selections.dialog(sieve, scope, call) : null;
                lane != null;
                lane = core.selections.dialog(sieve, scope, call)) {
            Received got = receive(
                    index,
                    new Scope(scope.definition, scope.queue, lane.group, lane, null, true, scope.permitted),
                    request,
                    call);
            if (got != null || call.waiter().heldBackBy != null) {
                return got;
            }
        }
        Sieve.Found found = scope.dialogs ? null : core.selections.row(sieve, scope, call);
        if (found == null
                || (Suspects.applyTo(scope.definition, request.statement())
                        && (core.suspects.mustCommitFirst(scope.queue, found.row(), call)
                                || (scope.queue.pacing.isOn()
                                        && !core.suspects.admits(scope.queue, found.row(), call))))) {
            return null;
        }
        return takeOne(index, found.lane(), found.row(), scope, call);
    }

    private Received takeOne(int index, Lane lane, Row row, Scope scope, Call call) {
        core.shares.requireReceiptRoom(call.transaction());
        lock(lane.group, call);
        return new Received(index, lane.group.id, List.of(consume(lane, new Next(Shelf.READY, row), scope, call)));
    }

    Scope resolve(Source source, Call call) {
        if (source.handle() != null && source.group() != null) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "A receive names a dialog or a group, not both.");
        }
        Lane lane = source.handle() == null ? null : core.conversations.require(source.handle(), call.database()).lane;
        Group group = lane == null ? null : lane.group;
        if (source.group() != null) {
            group = core.groups.require(source.group(), call.database());
        }
        String name = source.queue();
        if (source.service() != null) {
            Entry service =
                    call.catalog().require(call.database(), Kind.SERVICE, source.service(), Errors.SERVICE_NOT_FOUND);
            name = ((Definition.Service) service.definition()).queue();
        } else if (name == null) {
            if (group == null) {
                throw new BrokerException(Errors.BAD_ARGUMENT, "A receive needs a queue, service, dialog or group.");
            }
            name = group.info.queue();
        }
        if (group == null) {
            core.access.receive(call.database(), name);
        }
        Definition.Queue queue = core.definer.queue(name, source.create() && group == null, call);
        String key = Kind.QUEUE.key(queue.name());
        if (group != null && !group.info.queue().equals(key)) {
            throw new BrokerException(
                    lane == null ? Errors.GROUP_NOT_FOUND : Errors.HANDLE_NOT_FOUND,
                    (lane == null ? "Conversation group " + group.id : "Dialog " + lane.id) + " is on queue '"
                            + group.info.queue() + "', not on queue '" + queue.name() + "'.");
        }
        QueueState state = core.state.queue(call.database(), key);
        if (source.selector() == null) {
            return new Scope(queue, state, group, lane, null, false, core.access.lanesOf(call.database(), key));
        }
        boolean dialogs = core.sends.serviceOn(key, call) != null;
        return new Scope(
                queue,
                state,
                group,
                lane,
                core.selections.sieve(state, source.selector(), dialogs),
                dialogs,
                core.access.lanesOf(call.database(), key));
    }

    /** The group with the best message, once the system messages in front of it are answered. */
    private @Nullable Group choose(Scope scope, Source source, Transaction transaction) {
        while (true) {
            Group group = scope.group == null ? best(scope, transaction) : scope.group;
            Lane lane = group == null ? null : laneOf(group, scope);
            if (group == null || lane == null) {
                return null;
            }
            Next next = next(lane, source);
            if (next == null) {
                dismiss(lane, transaction);
            } else if (!core.deadlines.expire(lane, next.row)) {
                return group;
            }
        }
    }

    private static @Nullable Group best(Scope scope, Transaction transaction) {
        Predicate<Lane> permitted = scope.permitted;
        return permitted == null
                ? transaction.owner.best(scope.queue)
                : Stream.of(transaction.owner.offers(scope.queue), scope.queue.offers)
                        .flatMap(groups -> groups.stream()
                                .filter(group -> group.firstLane(permitted) != null)
                                .limit(1))
                        .min(Ranked.BEST_FIRST)
                        .orElse(null);
    }

    private static @Nullable Lane laneOf(Group group, Scope scope) {
        if (group.isResting()) {
            return null;
        }
        if (scope.lane == null && scope.permitted != null) {
            return group.firstLane(scope.permitted);
        }
        return scope.lane == null ? group.bestLane() : scope.lane.isOffered() ? scope.lane : null;
    }

    /** Null if all that the lane offers is an EndDialog or Error that this consumer leaves to the broker. */
    private static @Nullable Next next(Lane lane, Source source) {
        for (int i = 0; i < Lane.RECEIVABLE.size(); i++) {
            Shelf shelf = Lane.RECEIVABLE.get(i);
            Row row = lane.next(shelf);
            if (row != null
                    && (source.systemMessages()
                            || lane.endpoint == null
                            || (shelf != Shelf.ERROR && !row.payload().type().equals(BuiltIns.END_DIALOG)))) {
                return new Next(shelf, row);
            }
        }
        return null;
    }

    private void dismiss(Lane lane, Transaction transaction) {
        if (lane.group.owner == null) {
            core.lifecycle.dismiss(requireNonNull(lane.endpoint));
        } else {
            // Its holder may yet roll back what it received from this dialog.
            core.locks.pin(lane.group, transaction);
            core.staging.stage(transaction, new Operation.Dismiss(lane.id));
        }
    }

    private Received take(int index, Group group, Scope scope, Request.Receive request, Call call) {
        Transaction transaction = call.transaction();
        core.shares.requireReceiptRoom(transaction);
        lock(group, call);
        transaction.byStatement |= request.statement();
        boolean apart = Suspects.applyTo(scope.definition, request.statement());
        Source source = request.sources().get(index);
        int max = Math.min(request.max(), Limits.TRANSACTION_OPERATIONS - transaction.operations.size());
        List<Delivery> messages = new ArrayList<>();
        Lane lane = null;
        long bytes = 0;
        while (messages.size() < max) {
            // One dialog is emptied before the next begins (RCV-3), but a key's dialogs keep the key's order.
            lane = lane != null && lane.isOffered() && group.info.key() == null ? lane : laneOf(group, scope);
            if (lane == null) {
                break;
            }
            Next next = next(lane, source);
            if (next == null) {
                dismiss(lane, transaction);
            } else if (!core.deadlines.expire(lane, next.row)) {
                // A batch that failed is repeated message by message, so that the blame falls on the right one.
                if (call.waiter().request instanceof Request.Activate
                        && !messages.isEmpty()
                        && (bytes > Limits.BATCH_BYTES
                                || next.row.deliveries() > 0
                                || messages.get(0).deliveries() > 0)) {
                    break;
                }
                if (!messages.isEmpty()
                        && (!core.shares.hasReceiptRoom(transaction)
                                || (apart && core.suspects.keepsApart(scope.queue, next.row, transaction)))) {
                    break;
                }
                bytes += next.row.payload().lengthBytes();
                messages.add(consume(lane, next, scope, call));
            }
        }
        return new Received(index, group.id, messages);
    }

    private void lock(Group group, Call call) {
        if (!group.info.shared()) {
            core.locks.take(group, call.transaction());
        }
        call.waiter().restOn(Math.max(group.releasedStamp, group.rankOrder));
    }

    private Delivery consume(Lane lane, Next next, Scope scope, Call call) {
        core.staging.stage(call.transaction(), new Operation.Consume(lane.id, next.shelf, next.row.order()));
        call.transaction().tookSuspect |= Suspects.isSuspect(next.row);
        call.waiter().restOn(next.row.order());
        core.deliveries.note(lane, next.shelf, next.row, call);
        return core.queries.of(scope.definition.name(), lane, Delivery.Status.READY, next.row, true);
    }
}
