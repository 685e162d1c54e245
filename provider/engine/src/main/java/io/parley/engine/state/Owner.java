package io.parley.engine.state;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The holder of locks: a transaction together with those that borrow from it (see {@code Borrowing}). They never wait
 * for each other.
 */
public final class Owner {
    public final WaiterSet waiters = new WaiterSet();

    /** Why its work failed, for the record of a failing group. */
    public @Nullable String cause;

    /** Whether a lender has ended, and its borrowers had to keep this one owner because they share a lock. */
    public boolean tangled;

    private @Nullable Map<QueueState, NavigableSet<Group>> offers;

    /** Its own locked groups that have something to receive. */
    public NavigableSet<Group> offers(QueueState queue) {
        if (offers == null) {
            offers = new HashMap<>(2);
        }
        return offers.computeIfAbsent(queue, any -> new TreeSet<>(Ranked.BEST_FIRST));
    }

    /** The group that it would receive from next: its own or an unlocked one (RCV-2). */
    public @Nullable Group best(QueueState queue) {
        NavigableSet<Group> own = offers == null ? null : offers.get(queue);
        Group held = own == null || own.isEmpty() ? null : own.first();
        Group free = queue.offers.isEmpty() ? null : queue.offers.first();
        return held == null || (free != null && Ranked.BEST_FIRST.compare(free, held) < 0) ? free : held;
    }
}
