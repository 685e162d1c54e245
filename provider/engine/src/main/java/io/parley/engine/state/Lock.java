package io.parley.engine.state;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Something that one {@link Owner} at a time may hold: a group, or the catalog. */
public abstract class Lock extends Ranked {
    /** Requests to run again when it changes. */
    public final WaiterSet waiters = new WaiterSet();

    public @Nullable Owner owner;

    /** How many of the owner's transactions hold the lock. Each is said to <i>pin</i> it, and it is free at 0. */
    public int pins;

    public Lock(UUID id) {
        super(id);
    }
}
