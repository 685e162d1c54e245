package io.parley.engine.recovery;

import io.parley.engine.log.Change;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.SendOrder;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.table.RowTable;
import io.parley.engine.table.TypeNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;

/** Durable state as the shortest run of records that rebuilds it. Rows are expanded only as they are read. */
public final class StateSnapshot implements Iterator<Change> {
    private final Iterator<Object> parts;
    private Iterator<? extends Change> part = Collections.emptyIterator();

    private record Shelved(UUID subqueue, RowKind rowKind, RowTable rows) {}

    private StateSnapshot(List<Object> parts) {
        this.parts = parts.iterator();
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
        parts.addAll(state.bodies.continuations());
        for (Group group : state.groups.values()) {
            if (group.durable) {
                add(group, types, parts);
            }
        }
        for (Endpoint endpoint : state.endpoints.values()) {
            if (!endpoint.provisional) {
                parts.add(new Change.EndpointPut(endpoint.info));
                parts.add(new Change.EndpointProgressed(endpoint.handle(), endpoint.progress));
                add(endpoint.subqueue, types, parts);
            }
        }
        parts.addAll(state.prepared.values());
        parts.addAll(state.joined.values());
        parts.addAll(state.markers.values());
        parts.addAll(state.decided.values());
        for (SendOrder sendOrder : state.sendOrders.values()) {
            sendOrder.places.forEach(place -> parts.add(new Change.PlaceTaken(place.branch, place.operation)));
        }
        parts.add(new Change.SnapshotEnded(state.stamp, state.lastObjectId));
        return new StateSnapshot(parts);
    }

    @Override
    public boolean hasNext() {
        return part.hasNext() || parts.hasNext();
    }

    @Override
    public Change next() {
        if (!part.hasNext()) {
            Object next = parts.next();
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

    private static void add(Subqueue subqueue, TypeNames types, List<Object> parts) {
        subqueue.rowsByKind()
                .forEach((rowKind, rows) -> parts.add(new Shelved(subqueue.id, rowKind, rows.copy(types))));
    }
}
