package io.parley.engine.port;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where a message is sent. */
public sealed interface Target {
    /** A plain queue. Messages with one key form a conversation group. */
    record ToQueue(String queue, @Nullable String key, int priority, boolean create) implements Target {}

    /** Dialogs by handle: all or none (DLG-6). */
    record ToDialogs(List<UUID> handles) implements Target {}

    /**
     * A dialog that the brokers open and retire.
     *
     * @param scope without a key, senders that give the same scope share a dialog
     */
    record ToService(DialogSpec dialog, @Nullable String key, String scope) implements Target {}
}
