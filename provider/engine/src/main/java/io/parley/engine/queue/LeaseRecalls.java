package io.parley.engine.queue;

import io.parley.engine.state.Group;
import io.parley.engine.state.Lease;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.state.Waiter;
import io.parley.engine.turn.Waiters;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Knows the leases that are out, and asks for them back when others want their messages. */
public final class LeaseRecalls {
    /** How long a reader has for its lease while another waits. A quick one needs no more, and so is never asked. */
    public static final long PATIENCE_MILLIS = 10;

    private static final long GRACE_MILLIS = 5000;

    private final Turn turn;
    private final Waiters waiters;
    private final Map<Transaction, Lease> leases = new LinkedHashMap<>();

    public LeaseRecalls(Turn turn, Waiters waiters) {
        this.turn = turn;
        this.waiters = waiters;
    }

    /**
     * Recalls a queue's leases. Returns true if one was granted before the request began; its end wakes the request.
     */
    public boolean recall(QueueState queue, Waiter<?> waiter) {
        boolean out = false;
        for (Lease lease : queue.leases) {
            if (lease.isEmpty()) {
                continue;
            }
            recall(lease);
            if (lease.filledTurn < waiter.startedTurn) {
                waiter.watch(lease.waiters);
                out = true;
            }
        }
        return out;
    }

    /** A reader waits, so the queue's leases are recalled unless they are used up soon. */
    public void want(QueueState queue) {
        for (Lease lease : queue.leases) {
            if (!lease.wanted && !lease.recalled && !lease.isEmpty()) {
                lease.wanted = true;
                lease.alarm.ringBy(lease.filledMillis + PATIENCE_MILLIS);
            }
        }
    }

    /** A group has something to receive, which must not wait behind leased messages of a lower priority. */
    public void outranked(Group group) {
        if (!group.queue.leases.isEmpty()) {
            for (Lease lease : group.queue.leases) {
                if (lease.priority < group.rankPriority && !lease.recalled && !lease.isEmpty()) {
                    recall(lease);
                }
            }
        }
    }

    public void recallAll() {
        leases.values().forEach(this::recall);
    }

    public void ended(Transaction transaction) {
        Lease lease = leases.isEmpty() ? null : leases.remove(transaction);
        if (lease != null) {
            lease.queue.leases.remove(lease);
            lease.alarm.cancel();
            waiters.wake(lease.waiters);
        }
    }

    public void recall(Lease lease) {
        if (!lease.recalled) {
            lease.recalled = true;
            lease.alarm.cancel();
            waiters.wake(lease.waiters);
        }
        lease.alarm.ringBy(turn.nowMillis + GRACE_MILLIS);
    }

    public void add(Lease lease) {
        leases.put(lease.transaction, lease);
        lease.queue.leases.add(lease);
    }

    public @Nullable Lease leaseOf(@Nullable Transaction transaction) {
        return leases.get(transaction);
    }
}
