package io.parley.engine.recovery;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Subscribers;
import io.parley.engine.capacity.Quotas;
import io.parley.engine.capacity.Shares;
import io.parley.engine.group.Locks;
import io.parley.engine.group.Staging;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.log.RowKind;
import io.parley.engine.log.Trouble;
import io.parley.engine.queue.Selections;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.SendOrder;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.table.Weights;
import io.parley.engine.transaction.Branches;
import io.parley.engine.transaction.Deliveries;
import io.parley.engine.transaction.JoinedCommits;
import io.parley.engine.transaction.Transactions;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Epochs;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The only way in which durable state changes: live, and again in recovery. It decides nothing. */
public final class Applier {
    /** The most imports, and the most marker tables (one for each application database), that are remembered. */
    private static final int MAX_REMEMBERED = 1000;

    private final Host host;
    private final State state;
    private final Agenda agenda;
    private final Subscribers subscribers;
    private final Shares shares;
    private final Locks locks;
    private final Quotas quotas;
    private final Staging staging;
    private final Selections selections;
    private final Transactions transactions;
    private final Branches branches;
    private final JoinedCommits joinedCommits;
    private final Deliveries deliveries;
    private final Map<Class<?>, Consumer<Change>> handlers = new HashMap<>();

    public Applier(
            Host host,
            State state,
            Agenda agenda,
            Subscribers subscribers,
            Shares shares,
            Locks locks,
            Quotas quotas,
            Staging staging,
            Selections selections,
            Transactions transactions,
            Branches branches,
            JoinedCommits joinedCommits,
            Deliveries deliveries) {
        this.host = host;
        this.state = state;
        this.agenda = agenda;
        this.subscribers = subscribers;
        this.shares = shares;
        this.locks = locks;
        this.quotas = quotas;
        this.staging = staging;
        this.selections = selections;
        this.transactions = transactions;
        this.branches = branches;
        this.joinedCommits = joinedCommits;
        this.deliveries = deliveries;
        on(Change.InstanceCreated.class, change -> {
            state.instance = change.instance();
            state.name = change.instance();
        });
        on(Change.Started.class, this::started);
        on(Change.PeerSeen.class, change -> state.marks.put(change.peer(), change.mark()));
        on(Change.LossAccepted.class, change -> state.loss = change);
        on(Change.Renamed.class, change -> state.name = change.name());
        on(Change.Defined.class, this::defined);
        on(Change.Dropped.class, this::dropped);
        on(Change.BodyStored.class, this::bodyStored);
        on(Change.BodyContinued.class, change -> state.bodies.continued(change));
        on(Change.Receipted.class, change -> state.receipts.put(change));
        on(Change.GroupPut.class, this::groupPut);
        on(Change.GroupDeleted.class, this::groupDeleted);
        on(Change.GroupStateSet.class, change -> setState(group(change.group()), change.body()));
        on(Change.GroupTroubled.class, change -> setTrouble(group(change.group()), change.trouble()));
        on(Change.EndpointPut.class, this::endpointPut);
        on(Change.EndpointProgressed.class, this::endpointProgressed);
        on(Change.EndpointDeleted.class, this::endpointDeleted);
        on(Change.RowAdded.class, this::rowAdded);
        on(Change.RowRemoved.class, this::rowRemoved);
        on(Change.RowsCleared.class, change -> clear(subqueue(change.subqueue()), change.rowKind()));
        on(Change.RowReturned.class, this::rowReturned);
        on(Change.Prepared.class, this::prepared);
        on(Change.Resolved.class, this::resolved);
        on(Change.FormatRaised.class, change -> state.format = change.format());
        on(Change.Delivering.class, change -> deliveries.apply(change));
        on(Change.Joined.class, this::joined);
        on(
                Change.MarkerCommitted.class,
                change -> remember(state.markers, change.latest().table().identity(), change));
        on(Change.Imported.class, change -> remember(state.imports, change.id(), change));
        on(
                Change.Paused.class,
                change -> state.paused.compute(
                        state.queue(change.database(), change.queue()), (any, was) -> change.paused() ? change : null));
        on(Change.Decided.class, change -> state.decided.put(change.branch(), change));
        on(Change.Forgotten.class, change -> state.decided.remove(change.branch()));
        on(Change.PlaceTaken.class, this::placeTaken);
        on(Change.PlaceLeft.class, this::placeLeft);
        on(Change.FloorRaised.class, change -> state.floors.put(change.instance(), change.stamp()));
        on(Change.SnapshotEnded.class, this::snapshotEnded);
    }

