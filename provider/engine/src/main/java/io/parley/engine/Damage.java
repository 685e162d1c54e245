package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A body that fails its checksum costs its own message, and leaves a dead letter that says so (TXN-6). */
final class Damage {
    static final Payload NOTICE = new Payload(0, 0, BuiltIns.LOST);

    private static final Payload NOTHING = new Payload(0, 0, BuiltIns.DEFAULT);
    private static final ErrorBody ERROR =
            new ErrorBody(-Errors.STORAGE, "A message of the dialog was lost to damage on a disk.");

    private final Core core;

    /** The rows of transmission queues that go as notices. A restart finds them again. */
    private final Set<Long> lost = new HashSet<>();

    Damage(Core core) {
        this.core = core;
    }

    boolean isLost(Row row) {
        return !lost.isEmpty() && lost.contains(row.order());
    }

    void found(long piece, String finding) {
        long body = core.state.bodies.firstOf(piece);
        List<Lane> lanes = Stream.concat(
                        core.state.endpoints.values().stream().map(endpoint -> endpoint.lane),
                        core.state.groups.values().stream().flatMap(group -> Stream.ofNullable(group.plainLane)))
                .toList();
        for (Lane lane : core.state.bodies.holds(body) ? lanes : List.<Lane>of()) {
            for (Shelf shelf : List.copyOf(lane.shelves().keySet())) {
                Rows rows = lane.rows(shelf);
                // A row is never older than its body.
                Row row = rows == null
                        ? null
                        : rows.after(body)
                                .filter(each -> each.payload().body() == body)
                                .findFirst()
                                .orElse(null);
                if (row != null && !isLost(row)) {
                    lose(lane, shelf, row, finding);
                }
            }
        }
    }

    /** The far side has sent a notice in place of a message. */
    void noticed(Endpoint endpoint) {
        core.deadLetters.keep(
                endpoint,
                "lost a message to damage on the far side's disk. That side's dead letters say which.",
                NOTHING);
    }

    private void lose(Lane lane, Shelf shelf, Row row, String finding) {
        GroupInfo group = lane.group.info;
        Endpoint endpoint = lane.endpoint;
        core.deadLetters.keep(
                group.database(),
                lane.id,
                group.key(),
                "A message of " + row.payload().lengthBytes() + " bytes, from " + Instant.ofEpochMilli(row.timeMillis())
                        + ", is lost "
                        + (endpoint == null
                                ? "on " + core.topics.describe(group.database(), group.queue())
                                : "as number " + row.sequence() + " of the " + endpoint)
                        + ": " + finding,
                NOTHING);
        boolean managed = endpoint != null && endpoint.info.managed();
        if (managed
                && shelf == Shelf.OUTBOUND
                && !BuiltIns.isSystemType(row.payload().type())) {
            // Its number must still arrive, or those behind it never would.
            core.transmitter.retry(requireNonNull(endpoint));
            lost.add(row.order());
            return;
        }
        core.emit(new Change.RowRemoved(lane.id, shelf, row.order()));
        if (endpoint == null || shelf == Shelf.RETAINED || shelf == Shelf.SENT) {
            return;
        }
        if (!managed || shelf != Shelf.READY) {
            core.lifecycle.breakOff(endpoint, ERROR, ERROR);
            if (shelf == Shelf.OUTBOUND && endpoint.state().isEnded()) {
                core.lifecycle.raise(endpoint, ERROR);
            }
        } else if (endpoint.state() == DialogState.CONVERSING
                && !core.state.instance.equals(endpoint.info.farInstance())) {
            core.lifecycle.append(endpoint, NOTICE, endpoint.state());
        }
    }
}
