package io.parley.engine.state;

import io.parley.engine.table.Tally;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A queue at run time. */
public final class QueueState {
    /** The unlocked groups that have something to receive. */
    public final NavigableSet<Group> offers = new TreeSet<>(Ranked.BEST_FIRST);

    public final WaiterSet waiters = new WaiterSet();
    /** Receives that must wait although it has offers; see {@code Suspects}. */
    public final WaiterSet heldBack = new WaiterSet();

    public final Pacing pacing = new Pacing();
    public final Set<Group> plainGroups = new LinkedHashSet<>();
    public final Set<Lease> leases = new LinkedHashSet<>();

    /** Its activated tasks, and those who wait for one to end. */
    public final Set<Transaction> tasks = new LinkedHashSet<>();

    public final WaiterSet starters = new WaiterSet();

    /** Present while it is activated externally. */
    public @Nullable QueueMonitor monitor;

    public final Tally tally = new Tally();

    public long lastEmptyMillis;
    public long lastActivatedMillis;
    public long lastConsumedMillis;

    /** When a reader last asked for whatever it has. */
    public long lastSweptMillis;

    public long lastWarnedMillis;

    /** How many of its messages open transactions have. */
    public int receipts;

    /** The order up to which they may have been delivered before a crash. */
    public long doubtful;

    /** How many of its groups are failing, and how many of those are one message without a key. */
    public int troubled;

    public int isolated;

    /** Receives that failed since the start. */
    public long returned;

    /** How many of its groups, locked or not, have something to receive. */
    public int ready;

    /** By selector. Those who receive with one wait there. */
    public final Map<String, SelectorIndex> selectorIndexes = new LinkedHashMap<>();

    /** In a row, and in memory only (PSN-2). */
    public int rollbacks;

    /** A service on this queue, as of {@link #servedVersion} of the catalog. */
    public @Nullable String served;

    public long servedVersion = -1;
}
