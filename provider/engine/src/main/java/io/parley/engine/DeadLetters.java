package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Kind;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps what could not be delivered, and Errors that nobody would read, in a queue where they can be seen. */
final class DeadLetters {
    private static final String QUEUE = Kind.QUEUE.key(BuiltIns.DEAD_LETTERS);
    private static final int PRIORITY = 4;

    private final Core core;
    private long count;

    DeadLetters(Core core) {
        this.core = core;
    }

    long count() {
        return count;
    }

    /** Letters with one source and reason share a group, and so keep their order. */
    void keep(String database, UUID source, @Nullable String key, String reason, Payload payload) {
        String home = core.state.catalog.database(database) == null ? BuiltIns.MASTER : database;
        keep(new GroupInfo(State.derive("dead", source, reason), home, QUEUE, null, key, false, reason), payload);
    }

    /** For letters that may be very many. They share one group, and so take no more heap than any message without a key. */
    Lane keepTogether(String database, String reason, Payload payload) {
        return keep(groupOf(database, reason), payload);
    }

    static GroupInfo groupOf(String database, String reason) {
        return new GroupInfo(State.derive("dead", database, reason), database, QUEUE, null, null, true, reason);
    }

    private Lane keep(GroupInfo info, Payload payload) {
        Group known = core.state.groups.get(info.id());
        if (known == null || !known.durable) {
            core.host.warn("Messages went to queue " + BuiltIns.DEAD_LETTERS + " in database '" + info.database()
                    + "'. " + info.deadLetterReason());
        }
        Group group = requireNonNull(core.groups.put(info));
        Lane lane = requireNonNull(group.plainLane);
        core.addRow(lane, Shelf.READY, payload.timed(0, 0, 0), 0, PRIORITY);
        count++;
        return lane;
    }

    void keep(Endpoint endpoint, String why, Payload payload) {
        keep(endpoint.info.database(), endpoint.handle(), endpoint.info.key(), "The " + endpoint + " " + why, payload);
    }

    /** Empties a shelf, keeping the application's messages and any Error. */
    void keepAll(Endpoint endpoint, Shelf shelf, String why) {
        for (Row row : endpoint.lane.list(shelf)) {
            if (!row.payload().type().equals(BuiltIns.END_DIALOG)) {
                keep(endpoint, why, row.payload());
            }
        }
        core.clear(endpoint.lane, shelf);
    }
}