    public void apply(Change change) {
        state.stamp++;
        requireNonNull(handlers.get(change.getClass())).accept(change);
    }

    private <C extends Change> void on(Class<C> type, Consumer<C> handler) {
        handlers.put(type, change -> handler.accept(type.cast(change)));
    }

    private void started(Change.Started change) {
        state.epochs.add(change);
        if (state.epochs.size() > Epochs.MAX_EPOCHS) {
            state.epochs.remove();
        }
    }

    private void defined(Change.Defined change) {
        Entry entry = change.entry();
        state.definedBytes += weight(entry.definition())
                - weight(state.catalog.find(
                        entry.database(),
                        entry.definition().kind(),
                        entry.definition().name()));
        state.catalog.set(
                entry.database(), entry.definition().kind(), entry.definition().name(), entry);
        if (entry.definition() instanceof Definition.Subscription subscription) {
            subscribers.defined(entry.database(), subscription);
        }
        state.lastObjectId = Math.max(state.lastObjectId, entry.id());
        state.catalogVersion++;
    }

    private void dropped(Change.Dropped change) {
        if (state.catalog.find(change.database(), change.kind(), change.name())
                instanceof Definition.Subscription subscription) {
            subscribers.dropped(change.database(), subscription);
        }
        state.definedBytes -= weight(state.catalog.find(change.database(), change.kind(), change.name()));
        state.catalog.set(change.database(), change.kind(), change.name(), null);
        if (change.kind() == Kind.QUEUE) {
            QueueState queue = state.queue(change.database(), Kind.QUEUE.key(change.name()));
            deliveries.forget(queue);
            state.paused.remove(queue);
            state.forgetIfDropped(change.database(), change.name());
        }
        state.catalogVersion++;
    }

    /** About the heap that an object takes, a compiled selector included. */
    private static long weight(@Nullable Definition definition) {
        String selector = definition instanceof Definition.Subscription subscription ? subscription.selector() : null;
        return definition == null ? 0 : Weights.DEFINITION + (selector == null ? 0 : 30L * selector.length());
    }

    private void bodyStored(Change.BodyStored change) {
        host.bodyStored(change.body(), change.content());
    }

    private void groupPut(Change.GroupPut change) {
        Group group = state.group(change.group());
        if (!group.info.queue().equals(change.group().queue())) {
            quotas.invalidate();
        }
        if (!group.durable) {
            charge(group, change.group(), 1);
        }
        group.info = change.group();
        int failing = group.trouble == null ? 0 : 1;
        group.queue.troubled -= failing;
        group.queue = state.queue(group.info.database(), group.info.queue());
        group.queue.troubled += failing;
        group.durable = true;
        if (group.plainSubqueue != null) {
            group.queue.plainGroups.add(group);
        }
        group.rank();
        agenda.touch(group);
    }

    private void groupDeleted(Change.GroupDeleted change) {
        Group group = group(change.group());
        setState(group, 0);
        setTrouble(group, null);
        charge(group, group.info, -1);
        group.durable = false;
        Subqueue subqueue = group.plainSubqueue;
        if (subqueue != null) {
            group.queue.plainGroups.remove(group);
            group.queue.selectorIndexes.values().forEach(selectorIndex -> selectorIndex.forget(subqueue));
            state.forgetIfDropped(group.info.database(), group.info.queue());
        }
    }

    private void setState(Group group, long body) {
        state.bodies.retain(body);
        state.bodies.release(group.stateBody);
        group.stateBody = body;
        agenda.touch(group);
    }

    private void setTrouble(Group group, @Nullable Trouble trouble) {
        if (trouble != null) {
            state.troubled.add(group);
        } else if (group.trouble != null) {
            state.troubled.remove(group);
            group.queue.pacing.yielding.remove(group);
            group.yieldStamp = 0;
        }
        int more = (trouble == null ? 0 : 1) - (group.trouble == null ? 0 : 1);
        group.queue.troubled += more;
        group.queue.isolated += group.plainSubqueue != null && group.info.key() == null ? more : 0;
        state.textBytes += Weights.of(trouble) - Weights.of(group.trouble);
        group.trouble = trouble;
        group.rank();
        agenda.touch(group);
    }

