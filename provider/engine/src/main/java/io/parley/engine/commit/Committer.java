package io.parley.engine.commit;

import static java.util.Objects.requireNonNull;

import io.parley.engine.capacity.BodyWriter;
import io.parley.engine.dialog.Initiators;
import io.parley.engine.dialog.Lifecycle;
import io.parley.engine.dialog.Retirement;
import io.parley.engine.group.DeadLetters;
import io.parley.engine.group.Groups;
import io.parley.engine.group.Replies;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.SendOrder;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Ids;
import io.parley.engine.turn.RecordBuffer;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.Origin;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Names;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out committed operations. The state may have changed since an operation was checked, yet it must not fail, so
 * a message with nowhere left to go becomes a dead letter.
 */
public final class Committer {
    private final Host host;
    private final State state;
    private final Turn turn;
    private final RecordBuffer records;
    private final Recorder recorder;
    private final BodyWriter bodyWriter;
    private final Groups groups;
    private final DeadLetters deadLetters;
    private final Lifecycle lifecycle;
    private final Initiators initiators;
    private final Replies replies;
    private final Retirement retirement;
    private final DefinitionEffects effects;
    private final PoisonMessages poisonMessages;

    public Committer(
            Host host,
            State state,
            Turn turn,
            RecordBuffer records,
            Recorder recorder,
            BodyWriter bodyWriter,
            Groups groups,
            DeadLetters deadLetters,
            Lifecycle lifecycle,
            Initiators initiators,
            Replies replies,
            Retirement retirement,
            DefinitionEffects effects,
            PoisonMessages poisonMessages) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.records = records;
        this.recorder = recorder;
        this.bodyWriter = bodyWriter;
        this.groups = groups;
        this.deadLetters = deadLetters;
        this.lifecycle = lifecycle;
        this.initiators = initiators;
        this.replies = replies;
        this.retirement = retirement;
        this.effects = effects;
        this.poisonMessages = poisonMessages;
    }

    /** Commits a transaction's operations. Nobody waits for the disk if all are on non-persistent messages. */
    public void commit(List<Operation> operations, Change.@Nullable Receipted receipt) {
        boolean lazy = true;
        for (int i = 0; lazy && i < operations.size(); i++) {
            lazy = isNonPersistent(operations.get(i));
        }
        records.setLazy(lazy);
        if (receipt != null) {
            recorder.emit(receipt);
        }
        operations.forEach(this::commit);
        records.setLazy(false);
    }

    private boolean isNonPersistent(Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            Subqueue subqueue = state.subqueue(consume.subqueue());
            Row row = subqueue == null ? null : subqueue.find(consume.rowKind(), consume.order());
            return row != null && row.payload().nonPersistent();
        }
        return operation instanceof Operation.Enqueue enqueue
                && enqueue.payload().nonPersistent();
    }

    /** Carries an operation out, or queues it in its {@code SendOrder} if a branch in doubt is ahead of it. */
    public void commit(Operation operation) {
        UUID sendOrder = operation.sendOrder();
        if (sendOrder != null && state.hasPlaces(sendOrder)) {
            recorder.emit(new Change.PlaceTaken(null, operation));
        } else {
            perform(operation);
        }
    }

    /** Carries out the operations that wait in a send order, up to the first whose branch is still in doubt. */
    public void drain(UUID id) {
        SendOrder sendOrder = state.sendOrders.get(id);
        while (sendOrder != null && !sendOrder.places.isEmpty() && sendOrder.places.element().branch == null) {
            Operation operation = sendOrder.places.element().operation;
            recorder.emit(new Change.PlaceLeft(id));
            perform(operation);
        }
    }

    private void perform(Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            consume(consume);
        } else if (operation instanceof Operation.Enqueue enqueue) {
            enqueue(enqueue);
        } else if (operation instanceof Operation.SendManaged send) {
            send(send);
        } else if (operation instanceof Operation.Send send) {
            send(send);
        } else if (operation instanceof Operation.Open open) {
            initiators.open(open.endpoint(), open.group());
        } else if (operation instanceof Operation.End end) {
            with(end.handle(), endpoint -> lifecycle.end(endpoint, end.error(), end.cleanup()));
        } else if (operation instanceof Operation.Close close) {
            with(close.handle(), retirement::close);
        } else if (operation instanceof Operation.Dismiss dismiss) {
            with(dismiss.handle(), lifecycle::dismiss);
        } else if (operation instanceof Operation.Move move) {
            with(move.handle(), endpoint -> move(endpoint, move.group()));
        } else if (operation instanceof Operation.StartTimer timer) {
            with(timer.handle(), endpoint -> recorder.emit(endpoint, endpoint.progress.withTimer(timer.atMillis())));
        } else if (operation instanceof Operation.SetState set) {
            if (groups.put(set.group()) != null) {
                recorder.emit(new Change.GroupStateSet(set.group().id(), set.body()));
            }
        } else if (operation instanceof Operation.Mend mend) {
            poisonMessages.remedy(mend);
        } else if (operation instanceof Operation.MarkImport mark) {
            recorder.emit(new Change.Imported(mark.id(), mark.lines(), turn.nowMillis));
        } else if (!(operation instanceof Operation.Piece)) {
            effects.perform(operation);
        }
    }

    private void with(UUID handle, Consumer<Endpoint> action) {
        Endpoint endpoint = state.endpoint(handle);
        if (endpoint != null) {
            action.accept(endpoint);
        }
    }

    private void consume(Operation.Consume consume) {
        Subqueue subqueue = state.subqueue(consume.subqueue());
        Row row = subqueue == null ? null : subqueue.find(consume.rowKind(), consume.order());
        if (subqueue == null || row == null) {
            return;
        }
        recorder.emit(new Change.RowRemoved(subqueue.id, consume.rowKind(), consume.order()));
        poisonMessages.consumed(subqueue.group, consume.order());
        if (subqueue.endpoint != null) {
            initiators.retain(subqueue.endpoint, RowKind.RETAINED, row.payload(), row.sequence());
            subqueue.endpoint.used(turn.nowMillis);
        }
    }

    private void enqueue(Operation.Enqueue enqueue) {
        if (bodyWriter.isLost(enqueue.payload())) {
            return;
        }
        GroupInfo info = enqueue.group();
        if (info.deadLetterReason() != null && !info.shared()) {
            deadLetters.keepStaged(info, enqueue.payload());
            return;
        }
        Group group = info.deadLetterReason() == null ? groups.put(info) : null;
        if (group == null && (info.deadLetterReason() != null || Names.isTemporary(info.queue()))) {
            replies.keepLate(info.database(), enqueue.payload());
            return;
        }
        if (group == null && Names.isHidden(info.queue())) {
            // Its subscription has gone, and nobody is owed the message.
            return;
        }
        if (group == null) {
            String reason = "Queue '" + info.queue() + "' was dropped before the send committed.";
            deadLetters.keep(
                    info.database(), info.id(), info.key(), reason, Origin.ofQueue(info.queue()), enqueue.payload());
        } else {
            recorder.addRow(
                    requireNonNull(group.plainSubqueue), RowKind.READY, enqueue.payload(), 0, enqueue.priority());
        }
    }

    private void send(Operation.Send send) {
        Endpoint endpoint = state.endpoint(send.handle());
        if (endpoint == null || !takesMessages(endpoint)) {
            String reason = "Dialog " + send.handle() + " ended or failed before the send committed.";
            deadLetters.keep(
                    send.database(),
                    send.handle(),
                    null,
                    reason,
                    endpoint == null ? null : DeadLetters.originOf(endpoint.subqueue, RowKind.OUTBOUND),
                    send.payload());
        } else {
            initiators.send(endpoint, send.payload());
        }
    }

    /** An explicit dialog that can no longer deliver keeps the message until its application ends it (DLG-12). */
    private static boolean takesMessages(Endpoint endpoint) {
        return !endpoint.state().isEnded() && !(endpoint.info.managed() && endpoint.state() == DialogState.ERROR);
    }

    private void send(Operation.SendManaged send) {
        SendOrder sendOrder = state.sendOrders.get(send.sendOrder());
        Endpoint endpoint = sendOrder == null ? null : sendOrder.senderOf(send.owner()).dialog;
        if (endpoint == null) {
            UUID handle = state.endpoints.containsKey(send.handle()) ? host.newId() : send.handle();
            Definition.Service from =
                    state.catalog.service(send.database(), send.dialog().from());
            if (from != null) {
                UUID shared = send.key() == null ? send.sendOrder() : Groups.keyed(send.database(), from, send.key());
                UUID id = send.owner() == null || send.owner().isEmpty() ? shared : Ids.derive(shared, send.owner());
                GroupInfo group = Groups.of(id, send.database(), from, send.key());
                endpoint = initiators.open(
                        initiators.initiator(
                                state.catalog, handle, send.dialog(), group, send.sendOrder(), send.owner()),
                        group);
            }
        }
        if (endpoint == null) {
            String reason = "The service or contract of a message from '"
                    + send.dialog().from() + "' to '" + send.dialog().to() + "' was dropped before the send committed.";
            deadLetters.keep(
                    send.database(),
                    send.sendOrder(),
                    send.key(),
                    reason,
                    new Origin(null, null, send.dialog()),
                    send.payload());
        } else {
            initiators.send(endpoint, send.payload());
        }
    }

    private void move(Endpoint endpoint, GroupInfo group) {
        if (groups.put(group) != null) {
            recorder.emit(new Change.EndpointPut(endpoint.info.withGroup(group.id())));
        }
    }
}
