package io.parley.protocol;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One of Service Broker's trace events.
 *
 * @param sequence rises by one for each event since the broker started
 * @param conversation the dialog's id, if it is about one
 * @param routine whether it is of normal traffic
 */
public record TraceEvent(
        long sequence,
        long atMillis,
        Kind kind,
        String subclass,
        String database,
        @Nullable UUID conversation,
        String text,
        boolean routine) {
    /** With Service Broker's ids and names, but for the last. */
    public enum Kind {
        CONVERSATION(124, "Broker:Conversation"),
        GROUP(136, "Broker:Conversation Group"),
        CONNECTION(138, "Broker:Connection"),
        FORWARDED(139, "Broker:Forwarded Message Sent"),
        FORWARD_DROPPED(140, "Broker:Forwarded Message Dropped"),
        CLASSIFY(141, "Broker:Message Classify"),
        TRANSMISSION(142, "Broker:Transmission"),
        QUEUE_DISABLED(143, "Broker:Queue Disabled"),
        ACKNOWLEDGEMENT(149, "Broker:Remote Message Acknowledgement"),
        AUDIT_CONVERSATION(158, "Audit Broker Conversation"),
        AUDIT_LOGIN(159, "Audit Broker Login"),
        UNDELIVERABLE(160, "Broker:Message Undeliverable"),
        CORRUPTED(161, "Broker:Corrupted Message"),
        ACTIVATION(163, "Broker:Activation"),
        AUDIT_OPERATION(60000, "Audit Broker Operation");

        public final int id;
        public final String label;

        Kind(int id, String label) {
            this.id = id;
            this.label = label;
        }
    }
}
