package io.parley.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.state.DialogRecord.Terms;
import io.parley.engine.table.Ascending;
import io.parley.engine.table.PackedTable;
import io.parley.engine.table.Weights;
import io.parley.protocol.DialogState;
import io.parley.protocol.link.Frame;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The idle endpoints, each <i>packed</i> into a few bytes together with the group and the send order that only it uses.
 * A look-up in a {@link PackingMap} makes new objects of them again. {@code DialogPacker} decides when to pack, which is only
 * between turns, so an object that a rule has looked up stays good for the turn.
 */
public final class PackedDialogs {
    /** The due time of an endpoint that must be tended at once. */
    public static final long AT_ONCE = 0;

    /** The same, for one that must also ask its far side again; see {@code Transmissions.retry}. */
    private static final long RETRY = -1;

    /** The endpoints that were unpacked since {@code DialogPacker} last looked. They have no alarm yet. */
    public final List<Endpoint> unpacked = new ArrayList<>();

    /** Whether any were made due at once since {@code DialogPacker} last looked. */
    public boolean hastened;

    final PackedTable<Terms> table = new PackedTable<>(
            DialogRecord.HANDLE_AT,
            DialogRecord.CONVERSATION_AT,
            DialogRecord.CONVERSATION_AT,
            DialogRecord.GROUP_AT,
            DialogRecord.SEND_ORDER_AT);

    private final State state;

    /** Whether an endpoint can be packed. */
    public enum Fitness {
        FIT,
        /** Not until something changes that touches it. */
        BUSY,
        /** Not until a transaction or a waiter has gone, which may not touch it. */
        HELD
    }

    PackedDialogs(State state) {
        this.state = state;
    }

    public Fitness fitnessOf(Endpoint endpoint) {
        Subqueue subqueue = endpoint.subqueue;
        if (endpoint.provisional
                || endpoint.deleted
                || endpoint.packed
                || endpoint.touches > 0
                || !subqueue.rowsByKind().isEmpty()
                || subqueue.isOffered()
                || subqueue.alarm != null
                || (endpoint.transmission != null && !endpoint.transmission.isAtRest())) {
            return Fitness.BUSY;
        }
        SendOrder sendOrder = state.sendOrders.ifUnpacked(endpoint.info.sendOrder());
        if (sendOrder != null && sendOrder.isSharedBy(endpoint)) {
            return Fitness.BUSY;
        }
        Group group = subqueue.group;
        return endpoint.placedBy != null
                        || endpoint.stagedTimers > 0
                        || subqueue.dismissed
                        || state.isEnding(endpoint)
                        || (sendOrder != null && sendOrder.isBusy())
                        || group.owner != null
                        || (group.members == 1 && !group.isIdle())
                ? Fitness.HELD
                : Fitness.FIT;
    }

    /** Packs an endpoint that is {@link Fitness#FIT}. */
    public void pack(Endpoint endpoint) {
        Group group = endpoint.subqueue.group;
        SendOrder sendOrder = state.sendOrders.ifUnpacked(endpoint.info.sendOrder());
        boolean withGroup = group.members == 1 && group.plainSubqueue == null;
        boolean withSendOrder =
                sendOrder != null && sendOrder.senders.stream().anyMatch(each -> each.dialog == endpoint);
        byte[] record = DialogRecord.encode(endpoint, withGroup, withSendOrder);
        Terms terms = DialogRecord.termsOf(endpoint, withGroup, state.delayed.remove(endpoint));
        table.add(record, terms, endpoint.alarm == null ? endpoint.dueMillis : endpoint.alarm.atMillis());
        charge(endpoint, record, terms, 1);

        state.endpoints.remove(endpoint.handle());
        state.conversations.remove(endpoint.addressee());
        if (withGroup) {
            state.groups.remove(group.id);
        }
        if (withSendOrder) {
            state.sendOrders.remove(endpoint.info.sendOrder());
        }
        Link link = terms.link();
        if (link != null) {
            link.users.remove(endpoint);
            link.packedUsers++;
        }
        if (endpoint.alarm != null) {
            endpoint.alarm.cancel();
        }
        endpoint.transmission = null;
        endpoint.packed = true;
    }

