package io.parley.protocol;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One side of a dialog, as a client sees it.
 *
 * @param untransmitted how many of its messages the far broker has yet to acknowledge
 * @param transmissionStatus why they wait; empty if nothing is wrong
 */
public record EndpointView(
        UUID handle,
        UUID conversation,
        boolean initiator,
        UUID group,
        String service,
        String farService,
        @Nullable UUID farBroker,
        String contract,
        DialogState state,
        int priority,
        long expiresAtMillis,
        long timerAtMillis,
        int untransmitted,
        String transmissionStatus) {}
