package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Definition;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.Delivery;
import io.parley.engine.port.Listing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists the rows of many lanes in order of arrival, a page at a turn, copying only one reference for each lane. */
final class MessageWalk {
    private static final int PAGE_ROWS = 256;
    private static final int LANES_PER_TURN = 8192;

    private final Core core;
    private final Object[] holders;
    private final Definition.@Nullable Queue queue;
    private final Predicate<Lane> wanted;
    private final @Nullable Transaction viewer;
    private final long lastOrder;
    private final PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparingLong(Head::order));
    private int seen;

    private record Head(long order, Lane lane, Shelf shelf) {}

    /**
     * @param holders endpoints and plain groups
     * @param queue null for the transmission queue
     */
    MessageWalk(
            Core core,
            Object[] holders,
            Definition.@Nullable Queue queue,
            Predicate<Lane> wanted,
            @Nullable Transaction viewer) {
        this.core = core;
        this.holders = holders;
        this.queue = queue;
        this.wanted = wanted;
        this.viewer = viewer;
        this.lastOrder = core.state.stamp;
    }

    Listing.Page<Delivery> next() {
        for (int end = Math.min(holders.length, seen + LANES_PER_TURN); seen < end; seen++) {
            Lane lane = holders[seen] instanceof Endpoint endpoint
                    ? endpoint.lane
                    : requireNonNull(((Group) holders[seen]).plainLane);
            if (!lane.shelves().isEmpty() && wanted.test(lane)) {
                lane.shelves().keySet().stream()
                        .filter(shelf -> (shelf == Shelf.OUTBOUND) == (queue == null))
                        .forEach(shelf -> advance(lane, shelf, 0));
            }
        }
        List<Delivery> page = new ArrayList<>();
        for (int looked = 0; seen == holders.length && !heads.isEmpty() && looked < PAGE_ROWS; looked++) {
            Head head = heads.remove();
            Row row = head.lane.find(head.shelf, head.order);
            boolean holder = viewer != null && (head.lane.group.owner == viewer.owner || head.lane.group.info.shared());
            if (row != null && !(holder && isReceived(head))) {
                page.add(core.queries.of(
                        queue == null ? "" : queue.name(), head.lane, Queries.statusOf(head.shelf), row, holder));
            }
            advance(head.lane, head.shelf, head.order);
        }
        return new Listing.Page<>(
                page, seen == holders.length && heads.isEmpty() ? null : new Listing.More<>(this::next));
    }

    /** A transaction no longer sees what it has received. */
    private boolean isReceived(Head head) {
        return queue != null && requireNonNull(head.lane.rows(head.shelf)).isClaimed(head.order);
    }

    private void advance(Lane lane, Shelf shelf, long afterOrder) {
        Rows rows = lane.rows(shelf);
        long order = rows == null ? 0 : rows.orderAfter(afterOrder);
        if (order != 0 && order <= lastOrder) {
            heads.add(new Head(order, lane, shelf));
        }
    }
}
