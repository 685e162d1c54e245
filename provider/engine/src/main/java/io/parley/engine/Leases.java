package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.Definition;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.Delivery;
import io.parley.engine.port.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Prefetch. A lease is a transaction that holds the messages that a reader would have got next, and their groups. The
 * reader takes them over one by one without waiting for an answer. It is asked to return the rest as soon as anyone
 * else wants them, and loses them if it does not.
 */
final class Leases {
    private static final long TERM_MILLIS = 1000;
    private static final long GRACE_MILLIS = 5000;
    private static final int MAX_MESSAGES = 256;
    private static final int MAX_BYTES = 128 << 10;

    private final Core core;
    private final Map<Transaction, Lease> leases = new LinkedHashMap<>();

    /** A lease's life; its messages are its transaction's operations. */
    final class Lease {
        final Transaction transaction;
        final QueueState queue;
        final long grantedTurn = core.turn;
        final WaiterSet waiters = new WaiterSet();
        final Alarms.Alarm alarm = core.alarms.create(() -> lapse(this));
        boolean recalled;

        Lease(Transaction transaction, QueueState queue) {
            this.transaction = transaction;
            this.queue = queue;
        }
    }

    Leases(Core core) {
        this.core = core;
    }

    /** Adds a lease to what a receive got from a plain group, unless others are waiting. */
    Request.Received extend(
            Request.Received got, int wanted, QueueState queue, Definition.Queue definition, Call call) {
        if (!queue.waiters.isEmpty() || !queue.heldBack.isEmpty() || !queue.sieves.isEmpty()) {
            return got;
        }
        Transaction held = null;
        List<Delivery> run = new ArrayList<>();
        int bytes = 0;
        while (run.size() < Math.min(wanted, MAX_MESSAGES)) {
            Group group = call.transaction().owner.best(queue);
            Lane lane = group == null ? null : group.plainLane;
            if (group == null || lane == null) {
                break;
            }
            Row row = requireNonNull(lane.firstUnclaimed(Shelf.READY));
            bytes += Math.min(row.payload().lengthBytes(), MAX_BYTES) + 256;
            if (bytes > MAX_BYTES
                    || !core.shares.hasReceiptRoom(call.transaction())
                    || row.deliveries() > 0
                    || row.payload().expiresAtMillis() != 0) {
                break;
            }
            held = held == null ? grant(queue, call.transaction()) : held;
            if (!group.info.shared()) {
                core.locks.pin(group, held);
            }
            core.staging.stage(held, new Operation.Consume(lane.id, Shelf.READY, row.order()));
            call.waiter().restOn(Math.max(row.order(), group.releasedStamp));
            core.deliveries.note(lane, Shelf.READY, row, call);
            run.add(core.queries.of(definition.name(), lane, Delivery.Status.READY, row, true));
        }
        return held == null ? got : new Request.Received(got.source(), got.group(), got.messages(), held.id, run);
    }

    /** Moves a lease's first message to a transaction, or else dooms that transaction, which has already used it. */
    void take(Request.TakeLeased request) {
        Transaction transaction = core.transactions.open(request.transaction());
        if (!core.shares.hasReceiptRoom(transaction)) {
            core.transactions.doom(
                    transaction, "it received more than the broker's heap has room for", Request.Blame.INTERRUPTED);
            return;
        }
        Lease lease = leases.get(core.transactions.find(request.lease()));
        Transaction held = lease == null ? null : lease.transaction;
        Operation.Consume first = held != null
                        && !held.operations.isEmpty()
                        && held.operations.get(0) instanceof Operation.Consume consume
                ? consume
                : null;
        Lane lane = first == null ? null : core.state.lane(first.lane());
        if (held == null
                || held == transaction
                || first == null
                || lane == null
                || lane.find(first.shelf(), first.order()) == null
                || !core.borrowing.borrow(held, transaction)) {
            core.transactions.doom(
                    transaction, "a message that it had prefetched was taken back", Request.Blame.INTERRUPTED);
            return;
        }
        held.unstageFirst();
        if (!lane.group.info.shared()) {
            core.locks.take(lane.group, transaction);
        }
        core.staging.stage(transaction, first);
        if (held.operations.isEmpty()) {
            core.transactions.end(held);
        } else if (held.operations.stream()
                .noneMatch(each ->
                        each instanceof Operation.Consume next && next.lane().equals(lane.id))) {
            core.locks.release(lane.group, held);
        }
    }

    Request.Done awaitRecall(long id, Waiter<?> waiter) {
        Lease lease = leases.get(core.transactions.find(id));
        if (lease != null && !lease.recalled) {
            waiter.watch(lease.waiters);
            throw new Waiter.Suspended();
        }
        return Request.Done.DONE;
    }

    /** Asks for a queue's leases back. True if one older than the request is still out, whose end then wakes it. */
    boolean recall(QueueState queue, Waiter<?> waiter) {
        boolean out = false;
        for (Lease lease : queue.leases) {
            recall(lease);
            if (lease.grantedTurn < waiter.startedTurn) {
                waiter.watch(lease.waiters);
                out = true;
            }
        }
        return out;
    }

    void recallAll() {
        leases.values().forEach(this::recall);
    }

    void ended(Transaction transaction) {
        Lease lease = leases.isEmpty() ? null : leases.remove(transaction);
        if (lease != null) {
            lease.queue.leases.remove(lease);
            lease.alarm.cancel();
            core.waiters.wake(lease.waiters);
        }
    }

    private Transaction grant(QueueState queue, Transaction reader) {
        Transaction held = core.transactions.beginLocal(reader.id, false, 0);
        Lease lease = new Lease(held, queue);
        leases.put(held, lease);
        queue.leases.add(lease);
        lease.alarm.ringBy(core.nowMillis + TERM_MILLIS);
        return held;
    }

    private void recall(Lease lease) {
        if (!lease.recalled) {
            lease.recalled = true;
            lease.alarm.cancel();
            lease.alarm.ringBy(core.nowMillis + GRACE_MILLIS);
            core.waiters.wake(lease.waiters);
        }
    }

    private void lapse(Lease lease) {
        if (lease.recalled) {
            core.transactions.rollback(new Request.Rollback(lease.transaction.id, Request.Blame.INTERRUPTED));
        } else {
            recall(lease);
        }
    }
}
