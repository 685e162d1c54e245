package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.host.EngineSettings;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.recovery.StateSnapshot;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.Subqueue;
import io.parley.engine.table.Ids;
import io.parley.engine.table.References;
import io.parley.protocol.Branch;
import io.parley.protocol.Content;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Rebuilds an instance from what is left of its records and bodies, with its brokers disabled, and says what is lost.
 * Give it the records, then the bodies that it wants, then finish. Not thread-safe.
 */
public final class Salvage {
    private static final Set<RowKind> UNDELIVERED = EnumSet.of(RowKind.READY, RowKind.EARLY, RowKind.OUTBOUND);
    private static final String ASTRAY =
            "Salvaged: the record of where it belongs was lost. It may have been received already, or never committed.";

    private final Wiring parts;
    private final Consumer<String> losses;
    private final References intact = new References();
    private final References placed = new References();
    private final Map<Long, Payload> strays = new TreeMap<>();
    private final Set<Branch> brokenBranches = new HashSet<>();
    private long highestStamp;
    private long skipped;
    private boolean recordsLost;

    /** The host is asked only for ids, and to store and free bodies. */
    public Salvage(Host host, long nowMillis, Consumer<String> losses) {
        parts = new Wiring(host, EngineSettings.DEFAULTS, 1);
        parts.turn.nowMillis = nowMillis;
        this.losses = losses;
    }

    public void apply(List<Change> changes) {
        for (Change change : changes) {
            note(change);
            try {
                parts.applier.apply(change);
            } catch (RuntimeException e) {
                // The record depends on an earlier one that was lost.
                skipped++;
                if (change instanceof Change.Prepared prepared) {
                    brokenBranches.add(prepared.branch());
                }
            }
        }
        parts.agenda.forget();
        parts.state.bodies.sweep();
    }

    public boolean holds(long body) {
        return parts.state.bodies.holds(body);
    }

    /** Takes a body from a file. One that no record has named is kept as a dead letter, if it is a whole message. */
    public void found(long body, byte[] content) {
        highestStamp = Math.max(highestStamp, body);
        if (!holds(body) && !placed.has(body) && isMessage(content)) {
            keep(body, new Payload(body, content.length, BuiltIns.DEFAULT));
        }
        if (holds(body) && !intact.has(body)) {
            intact.add(body);
            parts.host.bodyStored(body, content);
        }
    }

    /** Returns the records of the result. */
    public Iterator<Change> finish(boolean lost) {
        recordsLost = lost;
        if (recordsLost) {
            // Forgetting the earlier runs makes every peer see that this instance has lost history.
            parts.state.epochs.clear();
            parts.recorder.emit(new Change.SnapshotEnded(
                    Math.max(highestStamp, parts.state.stamp) + Integer.MAX_VALUE, parts.state.lastObjectId));
        }
        // Start a new epoch, since a peer may have seen more of the last run than was salvaged.
        parts.epochs.start();
        if (skipped > 0) {
            losses.accept(skipped + " later records rested on lost ones, and were skipped.");
        }
        if (parts.state.instance.equals(Ids.NO_ID)) {
            losses.accept("The instance's id is lost, and so are the definitions that were stored with it.");
            parts.definitions.bootstrap();
        }
        for (Branch branch : brokenBranches) {
            losses.accept("XA branch " + branch + " rested on lost records, and is rolled back.");
            parts.recorder.emit(new Change.Resolved(branch, false));
        }
        List.copyOf(parts.state.endpoints.unpacked()).forEach(this::mend);
        List.copyOf(parts.state.groups.unpacked()).forEach(this::mend);
        keepStrays();
        parts.state
                .sendOrders
                .unpacked()
                .forEach(sendOrder -> sendOrder.places.forEach(place -> blank(place.operation.body())));
        parts.state
                .prepared
                .values()
                .forEach(branch -> branch.operations().forEach(operation -> blank(operation.body())));
        disableBrokers();
        parts.state.bodies.sweep();
        parts.state.bodies.recovered();
        return StateSnapshot.of(parts.state, parts.deliveries.records());
    }

    /** How many messages it holds. */
    public long messages() {
        return parts.state.rows;
    }

    private void note(Change change) {
        if (change instanceof Change.BodyStored stored) {
            intact.add(stored.body());
            highestStamp = Math.max(highestStamp, stored.body());
        } else if (change instanceof Change.BodyContinued continued) {
            continued.rest().forEach(placed::add);
        } else if (change instanceof Change.RowAdded added) {
            highestStamp = Math.max(highestStamp, added.row().order());
            placed.add(added.row().payload().body());
            if (parts.state.subqueue(added.subqueue()) == null) {
                keep(added.rowKind(), added.row());
            }
        } else if (change instanceof Change.RowRemoved removed && strays.containsKey(removed.order())) {
            parts.state.bodies.release(
                    requireNonNull(strays.remove(removed.order())).body());
        }
    }

    private void keep(RowKind rowKind, Row row) {
        if (UNDELIVERED.contains(rowKind)
                && !row.payload().nonPersistent()
                && !BuiltIns.isSystemType(row.payload().type())) {
            keep(row.order(), row.payload());
        }
    }

    private void keep(long order, Payload payload) {
        parts.state.bodies.retain(payload.body());
        strays.put(order, payload);
    }

