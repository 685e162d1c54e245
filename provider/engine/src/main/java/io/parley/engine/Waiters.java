package io.parley.engine;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Runs requests, parks those that must wait, and wakes them. */
final class Waiters {
    private final Core core;
    private final WaiterSet all = new WaiterSet();
    private final WaiterSet woken = new WaiterSet();
    private final Set<QueueState> offering = new LinkedHashSet<>();

    Waiters(Core core) {
        this.core = core;
    }

    void run(Waiter<?> waiter) {
        waiter.unwatch();
        long outcomeStamp = core.ledger.lastOutcomeStamp();
        core.caller = waiter.caller;
        try {
            Object result = core.requests.handle(waiter);
            if (core.ledger.lastOutcomeStamp() != outcomeStamp
                    || waiter.request instanceof Request.Query
                    || waiter.request instanceof Request.Joining) {
                waiter.restOn(core.state.stamp);
            } else {
                waiter.restsOn = Math.min(waiter.restsOn, outcomeStamp);
            }
            answer(waiter, () -> waiter.succeed(result));
        } catch (BrokerException refusal) {
            if (waiter.request instanceof Request.Work<?> work) {
                core.transactions.refused(
                        work.transaction(), refusal, work instanceof Request.Send send && send.ahead());
            }
            // A refusal may show anything about the state.
            waiter.restOn(core.state.stamp);
            answer(waiter, () -> waiter.fail(refusal));
        } catch (Waiter.Suspended suspended) {
            waiter.watch(all);
        } finally {
            core.caller = Caller.LOCAL;
        }
    }

    /** Parks a transaction's request until it is woken or the deadline comes. */
    Waiter.Suspended suspend(Waiter<?> waiter, Transaction transaction, long deadlineMillis) {
        if (waiter.request instanceof Request.Send send && send.ahead()) {
            // Its transaction's commit could pass it.
            throw new BrokerException(Errors.BAD_DESTINATION, "Another transaction is changing its destination.");
        }
        waiter.watch(transaction.owner.waiters);
        if (waiter.timeout == null) {
            waiter.timeout = core.alarms.create(() -> wake(waiter));
        }
        waiter.timeout.ringBy(deadlineMillis);
        return new Waiter.Suspended();
    }

    void wake(WaiterSet waiters) {
        if (!waiters.isEmpty()) {
            waiters.list().forEach(this::wake);
        }
    }

    void wakeAll() {
        wake(all);
    }

    /** Wakes a transaction's requests; if {@code cancel}, its receives then return nothing. */
    void wake(Transaction transaction, boolean cancel) {
        for (Waiter<?> waiter : transaction.owner.waiters.list()) {
            if (waiter.request instanceof Request.Work<?> work && work.transaction() == transaction.id) {
                waiter.cancelled |= cancel;
                wake(waiter);
            }
        }
    }

    /** Fails those of a transaction's requests that wait for a lock. */
    void interrupt(Transaction transaction) {
        for (Waiter<?> waiter : transaction.owner.waiters.list()) {
            if (waiter.blockedOn != null
                    && waiter.request instanceof Request.Work<?> work
                    && work.transaction() == transaction.id) {
                waiter.interrupted = true;
                wake(waiter);
            }
        }
    }

    void offered(QueueState queue) {
        if (!queue.waiters.isEmpty()) {
            offering.add(queue);
        }
    }

    /** Runs one woken request, if there is one. A free group wakes one reader, not all. */
    boolean wakeOne() {
        if (!woken.isEmpty()) {
            run(woken.first());
            return true;
        }
        if (offering.isEmpty()) {
            return false;
        }
        for (Iterator<QueueState> queues = offering.iterator(); queues.hasNext(); ) {
            QueueState queue = queues.next();
            if (!queue.offers.isEmpty() && !queue.waiters.isEmpty()) {
                run(queue.waiters.first());
                return true;
            }
            queues.remove();
        }
        return false;
    }

    private void wake(Waiter<?> waiter) {
        if (!waiter.answered) {
            waiter.watch(woken);
        }
    }

    private void answer(Waiter<?> waiter, Runnable answer) {
        waiter.answered = true;
        waiter.unwatch();
        if (waiter.timeout != null) {
            waiter.timeout.cancel();
        }
        core.ledger.after(waiter.restsOn, answer);
    }
}
