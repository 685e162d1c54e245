package io.parley.protocol;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What to receive from: a queue or a service's queue, perhaps narrowed to one dialog or group, which may also stand
 * alone.
 *
 * @param systemMessages false to have the broker answer EndDialog and Error messages itself
 * @param create whether to create the queue if it does not exist
 */
public record Source(
        @Nullable String queue,
        @Nullable String service,
        @Nullable UUID handle,
        @Nullable UUID group,
        boolean systemMessages,
        boolean create,
        @Nullable String selector) {
    public Source(
            @Nullable String queue,
            @Nullable String service,
            @Nullable UUID handle,
            @Nullable UUID group,
            boolean systemMessages,
            boolean create) {
        this(queue, service, handle, group, systemMessages, create, null);
    }

    public Source selecting(@Nullable String text) {
        return new Source(queue, service, handle, group, systemMessages, create, text);
    }
}
