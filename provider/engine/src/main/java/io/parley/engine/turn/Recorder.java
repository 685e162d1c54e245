package io.parley.engine.turn;

import io.parley.engine.log.Change;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Invariant;
import java.util.function.Consumer;

/** Logs each change and has it applied. No part changes durable state in any other way. */
public final class Recorder {
    private static final byte[] NOTHING = new byte[0];

    private final State state;
    private final Turn turn;
    private final RecordBuffer records;
    private final Consumer<Change> applier;

    /** @param applier changes the state as a record says */
    public Recorder(State state, Turn turn, RecordBuffer records, Consumer<Change> applier) {
        this.state = state;
        this.turn = turn;
        this.records = records;
        this.applier = applier;
    }

    public void emit(Change change) {
        records.add(change);
        apply(change);
    }

    /** Applies a body whose content the log does not get. */
    public void emitUnlogged(Change.BodyStored body) {
        records.add(new Change.BodyStored(body.body(), NOTHING));
        records.count(body.content().length);
        apply(body);
    }

    public void emit(Endpoint endpoint, Progress progress) {
        emit(new Change.EndpointProgressed(endpoint.handle(), progress));
    }

    public void addRow(Subqueue subqueue, RowKind rowKind, Payload payload, long sequence, int priority) {
        emit(new Change.RowAdded(
                subqueue.id, rowKind, new Row(state.stamp + 1, payload, sequence, turn.nowMillis, priority, 0)));
    }

    public void addRow(Endpoint endpoint, RowKind rowKind, Payload payload, long sequence) {
        addRow(endpoint.subqueue, rowKind, payload, sequence, endpoint.info.priority());
    }

    public void clear(Subqueue subqueue, RowKind rowKind) {
        if (subqueue.size(rowKind) > 0) {
            emit(new Change.RowsCleared(subqueue.id, rowKind));
        }
    }

    /** Stamps number the records, so the log and the state must count each exactly once. */
    private void apply(Change change) {
        long before = state.stamp;
        applier.accept(change);
        Invariant.check(
                state.stamp == before + 1 || change instanceof Change.SnapshotEnded, "applying a record adds no other");
    }
}
