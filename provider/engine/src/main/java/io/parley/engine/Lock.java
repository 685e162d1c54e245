package io.parley.engine;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Something that one {@link Owner} at a time may hold: a group, or the catalog. */
abstract class Lock extends Ranked {
    /** Requests to run again when it changes. */
    final WaiterSet waiters = new WaiterSet();

    @Nullable
    Owner owner;

    /** How many transactions hold it for the owner. */
    int pins;

    Lock(UUID id) {
        super(id);
    }
}
