package io.parley.protocol;

import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.codec.Tag;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where a message is sent. */
public sealed interface Target {
    /** A plain queue. Messages with one key form a conversation group. */
    @Tag(1)
    record ToQueue(String queue, @Nullable String key, int priority, boolean create) implements Target {}

    /** Dialogs by handle: all or none (DLG-6). */
    @Tag(2)
    record ToDialogs(List<UUID> handles) implements Target {}

    /**
     * A dialog that the brokers open and retire.
     *
     * @param scope without a key, senders that give the same scope share a dialog
     */
    @Tag(3)
    record ToService(DialogSpec dialog, @Nullable String key, String scope) implements Target {}

    /** The present subscriptions of a topic, except those that ignore this origin. */
    @Tag(4)
    record ToTopic(String topic, @Nullable String key, int priority, boolean create, String origin) implements Target {}
}
