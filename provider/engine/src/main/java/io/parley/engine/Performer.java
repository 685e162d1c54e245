package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Names;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out committed operations. The world may have changed since one was checked, and still it cannot fail: a
 * message with nowhere left to go becomes a dead letter.
 */
final class Performer {
    private final Core core;

    Performer(Core core) {
        this.core = core;
    }

    /** Commits a transaction's operations. Nobody waits for the disk if all are on non-persistent messages. */
    void commit(List<Operation> operations) {
        boolean lazy = true;
        for (int i = 0; lazy && i < operations.size(); i++) {
            lazy = isNonPersistent(operations.get(i));
        }
        core.ledger.setLazy(lazy);
        operations.forEach(this::commit);
        core.ledger.setLazy(false);
    }

    private boolean isNonPersistent(Operation operation) {
        if (operation instanceof Operation.Consume consume) {
            Lane lane = core.state.lane(consume.lane());
            Row row = lane == null ? null : lane.find(consume.shelf(), consume.order());
            return row != null && row.payload().nonPersistent();
        }
        return operation instanceof Operation.Enqueue enqueue
                && enqueue.payload().nonPersistent();
    }

    /** Carries an operation out, or puts it in line behind a branch that is in doubt. */
    void commit(Operation operation) {
        UUID line = operation.line();
        if (line != null && core.state.hasPlaces(line)) {
            core.emit(new Change.PlaceTaken(null, operation));
        } else {
            perform(operation);
        }
    }

    /** Carries out the places of a line, up to the first that is in doubt. */
    void drain(UUID id) {
        Line line = core.state.lines.get(id);
        while (line != null && !line.places.isEmpty() && line.places.element().branch == null) {
            Operation operation = line.places.element().operation;
            core.emit(new Change.PlaceLeft(id));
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
            open(open.endpoint(), open.group());
        } else if (operation instanceof Operation.End end) {
            with(end.handle(), endpoint -> core.lifecycle.end(endpoint, end.error(), end.cleanup()));
        } else if (operation instanceof Operation.Close close) {
            with(close.handle(), core.retirement::close);
        } else if (operation instanceof Operation.Dismiss dismiss) {
            with(dismiss.handle(), core.lifecycle::dismiss);
        } else if (operation instanceof Operation.Move move) {
            with(move.handle(), endpoint -> move(endpoint, move.group()));
        } else if (operation instanceof Operation.StartTimer timer) {
            with(timer.handle(), endpoint -> core.emit(endpoint, endpoint.progress.withTimer(timer.atMillis())));
        } else if (operation instanceof Operation.SetState set) {
            if (core.groups.put(set.group()) != null) {
                core.emit(new Change.GroupStateSet(set.group().id(), set.body()));
            }
        } else if (operation instanceof Operation.Mend mend) {
            core.poison.remedy(mend);
        } else if (!(operation instanceof Operation.Piece)) {
            core.effects.perform(operation);
        }
    }

    private void with(UUID handle, Consumer<Endpoint> action) {
        Endpoint endpoint = core.state.endpoint(handle);
        if (endpoint != null) {
            action.accept(endpoint);
        }
    }

    private void consume(Operation.Consume consume) {
        Lane lane = core.state.lane(consume.lane());
        Row row = lane == null ? null : lane.find(consume.shelf(), consume.order());
        if (lane == null || row == null) {
            return;
        }
        core.emit(new Change.RowRemoved(lane.id, consume.shelf(), consume.order()));
        core.poison.consumed(lane.group, consume.order());
        if (lane.endpoint != null) {
            retain(lane.endpoint, Shelf.RETAINED, row.payload(), row.sequence());
            core.retirement.used(lane.endpoint);
        }
    }

