package io.parley.engine.group;

import io.parley.engine.state.Group;
import io.parley.engine.state.Lock;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Ids;
import io.parley.engine.table.Invariant;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Waiters;

/** Grants and frees the locks on conversation groups and on the catalog. */
public final class Locks {
    /** Held by a transaction from its first definition statement to its end. */
    public final Lock catalog = new Lock(Ids.NO_ID) {};

    private final Turn turn;
    private final Agenda agenda;
    private final Waiters waiters;
    private long lastNumber;

    public Locks(Turn turn, Agenda agenda, Waiters waiters) {
        this.turn = turn;
        this.agenda = agenda;
        this.waiters = waiters;
    }

    public static boolean isFreeFor(Lock lock, Transaction transaction) {
        return lock.owner == null || lock.owner == transaction.owner;
    }

    /** Takes a lock that is free for the transaction. A group is also locked for the transaction's keeper, if any. */
    public void take(Lock lock, Transaction transaction) {
        Invariant.check(isFreeFor(lock, transaction), "one transaction at a time holds a conversation group");
        pin(lock, transaction);
        Transaction keeper = transaction.keeper();
        if (keeper != null && lock instanceof Group) {
            pin(lock, keeper);
        }
    }

    /**
     * Adds the transaction to those that hold a lock, without checking that it is free. Branches that shared a lock
     * before a restart each take it this way, under the owner of the first.
     */
    public void pin(Lock lock, Transaction transaction) {
        working(transaction);
        if (transaction.locks.add(lock) && lock.pins++ == 0) {
            lock.owner = transaction.owner;
            if (lock instanceof Group group) {
                group.rank();
            }
        }
    }

    public void release(Lock lock, Transaction transaction) {
        if (transaction.locks.remove(lock)) {
            unpin(lock);
        }
    }

    public void releaseAll(Transaction transaction) {
        transaction.locks.forEach(this::unpin);
        transaction.locks.clear();
    }

    private void unpin(Lock lock) {
        Invariant.check(lock.pins > 0, "only a lock that is held is released");
        if (--lock.pins == 0) {
            lock.owner = null;
        }
        if (lock instanceof Group group) {
            group.justReleased = true;
            group.rank();
            agenda.touch(group);
        } else {
            waiters.wake(lock.waiters);
        }
    }

    /**
     * Gives a transaction its number for operators when it first does work. Numbers follow the clock, so one from
     * before a restart matches no transaction.
     */
    void working(Transaction transaction) {
        if (transaction.number == 0) {
            lastNumber = Math.max(lastNumber + 1, turn.nowMillis * 1000);
            transaction.number = lastNumber;
            transaction.sinceMillis = turn.nowMillis;
        }
    }
}
