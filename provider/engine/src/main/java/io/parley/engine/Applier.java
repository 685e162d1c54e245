package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Shelf;
import io.parley.engine.log.Trouble;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The only way in which durable state changes: live, and again in recovery. It decides nothing. */
final class Applier {
    /** How many databases' histories are watched. */
    private static final int MAX_TABLES = 1000;

    private final Core core;
    private final Map<Class<?>, Consumer<Change>> handlers = new HashMap<>();

    Applier(Core core) {
        this.core = core;
        on(Change.InstanceCreated.class, change -> {
            core.state.instance = change.instance();
            core.state.name = change.instance();
        });
        on(Change.Started.class, this::started);
        on(Change.PeerSeen.class, change -> core.state.marks.put(change.peer(), change.mark()));
        on(Change.LossAccepted.class, change -> core.state.loss = change);
        on(Change.Renamed.class, change -> core.state.name = change.name());
        on(Change.Defined.class, this::defined);
        on(Change.Dropped.class, this::dropped);
        on(Change.BodyStored.class, this::bodyStored);
        on(Change.BodyContinued.class, change -> core.state.bodies.continued(change));
        on(Change.Receipted.class, change -> core.state.receipts.put(change));
        on(Change.GroupPut.class, this::groupPut);
        on(Change.GroupDeleted.class, this::groupDeleted);
        on(Change.GroupStateSet.class, change -> setState(group(change.group()), change.body()));
        on(Change.GroupTroubled.class, change -> setTrouble(group(change.group()), change.trouble()));
        on(Change.EndpointPut.class, this::endpointPut);
        on(Change.EndpointProgressed.class, this::endpointProgressed);
        on(Change.EndpointDeleted.class, this::endpointDeleted);
        on(Change.RowAdded.class, this::rowAdded);
        on(Change.RowRemoved.class, this::rowRemoved);
        on(Change.ShelfCleared.class, change -> clear(lane(change.lane()), change.shelf()));
        on(Change.RowReturned.class, this::rowReturned);
        on(Change.Prepared.class, this::prepared);
        on(Change.Resolved.class, this::resolved);
        on(Change.FormatRaised.class, change -> core.state.format = change.format());
        on(Change.Delivering.class, change -> core.deliveries.apply(change));
        on(Change.Joined.class, this::joined);
        on(Change.MarkerCommitted.class, this::markerCommitted);
        on(Change.Decided.class, change -> core.state.decided.put(change.branch(), change));
        on(Change.Forgotten.class, change -> core.state.decided.remove(change.branch()));
        on(Change.PlaceTaken.class, this::placeTaken);
        on(Change.PlaceLeft.class, this::placeLeft);
        on(Change.FloorRaised.class, change -> core.state.floors.put(change.instance(), change.stamp()));
        on(Change.SnapshotEnded.class, this::snapshotEnded);
    }

    void apply(Change change) {
        core.state.stamp++;
        requireNonNull(handlers.get(change.getClass())).accept(change);
    }

    private <C extends Change> void on(Class<C> type, Consumer<C> handler) {
        handlers.put(type, change -> handler.accept(type.cast(change)));
    }

    private void started(Change.Started change) {
        core.state.epochs.add(change);
        if (core.state.epochs.size() > History.MAX_EPOCHS) {
            core.state.epochs.remove();
        }
    }

    private void defined(Change.Defined change) {
        Entry entry = change.entry();
        core.state.definedBytes += weight(entry.definition())
                - weight(core.state.catalog.find(
                        entry.database(),
                        entry.definition().kind(),
                        entry.definition().name()));
        core.state.catalog.set(
                entry.database(), entry.definition().kind(), entry.definition().name(), entry);
        if (entry.definition() instanceof Definition.Subscription subscription) {
            core.topics.defined(entry.database(), subscription);
        }
        core.state.lastObjectId = Math.max(core.state.lastObjectId, entry.id());
        core.state.catalogVersion++;
    }

