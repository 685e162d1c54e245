package io.parley.engine;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How an endpoint's transmission is going. None of it is durable: after a restart everything is sent again. */
final class Flight {
    @Nullable
    Link link;

    /** The broker id that the route gives, if the dialog has none yet. */
    @Nullable
    UUID toBroker;

    /** Sent and not yet acknowledged. */
    int messages;

    long bytes;

    /** What marks the last copy that was sent, and the token that it had. */
    long attempt;

    @Nullable
    UUID token;

    /** Tries since the last progress. */
    int attempts;

    /** When to try again, or 0. */
    long retryAtMillis;

    /** Why nothing is sent until then; null if the wait is only for an acknowledgement. */
    @Nullable
    String delay;

    /** Why nothing is sent although the link is up. */
    @Nullable
    String hold;

    /** How many fragments of the first message have been sent, and how many the far side has. */
    int fragmentsSent;

    int fragmentsGot;
}
