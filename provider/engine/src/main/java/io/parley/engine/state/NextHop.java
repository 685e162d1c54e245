package io.parley.engine.state;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where messages go next. */
public sealed interface NextHop {

    /** To a database of this instance, by its key. */
    record Local(String database) implements NextHop {}

    /** To another instance, at an address or its mirror. */
    record Remote(
            String address,
            @Nullable String mirror,
            @Nullable UUID broker) implements NextHop {}

    /** Nowhere for now. */
    record Delayed(String reason) implements NextHop {}
}
