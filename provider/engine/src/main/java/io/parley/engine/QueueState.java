package io.parley.engine;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A queue at run time. */
final class QueueState {
    /** The unlocked groups that have something to receive. */
    final NavigableSet<Group> offers = new TreeSet<>(Ranked.BEST_FIRST);

    final WaiterSet waiters = new WaiterSet();
    /** Receives that must wait although it has offers; see {@link Suspects}. */
    final WaiterSet heldBack = new WaiterSet();

    final Pacing pacing = new Pacing();
    final Set<Group> plainGroups = new LinkedHashSet<>();
    final Set<Leases.Lease> leases = new LinkedHashSet<>();

    /** Its activated tasks, and those who wait for one to end. */
    final Set<Transaction> tasks = new LinkedHashSet<>();

    final WaiterSet starters = new WaiterSet();

    /** Present while it is activated externally. */
    @Nullable
    QueueMonitor monitor;

    final Tally tally = new Tally();

    long lastEmptyMillis;
    long lastActivatedMillis;
    long lastConsumedMillis;

    /** When a reader last asked for whatever it has. */
    long lastSweptMillis;

    long lastWarnedMillis;

    /** How many of its messages open transactions have. */
    int receipts;

    /** The order up to which they may have been delivered before a crash. */
    long doubtful;

    /** How many of its groups are failing, and how many of those are one message without a key. */
    int troubled;

    int isolated;

    /** Receives that failed since the start. */
    long returned;

    /** How many of its groups, locked or not, have something to receive. */
    int ready;

    /** By selector. Those who receive with one wait there. */
    final Map<String, Sieve> sieves = new LinkedHashMap<>();

    /** In a row, and in memory only (PSN-2). */
    int rollbacks;

    /** A service on this queue, as of {@link #servedVersion} of the catalog. */
    @Nullable
    String served;

    long servedVersion = -1;
}
