package io.parley.engine.queue;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Call;
import io.parley.engine.state.Group;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.Ranked;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Ids;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.PoisonAction;
import java.util.NavigableSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a receive may take while messages fail. A <i>suspect</i> is a message that has been rolled back more
 * than {@link #IMMEDIATE_RETRIES} times. It is delivered alone in its transaction (PSN-6), and deliveries follow the
 * queue's {@code Pacing} (PSN-8).
 */
public final class Suspects {
    /** How long a reader that does not commit is kept waiting, before it gets a suspect along with other messages. */
    private static final long INSIST_MILLIS = 10_000;

    /** The least wait before a reader is told to commit first, so that one who asks again at once does not spin. */
    private static final long BREATH_MILLIS = 20;

    private static final int SEARCHED = 64;
    public static final int IMMEDIATE_RETRIES = 2;

    private final State state;
    private final Turn turn;

    /** A group to take from; with a row, that one alone. */
    public record Choice(Group group, @Nullable Row row) {}

    public Suspects(State state, Turn turn) {
        this.state = state;
        this.turn = turn;
    }

    public static boolean isSuspect(Row row) {
        return row.deliveries() > IMMEDIATE_RETRIES;
    }

    /**
     * Whether these rules apply to a receive. A script's RECEIVE is exempt, as in Service Broker, except on a queue
     * that makes dead letters: there a message could be given up for another's fault.
     */
    public static boolean applyTo(Definition.Queue queue, boolean statement) {
        PoisonAction action = queue.poison().action();
        return action == PoisonAction.DEAD_LETTER
                || (!statement && action != PoisonAction.NONE && action != PoisonAction.DISABLE);
    }

    /** Whether the transaction must end before it gets this row. If so, the request is set to wait. */
    public boolean mustCommitFirst(QueueState queue, Row row, Call call) {
        Transaction transaction = call.transaction();
        if (!keepsApart(queue, row, transaction)) {
            return false;
        }
        if (transaction.insistsAtMillis == 0) {
            transaction.insistsAtMillis = turn.nowMillis + INSIST_MILLIS;
        }
        call.waiter().commitFirstMillis = call.waiter().startedMillis + BREATH_MILLIS;
        holdBack(queue, transaction.insistsAtMillis, call);
        return true;
    }

    public boolean keepsApart(QueueState queue, Row row, Transaction transaction) {
        if (transaction.receipts == 0
                || !(transaction.tookSuspect || isSuspect(row))
                || (transaction.insistsAtMillis != 0 && transaction.insistsAtMillis <= turn.nowMillis)) {
            return false;
        }
        for (Operation operation : transaction.operations) {
            if (operation instanceof Operation.Consume consume) {
                Subqueue subqueue = state.subqueue(consume.subqueue());
                Row first = subqueue == null || subqueue.group.queue != queue
                        ? null
                        : subqueue.find(consume.rowKind(), consume.order());
                if (first != null) {
                    return isSuspect(row) || isSuspect(first);
                }
            }
        }
        return false;
    }

    /** What to take from a queue that is paced, in place of its best row. Null if the request must wait. */
    public @Nullable Choice pace(Group best, Row row, Call call) {
        QueueState queue = best.queue;
        boolean retry = row.deliveries() > 0;
        long freshMillis = queue.pacing.nextMillis(false);
        boolean away = freshMillis <= turn.nowMillis && queue.pacing.turnsAway();
        if (away || (freshMillis <= turn.nowMillis && retry)) {
            Choice other = undelivered(queue, away ? queue.pacing.nextPlace() : 0);
            if (other != null) {
                if (away) {
                    queue.pacing.sampled(
                            other.row() != null
                                    ? other.row().order()
                                    : requireNonNull(
                                                    requireNonNull(other.group().bestSubqueue())
                                                            .next(RowKind.READY))
                                            .order());
                }
                queue.pacing.delivered(false, queue.troubled, turn.nowMillis);
                return other;
            }
        }
        if (freshMillis > turn.nowMillis) {
            call.waiter().dueMillis = Math.min(call.waiter().dueMillis, freshMillis);
        }
        return admits(queue, row, call) ? new Choice(best, null) : null;
    }

    /** Whether the pace lets this row go now. If not, the request is set to wait. */
    public boolean admits(QueueState queue, Row row, Call call) {
        boolean retry = row.deliveries() > 0;
        if (queue.pacing.nextMillis(retry) > turn.nowMillis) {
            holdBack(queue, queue.pacing.nextMillis(retry), call);
            return false;
        }
        queue.pacing.delivered(retry, queue.troubled, turn.nowMillis);
        return true;
    }

    private static void holdBack(QueueState queue, long untilMillis, Call call) {
        call.waiter().dueMillis = Math.min(call.waiter().dueMillis, untilMillis);
        call.waiter().heldBackBy = queue;
    }

    /** Finds a message that was never delivered, near a position in the queue (0 to 1), or else near either end. */
    private @Nullable Choice undelivered(QueueState queue, double place) {
        if (queue.offers.isEmpty()) {
            return null;
        }
        @SuppressWarnings("unchecked") // it is only searched, by a comparator of Ranked
        NavigableSet<Ranked> offers = (NavigableSet<Ranked>) (NavigableSet<? extends Ranked>) queue.offers;
        Ranked point = new Ranked(Ids.NO_ID) {};
        point.rankPriority = offers.first().rankPriority;
        point.rankOrder =
                offers.first().rankOrder + (long) (place * (queue.pacing.lastOrder - offers.first().rankOrder));
        return Stream.of(
                        place < 1
                                ? offers.tailSet(point)
                                : offers.headSet(point, true).descendingSet(),
                        offers.descendingSet(),
                        offers)
                .flatMap(each -> each.stream().limit(SEARCHED))
                .flatMap(group -> Stream.ofNullable(undelivered((Group) group, place)))
                .findFirst()
                .orElse(null);
    }

    private @Nullable Choice undelivered(Group group, double place) {
        Subqueue subqueue = requireNonNull(group.bestSubqueue());
        Row row = subqueue.next(RowKind.READY);
        if (row != null && group.info.shared() && (place > 0 || row.deliveries() > 0)) {
            row = requireNonNull(subqueue.rows(RowKind.READY)).undelivered(place, SEARCHED);
        }
        return row == null
                        || row.deliveries() > 0
                        || row.payload().isExpiredAt(turn.nowMillis)
                        || BuiltIns.isSystemType(row.payload().type())
                ? null
                : new Choice(group, group.info.shared() ? row : null);
    }
}
