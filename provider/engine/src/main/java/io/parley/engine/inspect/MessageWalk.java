package io.parley.engine.inspect;

import static java.util.Objects.requireNonNull;

import io.parley.engine.dialog.Descriptions;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.table.RowTable;
import io.parley.protocol.Delivery;
import io.parley.protocol.Listing;
import io.parley.protocol.catalog.Definition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists the rows of many subqueues in order of arrival, a page at a turn, copying only one reference for each subqueue. */
final class MessageWalk {
    private static final int PAGE_ROWS = 256;
    private static final int SUBQUEUES_PER_TURN = 8192;

    private final Descriptions descriptions;
    private final Object[] holders;
    private final Definition.@Nullable Queue queue;
    private final Predicate<Subqueue> wanted;
    private final @Nullable Transaction viewer;
    private final long lastOrder;
    private final PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparingLong(Head::order));
    private int seen;

    private record Head(long order, Subqueue subqueue, RowKind rowKind) {}

    /**
     * @param lastOrder the order of the newest row to list
     * @param holders endpoints and plain groups
     * @param queue null for the transmission queue
     */
    MessageWalk(
            Descriptions descriptions,
            long lastOrder,
            Object[] holders,
            Definition.@Nullable Queue queue,
            Predicate<Subqueue> wanted,
            @Nullable Transaction viewer) {
        this.descriptions = descriptions;
        this.holders = holders;
        this.queue = queue;
        this.wanted = wanted;
        this.viewer = viewer;
        this.lastOrder = lastOrder;
    }

    Listing.Page<Delivery> next() {
        for (int end = Math.min(holders.length, seen + SUBQUEUES_PER_TURN); seen < end; seen++) {
            Subqueue subqueue = holders[seen] instanceof Endpoint endpoint
                    ? endpoint.subqueue
                    : requireNonNull(((Group) holders[seen]).plainSubqueue);
            if (!subqueue.rowsByKind().isEmpty() && wanted.test(subqueue)) {
                subqueue.rowsByKind().keySet().stream()
                        .filter(rowKind -> (rowKind == RowKind.OUTBOUND) == (queue == null))
                        .forEach(rowKind -> advance(subqueue, rowKind, 0));
            }
        }
        List<Delivery> page = new ArrayList<>();
        for (int looked = 0; seen == holders.length && !heads.isEmpty() && looked < PAGE_ROWS; looked++) {
            Head head = heads.remove();
            Row row = head.subqueue.find(head.rowKind, head.order);
            boolean holder =
                    viewer != null && (head.subqueue.group.owner == viewer.owner || head.subqueue.group.info.shared());
            if (row != null && !(holder && isReceived(head))) {
                page.add(descriptions.of(
                        queue == null ? "" : queue.name(),
                        head.subqueue,
                        Descriptions.statusOf(head.rowKind),
                        row,
                        holder));
            }
            advance(head.subqueue, head.rowKind, head.order);
        }
        return new Listing.Page<>(
                page, seen == holders.length && heads.isEmpty() ? null : new Listing.More<>(this::next));
    }

    /** A transaction no longer sees what it has received. */
    private boolean isReceived(Head head) {
        return queue != null && requireNonNull(head.subqueue.rows(head.rowKind)).isClaimed(head.order);
    }

    private void advance(Subqueue subqueue, RowKind rowKind, long afterOrder) {
        RowTable rows = subqueue.rows(rowKind);
        long order = rows == null ? 0 : rows.orderAfter(afterOrder);
        if (order != 0 && order <= lastOrder) {
            heads.add(new Head(order, subqueue, rowKind));
        }
    }
}
