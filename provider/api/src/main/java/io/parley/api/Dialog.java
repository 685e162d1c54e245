package io.parley.api;

import jakarta.jms.Message;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/** One side of a dialog. Whatever changes it locks its conversation group until the transaction ends. */
public interface Dialog {
    /** Names this side of the dialog, across transactions and restarts. */
    UUID handle();

    /** Its state now, with this transaction's own work. */
    DialogInfo info();

    /** The group that it is in now. */
    ConversationGroup group();

    /** Sends a message with no body. */
    void send(String messageType);

    /** Sends text, which arrives as text. */
    void send(String messageType, String text);

    /** Sends bytes. */
    void send(String messageType, byte[] body);

    /** Sends a JMS message with its properties. */
    void send(String messageType, Message message);

    /** Receives this dialog's next message, system messages too, waiting at most this long. */
    Optional<DialogMessage> receive(Duration wait);

    /** Puts a timer message on this side's own queue after this long, in place of any earlier timer. */
    void startTimer(Duration timeout);

    /** Moves it, with its queued messages, to another group of its service, which is created if need be. */
    void moveTo(UUID groupId);

    /**
     * Ends this side. What it has sent is still delivered, and what it has not received is dropped. A keyed or implicit
     * dialog drops nothing: it closes once both sides have consumed everything.
     */
    void end();

    /**
     * Ends this side and sends an Error message in place of whatever was still unsent.
     *
     * @param code 1 or more
     */
    void endWithError(int code, String description);

    /** Removes this side and its messages without telling the far side: a last resort. */
    void cleanUp();
}