    private void dropped(Change.Dropped change) {
        if (core.state.catalog.find(change.database(), change.kind(), change.name())
                instanceof Definition.Subscription subscription) {
            core.topics.dropped(change.database(), subscription);
        }
        core.state.definedBytes -= weight(core.state.catalog.find(change.database(), change.kind(), change.name()));
        core.state.catalog.set(change.database(), change.kind(), change.name(), null);
        if (change.kind() == Kind.QUEUE) {
            core.deliveries.forget(core.state.queue(change.database(), Kind.QUEUE.key(change.name())));
            core.state.forgetIfDropped(change.database(), change.name());
        }
        core.state.catalogVersion++;
    }

    /** About the heap that an object takes, a compiled selector included. */
    private static long weight(@Nullable Definition definition) {
        String selector = definition instanceof Definition.Subscription subscription ? subscription.selector() : null;
        return definition == null ? 0 : Weights.DEFINITION + (selector == null ? 0 : 30L * selector.length());
    }

    private void bodyStored(Change.BodyStored change) {
        core.host.bodyStored(change.body(), change.content());
    }

    private void groupPut(Change.GroupPut change) {
        Group group = core.state.group(change.group());
        if (!group.info.queue().equals(change.group().queue())) {
            core.quotas.invalidate();
        }
        if (!group.durable) {
            charge(group, change.group(), 1);
        }
        group.info = change.group();
        int failing = group.trouble == null ? 0 : 1;
        group.queue.troubled -= failing;
        group.queue = core.state.queue(group.info.database(), group.info.queue());
        group.queue.troubled += failing;
        group.durable = true;
        if (group.plainLane != null) {
            group.queue.plainGroups.add(group);
        }
        group.rank();
        core.agenda.touch(group);
    }

    private void groupDeleted(Change.GroupDeleted change) {
        Group group = group(change.group());
        setState(group, 0);
        setTrouble(group, null);
        charge(group, group.info, -1);
        group.durable = false;
        Lane lane = group.plainLane;
        if (lane != null) {
            group.queue.plainGroups.remove(group);
            group.queue.sieves.values().forEach(sieve -> sieve.forget(lane));
            core.state.forgetIfDropped(group.info.database(), group.info.queue());
        }
    }

    private void setState(Group group, long body) {
        core.state.bodies.retain(body);
        core.state.bodies.release(group.stateBody);
        group.stateBody = body;
        core.agenda.touch(group);
    }

    private void setTrouble(Group group, @Nullable Trouble trouble) {
        if (trouble != null) {
            core.state.troubled.add(group);
        } else if (group.trouble != null) {
            core.state.troubled.remove(group);
            group.queue.pacing.yielding.remove(group);
            group.yieldStamp = 0;
        }
        int more = (trouble == null ? 0 : 1) - (group.trouble == null ? 0 : 1);
        group.queue.troubled += more;
        group.queue.isolated += group.plainLane != null && group.info.key() == null ? more : 0;
        core.state.textBytes += Weights.of(trouble) - Weights.of(group.trouble);
        group.trouble = trouble;
        group.rank();
        core.agenda.touch(group);
    }

    private void endpointPut(Change.EndpointPut change) {
        EndpointInfo info = change.endpoint();
        Group group = group(info.group());
        Endpoint endpoint = core.state.endpoints.get(info.handle());
        if (endpoint == null) {
            endpoint = new Endpoint(info, group, core.state.typeNames);
            core.state.endpoints.put(info.handle(), endpoint);
            core.state.conversations.put(endpoint.addressee(), endpoint);
            charge(endpoint, 1);
            group.members++;
        } else if (!endpoint.info.group().equals(info.group())) {
            leave(endpoint);
            endpoint.lane.moveTo(group);
            group.members++;
        }
        endpoint.info = info;
        core.agenda.touch(endpoint.lane);
    }

    private void endpointProgressed(Change.EndpointProgressed change) {
        Endpoint endpoint = endpoint(change.handle());
        endpoint.progress = change.progress();
        bind(endpoint, endpoint.state().allowsSend());
        core.agenda.touch(endpoint);
    }

