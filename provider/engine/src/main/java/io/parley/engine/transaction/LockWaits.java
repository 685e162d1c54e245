package io.parley.engine.transaction;

import io.parley.engine.group.Locks;
import io.parley.engine.queue.LeaseRecalls;
import io.parley.engine.state.Group;
import io.parley.engine.state.Lock;
import io.parley.engine.state.Owner;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Waiter;
import io.parley.engine.table.Alarms;
import io.parley.engine.turn.Waiters;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Makes a request wait for a lock, and finds deadlocks (GRP-3, GRP-5). */
public final class LockWaits {
    private final Waiters waiters;
    private final Locks locks;
    private final LeaseRecalls leaseRecalls;
    private final Transactions transactions;

    public LockWaits(Waiters waiters, Locks locks, LeaseRecalls leaseRecalls, Transactions transactions) {
        this.waiters = waiters;
        this.locks = locks;
        this.leaseRecalls = leaseRecalls;
        this.transactions = transactions;
    }

    /** Takes the lock, or suspends the request until it may. */
    public void acquire(Lock lock, Transaction transaction, Waiter<?> waiter) {
        if (!Locks.isFreeFor(lock, transaction)) {
            block(lock, transaction, waiter);
            throw waiters.suspend(waiter, transaction, Alarms.NEVER);
        }
        locks.take(lock, transaction);
    }

    /** Notes that a request waits for another owner's lock. If that closes a cycle, the request is the victim. */
    public void block(Lock lock, Transaction transaction, Waiter<?> waiter) {
        if (sendersTo(lock, transaction.owner)) {
            String cause = "it deadlocked with another transaction over "
                    + (lock instanceof Group ? "conversation group " + lock.id : "the broker's definitions");
            transactions.doom(transaction, cause, Request.Blame.INTERRUPTED);
            throw new BrokerException(
                    Errors.DEADLOCK, "The transaction was rolled back because " + cause + ". Run it again.");
        }
        if (lock instanceof Group group) {
            leaseRecalls.recall(group.queue, waiter);
        }
        waiter.blockedOn = lock;
        waiter.watch(lock.waiters);
    }

    private static boolean sendersTo(Lock start, Owner requester) {
        Set<Owner> seen = new HashSet<>();
        ArrayDeque<Lock> awaited = new ArrayDeque<>(List.of(start));
        while (!awaited.isEmpty()) {
            Owner owner = awaited.remove().owner;
            if (owner == requester) {
                return true;
            }
            if (owner != null && seen.add(owner)) {
                for (Waiter<?> waiter : owner.waiters.list()) {
                    if (waiter.blockedOn != null && waiter.blockedOn.owner != owner) {
                        awaited.add(waiter.blockedOn);
                    }
                }
            }
        }
        return false;
    }
}