    Endpoint unpack(int slot) {
        byte[] record = table.record(slot);
        Terms terms = table.terms(slot);
        Endpoint endpoint = copyOf(slot);
        endpoint.dueMillis = Math.max(AT_ONCE, table.dueMillis(slot));
        if (table.dueMillis(slot) == RETRY) {
            endpoint.askMillis = 0;
        } else if (terms.delayed()) {
            state.delayed.add(endpoint);
        }
        table.remove(slot);
        charge(endpoint, record, terms, -1);

        state.endpoints.put(endpoint.handle(), endpoint);
        state.conversations.put(endpoint.addressee(), endpoint);
        if (terms.group() != null) {
            state.groups.put(endpoint.info.group(), endpoint.subqueue.group);
        }
        if (DialogRecord.isIn(record, DialogRecord.BY_SEND_ORDER)) {
            SendOrder sendOrder = new SendOrder(endpoint.info.sendOrder());
            sendOrder.senderOf(endpoint.info.owner()).dialog = endpoint;
            state.sendOrders.put(sendOrder.id, sendOrder);
        }
        Link link = terms.link();
        if (link != null) {
            link.packedUsers--;
            link.users.add(endpoint);
        }
        unpacked.add(endpoint);
        return endpoint;
    }

    /** Gives back the room that the maps of objects no longer need. Call between turns. */
    public void trim() {
        state.endpoints.trim();
        state.conversations.trim();
        state.groups.trim();
        state.sendOrders.trim();
    }

    public long estimateBytes() {
        return table.estimateBytes();
    }

    public long nextMillis() {
        return table.nextMillis();
    }

    /** Unpacks the endpoint that is due next. */
    public Endpoint unpackNext() {
        return unpack(table.nextSlot());
    }

    /** Whether the endpoint that is due next would get a message, for its timer or its lifetime. */
    public boolean nextWouldGrow(long nowMillis) {
        DialogRecord next = decode(table.nextSlot());
        DialogState itsState = next.progress.state();
        long timerAtMillis = next.progress.timerAtMillis();
        return itsState != DialogState.CLOSED
                && ((timerAtMillis != 0 && timerAtMillis <= nowMillis)
                        || (itsState != DialogState.ERROR && next.info.expiresAtMillis() <= nowMillis));
    }

    public void postponeNext(long dueMillis) {
        table.setDue(table.nextSlot(), dueMillis);
    }

    /** Has those with such terms tended, some thousands at a turn. */
    public void touch(Predicate<Terms> test) {
        hastened |= table.hasten(test, AT_ONCE);
    }

    /** As {@link #touch}, and they also ask their far sides again. */
    public void retry(Predicate<Terms> test) {
        hastened |= table.hasten(test, RETRY);
    }

    public PackedTable.Frozen<Terms> freeze() {
        return table.freeze();
    }

    /** An endpoint to be read and not kept. A packed one stays packed. */
    public @Nullable Endpoint peekEndpoint(UUID handle) {
        int slot = table.find(DialogRecord.BY_HANDLE, handle);
        return slot < 0 ? state.endpoints.ifUnpacked(handle) : copyOf(slot);
    }

    /** A group to be read and not kept. A packed one stays packed. */
    public @Nullable Group peekGroup(UUID id) {
        int slot = table.find(DialogRecord.BY_GROUP, id);
        return slot < 0 ? state.groups.ifUnpacked(id) : copyOf(slot).subqueue.group;
    }

    /** The handles of all the endpoints that there are now, packed or not, oldest first. */
    public Iterator<UUID> handles() {
        return ids(
                state.endpoints.unpacked(),
                Endpoint::handle,
                endpoint -> endpoint.serial,
                DialogRecord.BY_HANDLE,
                DialogRecord.HANDLE_AT,
                DialogRecord.SERIAL_AT);
    }

    /** The ids of all the groups that there are now, packed or not, oldest first. */
    public Iterator<UUID> groupIds() {
        return ids(
                state.groups.unpacked(),
                group -> group.id,
                group -> group.serial,
                DialogRecord.BY_GROUP,
                DialogRecord.GROUP_AT,
                DialogRecord.GROUP_SERIAL_AT);
    }

