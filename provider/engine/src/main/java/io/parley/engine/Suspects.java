package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.PoisonAction;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import java.util.NavigableSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a receive may take while messages fail: one suspect to a transaction (PSN-6), and at the queue's pace (PSN-8). */
final class Suspects {
    /** How long a reader that will not commit is kept waiting, before it may have more after all. */
    private static final long INSIST_MILLIS = 10_000;

    /** So that a reader who asks again at once does not spin. */
    private static final long BREATH_MILLIS = 20;

    private static final int SEARCHED = 64;

    private final Core core;

    /** A group to take from; with a row, that one alone. */
    record Choice(Group group, @Nullable Row row) {}

    Suspects(Core core) {
        this.core = core;
    }

    static boolean isSuspect(Row row) {
        return row.deliveries() > Poison.IMMEDIATE_RETRIES;
    }

    /** Scripts get what Service Broker would give them, unless a message could be given up for another's fault. */
    static boolean applyTo(Definition.Queue queue, boolean statement) {
        PoisonAction action = queue.poison().action();
        return action == PoisonAction.DEAD_LETTER
                || (!statement && action != PoisonAction.NONE && action != PoisonAction.DISABLE);
    }

    /** Whether the transaction must end before it gets this row. If so, the request is set to wait. */
    boolean mustCommitFirst(QueueState queue, Row row, Call call) {
        Transaction transaction = call.transaction();
        if (!keepsApart(queue, row, transaction)) {
            return false;
        }
        if (transaction.insistsAtMillis == 0) {
            transaction.insistsAtMillis = core.nowMillis + INSIST_MILLIS;
        }
        call.waiter().commitFirstMillis = call.waiter().startedMillis + BREATH_MILLIS;
        holdBack(queue, transaction.insistsAtMillis, call);
        return true;
    }

    boolean keepsApart(QueueState queue, Row row, Transaction transaction) {
        if (transaction.receipts == 0
                || !(transaction.tookSuspect || isSuspect(row))
                || (transaction.insistsAtMillis != 0 && transaction.insistsAtMillis <= core.nowMillis)) {
            return false;
        }
        for (Operation operation : transaction.operations) {
            if (operation instanceof Operation.Consume consume) {
                Lane lane = core.state.lane(consume.lane());
                Row first =
                        lane == null || lane.group.queue != queue ? null : lane.find(consume.shelf(), consume.order());
                if (first != null) {
                    return isSuspect(row) || isSuspect(first);
                }
            }
        }
        return false;
    }

    /** What to take from a queue that is paced, in place of its best row. Null if the request must wait. */
    @Nullable
    Choice pace(Group best, Row row, Call call) {
        QueueState queue = best.queue;
        boolean retry = row.deliveries() > 0;
        long freshMillis = queue.pacing.nextMillis(false);
        boolean away = freshMillis <= core.nowMillis && queue.pacing.turnsAway();
        if (away || (freshMillis <= core.nowMillis && retry)) {
            Choice other = undelivered(queue, away ? queue.pacing.nextPlace() : 0);
            if (other != null) {
                if (away) {
                    queue.pacing.sampled(
                            other.row() != null
                                    ? other.row().order()
                                    : requireNonNull(
                                                    requireNonNull(other.group().bestLane())
                                                            .next(Shelf.READY))
                                            .order());
                }
                queue.pacing.delivered(false, queue.troubled, core.nowMillis);
                return other;
            }
        }
        if (freshMillis > core.nowMillis) {
            call.waiter().dueMillis = Math.min(call.waiter().dueMillis, freshMillis);
        }
        return admits(queue, row, call) ? new Choice(best, null) : null;
    }

    /** Whether the pace lets this row go now. If not, the request is set to wait. */
    boolean admits(QueueState queue, Row row, Call call) {
        boolean retry = row.deliveries() > 0;
        if (queue.pacing.nextMillis(retry) > core.nowMillis) {
            holdBack(queue, queue.pacing.nextMillis(retry), call);
            return false;
        }
        queue.pacing.delivered(retry, queue.troubled, core.nowMillis);
        return true;
    }

    private static void holdBack(QueueState queue, long untilMillis, Call call) {
        call.waiter().dueMillis = Math.min(call.waiter().dueMillis, untilMillis);
        call.waiter().heldBackBy = queue;
    }

    /** A message that has not been delivered yet: near a place in the queue, or else near either end. */
    private @Nullable Choice undelivered(QueueState queue, double place) {
        if (queue.offers.isEmpty()) {
            return null;
        }
        @SuppressWarnings("unchecked") // it is only searched, by a comparator of Ranked
        NavigableSet<Ranked> offers = (NavigableSet<Ranked>) (NavigableSet<? extends Ranked>) queue.offers;
        Ranked point = new Ranked(State.NO_ID) {};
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
        Lane lane = requireNonNull(group.bestLane());
        Row row = lane.next(Shelf.READY);
        if (row != null && group.info.shared() && (place > 0 || row.deliveries() > 0)) {
            row = requireNonNull(lane.rows(Shelf.READY)).undelivered(place, SEARCHED);
        }
        return row == null
                        || row.deliveries() > 0
                        || row.payload().isExpiredAt(core.nowMillis)
                        || BuiltIns.isSystemType(row.payload().type())
                ? null
                : new Choice(group, group.info.shared() ? row : null);
    }
}
