package io.parley.engine.dialog;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Tracer;
import io.parley.engine.group.Groups;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.DerivedIds;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.DialogSpec;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Opens dialogs, and puts committed messages in their transmission queues. */
public final class Initiators {
    private final Host host;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Tracer trace;
    private final Groups groups;
    private final Lifecycle lifecycle;
    public final DerivedIds derived = new DerivedIds();

    public Initiators(
            Host host, State state, Turn turn, Recorder recorder, Tracer trace, Groups groups, Lifecycle lifecycle) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.trace = trace;
        this.groups = groups;
        this.lifecycle = lifecycle;
    }

    /** @param sendOrder the key's send order if the dialog is managed */
    public EndpointInfo initiator(
            Catalog catalog,
            UUID handle,
            DialogSpec dialog,
            GroupInfo group,
            @Nullable UUID sendOrder,
            @Nullable String owner) {
        return new EndpointInfo(
                handle,
                host.newId(),
                true,
                group.database(),
                dialog.from(),
                dialog.contract(),
                dialog.to(),
                dialog.toBroker(),
                null,
                group.id(),
                Priorities.level(catalog, group.database(), dialog.contract(), dialog.from(), dialog.to()),
                turn.nowMillis + 1000L * dialog.lifetimeSeconds(),
                sendOrder == null ? handle : sendOrder,
                sendOrder != null,
                sendOrder == null ? null : group.key(),
                dialog.encrypted(),
                null,
                owner);
    }

    public UUID sendOrderOf(String database, DialogSpec dialog, @Nullable String key, String scope) {
        return derived.of(
                database,
                dialog.from(),
                dialog.to(),
                dialog.toBroker(),
                dialog.contract(),
                dialog.lifetimeSeconds(),
                dialog.encrypted(),
                key,
                key == null ? scope : null);
    }

    public void send(Endpoint endpoint, Payload payload) {
        trace.conversation("SEND Message", endpoint);
        retain(endpoint, RowKind.SENT, payload, endpoint.progress.sent());
        boolean first = endpoint.state() == DialogState.STARTED_OUTBOUND;
        lifecycle.append(endpoint, payload, first ? DialogState.CONVERSING : endpoint.state());
        endpoint.used(turn.nowMillis);
    }

    public void retain(Endpoint endpoint, RowKind rowKind, Payload payload, long sequence) {
        Definition.Queue queue = state.queueOf(endpoint.subqueue.group);
        if (queue != null && queue.retention()) {
            recorder.addRow(endpoint, rowKind, payload, sequence);
        }
    }

    public @Nullable Endpoint open(EndpointInfo info, GroupInfo group) {
        if (state.catalog.contract(info.database(), info.contract()) == null || groups.put(group) == null) {
            return null;
        }
        recorder.emit(new Change.EndpointPut(info));
        Endpoint endpoint = requireNonNull(state.endpoint(info.handle()));
        trace.conversation("BEGIN DIALOG", endpoint);
        trace.conversation("Dialog Created", endpoint);
        return endpoint;
    }
}
