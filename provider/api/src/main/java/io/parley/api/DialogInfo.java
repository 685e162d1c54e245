package io.parley.api;

import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * An endpoint at one moment.
 *
 * @param conversationId the id that both sides share
 * @param farBrokerId the far database's broker id, once it is known
 * @param timer when the conversation timer will fire
 * @param untransmitted how many messages the far broker has yet to acknowledge
 * @param transmissionStatus why they wait; empty if there are none
 */
public record DialogInfo(
        UUID handle,
        UUID conversationId,
        boolean initiator,
        UUID groupId,
        String service,
        String farService,
        Optional<UUID> farBrokerId,
        String contract,
        State state,
        int priority,
        Instant expires,
        Optional<Instant> timer,
        int untransmitted,
        String transmissionStatus) {
    /** Service Broker's endpoint states. */
    public enum State {
        /** Begun, with nothing sent. */
        STARTED_OUTBOUND,
        /** The first message has yet to arrive. */
        STARTED_INBOUND,
        /** Open in both directions. */
        CONVERSING,
        /** The far side has ended. */
        DISCONNECTED_INBOUND,
        /** This side has ended, and the far broker has yet to acknowledge that. */
        DISCONNECTED_OUTBOUND,
        /** Failed; this side must still end it. */
        ERROR,
        /** Over, and kept for a while to recognise duplicates. */
        CLOSED
    }
}
