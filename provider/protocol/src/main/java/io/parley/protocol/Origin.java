package io.parley.protocol;

import io.parley.protocol.catalog.DialogSpec;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where a dead letter was going.
 *
 * @param queue the key of the queue that it had reached, if any
 * @param handle the endpoint that held it, if it travelled on a dialog
 * @param dialog how a new dialog would take it; null on a plain queue, and for a reply
 */
public record Origin(
        @Nullable String queue,
        @Nullable UUID handle,
        @Nullable DialogSpec dialog) {
    public static Origin ofQueue(String queue) {
        return new Origin(queue, null, null);
    }
}
