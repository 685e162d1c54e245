package io.parley.engine.recovery;

import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Progress;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.DialogRecord;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.SendOrder;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.table.Ascending;
import io.parley.engine.table.PackedTable;
import io.parley.engine.table.RowTable;
import io.parley.engine.table.TypeNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Durable state as the shortest run of records that rebuilds it. Rows are expanded only as they are read. */
public final class StateSnapshot implements Iterator<Change> {
    private final Iterator<Object> parts;
    private Iterator<? extends Change> part = Collections.emptyIterator();

    private record Shelved(UUID subqueue, RowKind rowKind, RowTable rows) {}

    /**
     * The parts of the endpoints, oldest first. Only its reader sorts and decodes. A packed group comes just before its
     * endpoint, so that recovery can pack the two as it goes.
     */
    private static final class Endpoints implements Iterator<Object> {
        private final List<Unpacked> unpacked = new ArrayList<>();
        private final PackedTable.Frozen<DialogRecord.Terms> packed;
        private @Nullable Ascending order;
        private Iterator<Object> parts = Collections.emptyIterator();

        private record Unpacked(long serial, List<Object> parts) {}

        Endpoints(State state, TypeNames types) {
            packed = state.packed.freeze();
            for (Endpoint endpoint : state.endpoints.unpacked()) {
                if (!endpoint.provisional) {
                    List<Object> own = new ArrayList<>(3);
                    add(endpoint.info, endpoint.progress, own);
                    add(endpoint.subqueue, types, own);
                    unpacked.add(new Unpacked(endpoint.serial, own));
                }
            }
        }

        @Override
        public boolean hasNext() {
            return parts.hasNext() || order().hasNext();
        }

        @Override
        public Object next() {
            if (!parts.hasNext()) {
                int at = order().nextInt();
                parts = (at < packed.size() ? partsOf(at) : unpacked.get(at - packed.size()).parts).iterator();
            }
            return parts.next();
        }

        private Ascending order() {
            if (order == null) {
                long[] serials = new long[packed.size() + unpacked.size()];
                Arrays.setAll(
                        serials,
                        at -> at < packed.size()
                                ? DialogRecord.serialOf(packed.record(at))
                                : unpacked.get(at - packed.size()).serial);
                order = new Ascending(serials);
            }
            return order;
        }

        private List<Object> partsOf(int slot) {
            DialogRecord dialog = new DialogRecord(packed.record(slot), packed.terms(slot));
            List<Object> own = new ArrayList<>(4);
            if (dialog.group != null) {
                own.add(new Change.GroupPut(dialog.group));
            }
            if (dialog.stateBody != 0) {
                own.add(new Change.GroupStateSet(dialog.info.group(), dialog.stateBody));
            }
            add(dialog.info, dialog.progress, own);
            return own;
        }
    }

    private StateSnapshot(Iterator<Object> parts) {
        this.parts = parts;
    }

    public static Iterator<Change> of(State state, List<Change.Delivering> deliveries) {
        TypeNames types = state.typeNames.copy();
        List<Object> parts = new ArrayList<>();
        parts.add(new Change.InstanceCreated(state.instance));
        if (state.format > 1) {
            parts.add(new Change.FormatRaised(state.format));
        }
        state.catalog.everything().forEach(entry -> parts.add(new Change.Defined(entry)));
        state.floors.forEach((instance, stamp) -> parts.add(new Change.FloorRaised(instance, stamp)));
        parts.add(new Change.Renamed(state.name));
        parts.add(state.loss);
        parts.addAll(state.epochs);
        state.marks.forEach((peer, mark) -> parts.add(new Change.PeerSeen(peer, mark)));
        parts.addAll(state.receipts.all());
        parts.addAll(deliveries);
        parts.addAll(state.paused.values());
        parts.addAll(state.imports.values());
        parts.addAll(state.bodies.continuations());
        for (Group group : state.groups.unpacked()) {
            if (group.durable) {
                add(group, types, parts);
            }
        }
        parts.add(new Endpoints(state, types));
        parts.addAll(state.prepared.values());
        parts.addAll(state.joined.values());
        parts.addAll(state.markers.values());
        parts.addAll(state.decided.values());
        for (SendOrder sendOrder : state.sendOrders.unpacked()) {
            sendOrder.places.forEach(place -> parts.add(new Change.PlaceTaken(place.branch, place.operation)));
        }
        parts.add(new Change.SnapshotEnded(state.stamp, state.lastObjectId));
        return new StateSnapshot(parts.iterator());
    }

    @Override
    public boolean hasNext() {
        return part.hasNext() || parts.hasNext();
    }

    @Override
    public Change next() {
        if (!part.hasNext()) {
            Object next = parts.next();
            if (next instanceof Endpoints endpoints) {
                part = new StateSnapshot(endpoints);
                return next();
            }
            if (!(next instanceof Shelved shelved)) {
                return (Change) next;
            }
            part = shelved.rows.stream()
                    .map(row -> new Change.RowAdded(shelved.subqueue, shelved.rowKind, row))
                    .iterator();
        }
        return part.next();
    }

    private static void add(Group group, TypeNames types, List<Object> parts) {
        parts.add(new Change.GroupPut(group.info));
        if (group.stateBody != 0) {
            parts.add(new Change.GroupStateSet(group.id, group.stateBody));
        }
        if (group.trouble != null) {
            parts.add(new Change.GroupTroubled(group.id, group.trouble));
        }
        if (group.plainSubqueue != null) {
            add(group.plainSubqueue, types, parts);
        }
    }

    private static void add(EndpointInfo info, Progress progress, List<Object> parts) {
        parts.add(new Change.EndpointPut(info));
        parts.add(new Change.EndpointProgressed(info.handle(), progress));
    }

    private static void add(Subqueue subqueue, TypeNames types, List<Object> parts) {
        subqueue.rowsByKind()
                .forEach((rowKind, rows) -> parts.add(new Shelved(subqueue.id, rowKind, rows.copy(types))));
    }
}
