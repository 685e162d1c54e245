package io.parley.api;

import jakarta.jms.Message;
import java.util.List;

/**
 * What a message-driven bean implements in place of {@link jakarta.jms.MessageListener}, to take many messages of one
 * conversation group in one transaction. The messages of a batch that fails come again one at a time.
 */
@FunctionalInterface
public interface BatchListener {
    /** Takes 1 to {@code maxBatch} messages, in order: those that are waiting now. */
    void onMessages(List<Message> messages);
}
