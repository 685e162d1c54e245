package io.parley.engine.port;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message in a queue, without its content, which {@link Port#read} gets by {@code body}.
 *
 * @param group null for a plain message without a key
 * @param deliveries how often it was delivered before and rolled back
 */
public record Delivery(
        String queue,
        Status status,
        long queuingOrder,
        @Nullable UUID group,
        @Nullable String key,
        @Nullable EndpointView dialog,
        long sequence,
        String type,
        int priority,
        long enqueuedAtMillis,
        int deliveries,
        long body,
        @Nullable String deadLetterReason) {
    /** Service Broker's {@code status} column, in its order from 0 to 3. */
    public enum Status {
        RETAINED,
        READY,
        EARLY,
        SENT
    }
}
