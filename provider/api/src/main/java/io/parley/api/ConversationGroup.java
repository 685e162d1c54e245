package io.parley.api;

import java.util.Optional;
import java.util.UUID;

/** Related dialogs, or the messages of one key. One transaction at a time works on it, and each call here locks it. */
public interface ConversationGroup {
    /** Names the group on this side. */
    UUID id();

    /** The group's durable state, if it has one. Bytes are read as UTF-8. */
    Optional<String> state();

    /** The group's durable state as bytes, if it has one. */
    Optional<byte[]> stateBytes();

    /**
     * Sets the state, at most 256 KiB, together with the rest of the transaction. It lasts as long as the group has a
     * dialog or, for a key's group, until it is cleared.
     */
    void setState(String state);

    /** Sets the state to bytes; see {@link #setState(String)}. */
    void setState(byte[] state);

    /** Removes the state. */
    void clearState();

    /** Lets a parked or backing-off group be received again at once. */
    void retry();

    /** Discards the message whose delivery failed, and lets the rest go on. */
    void skip();

    /** Moves the message whose delivery failed to the dead-letter queue, and lets the rest go on. */
    void deadLetter();
}