    private void enqueue(Operation.Enqueue enqueue) {
        if (core.bodies.isLost(enqueue.payload())) {
            return;
        }
        GroupInfo info = enqueue.group();
        Group group = info.deadLetterReason() == null ? core.groups.put(info) : null;
        if (group == null && (info.deadLetterReason() != null || Names.isTemporary(info.queue()))) {
            core.replies.keepLate(info.database(), enqueue.payload());
            return;
        }
        if (group == null && Names.isHidden(info.queue())) {
            // Its subscription has gone, and nobody is owed the message.
            return;
        }
        if (group == null) {
            String reason = "Queue '" + info.queue() + "' was dropped before the send committed.";
            core.deadLetters.keep(info.database(), info.id(), info.key(), reason, enqueue.payload());
        } else {
            core.addRow(requireNonNull(group.plainLane), Shelf.READY, enqueue.payload(), 0, enqueue.priority());
        }
    }

    private void send(Operation.Send send) {
        Endpoint endpoint = core.state.endpoint(send.handle());
        if (endpoint == null || !takesMessages(endpoint)) {
            String reason = "Dialog " + send.handle() + " ended or failed before the send committed.";
            core.deadLetters.keep(send.database(), send.handle(), null, reason, send.payload());
        } else {
            send(endpoint, send.payload());
        }
    }

    /** An explicit dialog that can no longer deliver keeps the message until its application ends it (DLG-12). */
    private static boolean takesMessages(Endpoint endpoint) {
        return !endpoint.state().isEnded() && !(endpoint.info.managed() && endpoint.state() == DialogState.ERROR);
    }

    private void send(Operation.SendManaged send) {
        Line line = core.state.lines.get(send.line());
        Endpoint endpoint = line == null ? null : line.leadOf(send.owner()).dialog;
        if (endpoint == null) {
            UUID handle = core.state.endpoints.containsKey(send.handle()) ? core.host.newId() : send.handle();
            Definition.Service from =
                    core.state.catalog.service(send.database(), send.dialog().from());
            if (from != null) {
                UUID shared = send.key() == null ? send.line() : Groups.keyed(send.database(), from, send.key());
                UUID id = send.owner() == null || send.owner().isEmpty() ? shared : State.derive(shared, send.owner());
                GroupInfo group = Groups.of(id, send.database(), from, send.key());
                endpoint = open(
                        core.conversations.initiator(
                                core.state.catalog, handle, send.dialog(), group, send.line(), send.owner()),
                        group);
            }
        }
        if (endpoint == null) {
            String reason = "The service or contract of a message from '"
                    + send.dialog().from() + "' to '" + send.dialog().to() + "' was dropped before the send committed.";
            core.deadLetters.keep(send.database(), send.line(), send.key(), reason, send.payload());
        } else {
            send(endpoint, send.payload());
        }
    }

    void send(Endpoint endpoint, Payload payload) {
        core.trace.conversation("SEND Message", endpoint);
        retain(endpoint, Shelf.SENT, payload, endpoint.progress.sent());
        boolean first = endpoint.state() == DialogState.STARTED_OUTBOUND;
        core.lifecycle.append(endpoint, payload, first ? DialogState.CONVERSING : endpoint.state());
        core.retirement.used(endpoint);
    }

    private void retain(Endpoint endpoint, Shelf shelf, Payload payload, long sequence) {
        Definition.Queue queue = core.state.queueOf(endpoint.lane.group);
        if (queue != null && queue.retention()) {
            core.addRow(endpoint, shelf, payload, sequence);
        }
    }

    @Nullable
    Endpoint open(EndpointInfo info, GroupInfo group) {
        if (core.state.catalog.contract(info.database(), info.contract()) == null || core.groups.put(group) == null) {
            return null;
        }
        core.emit(new Change.EndpointPut(info));
        Endpoint endpoint = requireNonNull(core.state.endpoint(info.handle()));
        core.trace.conversation("BEGIN DIALOG", endpoint);
        core.trace.conversation("Dialog Created", endpoint);
        return endpoint;
    }

    private void move(Endpoint endpoint, GroupInfo group) {
        if (core.groups.put(group) != null) {
            core.emit(new Change.EndpointPut(endpoint.info.withGroup(group.id())));
        }
    }
}
