package io.parley.api;

import jakarta.jms.Message;
import java.util.Optional;

/** A message from a queue, in Service Broker's terms. */
public interface DialogMessage {
    /** The type of the message that says that the far side has ended the dialog. */
    String END_DIALOG = "http://schemas.microsoft.com/SQL/ServiceBroker/EndDialog";

    /** The type of the message that says that the dialog has failed. */
    String ERROR = "http://schemas.microsoft.com/SQL/ServiceBroker/Error";

    /** The type of the message that a conversation timer sends. */
    String TIMER = "http://schemas.microsoft.com/SQL/ServiceBroker/DialogTimer";

    /** Where a row stands. A received message is always {@code READY}; browsing shows the others. */
    enum Status {
        /** Received, and kept by a queue with RETENTION = ON. */
        RETAINED,
        /** Can be received. */
        READY,
        /** Waits for an earlier message. */
        EARLY,
        /** Sent, and kept by a queue with RETENTION = ON. */
        SENT
    }

    /**
     * What an Error message says.
     *
     * @param code positive from {@link Dialog#endWithError}; else the broker's error number, negated
     */
    record Failure(int code, String description) {}

    /** The message type; compare it with {@link #END_DIALOG}, {@link #ERROR} and {@link #TIMER}. */
    String type();

    /** The body as text: bytes are read as UTF-8, or as UTF-16 after a byte order mark. Empty if there is none. */
    String text();

    /** The body as bytes: text is given as UTF-8. Empty if there is none. */
    byte[] bytes();

    /** Present if this is an Error message. */
    Optional<Failure> failure();

    /** Its number in its direction of the dialog, from 0; -1 for an Error and -2 for a timer. */
    long sequence();

    /** Where it stands in the queue. */
    Status status();

    /** Its dialog; refused for a message from a plain queue. */
    Dialog dialog();

    /** Its group; refused for a plain message without a key. */
    ConversationGroup group();

    /** The same message with its JMS headers and properties. */
    Message jms();
}
