package io.parley.engine.turn;

import io.parley.engine.state.QueueState;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Waiter;
import io.parley.engine.state.WaiterSet;
import io.parley.engine.table.Alarms;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parks the requests that must wait, and wakes them. */
public final class Waiters {
    private final Alarms alarms;
    private final WaiterSet all = new WaiterSet();
    private final WaiterSet woken = new WaiterSet();
    private final Set<QueueState> offering = new LinkedHashSet<>();

    public Waiters(Alarms alarms) {
        this.alarms = alarms;
    }

    /** Parks a transaction's request until it is woken or the deadline comes. */
    public Waiter.Suspended suspend(Waiter<?> waiter, Transaction transaction, long deadlineMillis) {
        if (waiter.request instanceof Request.Send send && send.ahead()) {
            // A send whose client has gone ahead must not wait, or its transaction's commit could overtake it.
            throw new BrokerException(Errors.BAD_DESTINATION, "Another transaction is changing its destination.");
        }
        waiter.watch(transaction.owner.waiters);
        if (waiter.timeout == null) {
            waiter.timeout = alarms.create(() -> wake(waiter));
        }
        waiter.timeout.ringBy(deadlineMillis);
        return new Waiter.Suspended();
    }

    public void wake(WaiterSet waiters) {
        if (!waiters.isEmpty()) {
            waiters.list().forEach(this::wake);
        }
    }

    public void wakeAll() {
        wake(all);
    }

    /** Wakes a transaction's requests; if {@code cancel}, its receives then return nothing. */
    public void wake(Transaction transaction, boolean cancel) {
        for (Waiter<?> waiter : transaction.owner.waiters.list()) {
            if (waiter.request instanceof Request.Work<?> work && work.transaction() == transaction.id) {
                waiter.cancelled |= cancel;
                wake(waiter);
            }
        }
    }

    /** Fails those of a transaction's requests that wait for a lock. */
    public void interrupt(Transaction transaction) {
        for (Waiter<?> waiter : transaction.owner.waiters.list()) {
            if (waiter.blockedOn != null
                    && waiter.request instanceof Request.Work<?> work
                    && work.transaction() == transaction.id) {
                waiter.interrupted = true;
                wake(waiter);
            }
        }
    }

    public void offered(QueueState queue) {
        if (!queue.waiters.isEmpty()) {
            offering.add(queue);
        }
    }

    private void wake(Waiter<?> waiter) {
        if (!waiter.answered) {
            waiter.watch(woken);
        }
    }

    /** A request to run again, if there is one. A free group wakes one reader, not all. */
    public @Nullable Waiter<?> nextWoken() {
        if (!woken.isEmpty()) {
            return woken.first();
        }
        if (offering.isEmpty()) {
            return null;
        }
        for (Iterator<QueueState> queues = offering.iterator(); queues.hasNext(); ) {
            QueueState queue = queues.next();
            if (!queue.offers.isEmpty() && !queue.waiters.isEmpty()) {
                return queue.waiters.first();
            }
            queues.remove();
        }
        return null;
    }

    /** Keeps a request that has been suspended, so that a change of definitions wakes it. */
    public void keep(Waiter<?> waiter) {
        waiter.watch(all);
    }
}
