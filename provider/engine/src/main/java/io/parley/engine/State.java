package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Names;
import io.parley.engine.codec.ByteWriter;
import io.parley.engine.link.Frame;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.port.Branch;
import java.util.ArrayDeque;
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

/** Everything that the log describes. Only {@link Applier} changes its durable parts. */
final class State {
    static final UUID NO_ID = new UUID(0, 0);

    /** Marks derived ids, so that no application can take one for a group of its own. */
    private static final int DERIVED = 0x5052_8C59;

    final Catalog catalog = new Catalog(null);
    final Map<UUID, Endpoint> endpoints = new LinkedHashMap<>();
    final Map<Frame.Addressee, Endpoint> conversations = new HashMap<>();
    final Map<UUID, Group> groups = new LinkedHashMap<>();
    final Map<UUID, Line> lines = new HashMap<>();
    final Map<Branch, Change.Prepared> prepared = new LinkedHashMap<>();
    final Map<Branch, Change.Decided> decided = new LinkedHashMap<>();
    final Map<Branch, Change.Joined> joined = new LinkedHashMap<>();

    /** By the identity of their tables, the least recently used first. */
    final Map<UUID, Change.MarkerCommitted> markers = new LinkedHashMap<>();

    final Map<UUID, Long> floors = new HashMap<>();
    final Set<Group> troubled = new LinkedHashSet<>();
    final TypeNames typeNames = new TypeNames();
    final Receipts receipts = new Receipts();
    final BodyCounts bodies;

    /** The handles whose END waits in a line. */
    final Set<UUID> placedEnds = new HashSet<>();

    final ArrayDeque<Change.Started> epochs = new ArrayDeque<>();
    final Map<UUID, Frame.Mark> marks = new LinkedHashMap<>();
    Change.LossAccepted loss = new Change.LossAccepted(0, false);
    UUID instance = NO_ID;

    /** What peers know it by: its id, unless it is a copy that has parted from its original. */
    UUID name = NO_ID;

    /** How many records the history holds. */
    long stamp;

    int lastObjectId = Definer.FIRST_OBJECT_ID;
    int format = 1;
    long catalogVersion;
    long rows;
    long stagedBytes;

    /** Keys, reasons and the records of failures. */
    long textBytes;

    long definedBytes;

    private final Map<String, Map<String, QueueState>> queues = new HashMap<>();

    State(Host host) {
        bodies = new BodyCounts(host);
    }

    /** An id that is the same whenever its parts are. */
    static UUID derive(@Nullable Object... parts) {
        ByteWriter text = new ByteWriter(96);
        for (Object part : parts) {
            text.writeString(part == null ? "" : "=" + part);
        }
        UUID hash = UUID.nameUUIDFromBytes(text.toByteArray());
        return new UUID(hash.getMostSignificantBits() >>> 32 << 32 | DERIVED, hash.getLeastSignificantBits());
    }

    static boolean isDerived(UUID id) {
        return (int) id.getMostSignificantBits() == DERIVED;
    }

    QueueState queue(String database, String key) {
        return queues.computeIfAbsent(database, any -> new HashMap<>()).computeIfAbsent(key, any -> new QueueState());
    }

    Stream<QueueState> queues() {
        return queues.values().stream().flatMap(named -> named.values().stream());
    }

    /** Lets a dropped queue's state go with its last group. */
    void forgetIfDropped(String database, String key) {
        if (Names.isHidden(key)
                && catalog.queue(database, key) == null
                && queue(database, key).plainGroups.isEmpty()) {
            requireNonNull(queues.get(database)).remove(key);
        }
    }

    /** The heap that grows with the backlog, the store's index of bodies included. */
    long estimateBytes() {
        return definedBytes
                + bodies.estimateBytes()
                + Weights.ROW * rows
                + stagedBytes
                + textBytes
                + (long) Weights.GROUP * groups.size()
                + (long) Weights.ENDPOINT * endpoints.size()
                + 300L * marks.size();
    }

    /** The group's object, made if need be. It is not durable until a record says so. */
    Group group(GroupInfo info) {
        Group group = groups.get(info.id());
        if (group == null) {
            group = new Group(info, queue(info.database(), info.queue()), typeNames, stamp);
            groups.put(info.id(), group);
        }
        return group;
    }

    void dropIfUnused(Group group) {
        if (!group.durable && group.owner == null) {
            groups.remove(group.info.id(), group);
        }
    }

    Line line(UUID id) {
        return lines.computeIfAbsent(id, Line::new);
    }

    void dropIfUnused(Line line) {
        if (!line.isBusy() && !line.hasDialog()) {
            lines.remove(line.id, line);
        }
    }

    /** A committed endpoint. */
    @Nullable
    Endpoint endpoint(UUID handle) {
        Endpoint endpoint = endpoints.get(handle);
        return endpoint == null || endpoint.provisional ? null : endpoint;
    }

    @Nullable
    Lane lane(UUID id) {
        Endpoint endpoint = endpoints.get(id);
        if (endpoint != null) {
            return endpoint.lane;
        }
        Group group = groups.get(id);
        return group == null ? null : group.plainLane;
    }

    /** Whether a transaction has ended the dialog, though that has yet to take effect. */
    boolean isEnding(Endpoint endpoint) {
        return endpoint.stagedEnds > 0 || (!placedEnds.isEmpty() && placedEnds.contains(endpoint.handle()));
    }

    /** Whether any transaction's send or end on the dialog has yet to take effect. */
    boolean hasPendingSends(Endpoint endpoint) {
        Line line = lines.get(endpoint.info.line());
        return line != null && line.isBusy();
    }

    boolean hasPlaces(UUID lineId) {
        Line line = lines.get(lineId);
        return line != null && !line.places.isEmpty();
    }

    /** The committed endpoints of a database that pass a test, as a list that later changes leave alone. */
    List<Endpoint> endpointsOf(String database, Predicate<Endpoint> test) {
        return endpoints.values().stream()
                .filter(each -> !each.provisional && each.info.database().equals(database) && test.test(each))
                .toList();
    }

    List<Group> groupsOf(String database, Predicate<GroupInfo> test) {
        return groups.values().stream()
                .filter(each -> each.durable && each.info.database().equals(database) && test.test(each.info))
                .toList();
    }

    Definition.@Nullable Queue queueOf(Group group) {
        return catalog.queue(group.info.database(), group.info.queue());
    }

    Definition.Database databaseOf(Endpoint endpoint) {
        return requireNonNull(catalog.database(endpoint.info.database()));
    }
}
