package io.parley.engine.messaging;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.capacity.Shares;
import io.parley.engine.definition.DefinitionStatements;
import io.parley.engine.dialog.Descriptions;
import io.parley.engine.dialog.Lifecycle;
import io.parley.engine.dialog.Notifications;
import io.parley.engine.group.Deadlines;
import io.parley.engine.group.Groups;
import io.parley.engine.group.Locks;
import io.parley.engine.group.Staging;
import io.parley.engine.link.Admission;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.queue.Consumers;
import io.parley.engine.queue.LeaseRecalls;
import io.parley.engine.queue.ReceiveScope;
import io.parley.engine.queue.Selections;
import io.parley.engine.queue.Suspects;
import io.parley.engine.state.Call;
import io.parley.engine.state.Group;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.Ranked;
import io.parley.engine.state.SelectorIndex;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.state.Waiter;
import io.parley.engine.table.Alarms;
import io.parley.engine.transaction.Deliveries;
import io.parley.engine.transaction.LockWaits;
import io.parley.engine.turn.Waiters;
import io.parley.protocol.Delivery;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Received;
import io.parley.protocol.Source;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** RECEIVE and GET CONVERSATION GROUP. */
public final class Receives {
    private final State state;
    private final Turn turn;
    private final Waiters waiters;
    private final Access access;
    private final Shares shares;
    private final Groups groups;
    private final Locks locks;
    private final Staging staging;
    private final Lifecycle lifecycle;
    private final Deadlines deadlines;
    private final Notifications notifications;
    private final LeaseRecalls leaseRecalls;
    private final Descriptions descriptions;
    private final Selections selections;
    private final LockWaits lockWaits;
    private final DefinitionStatements definitions;
    private final Deliveries deliveries;
    private final Leases leases;
    private final Sends sends;
    private final Suspects suspects;
    private final Consumers consumers;

    private record Next(RowKind rowKind, Row row) {}

    public Receives(
            State state,
            Turn turn,
            Waiters waiters,
            Access access,
            Shares shares,
            Groups groups,
            Locks locks,
            Staging staging,
            Lifecycle lifecycle,
            Deadlines deadlines,
            Notifications notifications,
            LeaseRecalls leaseRecalls,
            Descriptions descriptions,
            Selections selections,
            LockWaits lockWaits,
            DefinitionStatements definitions,
            Deliveries deliveries,
            Leases leases,
            Sends sends,
            Suspects suspects,
            Consumers consumers) {
        this.state = state;
        this.turn = turn;
        this.waiters = waiters;
        this.access = access;
        this.shares = shares;
        this.groups = groups;
        this.locks = locks;
        this.staging = staging;
        this.lifecycle = lifecycle;
        this.deadlines = deadlines;
        this.notifications = notifications;
        this.leaseRecalls = leaseRecalls;
        this.descriptions = descriptions;
        this.selections = selections;
        this.lockWaits = lockWaits;
        this.definitions = definitions;
        this.deliveries = deliveries;
        this.leases = leases;
        this.sends = sends;
        this.suspects = suspects;
        this.consumers = consumers;
    }

