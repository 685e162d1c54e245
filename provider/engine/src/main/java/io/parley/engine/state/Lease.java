package io.parley.engine.state;

import io.parley.engine.table.Alarms;
import java.util.HashMap;
import java.util.Map;

/** A run of prefetched messages, each received by one operation of the lease's transaction; see {@code Leases}. */
public final class Lease {
    public final Transaction transaction;
    public final QueueState queue;
    public final WaiterSet waiters = new WaiterSet();
    public final Alarms.Alarm alarm;

    /** How many of its messages each group has. */
    public final Map<Group, Integer> groups = new HashMap<>();

    /** When it got the messages that it has. */
    public long filledTurn;

    public long filledMillis;

    /** Whether another reader has found nothing since then. */
    public boolean wanted;

    public boolean recalled;

    /** The lowest priority among its messages. */
    public int priority;

    /** Whether its queue is a subscription that ends with this reader. */
    public boolean solitary;

    public Lease(Transaction transaction, QueueState queue, Alarms.Alarm alarm) {
        this.transaction = transaction;
        this.queue = queue;
        this.alarm = alarm;
    }

    public boolean isEmpty() {
        return transaction.operations.isEmpty();
    }
}
