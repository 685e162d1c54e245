package io.parley.engine;

import io.parley.engine.Requests.Call;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores content in pieces, so that no record, frame or read is large however large a message is. */
final class Bodies {
    private static final byte[] NOTHING = new byte[0];

    private final Core core;
    private long firstOfThisRun;

    Bodies(Core core) {
        this.core = core;
    }

    /** Stores one piece and returns its id. The caller makes something refer to it. */
    long storePiece(byte[] piece) {
        if (piece.length == 0) {
            return 0;
        }
        long body = core.state.stamp + 1;
        core.emit(new Change.BodyStored(body, piece));
        return body;
    }

    /** The same for a non-persistent message: the log gets its id alone. */
    long keepUnlogged(byte[] content) {
        long body = core.state.stamp + 1;
        core.ledger.add(new Change.BodyStored(body, NOTHING));
        core.ledger.count(content.length);
        core.applier.apply(new Change.BodyStored(body, content));
        return body;
    }

    /** Drops the non-persistent messages of earlier runs. */
    void dropUnlogged() {
        firstOfThisRun = core.state.stamp + 1;
        for (Group group : core.state.groups.values()) {
            Rows rows = group.plainLane == null ? null : group.plainLane.rows(Shelf.READY);
            if (rows != null) {
                rows.nonPersistent()
                        .forEach(row -> core.emit(new Change.RowRemoved(group.id, Shelf.READY, row.order())));
            }
        }
    }

    /** As for one that waited behind a branch in doubt. */
    boolean isLost(Payload payload) {
        return payload.nonPersistent() && payload.body() < firstOfThisRun;
    }

    /** Stores content that goes on in pieces that are stored already. */
    long store(byte[] content, List<Long> rest) {
        if (content.length <= Limits.PIECE_BYTES && rest.isEmpty()) {
            return storePiece(content);
        }
        List<Long> pieces = new ArrayList<>();
        for (int at = 0; at < content.length; at += Limits.PIECE_BYTES) {
            pieces.add(storePiece(Arrays.copyOfRange(content, at, Math.min(content.length, at + Limits.PIECE_BYTES))));
        }
        pieces.addAll(rest);
        core.emit(new Change.BodyContinued(pieces.get(0), List.copyOf(pieces.subList(1, pieces.size()))));
        return pieces.get(0);
    }

    long upload(Request.Upload request, Call call) {
        try {
            core.access.send(call.database(), request.target());
        } catch (BrokerException refusal) {
            core.replies.requireLate(request.reply(), request.target(), refusal, call);
        }
        requireRoom();
        if (request.piece().length == 0 || request.piece().length > Limits.PIECE_BYTES) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "A piece must have 1 to " + Limits.PIECE_BYTES + " bytes.");
        }
        long body = storePiece(request.piece());
        core.staging.stage(call.transaction(), new Operation.Piece(body, request.piece().length));
        return body;
    }

    /** The length of a send's whole content, whose other pieces must be the transaction's own. */
    static long lengthOf(Request.Send send, Transaction transaction) {
        long length = send.content().length;
        Set<Long> named = new HashSet<>();
        for (long piece : send.rest()) {
            Integer uploaded = transaction.uploads.get(piece);
            if (uploaded == null || !named.add(piece) || send.content().length == 0) {
                throw new BrokerException(
                        Errors.BAD_ARGUMENT,
                        "The message names a piece twice, or one that its transaction did not upload.");
            }
            length += uploaded;
        }
        return length;
    }

    /** Whether there is room for its destination is for {@link Shares} to say. */
    void requireRoom() {
        BrokerException full = full();
        if (full != null) {
            throw core.shares.refused(full);
        }
    }

    void requireWritable() {
        BrokerException stall = stall();
        if (stall != null) {
            throw stall;
        }
    }

    /** Why no message can be taken now, or null. */
    @Nullable
    BrokerException full() {
        if (core.host.lowOnSpace()) {
            return new BrokerException(
                    Errors.DISK_FULL,
                    "The broker's disk is nearly full, so it takes no new messages. Free some space, or receive what is queued.");
        }
        if (core.shares.freeBytes() < -core.settings.memoryBytes() / 8) {
            return new BrokerException(
                    Errors.LIMIT,
                    "The broker's heap is full, so it takes no new messages. Receive what is queued, or give the JVM more heap.");
        }
        return stall();
    }

    @Nullable
    BrokerException stall() {
        String cause = core.host.storeStall();
        return cause == null
                ? null
                : new BrokerException(
                        Errors.DISK_FULL,
                        "The broker cannot write messages to its disk, so it takes no new ones. " + cause);
    }
}