    public Received receive(Request.Receive request, Call call) {
        Waiter<?> waiter = call.waiter();
        long deadlineMillis = request.waitMillis() < 0 || request.waitMillis() > Alarms.NEVER - waiter.startedMillis
                ? Alarms.NEVER
                : waiter.startedMillis + request.waitMillis();
        boolean waits = turn.nowMillis < deadlineMillis;
        waiter.owed = false;
        waiter.dueMillis = Alarms.NEVER;
        waiter.commitFirstMillis = Alarms.NEVER;
        for (int index = 0; index < request.sources().size(); index++) {
            Source source = request.sources().get(index);
            ReceiveScope scope = resolve(source, call);
            waiter.heldBackBy = null;
            if (scope.group() == null && scope.selectorIndex() == null && scope.permitted() == null) {
                scope.queue().lastReadAllMillis = turn.nowMillis;
            }
            if (!scope.definition().enabled()) {
                throw Admission.disabled(scope.definition());
            }
            consumers.note(scope, call);
            if (state.isPaused(scope.queue())) {
                waiter.watch(scope.queue().starters);
                continue;
            }
            if (scope.group() != null && !Locks.isFreeFor(scope.group(), call.transaction())) {
                if (request.waitForLock()) {
                    lockWaits.acquire(scope.group(), call.transaction(), waiter);
                } else if (waits) {
                    lockWaits.block(scope.group(), call.transaction(), waiter);
                }
                continue;
            }
            Received got = scope.selectorIndex() == null
                    ? receive(index, scope, request, call)
                    : select(index, scope, request, call);
            if (scope.queue().monitor != null && (got != null || (!waits && waiter.heldBackBy == null))) {
                notifications.received(scope.queue(), got == null && scope.group() == null);
            }
            if (got != null) {
                return got;
            }
            if (waiter.heldBackBy != null) {
                waiter.watch(scope.queue().heldBack);
                continue;
            }
            scope.queue().lastEmptyMillis = turn.nowMillis;
            if (scope.subqueue() != null && requireNonNull(scope.subqueue().endpoint).deleted) {
                throw Access.notFound(scope.subqueue().id, call.database());
            }
            if (waits) {
                leaseRecalls.want(scope.queue());
            } else {
                waiter.owed |= leaseRecalls.recall(scope.queue(), waiter);
            }
            waiter.watch(
                    scope.selectorIndex() != null
                            ? scope.selectorIndex().waiters
                            : scope.group() != null
                                    ? scope.group().waiters
                                    : scope.permitted() == null ? scope.queue().waiters : scope.queue().heldBack);
        }
        if (waits && deadlineMillis != Alarms.NEVER) {
            if (waiter.commitFirstMillis <= turn.nowMillis) {
                return Received.COMMIT_FIRST;
            }
            waiter.dueMillis = Math.min(waiter.dueMillis, waiter.commitFirstMillis);
        }
        if (waits || waiter.owed) {
            throw waiters.suspend(
                    waiter, call.transaction(), waits ? Math.min(deadlineMillis, waiter.dueMillis) : Alarms.NEVER);
        }
        return Received.NOTHING;
    }

    private @Nullable Received receive(int index, ReceiveScope scope, Request.Receive request, Call call) {
        Group group = choose(scope, request.sources().get(index), call.transaction());
        if (group == null) {
            return null;
        }
        Source source = request.sources().get(index);
        Row row = requireNonNull(next(requireNonNull(subqueueOf(group, scope)), source)).row;
        if (request.max() > 0 && Suspects.applyTo(scope.definition(), request.statement())) {
            if (suspects.mustCommitFirst(scope.queue(), row, call)) {
                return null;
            }
            if (scope.group() == null
                    && scope.permitted() == null
                    && scope.queue().pacing.isOn()
                    && !request.statement()
                    && call.transaction().receipts == 0) {
                Suspects.Choice choice = suspects.pace(group, row, call);
                if (choice == null) {
                    return null;
                }
                return choice.row() == null
                        ? take(index, choice.group(), scope, request, call)
                        : takeOne(index, requireNonNull(choice.group().plainSubqueue), choice.row(), scope, call);
            }
        }
        Received got = take(index, group, scope, request, call);
        return request.prefetch() > 0
                        && !call.transaction().tookSuspect
                        && request.sources().size() == 1
                ? leases.extend(got, request.prefetch(), request.lease(), scope, call.transaction(), call.waiter())
                : got;
    }

    /** The second half of a {@link Request.CommitAndLease}. The commit stands, so a refusal is left for the next receive. */
    public Received lease(Request.CommitAndLease request, Transaction committed, Waiter<?> waiter) {
        Source source = request.source();
        if (source.selector() != null || source.handle() != null || source.group() != null || committed.tookSuspect) {
            return Received.NOTHING;
        }
        ReceiveScope scope;
        try {
            Call call = new Call(committed, state.catalog.requireDatabase(request.database()), state.catalog, waiter);
            scope = resolve(
                    new Source(source.queue(), source.service(), null, null, source.systemMessages(), false), call);
            consumers.note(scope, call);
        } catch (BrokerException refusal) {
            return Received.NOTHING;
        }
        scope.queue().lastReadAllMillis = turn.nowMillis;
        return leases.extend(Received.NOTHING, request.wanted(), request.lease(), scope, null, waiter);
    }

