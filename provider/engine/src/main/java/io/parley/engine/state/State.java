package io.parley.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.table.BodyCounts;
import io.parley.engine.table.Ids;
import io.parley.engine.table.Receipts;
import io.parley.engine.table.TypeNames;
import io.parley.engine.table.Weights;
import io.parley.protocol.Branch;
import io.parley.protocol.DialogState;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.link.Frame;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that the log describes. Only the applier changes its durable parts. */
public final class State {
    public static final int FIRST_OBJECT_ID = 65536;

    public final Catalog catalog = new Catalog(null);
    public final PackedDialogs packed = new PackedDialogs(this);
    public final PackingMap<UUID, Endpoint> endpoints = packed.mapOf(DialogRecord.BY_HANDLE);
    public final PackingMap<Frame.Addressee, Endpoint> conversations = packed.conversations();
    public final PackingMap<UUID, Group> groups = packed.mapOf(DialogRecord.BY_GROUP);
    public final PackingMap<UUID, SendOrder> sendOrders = packed.mapOf(DialogRecord.BY_SEND_ORDER);
    public final Map<Branch, Change.Prepared> prepared = new LinkedHashMap<>();
    public final Map<Branch, Change.Decided> decided = new LinkedHashMap<>();
    public final Map<Branch, Change.Joined> joined = new LinkedHashMap<>();

    /** The latest committed marker of each marker table, by the table's identity, the least recently used first. */
    public final Map<UUID, Change.MarkerCommitted> markers = new LinkedHashMap<>();

    /** The latest imports, the least recent first. */
    public final Map<UUID, Change.Imported> imports = new LinkedHashMap<>();

    public final Map<QueueState, Change.Paused> paused = new LinkedHashMap<>();
    public final Map<UUID, Long> floors = new HashMap<>();
    public final Set<Group> troubled = new LinkedHashSet<>();
    public final TypeNames typeNames = new TypeNames();
    public final Receipts receipts = new Receipts();
    public final BodyCounts bodies;

    /** Endpoints to look at again when a definition changes or a peer connects. */
    public final Set<Endpoint> delayed = new LinkedHashSet<>();

    /** The endpoints that were used lately, and are to be packed unless they are used again. */
    public final Lineup recent = new Lineup();

    /** The handles whose END waits in a send order. */
    public final Set<UUID> placedEnds = new HashSet<>();

    public final ArrayDeque<Change.Started> epochs = new ArrayDeque<>();
    public final Map<UUID, Frame.Mark> marks = new LinkedHashMap<>();
    public Change.LossAccepted loss = new Change.LossAccepted(0, false);
    public UUID instance = Ids.NO_ID;

    /** The id by which peers know this instance: its own, unless it is a copy that has been given a new one. */
    public UUID name = Ids.NO_ID;

    /** How many records the history holds. This count, the <i>stamp</i>, also names a point in the history. */
    public long stamp;

    public int lastObjectId = FIRST_OBJECT_ID;
    public int format = 1;
    public long catalogVersion;
    public long rows;
    public long stagedBytes;

    /** The heap taken by the text of keys, dead-letter reasons and causes of failure. */
    public long textBytes;

    public long definedBytes;

    private final Map<String, Map<String, QueueState>> queues = new HashMap<>();

    private long lastSerial;

    public State(Host host) {
        bodies = new BodyCounts(host);
    }

    public QueueState queue(String database, String key) {
        return queues.computeIfAbsent(database, any -> new HashMap<>()).computeIfAbsent(key, any -> new QueueState());
    }

    public boolean isPaused(QueueState queue) {
        return !paused.isEmpty() && paused.containsKey(queue);
    }

    public Stream<QueueState> queues() {
        return queues.values().stream().flatMap(named -> named.values().stream());
    }

    /** Lets a dropped queue's state go with its last group. */
    public void forgetIfDropped(String database, String key) {
        if (Names.isHidden(key)
                && catalog.queue(database, key) == null
                && queue(database, key).plainGroups.isEmpty()) {
            requireNonNull(queues.get(database)).remove(key);
        }
    }

    /** The heap that grows with the backlog, the store's index of bodies included. */
    public long estimateBytes() {
        return definedBytes
                + bodies.estimateBytes()
                + Weights.ROW * rows
                + stagedBytes
                + textBytes
                + (long) Weights.GROUP * groups.unpacked().size()
                + (long) Weights.ENDPOINT * endpoints.unpacked().size()
                + packed.estimateBytes()
                + 300L * marks.size();
    }

    /** A number that keeps groups and endpoints in order of age, however often they are packed. */
    public long nextSerial() {
        return ++lastSerial;
    }

