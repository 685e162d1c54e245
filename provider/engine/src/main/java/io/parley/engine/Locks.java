package io.parley.engine;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Grants and frees locks, and finds deadlocks (GRP-3, GRP-5). */
final class Locks {
    /** Held by a transaction from its first definition statement to its end. */
    final Lock catalog = new Lock(State.NO_ID) {};

    private final Core core;

    Locks(Core core) {
        this.core = core;
    }

    static boolean isFreeFor(Lock lock, Transaction transaction) {
        return lock.owner == null || lock.owner == transaction.owner;
    }

    /** Takes the lock, or suspends the request until it may. */
    void acquire(Lock lock, Transaction transaction, Waiter<?> waiter) {
        if (!isFreeFor(lock, transaction)) {
            block(lock, transaction, waiter);
            throw core.waiters.suspend(waiter, transaction, Alarms.NEVER);
        }
        take(lock, transaction);
    }

    /** Takes a lock that is free for the transaction, and has its hold keep a group. */
    void take(Lock lock, Transaction transaction) {
        pin(lock, transaction);
        Transaction keeper = transaction.keeper();
        if (keeper != null && lock instanceof Group) {
            pin(lock, keeper);
        }
    }

    /** Notes that a request waits for another owner's lock. If that closes a cycle, the request is the victim. */
    void block(Lock lock, Transaction transaction, Waiter<?> waiter) {
        if (leadsTo(lock, transaction.owner)) {
            String cause = "it deadlocked with another transaction over "
                    + (lock instanceof Group ? "conversation group " + lock.id : "the broker's definitions");
            core.transactions.doom(transaction, cause, Request.Blame.INTERRUPTED);
            throw new BrokerException(
                    Errors.DEADLOCK, "The transaction was rolled back because " + cause + ". Run it again.");
        }
        if (lock instanceof Group group) {
            core.leases.recall(group.queue, waiter);
        }
        waiter.blockedOn = lock;
        waiter.watch(lock.waiters);
    }

    /** Takes the lock unasked. Branches that shared a lock before a restart each pin it for the first one's owner. */
    void pin(Lock lock, Transaction transaction) {
        core.holders.working(transaction);
        if (transaction.locks.add(lock) && lock.pins++ == 0) {
            lock.owner = transaction.owner;
            if (lock instanceof Group group) {
                group.rank();
            }
        }
    }

    void release(Lock lock, Transaction transaction) {
        if (transaction.locks.remove(lock)) {
            unpin(lock);
        }
    }

    void releaseAll(Transaction transaction) {
        transaction.locks.forEach(this::unpin);
        transaction.locks.clear();
    }

    private void unpin(Lock lock) {
        if (--lock.pins == 0) {
            lock.owner = null;
        }
        if (lock instanceof Group group) {
            group.justReleased = true;
            group.rank();
            core.agenda.touch(group);
        } else {
            core.waiters.wake(lock.waiters);
        }
    }

    private static boolean leadsTo(Lock start, Owner requester) {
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
