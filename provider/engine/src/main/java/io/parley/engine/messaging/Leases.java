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
import io.parley.engine.queue.ReceiveScope;
import io.parley.engine.state.Endpoint;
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
import io.parley.protocol.DialogState;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.Limits;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Implements prefetch. A <i>lease</i> is a transaction that has received the messages that a reader would get next, and
 * has locked their groups. The reader takes them over one by one without waiting for an answer. It is asked to return the rest soon after anyone else wants them, and loses them if it does not.
 *
 * <p>An empty lease stays for a while, and is filled again by the reader's next receive or commit. */
public final class Leases {
    private static final long TERM_MILLIS = 1000;
    private static final int MAX_MESSAGES = 256;
    private static final int MAX_BYTES = Limits.PIECE_BYTES;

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

    /**
     * Adds leased messages to what a receive or a commit got, unless others are waiting.
     *
     * @param reader the transaction whose locks the lease shares; null after a commit
     */
    Request.Received extend(
            Request.Received got,
            int wanted,
            long leaseId,
            ReceiveScope scope,
            @Nullable Transaction reader,
            Waiter<?> waiter) {
        QueueState queue = scope.queue();
        if (!queue.waiters.isEmpty()
                || !queue.heldBack.isEmpty()
                || !queue.selectorIndexes.isEmpty()
                || queue.pacing.isOn()
                || state.isPaused(queue)
                || scope.group() != null
                || scope.permitted() != null
                || !scope.definition().enabled()) {
            return got;
        }
        Lease lease = null;
        List<Delivery> run = new ArrayList<>();
        int bytes = 0;
        while (run.size() < Math.min(wanted, MAX_MESSAGES)) {
            Transaction holder = lease == null ? reader : lease.transaction;
            Group group =
                    holder != null ? holder.owner.best(queue) : queue.offers.isEmpty() ? null : queue.offers.first();
            Subqueue subqueue = group == null ? null : group.bestSubqueue();
            Row row = subqueue == null ? null : leasable(subqueue);
            if (group == null || subqueue == null || row == null) {
                break;
            }
            bytes += Math.min(row.payload().lengthBytes(), MAX_BYTES) + 256;
            if (bytes > MAX_BYTES || (holder != null && !shares.hasReceiptRoom(holder))) {
                break;
            }
            if (lease == null) {
                lease = open(leaseId, queue, reader);
                lease.solitary = state.catalog.find(group.info.database(), Kind.SUBSCRIPTION, group.info.queue())
                                instanceof Definition.Subscription subscription
                        && subscription.label() == null;
            }
            lease.priority = run.isEmpty() ? row.priority() : Math.min(lease.priority, row.priority());
            Transaction held = lease.transaction;
            if (!group.info.shared()) {
                locks.pin(group, held);
            }
            lease.groups.merge(group, 1, Integer::sum);
            staging.stage(held, new Operation.Consume(subqueue.id, RowKind.READY, row.order()));
            waiter.restOn(Math.max(row.order(), group.releasedStamp));
            deliveries.note(subqueue, RowKind.READY, row, held, waiter);
            run.add(descriptions.of(scope.definition().name(), subqueue, Delivery.Status.READY, row, true));
        }
        return lease == null
                ? got
                : new Request.Received(got.source(), got.group(), got.messages(), lease.transaction.id, run);
    }

    /**
     * The subqueue's next message, if it may be handed out early. One that has failed must come alone, one that expires
     * could do so on the way, and what an application does with an explicit dialog changes what it should get next.
     */
    private @Nullable Row leasable(Subqueue subqueue) {
        Row row = subqueue.next(RowKind.READY);
        Endpoint endpoint = subqueue.endpoint;
        return row == null
                        || row.deliveries() > 0
                        || row.payload().expiresAtMillis() != 0
                        || (endpoint != null
                                && (!endpoint.info.managed()
                                        || state.stateOf(endpoint) != DialogState.CONVERSING
                                        || subqueue.size(RowKind.TIMER) + subqueue.size(RowKind.ERROR) > 0
                                        || BuiltIns.isSystemType(row.payload().type())))
                ? null
                : row;
    }

