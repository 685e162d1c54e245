package io.parley.engine;

import io.parley.engine.link.Packet;
import org.jspecify.annotations.Nullable;

/**
 * A packet for an endpoint, with what other threads have found out about it.
 *
 * @param secret what it was opened with, if it was sealed and that succeeded
 */
record Parcel(
        Link link,
        Packet packet,
        Check.@Nullable Verdict verdict,
        @Nullable String secret) {}