    private void keepStrays() {
        List<Payload> whole =
                strays.values().stream().filter(payload -> isWhole(payload)).toList();
        whole.forEach(payload -> parts.deadLetters.keep(BuiltIns.DEFAULT_DATABASE, Ids.NO_ID, null, ASTRAY, payload));
        strays.values().forEach(payload -> parts.state.bodies.release(payload.body()));
        if (!whole.isEmpty()) {
            losses.accept(whole.size() + " messages have lost their queue or dialog, and are now in "
                    + BuiltIns.DEAD_LETTERS + ".");
        }
        if (whole.size() < strays.size()) {
            losses.accept(strays.size() - whole.size() + " messages have lost both their place and their body.");
        }
    }

    private void mend(Endpoint endpoint) {
        if (parts.state.catalog.database(endpoint.info.database()) == null
                || (parts.state.catalog.service(endpoint.info.database(), endpoint.info.service()) == null
                        && recordsLost)) {
            losses.accept("The " + endpoint + " has lost its service, and is removed.");
            evacuate(endpoint.subqueue);
            parts.recorder.emit(new Change.EndpointDeleted(endpoint.handle()));
            return;
        }
        boolean gap = recordsLost
                && endpoint.state().allowsSend()
                && (hasGap(endpoint, RowKind.OUTBOUND, endpoint.progress.sent())
                        || hasGap(endpoint, RowKind.READY, endpoint.progress.received()));
        if (gap) {
            losses.accept("The " + endpoint + " has a gap in its messages, and fails.");
        }
        if (dropUnreadable(endpoint.subqueue, "the " + endpoint) || gap) {
            ErrorBody error = new ErrorBody(-Errors.STORAGE, "A message of the dialog was lost to damage on a disk.");
            parts.lifecycle.breakOff(endpoint, error, error);
        }
    }

    private void mend(Group group) {
        String where = "queue '" + group.info.queue() + "' of database '" + group.info.database() + "'"
                + (group.info.key() == null ? "" : ", key '" + group.info.key() + "'");
        if (!isWhole(group.stateBody)) {
            losses.accept("The state of group " + group.id + " is lost, in " + where + ".");
            parts.recorder.emit(new Change.GroupStateSet(group.id, 0));
        }
        boolean homeless =
                parts.state.catalog.database(group.info.database()) == null || parts.state.queueOf(group) == null;
        if (group.plainSubqueue != null && homeless && recordsLost) {
            evacuate(group.plainSubqueue);
        }
        if (group.plainSubqueue != null) {
            dropUnreadable(group.plainSubqueue, where);
        }
        if (homeless && group.durable && group.members == 0 && recordsLost) {
            parts.recorder.emit(new Change.GroupDeleted(group.id));
        }
    }

    private void evacuate(Subqueue subqueue) {
        for (RowKind rowKind : List.copyOf(subqueue.rowsByKind().keySet())) {
            subqueue.list(rowKind).forEach(row -> keep(rowKind, row));
            parts.recorder.clear(subqueue, rowKind);
        }
    }

    private boolean dropUnreadable(Subqueue subqueue, String where) {
        List<Change> removals = new ArrayList<>();
        subqueue.rowsByKind()
                .forEach((rowKind, rows) -> rows.stream()
                        .filter(row -> !row.payload().nonPersistent() && !isWhole(row.payload()))
                        .forEach(row -> {
                            losses.accept("A message of " + row.payload().lengthBytes() + " bytes, from "
                                    + Instant.ofEpochMilli(row.timeMillis()) + ", is lost in " + where + ".");
                            removals.add(new Change.RowRemoved(subqueue.id, rowKind, row.order()));
                        }));
        removals.forEach(parts.recorder::emit);
        return !removals.isEmpty();
    }

    /** Replaces a damaged body with an empty one: a prepared branch has promised its messages, so they must arrive. */
    private void blank(long body) {
        if (!isWhole(body)) {
            losses.accept("A message that waits for an XA outcome has lost its body, and will arrive empty.");
            parts.state.bodies.pieces(body).forEach(piece -> parts.host.bodyStored(piece, new byte[0]));
        }
    }

    private void disableBrokers() {
        for (Entry entry : parts.state.catalog.entries(Catalog.INSTANCE, Kind.DATABASE)) {
            Definition.Database database = (Definition.Database) entry.definition();
            String key = Kind.DATABASE.key(database.name());
            if (!Set.of(BuiltIns.MASTER, BuiltIns.MSDB).contains(key)
                    || !parts.state.endpointsOf(key, any -> true).isEmpty()) {
                parts.recorder.emit(new Change.Defined(entry.with(database.with(database.broker(), false))));
            }
        }
    }

    /** The record that names a large message's other pieces may be lost too. */
    private boolean isWhole(Payload payload) {
        return isWhole(payload.body())
                && (payload.lengthBytes() <= Limits.PIECE_BYTES
                        || !parts.state.bodies.rest(payload.body()).isEmpty());
    }

    /** Whether its stored messages skip a number. */
    private static boolean hasGap(Endpoint endpoint, RowKind rowKind, long next) {
        List<Row> rows = endpoint.subqueue.list(rowKind).stream()
                .filter(row -> !row.payload().type().equals(BuiltIns.ERROR))
                .toList();
        return !rows.isEmpty() && rows.get(0).sequence() + rows.size() != next;
    }

    private boolean isWhole(long body) {
        return parts.state.bodies.pieces(body).stream().allMatch(intact::has);
    }

    /** Whether the content is a whole message. A piece of full size may be only the start of a longer one. */
    private static boolean isMessage(byte[] content) {
        try {
            Content.decode(content);
            return content.length < Limits.PIECE_BYTES;
        } catch (FormatException e) {
            return false;
        }
    }
}