    private void endpointPut(Change.EndpointPut change) {
        EndpointInfo info = change.endpoint();
        Group group = group(info.group());
        Endpoint endpoint = state.endpoints.get(info.handle());
        if (endpoint == null) {
            endpoint = new Endpoint(info, group, state.typeNames);
            endpoint.serial = state.nextSerial();
            state.endpoints.put(info.handle(), endpoint);
            state.conversations.put(endpoint.addressee(), endpoint);
            charge(endpoint, 1);
            group.members++;
        } else if (!endpoint.info.group().equals(info.group())) {
            leave(endpoint);
            endpoint.subqueue.moveTo(group);
            group.members++;
        }
        endpoint.info = info;
        agenda.touch(endpoint.subqueue);
    }

    private void endpointProgressed(Change.EndpointProgressed change) {
        Endpoint endpoint = endpoint(change.handle());
        endpoint.progress = change.progress();
        bind(endpoint, endpoint.state().allowsSend());
        agenda.touch(endpoint);
    }

    private void endpointDeleted(Change.EndpointDeleted change) {
        Endpoint endpoint = endpoint(change.handle());
        List.copyOf(endpoint.subqueue.rowsByKind().keySet()).forEach(rowKind -> clear(endpoint.subqueue, rowKind));
        bind(endpoint, false);
        leave(endpoint);
        charge(endpoint, -1);
        state.endpoints.remove(endpoint.handle());
        state.conversations.remove(endpoint.addressee());
        endpoint.deleted = true;
        agenda.touch(endpoint.subqueue);
    }

    private void leave(Endpoint endpoint) {
        Group group = group(endpoint.info.group());
        group.members--;
        agenda.touch(group);
    }

    /**
     * Makes a managed initiator the dialog that its send order uses for its owner, or ends that when it cannot send.
     */
    private void bind(Endpoint endpoint, boolean sends) {
        if (endpoint.info.managed() && endpoint.info.initiator()) {
            SendOrder sendOrder = state.sendOrder(endpoint.info.sendOrder());
            SendOrder.Sender sender = sendOrder.senderOf(endpoint.info.owner());
            if (sends) {
                sender.dialog = endpoint;
                sender.nextHandle = null;
            } else if (sender.dialog == endpoint) {
                sender.dialog = null;
            }
            state.dropIfUnused(sendOrder);
        }
    }

    private void rowAdded(Change.RowAdded change) {
        Subqueue subqueue = subqueue(change.subqueue());
        subqueue.add(change.rowKind(), change.row());
        if (change.rowKind() == RowKind.READY) {
            subqueue.group.queue.pacing.lastOrder =
                    Math.max(subqueue.group.queue.pacing.lastOrder, change.row().order());
        }
        state.rows++;
        count(subqueue, change.rowKind(), change.row().payload().lengthBytes(), 1);
        if (subqueue.endpoint == null) {
            selections.added(subqueue);
        }
        state.bodies.retain(change.row().payload().body());
        agenda.touch(subqueue);
    }

    private void rowRemoved(Change.RowRemoved change) {
        Subqueue subqueue = subqueue(change.subqueue());
        count(
                subqueue,
                change.rowKind(),
                requireNonNull(subqueue.rows(change.rowKind())).lengthOf(change.order()),
                -1);
        state.rows--;
        state.bodies.release(subqueue.remove(change.rowKind(), change.order()));
        agenda.touch(subqueue);
    }

    private void rowReturned(Change.RowReturned change) {
        requireNonNull(subqueue(change.subqueue()).rows(change.rowKind())).countDelivery(change.order());
        deliveries.returned(subqueue(change.subqueue()), change.order());
    }

    private void clear(Subqueue subqueue, RowKind rowKind) {
        requireNonNull(subqueue.rows(rowKind)).stream().forEach(row -> {
            state.bodies.release(row.payload().body());
            count(subqueue, rowKind, row.payload().lengthBytes(), -1);
        });
        state.rows -= subqueue.size(rowKind);
        subqueue.clear(rowKind);
        agenda.touch(subqueue);
    }

    private void prepared(Change.Prepared change) {
        state.prepared.put(change.branch(), change);
        Transaction transaction = branches.inDoubt(change.branch());
        transaction.login = change.login();
        change.locks().forEach(info -> locks.pin(state.group(info), transaction));
        change.operations().forEach(operation -> staging.stage(transaction, operation));
    }

    private void joined(Change.Joined change) {
        requireNonNull(state.prepared.get(change.branch()), "a record names an unknown branch");
        state.joined.put(change.branch(), change);
    }