    private void endpointDeleted(Change.EndpointDeleted change) {
        Endpoint endpoint = endpoint(change.handle());
        List.copyOf(endpoint.lane.shelves().keySet()).forEach(shelf -> clear(endpoint.lane, shelf));
        bind(endpoint, false);
        leave(endpoint);
        charge(endpoint, -1);
        core.state.endpoints.remove(endpoint.handle());
        core.state.conversations.remove(endpoint.addressee());
        endpoint.deleted = true;
        core.agenda.touch(endpoint.lane);
    }

    private void leave(Endpoint endpoint) {
        Group group = group(endpoint.info.group());
        group.members--;
        core.agenda.touch(group);
    }

    /** A managed initiator takes its line's messages for as long as it can send. */
    private void bind(Endpoint endpoint, boolean sends) {
        if (endpoint.info.managed() && endpoint.info.initiator()) {
            Line line = core.state.line(endpoint.info.line());
            Line.Lead lead = line.leadOf(endpoint.info.owner());
            if (sends) {
                lead.dialog = endpoint;
                lead.nextHandle = null;
            } else if (lead.dialog == endpoint) {
                lead.dialog = null;
            }
            core.state.dropIfUnused(line);
        }
    }

    private void rowAdded(Change.RowAdded change) {
        Lane lane = lane(change.lane());
        lane.add(change.shelf(), change.row());
        if (change.shelf() == Shelf.READY) {
            lane.group.queue.pacing.lastOrder =
                    Math.max(lane.group.queue.pacing.lastOrder, change.row().order());
        }
        core.state.rows++;
        count(lane, change.shelf(), change.row().payload().lengthBytes(), 1);
        if (lane.endpoint == null) {
            core.selections.added(lane);
        }
        core.state.bodies.retain(change.row().payload().body());
        core.agenda.touch(lane);
    }

    private void rowRemoved(Change.RowRemoved change) {
        Lane lane = lane(change.lane());
        count(lane, change.shelf(), requireNonNull(lane.rows(change.shelf())).lengthOf(change.order()), -1);
        core.state.rows--;
        core.state.bodies.release(lane.remove(change.shelf(), change.order()));
        core.agenda.touch(lane);
    }

    private void rowReturned(Change.RowReturned change) {
        requireNonNull(lane(change.lane()).rows(change.shelf())).countDelivery(change.order());
        core.deliveries.returned(lane(change.lane()), change.order());
    }

    private void clear(Lane lane, Shelf shelf) {
        requireNonNull(lane.rows(shelf)).stream().forEach(row -> {
            core.state.bodies.release(row.payload().body());
            count(lane, shelf, row.payload().lengthBytes(), -1);
        });
        core.state.rows -= lane.size(shelf);
        lane.clear(shelf);
        core.agenda.touch(lane);
    }

    private void prepared(Change.Prepared change) {
        core.state.prepared.put(change.branch(), change);
        Transaction transaction = core.branches.inDoubt(change.branch());
        transaction.login = change.login();
        change.locks().forEach(info -> core.locks.pin(core.state.group(info), transaction));
        change.operations().forEach(operation -> core.staging.stage(transaction, operation));
    }

    private void joined(Change.Joined change) {
        requireNonNull(core.state.prepared.get(change.branch()), "a record names an unknown branch");
        core.state.joined.put(change.branch(), change);
    }

    private void markerCommitted(Change.MarkerCommitted change) {
        UUID identity = change.latest().table().identity();
        core.state.markers.remove(identity);
        core.state.markers.put(identity, change);
        if (core.state.markers.size() > MAX_TABLES) {
            core.state.markers.remove(core.state.markers.keySet().iterator().next());
        }
    }

