package io.parley.engine.state;

import io.parley.engine.table.Alarms;

/** A run of prefetched messages, each received by one operation of the lease's transaction; see {@code Leases}. */
public final class Lease {
    public final Transaction transaction;
    public final QueueState queue;
    public final long grantedTurn;
    public final WaiterSet waiters = new WaiterSet();
    public final Alarms.Alarm alarm;
    public boolean recalled;

    public Lease(Transaction transaction, QueueState queue, long grantedTurn, Alarms.Alarm alarm) {
        this.transaction = transaction;
        this.queue = queue;
        this.grantedTurn = grantedTurn;
        this.alarm = alarm;
    }
}
