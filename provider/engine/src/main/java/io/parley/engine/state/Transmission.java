package io.parley.engine.state;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How an endpoint's transmission is going. None of it is durable: after a restart everything is sent again. */
public final class Transmission {
    public @Nullable Link link;

    /** The broker id that the route gives, if the dialog has none yet. */
    public @Nullable UUID toBroker;

    /** How many messages have been sent and not yet acknowledged. */
    public int messages;

    public long bytes;

    /** The number that identifies the last copy that was sent, and the challenge token that it carried. */
    public long attempt;

    public @Nullable UUID token;

    /** Tries since the last progress. */
    public int attempts;

    /** When to try again, or 0. */
    public long retryAtMillis;

    /** Why nothing is sent until {@link #retryAtMillis}; null if the wait is only for an acknowledgement. */
    public @Nullable String delay;

    /** Why nothing is sent although the link is up. */
    public @Nullable String hold;

    /** How many fragments of the first message have been sent, and how many the far side has. */
    public int fragmentsSent;

    public int fragmentsGot;

    /** Whether it only keeps a link. */
    boolean isAtRest() {
        return messages == 0
                && bytes == 0
                && attempts == 0
                && retryAtMillis == 0
                && delay == null
                && fragmentsSent == 0
                && fragmentsGot == 0;
    }
}