    private void resolved(Change.Resolved change) {
        core.state.prepared.remove(change.branch());
        core.state.joined.remove(change.branch());
        core.joins.ended(change.branch());
        Transaction transaction = core.branches.inDoubt(change.branch());
        for (UUID id : transaction.lines) {
            Line line = core.state.line(id);
            for (Iterator<Line.Place> places = line.places.iterator(); places.hasNext(); ) {
                Line.Place place = places.next();
                if (change.branch().equals(place.branch)) {
                    place.branch = null;
                    if (!change.committed()) {
                        places.remove();
                        vacate(place.operation);
                    }
                }
            }
            core.state.dropIfUnused(line);
        }
        transaction.unstage(0);
        core.transactions.end(transaction);
    }

    private void placeTaken(Change.PlaceTaken change) {
        Operation operation = change.operation();
        UUID line = requireNonNull(operation.line());
        core.state.line(line).places.add(new Line.Place(operation, change.branch()));
        core.state.bodies.retain(operation.body());
        core.state.stagedBytes += Weights.OPERATION;
        if (change.branch() != null) {
            core.branches.inDoubt(change.branch()).lines.add(line);
        }
        if (operation instanceof Operation.End end) {
            core.state.placedEnds.add(end.handle());
            touch(end.handle());
        }
    }

    private void placeLeft(Change.PlaceLeft change) {
        Line line = core.state.line(change.line());
        vacate(line.places.remove().operation);
        core.state.dropIfUnused(line);
    }

    private void vacate(Operation operation) {
        core.state.bodies.release(operation.body());
        core.state.stagedBytes -= Weights.OPERATION;
        if (operation instanceof Operation.End end) {
            core.state.placedEnds.remove(end.handle());
            touch(end.handle());
        } else if (operation instanceof Operation.Send send) {
            touch(send.handle());
        } else if (operation instanceof Operation.SendManaged send) {
            touch(send.handle());
            core.state.line(send.line()).dialogs().forEach(dialog -> touch(dialog.handle()));
        }
    }

    private void snapshotEnded(Change.SnapshotEnded change) {
        core.state.stamp = change.stamp();
        core.state.lastObjectId = change.lastObjectId();
        core.state.groups.values().forEach(group -> group.releasedStamp = 0);
    }

    private void count(Lane lane, Shelf shelf, int lengthBytes, int sign) {
        core.quotas.count(lane, shelf, lengthBytes, sign);
        Line line = shelf == Shelf.OUTBOUND && sign < 0 && lane.endpoint != null
                ? core.state.lines.get(lane.endpoint.info.line())
                : null;
        if (line != null && line.leads.size() > 1) {
            // The key's next message may be on another login's dialog.
            line.dialogs().forEach(core.agenda::touch);
        }
        requireNonNull(lane.account).add((long) sign * Weights.MESSAGE, (long) sign * lengthBytes);
    }

    private void charge(Group group, GroupInfo info, int sign) {
        core.state.textBytes += sign * Weights.textOf(info);
        if (group.plainLane != null) {
            group.plainLane.account = core.shares.ofQueue(info.database(), info.queue());
            group.plainLane.account.add(sign * (Weights.GROUP + Weights.textOf(info)), 0);
        }
    }

    private void charge(Endpoint endpoint, int sign) {
        core.state.textBytes += sign * Weights.of(endpoint.info.key());
        endpoint.lane.account = core.shares.of(endpoint.info);
        endpoint.lane.account.add(sign * Weights.sideOf(endpoint.info.key()), 0);
    }

    private void touch(UUID handle) {
        Endpoint endpoint = core.state.endpoints.get(handle);
        if (endpoint != null) {
            core.agenda.touch(endpoint.lane);
        }
    }

    private Group group(UUID id) {
        return requireNonNull(core.state.groups.get(id), "a record names an unknown group");
    }

    private Endpoint endpoint(UUID handle) {
        return requireNonNull(core.state.endpoint(handle), "a record names an unknown endpoint");
    }

    private Lane lane(UUID id) {
        return requireNonNull(core.state.lane(id), "a record names an unknown lane");
    }
}