    /** Takes one plain message that matches, or those of a dialog that does. */
    private @Nullable Received select(int index, ReceiveScope scope, Request.Receive request, Call call) {
        SelectorIndex selectorIndex = requireNonNull(scope.selectorIndex());
        for (Subqueue subqueue = scope.dialogs() ? selections.dialog(selectorIndex, scope, call) : null;
                subqueue != null;
                subqueue = selections.dialog(selectorIndex, scope, call)) {
            Received got = receive(
                    index,
                    new ReceiveScope(
                            scope.definition(), scope.queue(), subqueue.group, subqueue, null, true, scope.permitted()),
                    request,
                    call);
            if (got != null || call.waiter().heldBackBy != null) {
                return got;
            }
        }
        SelectorIndex.Found found = scope.dialogs() ? null : selections.row(selectorIndex, scope, call);
        if (found == null
                || (Suspects.applyTo(scope.definition(), request.statement())
                        && (suspects.mustCommitFirst(scope.queue(), found.row(), call)
                                || (scope.queue().pacing.isOn()
                                        && !suspects.admits(scope.queue(), found.row(), call))))) {
            return null;
        }
        return takeOne(index, found.subqueue(), found.row(), scope, call);
    }

    private Received takeOne(int index, Subqueue subqueue, Row row, ReceiveScope scope, Call call) {
        shares.requireReceiptRoom(call.transaction());
        lock(subqueue.group, call);
        return new Received(
                index, subqueue.group.id, List.of(consume(subqueue, new Next(RowKind.READY, row), scope, call)));
    }

