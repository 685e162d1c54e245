package io.parley.engine.group;

import static java.util.Objects.requireNonNull;

import io.parley.engine.host.Host;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.table.Ids;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.Origin;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps what could not be delivered, and Errors that nobody would read, in a queue where they can be seen. */
public final class DeadLetters {
    private static final String QUEUE = Kind.QUEUE.key(BuiltIns.DEAD_LETTERS);

    /** That of a JMS message by default. */
    public static final int PRIORITY = 4;

    private final Host host;
    private final State state;
    private final Recorder recorder;
    private final Groups groups;
    private long count;

    public DeadLetters(Host host, State state, Recorder recorder, Groups groups) {
        this.host = host;
        this.state = state;
        this.recorder = recorder;
        this.groups = groups;
    }

    public long count() {
        return count;
    }

    /** Keeps a dead letter that has nowhere to go back to. */
    public void keep(String database, UUID source, @Nullable String key, String reason, Payload payload) {
        keep(database, source, key, reason, null, payload);
    }

    /** Keeps a dead letter. Those with the same source, reason and origin share a group, and so keep their order. */
    public void keep(
            String database,
            UUID source,
            @Nullable String key,
            String reason,
            @Nullable Origin origin,
            Payload payload) {
        String home = state.catalog.database(database) == null ? BuiltIns.MASTER : database;
        keep(groupOf(home, source, key, reason, home.equals(database) ? storable(origin) : null), payload, 0, PRIORITY);
    }

    /** Keeps a row, which the caller then removes. A dialog's keeps its number, and a plain one its priority. */
    public void keep(Subqueue from, RowKind rowKind, Row row, String reason) {
        GroupInfo group = from.group.info;
        boolean replays = !BuiltIns.isSystemType(row.payload().type());
        keep(
                groupOf(
                        group.database(),
                        from.id,
                        from.endpoint == null ? group.key() : from.endpoint.info.key(),
                        reason,
                        replays ? storable(originOf(from, rowKind)) : null),
                row.payload(),
                Math.max(0, row.sequence()),
                from.endpoint == null ? row.priority() : PRIORITY);
    }

    public void keep(Endpoint endpoint, RowKind rowKind, Row row, String why) {
        keep(endpoint.subqueue, rowKind, row, "The " + endpoint + " " + why);
    }

    /** Where a subqueue's rows of one kind are going. */
    public static Origin originOf(Subqueue subqueue, RowKind rowKind) {
        if (subqueue.endpoint == null) {
            return Origin.ofQueue(subqueue.group.info.queue());
        }
        EndpointInfo info = subqueue.endpoint.info;
        boolean outbound = rowKind == RowKind.OUTBOUND;
        DialogSpec dialog = outbound != info.initiator()
                ? null
                : new DialogSpec(
                        outbound ? info.service() : info.farService(),
                        outbound ? info.farService() : info.service(),
                        outbound ? info.farBroker() : null,
                        info.contract(),
                        DialogSpec.DEFAULT_LIFETIME_SECONDS,
                        outbound && info.encrypted());
        return new Origin(outbound ? null : subqueue.group.info.queue(), info.handle(), dialog);
    }

    public static GroupInfo groupOf(
            String database, UUID source, @Nullable String key, String reason, @Nullable Origin origin) {
        UUID id = origin == null
                ? Ids.derive("dead", source, reason)
                : Ids.derive("dead", source, reason, origin.queue());
        return new GroupInfo(id, database, QUEUE, null, key, false, reason, origin);
    }

    /** Format 1 has no place for it. */
    private @Nullable Origin storable(@Nullable Origin origin) {
        return state.format > 1 ? origin : null;
    }

    /** Keeps a dead letter that a transaction staged. */
    public void keepStaged(GroupInfo info, Payload payload) {
        if (state.catalog.database(info.database()) != null) {
            keep(info, payload, 0, PRIORITY);
        }
    }

    /**
     * Keeps a dead letter of a kind that may be very numerous. These share one group, so each takes no more heap than a
     * message without a key.
     */
    Subqueue keepTogether(String database, String reason, @Nullable Origin origin, Payload payload) {
        return keep(groupOf(database, reason, storable(origin)), payload, 0, PRIORITY);
    }

    static GroupInfo groupOf(String database, String reason, @Nullable Origin origin) {
        return new GroupInfo(Ids.derive("dead", database, reason), database, QUEUE, null, null, true, reason, origin);
    }

    private Subqueue keep(GroupInfo info, Payload payload, long sequence, int priority) {
        Group known = state.groups.get(info.id());
        if (known == null || !known.durable) {
            host.warn("Messages went to queue " + BuiltIns.DEAD_LETTERS + " in database '" + info.database() + "'. "
                    + info.deadLetterReason());
        }
        Group group = requireNonNull(groups.put(info));
        Subqueue subqueue = requireNonNull(group.plainSubqueue);
        recorder.addRow(subqueue, RowKind.READY, payload.timed(0, 0, 0), sequence, priority);
        count++;
        return subqueue;
    }

    public void keep(Endpoint endpoint, String why, Payload payload) {
        keep(endpoint.info.database(), endpoint.handle(), endpoint.info.key(), "The " + endpoint + " " + why, payload);
    }

    /** Removes all of an endpoint's rows of one kind. All but EndDialog messages are kept as dead letters. */
    public void keepAll(Endpoint endpoint, RowKind rowKind, String why) {
        for (Row row : endpoint.subqueue.list(rowKind)) {
            if (!row.payload().type().equals(BuiltIns.END_DIALOG)) {
                keep(endpoint, rowKind, row, why);
            }
        }
        recorder.clear(endpoint.subqueue, rowKind);
    }
}
