package io.parley.protocol.catalog;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The parties and terms of a new dialog. */
public record DialogSpec(
        String from, String to, @Nullable UUID toBroker, String contract, int lifetimeSeconds, boolean encrypted) {
    public static final int DEFAULT_LIFETIME_SECONDS = Integer.MAX_VALUE;
}
