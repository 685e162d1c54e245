package io.parley.api;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A RECEIVE: messages of one group, dialog by dialog, system messages included. Unless narrowed, it takes the unlocked
 * group with the highest priority and then the oldest message.
 */
public interface ReceiveBuilder {
    /** Takes at most this many messages; the default is all that the group has. */
    ReceiveBuilder top(int count);

    /** Takes only this dialog's messages, waiting for its group's lock if need be. */
    ReceiveBuilder where(Dialog dialog);

    /** Takes only this group's messages, waiting for its lock if need be. */
    ReceiveBuilder where(ConversationGroup group);

    /** Waits this long for a message or a lock, and then returns nothing. The default is not to wait for a message. */
    ReceiveBuilder waitUpTo(Duration wait);

    /** Receives, and locks the group. */
    List<DialogMessage> receive();

    /** GET CONVERSATION GROUP: locks the group that {@link #receive} would take, and consumes nothing. */
    Optional<ConversationGroup> nextGroup();
}