    private static <C> void remember(Map<UUID, C> latest, UUID id, C change) {
        latest.remove(id);
        latest.put(id, change);
        if (latest.size() > MAX_REMEMBERED) {
            latest.remove(latest.keySet().iterator().next());
        }
    }

    private void resolved(Change.Resolved change) {
        state.prepared.remove(change.branch());
        state.joined.remove(change.branch());
        joinedCommits.ended(change.branch());
        Transaction transaction = branches.inDoubt(change.branch());
        for (UUID id : transaction.sendOrders) {
            SendOrder sendOrder = state.sendOrder(id);
            for (Iterator<SendOrder.Place> places = sendOrder.places.iterator(); places.hasNext(); ) {
                SendOrder.Place place = places.next();
                if (change.branch().equals(place.branch)) {
                    place.branch = null;
                    if (!change.committed()) {
                        places.remove();
                        vacate(place.operation);
                    }
                }
            }
            state.dropIfUnused(sendOrder);
        }
        transaction.unstage(0);
        transactions.end(transaction);
    }

    private void placeTaken(Change.PlaceTaken change) {
        Operation operation = change.operation();
        UUID sendOrder = requireNonNull(operation.sendOrder());
        state.sendOrder(sendOrder).places.add(new SendOrder.Place(operation, change.branch()));
        state.bodies.retain(operation.body());
        state.stagedBytes += Weights.OPERATION;
        if (change.branch() != null) {
            branches.inDoubt(change.branch()).sendOrders.add(sendOrder);
        }
        if (operation instanceof Operation.End end) {
            state.placedEnds.add(end.handle());
            touch(end.handle());
        }
    }

    private void placeLeft(Change.PlaceLeft change) {
        SendOrder sendOrder = state.sendOrder(change.sendOrder());
        vacate(sendOrder.places.remove().operation);
        state.dropIfUnused(sendOrder);
    }

    private void vacate(Operation operation) {
        state.bodies.release(operation.body());
        state.stagedBytes -= Weights.OPERATION;
        if (operation instanceof Operation.End end) {
            state.placedEnds.remove(end.handle());
            touch(end.handle());
        } else if (operation instanceof Operation.Send send) {
            touch(send.handle());
        } else if (operation instanceof Operation.SendManaged send) {
            touch(send.handle());
            state.sendOrder(send.sendOrder()).dialogs().forEach(dialog -> touch(dialog.handle()));
        }
    }

    private void snapshotEnded(Change.SnapshotEnded change) {
        state.stamp = change.stamp();
        state.lastObjectId = change.lastObjectId();
        state.groups.unpacked().forEach(group -> group.releasedStamp = 0);
    }

    private void count(Subqueue subqueue, RowKind rowKind, int lengthBytes, int sign) {
        quotas.count(subqueue, rowKind, lengthBytes, sign);
        SendOrder sendOrder = rowKind == RowKind.OUTBOUND && sign < 0 && subqueue.endpoint != null
                ? state.sendOrders.get(subqueue.endpoint.info.sendOrder())
                : null;
        if (sendOrder != null && sendOrder.senders.size() > 1) {
            // The key's next message may be on another login's dialog.
            sendOrder.dialogs().forEach(agenda::touch);
        }
        requireNonNull(subqueue.account).add((long) sign * Weights.MESSAGE, (long) sign * lengthBytes);
    }

    private void charge(Group group, GroupInfo info, int sign) {
        state.textBytes += sign * Weights.textOf(info);
        if (group.plainSubqueue != null) {
            group.plainSubqueue.account = shares.ofQueue(info.database(), info.queue());
            group.plainSubqueue.account.add(sign * (Weights.GROUP + Weights.textOf(info)), 0);
        }
    }

    private void charge(Endpoint endpoint, int sign) {
        state.textBytes += sign * Weights.of(endpoint.info.key());
        endpoint.subqueue.account = shares.of(endpoint.info);
        endpoint.subqueue.account.add(sign * Weights.sideOf(endpoint.info.key()), 0);
    }

    private void touch(UUID handle) {
        Endpoint endpoint = state.endpoints.get(handle);
        if (endpoint != null) {
            agenda.touch(endpoint.subqueue);
        }
    }

    private Group group(UUID id) {
        return requireNonNull(state.groups.get(id), "a record names an unknown group");
    }

    private Endpoint endpoint(UUID handle) {
        return requireNonNull(state.endpoint(handle), "a record names an unknown endpoint");
    }

    private Subqueue subqueue(UUID id) {
        return requireNonNull(state.subqueue(id), "a record names an unknown subqueue");
    }
}