    /** The group's object, made if need be. It is not durable until a record says so. */
    public Group group(GroupInfo info) {
        Group group = groups.get(info.id());
        if (group == null) {
            group = new Group(info, queue(info.database(), info.queue()), typeNames, stamp);
            group.serial = nextSerial();
            groups.put(info.id(), group);
        }
        return group;
    }

    public void dropIfUnused(Group group) {
        if (!group.durable && group.owner == null) {
            groups.remove(group.info.id(), group);
        }
    }

    public SendOrder sendOrder(UUID id) {
        SendOrder sendOrder = sendOrders.get(id);
        if (sendOrder == null) {
            sendOrder = new SendOrder(id);
            sendOrders.put(id, sendOrder);
        }
        return sendOrder;
    }

    public void dropIfUnused(SendOrder sendOrder) {
        if (!sendOrder.isBusy() && !sendOrder.hasDialog()) {
            sendOrders.remove(sendOrder.id, sendOrder);
        }
    }

    /** A committed endpoint. */
    public @Nullable Endpoint endpoint(UUID handle) {
        Endpoint endpoint = endpoints.get(handle);
        return endpoint == null || endpoint.provisional ? null : endpoint;
    }

    public @Nullable Subqueue subqueue(UUID id) {
        Endpoint endpoint = endpoints.get(id);
        if (endpoint != null) {
            return endpoint.subqueue;
        }
        Group group = groups.get(id);
        return group == null ? null : group.plainSubqueue;
    }

    /** Whether a transaction has ended the dialog, though that has yet to take effect. */
    public boolean isEnding(Endpoint endpoint) {
        return endpoint.stagedEnds > 0 || (!placedEnds.isEmpty() && placedEnds.contains(endpoint.handle()));
    }

    /** Whether any transaction's send or end on the dialog has yet to take effect. */
    public boolean hasPendingSends(Endpoint endpoint) {
        SendOrder sendOrder = sendOrders.ifUnpacked(endpoint.info.sendOrder());
        return sendOrder != null && sendOrder.isBusy();
    }

    public boolean hasPlaces(UUID sendOrderId) {
        SendOrder sendOrder = sendOrders.ifUnpacked(sendOrderId);
        return sendOrder != null && !sendOrder.places.isEmpty();
    }

    /** The committed endpoints of a database that pass a test, as a list that later changes leave alone. */
    public List<Endpoint> endpointsOf(String database, Predicate<EndpointInfo> test) {
        return endpointsWhere(info -> info.database().equals(database) && test.test(info));
    }

    /** The committed endpoints that pass a test, oldest first. It unpacks them. */
    public List<Endpoint> endpointsWhere(Predicate<EndpointInfo> test) {
        packed.unpackWhere(each -> test.test(each.info));
        return endpoints.unpacked().stream()
                .filter(each -> !each.provisional && test.test(each.info))
                .sorted(Endpoint.OLDEST_FIRST)
                .toList();
    }

    public long countPacked(Predicate<EndpointInfo> test) {
        return packed.records().filter(each -> test.test(each.info)).count();
    }

    public boolean hasEndpoint(Predicate<EndpointInfo> test) {
        return endpoints.unpacked().stream().anyMatch(each -> test.test(each.info))
                || packed.records().anyMatch(each -> test.test(each.info));
    }

    /** The durable groups of a database that pass a test, oldest first. It unpacks them. */
    public List<Group> groupsOf(String database, Predicate<GroupInfo> test) {
        Predicate<GroupInfo> wanted = info -> info.database().equals(database) && test.test(info);
        packed.unpackWhere(each -> each.group != null && wanted.test(each.group));
        return groups.unpacked().stream()
                .filter(each -> each.durable && wanted.test(each.info))
                .sorted(Comparator.comparingLong(each -> each.serial))
                .toList();
    }

    public Definition.@Nullable Queue queueOf(Group group) {
        return catalog.queue(group.info.database(), group.info.queue());
    }

    public Definition.Database databaseOf(Endpoint endpoint) {
        return requireNonNull(catalog.database(endpoint.info.database()));
    }

    /** The state as the holder of the endpoint's lock sees it. */
    public DialogState stateOf(Endpoint endpoint) {
        DialogState state = endpoint.state();
        if (state == DialogState.STARTED_OUTBOUND && hasPendingSends(endpoint)) {
            state = DialogState.CONVERSING;
        }
        if (!isEnding(endpoint)) {
            return state;
        }
        return state == DialogState.CONVERSING || state == DialogState.STARTED_INBOUND
                ? DialogState.DISCONNECTED_OUTBOUND
                : DialogState.CLOSED;
    }
}
