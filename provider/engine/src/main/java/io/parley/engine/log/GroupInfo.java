package io.parley.engine.log;

import io.parley.protocol.Origin;
import io.parley.protocol.codec.Appended;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A conversation group.
 *
 * @param queue its queue's key
 * @param service null on a plain queue
 * @param shared whether it only gathers plain messages without a key, and so is never locked
 * @param origin where its dead letters were going, if that is known
 */
public record GroupInfo(
        UUID id,
        String database,
        String queue,
        @Nullable String service,
        @Nullable String key,
        boolean shared,
        @Nullable String deadLetterReason,
        @Appended @Nullable Origin origin) {
    public GroupInfo(
            UUID id,
            String database,
            String queue,
            @Nullable String service,
            @Nullable String key,
            boolean shared,
            @Nullable String deadLetterReason) {
        this(id, database, queue, service, key, shared, deadLetterReason, null);
    }

    public GroupInfo onQueue(String other) {
        return new GroupInfo(id, database, other, service, key, shared, deadLetterReason, origin);
    }
}
