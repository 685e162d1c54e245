package io.parley.engine.state;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A set of waiting requests, oldest first. It costs next to nothing while empty, as most are. */
public final class WaiterSet {
    private @Nullable Set<Waiter<?>> waiters;

    void add(Waiter<?> waiter) {
        if (waiters == null) {
            waiters = new LinkedHashSet<>();
        }
        waiters.add(waiter);
    }

    void remove(Waiter<?> waiter) {
        if (waiters != null && waiters.remove(waiter) && waiters.isEmpty()) {
            waiters = null;
        }
    }

    public boolean isEmpty() {
        return waiters == null;
    }

    public Waiter<?> first() {
        return requireNonNull(waiters).iterator().next();
    }

    public List<Waiter<?>> list() {
        return waiters == null ? List.of() : List.copyOf(waiters);
    }
}
