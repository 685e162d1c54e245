package io.parley.protocol;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where a new dialog would go: to a database here, to an address, or nowhere.
 *
 * @param instance who has answered at the address, once one has
 */
public record Hop(
        @Nullable String database,
        @Nullable String address,
        @Nullable UUID broker,
        @Nullable String obstacle,
        @Nullable UUID instance) {}