    public ReceiveScope resolve(Source source, Call call) {
        if (source.handle() != null && source.group() != null) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "A receive names a dialog or a group, not both.");
        }
        Subqueue subqueue = source.handle() == null ? null : access.endpoint(source.handle(), call.database()).subqueue;
        Group group = subqueue == null ? null : subqueue.group;
        if (source.group() != null) {
            group = groups.require(source.group(), call.database());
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
            access.receive(call.database(), name);
        }
        Definition.Queue queue = definitions.queue(name, source.create() && group == null, call);
        String key = Kind.QUEUE.key(queue.name());
        if (group != null && !group.info.queue().equals(key)) {
            throw new BrokerException(
                    subqueue == null ? Errors.GROUP_NOT_FOUND : Errors.HANDLE_NOT_FOUND,
                    (subqueue == null ? "Conversation group " + group.id : "Dialog " + subqueue.id) + " is on queue '"
                            + group.info.queue() + "', not on queue '" + queue.name() + "'.");
        }
        QueueState state = this.state.queue(call.database(), key);
        if (source.selector() == null) {
            return new ReceiveScope(
                    queue, state, group, subqueue, null, false, access.subqueuesOf(call.database(), key));
        }
        boolean dialogs = sends.serviceOn(key, call) != null;
        return new ReceiveScope(
                queue,
                state,
                group,
                subqueue,
                selections.selectorIndex(state, source.selector(), dialogs),
                dialogs,
                access.subqueuesOf(call.database(), key));
    }

    /** The group with the best message, once the system messages in front of it are answered. */
    private @Nullable Group choose(ReceiveScope scope, Source source, Transaction transaction) {
        while (true) {
            Group group = scope.group() == null ? best(scope, transaction) : scope.group();
            Subqueue subqueue = group == null ? null : subqueueOf(group, scope);
            if (group == null || subqueue == null) {
                return null;
            }
            Next next = next(subqueue, source);
            if (next == null) {
                dismiss(subqueue, transaction);
            } else if (!deadlines.expire(subqueue, next.row)) {
                return group;
            }
        }
    }

    private static @Nullable Group best(ReceiveScope scope, Transaction transaction) {
        Predicate<Subqueue> permitted = scope.permitted();
        return permitted == null
                ? transaction.owner.best(scope.queue())
                : Stream.of(transaction.owner.offers(scope.queue()), scope.queue().offers)
                        .flatMap(groups -> groups.stream()
                                .filter(group -> group.firstSubqueue(permitted) != null)
                                .limit(1))
                        .min(Ranked.BEST_FIRST)
                        .orElse(null);
    }

    private static @Nullable Subqueue subqueueOf(Group group, ReceiveScope scope) {
        if (group.isResting()) {
            return null;
        }
        if (scope.subqueue() == null && scope.permitted() != null) {
            return group.firstSubqueue(scope.permitted());
        }
        return scope.subqueue() == null
                ? group.bestSubqueue()
                : scope.subqueue().isOffered() ? scope.subqueue() : null;
    }

    /** Null if all that the subqueue offers is an EndDialog or Error that this consumer leaves to the broker. */
    private static @Nullable Next next(Subqueue subqueue, Source source) {
        for (int i = 0; i < Subqueue.RECEIVABLE.size(); i++) {
            RowKind rowKind = Subqueue.RECEIVABLE.get(i);
            Row row = subqueue.next(rowKind);
            if (row != null
                    && (source.systemMessages()
                            || subqueue.endpoint == null
                            || (rowKind != RowKind.ERROR
                                    && !row.payload().type().equals(BuiltIns.END_DIALOG)))) {
                return new Next(rowKind, row);
            }
        }
        return null;
    }

    private void dismiss(Subqueue subqueue, Transaction transaction) {
        if (subqueue.group.owner == null) {
            lifecycle.dismiss(requireNonNull(subqueue.endpoint));
        } else {
            // Keep the group locked, since its holder may yet roll back what it received from this dialog.
            locks.pin(subqueue.group, transaction);
            staging.stage(transaction, new Operation.Dismiss(subqueue.id));
        }
    }

    private Received take(int index, Group group, ReceiveScope scope, Request.Receive request, Call call) {
        Transaction transaction = call.transaction();
        shares.requireReceiptRoom(transaction);
        lock(group, call);
        transaction.byStatement |= request.statement();
        boolean apart = Suspects.applyTo(scope.definition(), request.statement());
        Source source = request.sources().get(index);
        int max = Math.min(request.max(), Limits.TRANSACTION_OPERATIONS - transaction.operations.size());
        List<Delivery> messages = new ArrayList<>();
        Subqueue subqueue = null;
        long bytes = 0;
        while (messages.size() < max) {
            // One dialog is emptied before the next begins (RCV-3), but a key's dialogs keep the key's order.
            subqueue = subqueue != null && subqueue.isOffered() && group.info.key() == null
                    ? subqueue
                    : subqueueOf(group, scope);
            if (subqueue == null) {
                break;
            }
            Next next = next(subqueue, source);
            if (next == null) {
                dismiss(subqueue, transaction);
            } else if (!deadlines.expire(subqueue, next.row)) {
                // A batch that failed is repeated message by message, so that the blame falls on the right one.
                if (call.waiter().request instanceof Request.Activate
                        && !messages.isEmpty()
                        && (bytes > Limits.BATCH_BYTES
                                || next.row.deliveries() > 0
                                || messages.get(0).deliveries() > 0)) {
                    break;
                }
                if (!messages.isEmpty()
                        && (!shares.hasReceiptRoom(transaction)
                                || (apart && suspects.keepsApart(scope.queue(), next.row, transaction)))) {
                    break;
                }
                bytes += next.row.payload().lengthBytes();
                messages.add(consume(subqueue, next, scope, call));
            }
        }
        return new Received(index, group.id, messages);
    }

    private void lock(Group group, Call call) {
        if (!group.info.shared()) {
            locks.take(group, call.transaction());
        }
        call.waiter().restOn(Math.max(group.releasedStamp, group.rankOrder));
    }

    private Delivery consume(Subqueue subqueue, Next next, ReceiveScope scope, Call call) {
        staging.stage(call.transaction(), new Operation.Consume(subqueue.id, next.rowKind, next.row.order()));
        call.transaction().tookSuspect |= Suspects.isSuspect(next.row);
        call.waiter().restOn(next.row.order());
        deliveries.note(subqueue, next.rowKind, next.row, call.transaction(), call.waiter());
        return descriptions.of(scope.definition().name(), subqueue, Delivery.Status.READY, next.row, true);
    }
}