    /** The packed endpoints, decoded one at a time. None may be unpacked meanwhile. */
    Stream<DialogRecord> records() {
        return IntStream.range(0, table.size()).mapToObj(this::decode);
    }

    void unpackWhere(Predicate<DialogRecord> test) {
        // Downwards, since the last record takes the slot of one that goes.
        for (int slot = table.size() - 1; slot >= 0; slot--) {
            if (test.test(decode(slot))) {
                unpack(slot);
            }
        }
    }

    <V> PackingMap<UUID, V> mapOf(int index) {
        return new PackingMap<>(id -> table.find(index, id), this::unpack, () -> table.size(index));
    }

    PackingMap<Frame.Addressee, Endpoint> conversations() {
        return new PackingMap<>(
                to -> table.find(
                        to.initiator() ? DialogRecord.BY_INITIATOR : DialogRecord.BY_TARGET, to.conversation()),
                this::unpack,
                table::size);
    }

    private <V> Iterator<UUID> ids(
            Collection<V> objects,
            Function<V, UUID> idOf,
            ToLongFunction<V> serialOf,
            int index,
            int idAt,
            int serialAt) {
        long[] serials = new long[objects.size() + table.size(index)];
        Object[] sources = new Object[serials.length];
        int count = 0;
        for (V object : objects) {
            serials[count] = serialOf.applyAsLong(object);
            sources[count++] = idOf.apply(object);
        }
        for (int slot = 0; slot < table.size(); slot++) {
            byte[] record = table.record(slot);
            if (DialogRecord.isIn(record, index)) {
                serials[count] = DialogRecord.longAt(record, serialAt);
                sources[count++] = record;
            }
        }
        Ascending order = new Ascending(serials);
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return order.hasNext();
            }

            @Override
            public UUID next() {
                Object source = sources[order.nextInt()];
                return source instanceof byte[] record ? DialogRecord.idAt(record, idAt) : (UUID) source;
            }
        };
    }

    private DialogRecord decode(int slot) {
        return new DialogRecord(table.record(slot), table.terms(slot));
    }

    /** The objects of a packed endpoint, which nothing refers to yet. */
    private Endpoint copyOf(int slot) {
        DialogRecord packed = decode(slot);
        EndpointInfo info = packed.info;
        GroupInfo own = packed.group;
        Group group;
        if (own == null) {
            group = requireNonNull(state.groups.ifUnpacked(info.group()));
        } else {
            group = new Group(own, state.queue(own.database(), own.queue()), state.typeNames, packed.releasedStamp);
            group.serial = DialogRecord.longAt(table.record(slot), DialogRecord.GROUP_SERIAL_AT);
            group.durable = true;
            group.members = 1;
            group.stateBody = packed.stateBody;
        }
        Endpoint endpoint = new Endpoint(info, group, state.typeNames);
        endpoint.serial = DialogRecord.serialOf(table.record(slot));
        endpoint.progress = packed.progress;
        endpoint.activeMillis = packed.activeMillis;
        endpoint.askMillis = packed.askMillis;
        endpoint.subqueue.account = table.terms(slot).account();
        DialogRecord.Way way = table.terms(slot).way();
        if (way != null) {
            Transmission transmission = new Transmission();
            transmission.link = way.link();
            transmission.toBroker = way.toBroker();
            transmission.token = way.token();
            transmission.hold = way.hold();
            transmission.attempt = packed.attempt;
            endpoint.transmission = transmission;
        }
        return endpoint;
    }

    /** Counts the record in place of the objects, or with -1 the other way round. */
    private void charge(Endpoint endpoint, byte[] record, Terms terms, int sign) {
        String key = endpoint.info.key();
        terms.account().add(sign * (PackedTable.weightOf(record) - Weights.sideOf(key)), 0);
        state.textBytes -=
                sign * (Weights.of(key) + (terms.group() == null ? 0 : Weights.textOf(endpoint.subqueue.group.info)));
    }
}
