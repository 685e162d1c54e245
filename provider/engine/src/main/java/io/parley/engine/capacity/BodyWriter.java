package io.parley.engine.capacity;

import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.Payload;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Group;
import io.parley.engine.state.State;
import io.parley.engine.table.RowTable;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores content in pieces, so that no record, frame or read is large however large a message is. */
public final class BodyWriter {

    private final Host host;

    private final State state;
    private final Recorder recorder;
    private final Shares shares;
    private long firstOfThisRun;

    public BodyWriter(Host host, State state, Recorder recorder, Shares shares) {
        this.host = host;

        this.state = state;
        this.recorder = recorder;
        this.shares = shares;
    }

    /** Stores one piece and returns its id. The caller makes something refer to it. */
    public long storePiece(byte[] piece) {
        if (piece.length == 0) {
            return 0;
        }
        long body = state.stamp + 1;
        recorder.emit(new Change.BodyStored(body, piece));
        return body;
    }

    /** Stores a non-persistent message's content in memory, and logs only its id. */
    public long keepUnlogged(byte[] content) {
        long body = state.stamp + 1;
        recorder.emitUnlogged(new Change.BodyStored(body, content));
        return body;
    }

    /** Drops the non-persistent messages of earlier runs. */
    public void dropUnlogged() {
        firstOfThisRun = state.stamp + 1;
        for (Group group : state.groups.unpacked()) {
            RowTable rows = group.plainSubqueue == null ? null : group.plainSubqueue.rows(RowKind.READY);
            if (rows != null) {
                rows.nonPersistent()
                        .forEach(row -> recorder.emit(new Change.RowRemoved(group.id, RowKind.READY, row.order())));
            }
        }
    }

    /** Whether it is a non-persistent message of an earlier run, such as one that waited behind a branch in doubt. */
    public boolean isLost(Payload payload) {
        return payload.nonPersistent() && payload.body() < firstOfThisRun;
    }

    /** Stores the first piece of a body whose other pieces are stored already. */
    public long store(byte[] content, List<Long> rest) {
        if (content.length <= Limits.PIECE_BYTES && rest.isEmpty()) {
            return storePiece(content);
        }
        List<Long> pieces = new ArrayList<>();
        for (int at = 0; at < content.length; at += Limits.PIECE_BYTES) {
            pieces.add(storePiece(Arrays.copyOfRange(content, at, Math.min(content.length, at + Limits.PIECE_BYTES))));
        }
        pieces.addAll(rest);
        recorder.emit(new Change.BodyContinued(pieces.get(0), List.copyOf(pieces.subList(1, pieces.size()))));
        return pieces.get(0);
    }

    /** Refuses if the instance as a whole is full. {@link Shares} checks the room of each destination. */
    public void requireRoom() {
        BrokerException full = full();
        if (full != null) {
            throw shares.refused(full);
        }
    }

    public void requireWritable() {
        BrokerException stall = stall();
        if (stall != null) {
            throw stall;
        }
    }

    /** Why no message can be taken now, or null. */
    public @Nullable BrokerException full() {
        if (host.lowOnSpace()) {
            return new BrokerException(
                    Errors.DISK_FULL,
                    "The broker's disk is nearly full, so it takes no new messages. Free some space, or receive what is queued.");
        }
        if (shares.isOverfull()) {
            return new BrokerException(
                    Errors.LIMIT,
                    "The broker's heap is full, so it takes no new messages. Receive what is queued, or give the JVM more heap.");
        }
        return stall();
    }

    public @Nullable BrokerException stall() {
        String cause = host.storeStall();
        return cause == null
                ? null
                : new BrokerException(
                        Errors.DISK_FULL,
                        "The broker cannot write messages to its disk, so it takes no new ones. " + cause);
    }

    public Payload store(byte[] content, String type) {
        return new Payload(store(content, List.of()), content.length, type);
    }

    public Payload store(ErrorBody error) {
        return store(error.toContent().encode(), BuiltIns.ERROR);
    }
}
