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
    /** The unlocked groups that have something to receive, best first. Such a group is said to be <i>offered</i>. */
    public final NavigableSet<Group> offers = new TreeSet<>(Ranked.BEST_FIRST);

    public final WaiterSet waiters = new WaiterSet();
    /** Receives that must wait although it has offers; see {@code Suspects}. */
    public final WaiterSet heldBack = new WaiterSet();

    public final Pacing pacing = new Pacing();
    public final Set<Group> plainGroups = new LinkedHashSet<>();
    public final Set<Lease> leases = new LinkedHashSet<>();

    /** Its activated tasks, and those who wait for one to end, or for a pause to. */
    public final Set<Transaction> tasks = new LinkedHashSet<>();

    public final WaiterSet starters = new WaiterSet();

    /** Present while it is activated externally. */
    public @Nullable QueueMonitor monitor;

    public final Tally tally = new Tally();

    public long lastEmptyMillis;
    public long lastActivatedMillis;
    public long lastConsumedMillis;

    /** When a reader last asked for any message of the queue, and not for a particular dialog or group. */
    public long lastReadAllMillis;

    public long lastWarnedMillis;

    /** How many of its messages open transactions have received. */
    public int receipts;

    /** The row order up to which its messages may have been delivered before a crash. */
    public long doubtful;

    /** How many of its groups are failing, and how many of those are one message without a key. */
    public int troubled;

    public int isolated;

    /** How many receives from it have failed since the broker started. */
    public long returned;

    /** How many of its groups, locked or not, have something to receive. */
    public int ready;

    /** The index of each selector in use, by its text. A receive with a selector waits on that index. */
    public final Map<String, SelectorIndex> selectorIndexes = new LinkedHashMap<>();

    /** How many rollbacks there have been in a row. Not durable (PSN-2). */
    public int rollbacks;

    /** A service on this queue, as of {@link #servedVersion} of the catalog. */
    public @Nullable String served;

    public long servedVersion = -1;
}
