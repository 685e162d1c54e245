package io.parley.engine.dialog;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Subscribers;
import io.parley.engine.group.DeadLetters;
import io.parley.engine.link.Transmissions;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.table.RowTable;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Errors;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** A body that fails its checksum costs its own message, and leaves a dead letter that says so (TXN-6). */
public final class DamagedMessages {
    public static final Payload NOTICE = new Payload(0, 0, BuiltIns.LOST);

    private static final Payload NOTHING = new Payload(0, 0, BuiltIns.DEFAULT);
    private static final ErrorBody ERROR =
            new ErrorBody(-Errors.STORAGE, "A message of the dialog was lost to damage on a disk.");

    private final State state;
    private final Recorder recorder;
    private final Subscribers subscribers;
    private final DeadLetters deadLetters;
    private final Transmissions transmissions;
    private final Lifecycle lifecycle;

    public DamagedMessages(
            State state,
            Recorder recorder,
            Subscribers subscribers,
            DeadLetters deadLetters,
            Transmissions transmissions,
            Lifecycle lifecycle) {
        this.state = state;
        this.recorder = recorder;
        this.subscribers = subscribers;
        this.deadLetters = deadLetters;
        this.transmissions = transmissions;
        this.lifecycle = lifecycle;
    }

    public void found(long piece, String finding) {
        long body = state.bodies.firstOf(piece);
        List<Subqueue> subqueues = Stream.concat(
                        state.endpoints.unpacked().stream().map(endpoint -> endpoint.subqueue),
                        state.groups.unpacked().stream().flatMap(group -> Stream.ofNullable(group.plainSubqueue)))
                .toList();
        for (Subqueue subqueue : state.bodies.holds(body) ? subqueues : List.<Subqueue>of()) {
            for (RowKind rowKind : List.copyOf(subqueue.rowsByKind().keySet())) {
                RowTable rows = subqueue.rows(rowKind);
                // A row is never older than its body.
                Row row = rows == null
                        ? null
                        : rows.after(body)
                                .filter(each -> each.payload().body() == body)
                                .findFirst()
                                .orElse(null);
                if (row != null && !transmissions.isLost(row)) {
                    lose(subqueue, rowKind, row, finding);
                }
            }
        }
    }

    /** The far side has sent a notice in place of a message that was damaged there. */
    public void noticed(Endpoint endpoint) {
        deadLetters.keep(
                endpoint,
                "lost a message to damage on the far side's disk. That side's dead letters say which.",
                NOTHING);
    }

    private void lose(Subqueue subqueue, RowKind rowKind, Row row, String finding) {
        GroupInfo group = subqueue.group.info;
        Endpoint endpoint = subqueue.endpoint;
        deadLetters.keep(
                group.database(),
                subqueue.id,
                group.key(),
                "A message of " + row.payload().lengthBytes() + " bytes, from " + Instant.ofEpochMilli(row.timeMillis())
                        + ", is lost "
                        + (endpoint == null
                                ? "on " + subscribers.describe(group.database(), group.queue())
                                : "as number " + row.sequence() + " of the " + endpoint)
                        + ": " + finding,
                NOTHING);
        boolean managed = endpoint != null && endpoint.info.managed();
        if (managed
                && rowKind == RowKind.OUTBOUND
                && !BuiltIns.isSystemType(row.payload().type())) {
            // Send a notice under the message's number, or the messages behind it could never be delivered.
            transmissions.retry(requireNonNull(endpoint));
            transmissions.markLost(row);
            return;
        }
        recorder.emit(new Change.RowRemoved(subqueue.id, rowKind, row.order()));
        if (endpoint == null || rowKind == RowKind.RETAINED || rowKind == RowKind.SENT) {
            return;
        }
        if (!managed || rowKind != RowKind.READY) {
            lifecycle.breakOff(endpoint, ERROR, ERROR);
            if (rowKind == RowKind.OUTBOUND && endpoint.state().isEnded()) {
                lifecycle.raise(endpoint, ERROR);
            }
        } else if (endpoint.state() == DialogState.CONVERSING && !state.instance.equals(endpoint.info.farInstance())) {
            lifecycle.append(endpoint, NOTICE, endpoint.state());
        }
    }
}
