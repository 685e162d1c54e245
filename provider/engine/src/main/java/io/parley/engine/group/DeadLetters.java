package io.parley.engine.group;

import static java.util.Objects.requireNonNull;

import io.parley.engine.host.Host;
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
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Kind;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps what could not be delivered, and Errors that nobody would read, in a queue where they can be seen. */
public final class DeadLetters {
    private static final String QUEUE = Kind.QUEUE.key(BuiltIns.DEAD_LETTERS);
    private static final int PRIORITY = 4;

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

    /** Keeps a dead letter. Those with the same source and reason share a group, and so keep their order. */
    public void keep(String database, UUID source, @Nullable String key, String reason, Payload payload) {
        String home = state.catalog.database(database) == null ? BuiltIns.MASTER : database;
        keep(groupOf(home, source, key, reason), payload);
    }

    public static GroupInfo groupOf(String database, UUID source, @Nullable String key, String reason) {
        return new GroupInfo(Ids.derive("dead", source, reason), database, QUEUE, null, key, false, reason);
    }

    /** Keeps a dead letter that a transaction staged. */
    public void keepStaged(GroupInfo info, Payload payload) {
        if (state.catalog.database(info.database()) != null) {
            keep(info, payload);
        }
    }

    /**
     * Keeps a dead letter of a kind that may be very numerous. These share one group, so each takes no more heap than a
     * message without a key.
     */
    Subqueue keepTogether(String database, String reason, Payload payload) {
        return keep(groupOf(database, reason), payload);
    }

    static GroupInfo groupOf(String database, String reason) {
        return new GroupInfo(Ids.derive("dead", database, reason), database, QUEUE, null, null, true, reason);
    }

    private Subqueue keep(GroupInfo info, Payload payload) {
        Group known = state.groups.get(info.id());
        if (known == null || !known.durable) {
            host.warn("Messages went to queue " + BuiltIns.DEAD_LETTERS + " in database '" + info.database() + "'. "
                    + info.deadLetterReason());
        }
        Group group = requireNonNull(groups.put(info));
        Subqueue subqueue = requireNonNull(group.plainSubqueue);
        recorder.addRow(subqueue, RowKind.READY, payload.timed(0, 0, 0), 0, PRIORITY);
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
                keep(endpoint, why, row.payload());
            }
        }
        recorder.clear(endpoint.subqueue, rowKind);
    }
}
