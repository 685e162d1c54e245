package io.parley.engine.log;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A conversation group.
 *
 * @param queue its queue's key
 * @param service null on a plain queue
 * @param shared whether it only gathers plain messages without a key, and so is never locked
 */
public record GroupInfo(
        UUID id,
        String database,
        String queue,
        @Nullable String service,
        @Nullable String key,
        boolean shared,
        @Nullable String deadLetterReason) {
    public GroupInfo onQueue(String other) {
        return new GroupInfo(id, database, other, service, key, shared, deadLetterReason);
    }
}
