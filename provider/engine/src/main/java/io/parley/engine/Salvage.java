package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.codec.FormatException;
import io.parley.engine.log.Change;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.Branch;
import io.parley.engine.port.Content;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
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
    private static final Set<Shelf> UNDELIVERED = EnumSet.of(Shelf.READY, Shelf.EARLY, Shelf.OUTBOUND);
    private static final String ASTRAY =
            "Salvaged: the record of where it belongs was lost. It may have been received already, or never committed.";

    private final Core core;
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
        core = new Core(host, Settings.DEFAULTS, 1);
        core.nowMillis = nowMillis;
        this.losses = losses;
    }

    public void apply(List<Change> changes) {
        for (Change change : changes) {
            note(change);
            try {
                core.applier.apply(change);
            } catch (RuntimeException e) {
                // It rests on a record that was lost.
                skipped++;
                if (change instanceof Change.Prepared prepared) {
                    brokenBranches.add(prepared.branch());
                }
            }
        }
        core.agenda.forget();
        core.state.bodies.sweep();
    }

    public boolean holds(long body) {
        return core.state.bodies.holds(body);
    }

    /** Takes a body from a file. One that no record has named is kept as a dead letter, if it is a whole message. */
    public void found(long body, byte[] content) {
        highestStamp = Math.max(highestStamp, body);
        if (!holds(body) && !placed.has(body) && isMessage(content)) {
            keep(body, new Payload(body, content.length, BuiltIns.DEFAULT));
        }
        if (holds(body) && !intact.has(body)) {
            intact.add(body);
            core.host.bodyStored(body, content);
        }
    }

    /** Returns the records of the result. */
    public Iterator<Change> finish(boolean lost) {
        recordsLost = lost;
        if (recordsLost) {
            // Without its past runs, every peer sees that this instance lacks history.
            core.state.epochs.clear();
            core.emit(new Change.SnapshotEnded(
                    Math.max(highestStamp, core.state.stamp) + Integer.MAX_VALUE, core.state.lastObjectId));
        }
        // What follows is no part of the last run, of which a peer may have seen more.
        core.history.start();
        if (skipped > 0) {
            losses.accept(skipped + " later records rested on lost ones, and were skipped.");
        }
        if (core.state.instance.equals(State.NO_ID)) {
            losses.accept("The instance's id is lost, and so are the definitions that were stored with it.");
            core.definer.bootstrap();
        }
        for (Branch branch : brokenBranches) {
            losses.accept("XA branch " + branch + " rested on lost records, and is rolled back.");
            core.emit(new Change.Resolved(branch, false));
        }
        List.copyOf(core.state.endpoints.values()).forEach(this::mend);
        List.copyOf(core.state.groups.values()).forEach(this::mend);
        keepStrays();
        core.state.lines.values().forEach(line -> line.places.forEach(place -> blank(place.operation.body())));
        core.state
                .prepared
                .values()
                .forEach(branch -> branch.operations().forEach(operation -> blank(operation.body())));
        disableBrokers();
        core.state.bodies.sweep();
        core.state.bodies.recovered();
        return Snapshot.of(core.state, core.deliveries.records());
    }

    /** How many messages it holds. */
    public long messages() {
        return core.state.rows;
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
            if (core.state.lane(added.lane()) == null) {
                keep(added.shelf(), added.row());
            }
        } else if (change instanceof Change.RowRemoved removed && strays.containsKey(removed.order())) {
            core.state.bodies.release(
                    requireNonNull(strays.remove(removed.order())).body());
        }
    }

    private void keep(Shelf shelf, Row row) {
        if (UNDELIVERED.contains(shelf)
                && !row.payload().nonPersistent()
                && !BuiltIns.isSystemType(row.payload().type())) {
            keep(row.order(), row.payload());
        }
    }

    private void keep(long order, Payload payload) {
        core.state.bodies.retain(payload.body());
        strays.put(order, payload);
    }

    private void keepStrays() {
        List<Payload> whole =
                strays.values().stream().filter(payload -> isWhole(payload)).toList();
        whole.forEach(payload -> core.deadLetters.keep(BuiltIns.DEFAULT_DATABASE, State.NO_ID, null, ASTRAY, payload));
        strays.values().forEach(payload -> core.state.bodies.release(payload.body()));
        if (!whole.isEmpty()) {
            losses.accept(whole.size() + " messages have lost their queue or dialog, and are now in "
                    + BuiltIns.DEAD_LETTERS + ".");
        }
        if (whole.size() < strays.size()) {
            losses.accept(strays.size() - whole.size() + " messages have lost both their place and their body.");
        }
    }

    private void mend(Endpoint endpoint) {
        if (core.state.catalog.database(endpoint.info.database()) == null
                || (core.state.catalog.service(endpoint.info.database(), endpoint.info.service()) == null
                        && recordsLost)) {
            losses.accept("The " + endpoint + " has lost its service, and is removed.");
            evacuate(endpoint.lane);
            core.emit(new Change.EndpointDeleted(endpoint.handle()));
            return;
        }
        boolean gap = recordsLost
                && endpoint.state().allowsSend()
                && (hasGap(endpoint, Shelf.OUTBOUND, endpoint.progress.sent())
                        || hasGap(endpoint, Shelf.READY, endpoint.progress.received()));
        if (gap) {
            losses.accept("The " + endpoint + " has a gap in its messages, and fails.");
        }
        if (dropUnreadable(endpoint.lane, "the " + endpoint) || gap) {
            ErrorBody error = new ErrorBody(-Errors.STORAGE, "A message of the dialog was lost to damage on a disk.");
            core.lifecycle.breakOff(endpoint, error, error);
        }
    }

    private void mend(Group group) {
        String where = "queue '" + group.info.queue() + "' of database '" + group.info.database() + "'"
                + (group.info.key() == null ? "" : ", key '" + group.info.key() + "'");
        if (!isWhole(group.stateBody)) {
            losses.accept("The state of group " + group.id + " is lost, in " + where + ".");
            core.emit(new Change.GroupStateSet(group.id, 0));
        }
        boolean homeless =
                core.state.catalog.database(group.info.database()) == null || core.state.queueOf(group) == null;
        if (group.plainLane != null && homeless && recordsLost) {
            evacuate(group.plainLane);
        }
        if (group.plainLane != null) {
            dropUnreadable(group.plainLane, where);
        }
        if (homeless && group.durable && group.members == 0 && recordsLost) {
            core.emit(new Change.GroupDeleted(group.id));
        }
    }

    private void evacuate(Lane lane) {
        for (Shelf shelf : List.copyOf(lane.shelves().keySet())) {
            lane.list(shelf).forEach(row -> keep(shelf, row));
            core.clear(lane, shelf);
        }
    }

    private boolean dropUnreadable(Lane lane, String where) {
        List<Change> removals = new ArrayList<>();
        lane.shelves()
                .forEach((shelf, rows) -> rows.stream()
                        .filter(row -> !row.payload().nonPersistent() && !isWhole(row.payload()))
                        .forEach(row -> {
                            losses.accept("A message of " + row.payload().lengthBytes() + " bytes, from "
                                    + Instant.ofEpochMilli(row.timeMillis()) + ", is lost in " + where + ".");
                            removals.add(new Change.RowRemoved(lane.id, shelf, row.order()));
                        }));
        removals.forEach(core::emit);
        return !removals.isEmpty();
    }

    /** A prepared branch has promised its messages, so they arrive, though empty. */
    private void blank(long body) {
        if (!isWhole(body)) {
            losses.accept("A message that waits for an XA outcome has lost its body, and will arrive empty.");
            core.state.bodies.pieces(body).forEach(piece -> core.host.bodyStored(piece, new byte[0]));
        }
    }

    private void disableBrokers() {
        for (Entry entry : core.state.catalog.entries(Catalog.INSTANCE, Kind.DATABASE)) {
            Definition.Database database = (Definition.Database) entry.definition();
            String key = Kind.DATABASE.key(database.name());
            if (!Set.of(BuiltIns.MASTER, BuiltIns.MSDB).contains(key)
                    || !core.state.endpointsOf(key, any -> true).isEmpty()) {
                core.emit(new Change.Defined(entry.with(database.with(database.broker(), false))));
            }
        }
    }

    /** The record that names a large message's other pieces may be lost too. */
    private boolean isWhole(Payload payload) {
        return isWhole(payload.body())
                && (payload.lengthBytes() <= Limits.PIECE_BYTES
                        || !core.state.bodies.rest(payload.body()).isEmpty());
    }

    /** Whether its stored messages skip a number. */
    private static boolean hasGap(Endpoint endpoint, Shelf shelf, long next) {
        List<Row> rows = endpoint.lane.list(shelf).stream()
                .filter(row -> !row.payload().type().equals(BuiltIns.ERROR))
                .toList();
        return !rows.isEmpty() && rows.get(0).sequence() + rows.size() != next;
    }

    private boolean isWhole(long body) {
        return core.state.bodies.pieces(body).stream().allMatch(intact::has);
    }

    /** A piece of full size may be the start of a longer one. */
    private static boolean isMessage(byte[] content) {
        try {
            Content.decode(content);
            return content.length < Limits.PIECE_BYTES;
        } catch (FormatException e) {
            return false;
        }
    }
}
