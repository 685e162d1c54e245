package io.parley.engine.messaging;

import static java.util.Objects.requireNonNull;

import io.parley.engine.capacity.Shares;
import io.parley.engine.dialog.Descriptions;
import io.parley.engine.group.Locks;
import io.parley.engine.group.Staging;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.queue.LeaseRecalls;
import io.parley.engine.state.Call;
import io.parley.engine.state.Group;
import io.parley.engine.state.Lease;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.state.Waiter;
import io.parley.engine.table.Alarms;
import io.parley.engine.transaction.Borrowing;
import io.parley.engine.transaction.Deliveries;
import io.parley.engine.transaction.Transactions;
import io.parley.protocol.Delivery;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import java.util.ArrayList;
import java.util.List;

/**
 * Implements prefetch. A <i>lease</i> is a transaction that has received the messages that a reader would get next, and
 * has locked their groups. The reader takes them over one by one without waiting for an answer. It is asked to return
 * the rest as soon as anyone else wants them, and loses them if it does not.
 */
public final class Leases {
    private static final long TERM_MILLIS = 1000;
    private static final int MAX_MESSAGES = 256;
    private static final int MAX_BYTES = 128 << 10;

    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final Shares shares;
    private final Locks locks;
    private final Staging staging;
    private final LeaseRecalls leaseRecalls;
    private final Descriptions descriptions;
    private final Borrowing borrowing;
    private final Transactions transactions;
    private final Deliveries deliveries;

    public Leases(
            State state,
            Turn turn,
            Alarms alarms,
            Shares shares,
            Locks locks,
            Staging staging,
            LeaseRecalls leaseRecalls,
            Descriptions descriptions,
            Borrowing borrowing,
            Transactions transactions,
            Deliveries deliveries) {
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.shares = shares;
        this.locks = locks;
        this.staging = staging;
        this.leaseRecalls = leaseRecalls;
        this.descriptions = descriptions;
        this.borrowing = borrowing;
        this.transactions = transactions;
        this.deliveries = deliveries;
    }

    /** Adds a lease to what a receive got from a plain group, unless others are waiting. */
    Request.Received extend(
            Request.Received got, int wanted, QueueState queue, Definition.Queue definition, Call call) {
        if (!queue.waiters.isEmpty() || !queue.heldBack.isEmpty() || !queue.selectorIndexes.isEmpty()) {
            return got;
        }
        Transaction held = null;
        List<Delivery> run = new ArrayList<>();
        int bytes = 0;
        while (run.size() < Math.min(wanted, MAX_MESSAGES)) {
            Group group = call.transaction().owner.best(queue);
            Subqueue subqueue = group == null ? null : group.plainSubqueue;
            if (group == null || subqueue == null) {
                break;
            }
            Row row = requireNonNull(subqueue.firstUnclaimed(RowKind.READY));
            bytes += Math.min(row.payload().lengthBytes(), MAX_BYTES) + 256;
            if (bytes > MAX_BYTES
                    || !shares.hasReceiptRoom(call.transaction())
                    || row.deliveries() > 0
                    || row.payload().expiresAtMillis() != 0) {
                break;
            }
            held = held == null ? grant(queue, call.transaction()) : held;
            if (!group.info.shared()) {
                locks.pin(group, held);
            }
            staging.stage(held, new Operation.Consume(subqueue.id, RowKind.READY, row.order()));
            call.waiter().restOn(Math.max(row.order(), group.releasedStamp));
            deliveries.note(subqueue, RowKind.READY, row, call);
            run.add(descriptions.of(definition.name(), subqueue, Delivery.Status.READY, row, true));
        }
        return held == null ? got : new Request.Received(got.source(), got.group(), got.messages(), held.id, run);
    }

    /**
     * Moves a lease's first message to a transaction. If that is impossible, rolls the transaction back, since its
     * client has already used the message.
     */
    public void take(Request.TakeLeased request) {
        Transaction transaction = transactions.open(request.transaction());
        if (!shares.hasReceiptRoom(transaction)) {
            transactions.doom(
                    transaction, "it received more than the broker's heap has room for", Request.Blame.INTERRUPTED);
            return;
        }
        Lease lease = leaseRecalls.leaseOf(transactions.find(request.lease()));
        Transaction held = lease == null ? null : lease.transaction;
        Operation.Consume first = held != null
                        && !held.operations.isEmpty()
                        && held.operations.get(0) instanceof Operation.Consume consume
                ? consume
                : null;
        Subqueue subqueue = first == null ? null : state.subqueue(first.subqueue());
        if (held == null
                || held == transaction
                || first == null
                || subqueue == null
                || subqueue.find(first.rowKind(), first.order()) == null
                || !borrowing.borrow(held, transaction)) {
            transactions.doom(
                    transaction, "a message that it had prefetched was taken back", Request.Blame.INTERRUPTED);
            return;
        }
        held.unstageFirst();
        if (!subqueue.group.info.shared()) {
            locks.take(subqueue.group, transaction);
        }
        staging.stage(transaction, first);
        if (held.operations.isEmpty()) {
            transactions.end(held);
        } else if (held.operations.stream()
                .noneMatch(each -> each instanceof Operation.Consume next
                        && next.subqueue().equals(subqueue.id))) {
            locks.release(subqueue.group, held);
        }
    }

    public Request.Done awaitRecall(long id, Waiter<?> waiter) {
        Lease lease = leaseRecalls.leaseOf(transactions.find(id));
        if (lease != null && !lease.recalled) {
            waiter.watch(lease.waiters);
            throw new Waiter.Suspended();
        }
        return Request.Done.DONE;
    }

    private Transaction grant(QueueState queue, Transaction reader) {
        Transaction held = transactions.beginLocal(reader.id, false, 0);
        Lease lease = new Lease(
                held, queue, turn.number, alarms.create(() -> lapse(requireNonNull(leaseRecalls.leaseOf(held)))));
        leaseRecalls.add(lease);
        lease.alarm.ringBy(turn.nowMillis + TERM_MILLIS);
        return held;
    }

    private void lapse(Lease lease) {
        if (lease.recalled) {
            transactions.rollback(new Request.Rollback(lease.transaction.id, Request.Blame.INTERRUPTED));
        } else {
            leaseRecalls.recall(lease);
        }
    }
}