    /** Moves a lease's first messages to a transaction. If that is impossible, rolls the transaction back, since its client has already used them. */
    public void take(Request.TakeLeased request) {
        Transaction transaction = transactions.open(request.transaction());
        Lease lease = leaseRecalls.leaseOf(transactions.find(request.lease()));
        long count = 1L + request.more();
        if (!shares.hasReceiptRoom(transaction)) {
            transactions.doom(
                    transaction, "it received more than the broker's heap has room for", Request.Blame.INTERRUPTED);
        } else if (lease == null
                || lease.transaction == transaction
                || !isWhole(lease, count)
                || !borrowing.borrow(lease.transaction, transaction)) {
            transactions.doom(
                    transaction, "a message that it had prefetched was taken back", Request.Blame.INTERRUPTED);
        } else {
            hand(lease, (int) count, transaction);
        }
    }

    private boolean isWhole(Lease lease, long count) {
        List<Operation> operations = lease.transaction.operations;
        boolean whole = count > 0 && count <= operations.size();
        for (int i = 0; whole && i < count; i++) {
            Subqueue subqueue =
                    operations.get(i) instanceof Operation.Consume consume ? state.subqueue(consume.subqueue()) : null;
            whole = subqueue != null
                    && lease.groups.containsKey(subqueue.group)
                    && subqueue.find(RowKind.READY, ((Operation.Consume) operations.get(i)).order()) != null;
        }
        return whole;
    }

    /** The rows stay claimed, and the groups keep their owner. */
    private void hand(Lease lease, int count, Transaction transaction) {
        Transaction held = lease.transaction;
        for (Operation operation : held.operations.subList(0, count)) {
            Group group = requireNonNull(state.subqueue(((Operation.Consume) operation).subqueue())).group;
            if (!group.info.shared()) {
                locks.take(group, transaction);
            }
            if (lease.groups.computeIfPresent(group, (any, left) -> left == 1 ? null : left - 1) == null) {
                locks.release(group, held);
            }
        }
        staging.hand(held, count, transaction);
        if (lease.isEmpty() && lease.recalled) {
            transactions.end(held);
        }
        // Or it would seem to have been at work for as long as it is filled again.
        held.number = lease.isEmpty() ? 0 : held.number;
    }

    public Request.Done awaitRecall(long id, Waiter<?> waiter) {
        Lease lease = leaseRecalls.leaseOf(transactions.find(id));
        if (lease != null && !lease.recalled) {
            waiter.watch(lease.waiters);
            throw new Waiter.Suspended();
        }
        return Request.Done.DONE;
    }
    /** The caller's empty lease if that can be filled again, or else a new one. */
    private Lease open(long id, QueueState queue, @Nullable Transaction reader) {
        Lease lease = leaseRecalls.leaseOf(transactions.find(id));
        if (lease == null
                || lease.recalled
                || !lease.isEmpty()
                || lease.queue != queue
                || lease.transaction == reader
                || lease.transaction.doom != null
                || lease.transaction.prepared
                || (reader == null ? lease.transaction.lender != null : !borrowing.borrow(lease.transaction, reader))) {
            Transaction held = transactions.beginLocal(reader == null ? Request.NO_TRANSACTION : reader.id, false, 0);
            lease = new Lease(held, queue, alarms.create(() -> lapse(requireNonNull(leaseRecalls.leaseOf(held)))));
            leaseRecalls.add(lease);
        }
        lease.filledTurn = turn.number;
        lease.filledMillis = turn.nowMillis;
        lease.wanted = false;
        lease.alarm.ringBy(turn.nowMillis + TERM_MILLIS);
        return lease;
    }

    private void lapse(Lease lease) {
        long dueMillis =
                lease.filledMillis + (lease.wanted && !lease.isEmpty() ? LeaseRecalls.PATIENCE_MILLIS : TERM_MILLIS);
        if (lease.recalled) {
            transactions.rollback(new Request.Rollback(lease.transaction.id, Request.Blame.INTERRUPTED));
        } else if (dueMillis > turn.nowMillis) {
            lease.alarm.ringBy(dueMillis);
        } else {
            leaseRecalls.recall(lease);
            if (lease.solitary) {
                // Nobody else waits, and its reader may have acknowledged messages that it has yet to report.
                lease.alarm.cancel();
            }
        }
    }
}
