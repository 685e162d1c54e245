package io.parley.engine.inspect;

import static java.util.Objects.requireNonNull;

import io.parley.engine.capacity.Quotas;
import io.parley.engine.definition.DefinitionRules;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.table.RowTable;
import io.parley.engine.table.Tally;
import io.parley.protocol.Listing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists the rows of many subqueues in order of arrival, a page at a turn, copying only one reference for each subqueue. */
public final class MessageWalk<T> {
    private static final int PAGE_ROWS = 256;
    private static final int SUBQUEUES_PER_TURN = 8192;

    private final Object[] holders;
    private final boolean outbound;
    private final Predicate<Subqueue> wanted;
    private final Describer<T> describer;
    private final long afterOrder;
    private final long lastOrder;
    private final PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparingLong(Head::order));
    private int seen;

    /** Gives null for a row that is to be left out. */
    public interface Describer<T> {
        @Nullable
        T of(Subqueue subqueue, RowKind rowKind, Row row);
    }

    private record Head(long order, Subqueue subqueue, RowKind rowKind) {}

    /**
     * @param queue its key; null for the transmission queue
     * @param lastOrder the order of the newest row to list, if that is there already
     */
    public MessageWalk(
            State state,
            Quotas quotas,
            String database,
            @Nullable String queue,
            Predicate<Subqueue> test,
            long afterOrder,
            long lastOrder,
            Describer<T> describer) {
        QueueState home = queue == null ? null : state.queue(database, queue);
        Tally tally = home == null ? quotas.outboundOf(database) : quotas.of(home);
        List<Object> found = new ArrayList<>(home == null ? List.of() : home.plainGroups);
        if (tally.messages + tally.others > 0
                && (queue == null || DefinitionRules.serviceOn(state.catalog, database, queue) != null)) {
            found.addAll(state.endpoints.unpacked());
        }
        this.holders = found.toArray();
        this.outbound = queue == null;
        this.wanted = subqueue ->
                (home == null ? subqueue.group.info.database().equals(database) : subqueue.group.queue == home)
                        && test.test(subqueue);
        this.describer = describer;
        this.afterOrder = afterOrder;
        this.lastOrder = Math.min(lastOrder, state.stamp);
    }

    public Listing.Page<T> next() {
        for (int end = Math.min(holders.length, seen + SUBQUEUES_PER_TURN); seen < end; seen++) {
            Subqueue subqueue = holders[seen] instanceof Endpoint endpoint
                    ? endpoint.subqueue
                    : requireNonNull(((Group) holders[seen]).plainSubqueue);
            if (!subqueue.rowsByKind().isEmpty() && wanted.test(subqueue)) {
                subqueue.rowsByKind().keySet().stream()
                        .filter(rowKind -> (rowKind == RowKind.OUTBOUND) == outbound)
                        .forEach(rowKind -> advance(subqueue, rowKind, afterOrder));
            }
        }
        List<T> page = new ArrayList<>();
        for (int looked = 0; seen == holders.length && !heads.isEmpty() && looked < PAGE_ROWS; looked++) {
            Head head = heads.remove();
            Row row = head.subqueue.find(head.rowKind, head.order);
            T described = row == null ? null : describer.of(head.subqueue, head.rowKind, row);
            if (described != null) {
                page.add(described);
            }
            advance(head.subqueue, head.rowKind, head.order);
        }
        return new Listing.Page<>(
                page, seen == holders.length && heads.isEmpty() ? null : new Listing.More<>(this::next));
    }

    private void advance(Subqueue subqueue, RowKind rowKind, long pastOrder) {
        RowTable rows = subqueue.rows(rowKind);
        long order = rows == null ? 0 : rows.orderAfter(pastOrder);
        if (order != 0 && order <= lastOrder) {
            heads.add(new Head(order, subqueue, rowKind));
        }
    }
}
