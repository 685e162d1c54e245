package io.parley.engine.queue;

import static java.util.Objects.requireNonNull;

import io.parley.engine.capacity.Shares;
import io.parley.engine.dialog.Descriptions;
import io.parley.engine.group.Deadlines;
import io.parley.engine.group.Locks;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.host.Host;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.state.Call;
import io.parley.engine.state.Group;
import io.parley.engine.state.Pacing;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.Ranked;
import io.parley.engine.state.SelectorIndex;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Turn;
import io.parley.engine.state.Waiter;
import io.parley.engine.table.Weights;
import io.parley.engine.turn.Waiters;
import io.parley.protocol.Delivery;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Serves receives that have a selector. On a plain queue a selector may skip messages within a group. On dialogs it
 * sees only the properties that all messages of a dialog share.
 */
public final class Selections {
    /** How many selector indexes without a waiting reader each queue keeps, since their readers usually come back. */
    private static final int MAX_IDLE = 128;

    private static final long IDLE_MILLIS = 60_000;

    private final Host host;
    private final EngineSettings settings;
    private final State state;
    private final Turn turn;
    private final Waiters waiters;
    private final Shares shares;
    private final Deadlines deadlines;
    private final Descriptions descriptions;
    private final Map<Long, Consumer<BitSet>> questions = new HashMap<>();
    private long lastQuestion;

    public Selections(
            Host host,
            EngineSettings settings,
            State state,
            Turn turn,
            Waiters waiters,
            Shares shares,
            Deadlines deadlines,
            Descriptions descriptions) {
        this.host = host;
        this.settings = settings;
        this.state = state;
        this.turn = turn;
        this.waiters = waiters;
        this.shares = shares;
        this.deadlines = deadlines;
        this.descriptions = descriptions;
    }

    public SelectorIndex selectorIndex(QueueState queue, String text, boolean dialogs) {
        SelectorIndex selectorIndex = queue.selectorIndexes.get(text);
        if (selectorIndex == null) {
            selectorIndex = new SelectorIndex(host.compile(text));
            List<SelectorIndex> idle = queue.selectorIndexes.values().stream()
                    .filter(each -> each.waiters.isEmpty())
                    .toList();
            if (idle.size() >= MAX_IDLE) {
                queue.selectorIndexes
                        .values()
                        .remove(Collections.min(idle, Comparator.comparingLong(each -> each.usedMillis)));
            }
            if (!fits(queue)) {
                queue.selectorIndexes.values().removeAll(idle);
            }
            if (!queue.selectorIndexes.isEmpty() && !fits(queue)) {
                throw new BrokerException(
                        Errors.LIMIT,
                        "The broker's heap has no room for another selector on a queue with " + queue.plainGroups.size()
                                + " keys. Use fewer selectors, or give the JVM more heap.");
            }
            queue.selectorIndexes.put(text, selectorIndex);
            for (Group group : queue.plainGroups) {
                selectorIndex.look(requireNonNull(group.plainSubqueue));
            }
        }
        selectorIndex.usedMillis = turn.nowMillis;
        if (dialogs && !Delivery.DIALOG_CONSTANTS.containsAll(selectorIndex.selector.names())) {
            throw new BrokerException(
                    Errors.BAD_SELECTOR,
                    "Nothing overtakes on a dialog, so a selector on a service's queue can use only "
                            + String.join(", ", Delivery.DIALOG_CONSTANTS) + ".");
        }
        return selectorIndex;
    }

    /** The best plain row that matches, or null. If older rows have yet to be tested, sets {@code Waiter.owed}. */
    public SelectorIndex.@Nullable Found row(SelectorIndex selectorIndex, ReceiveScope scope, Call call) {
        while (true) {
            BiPredicate<Subqueue, Row> available = (subqueue, row) ->
                    subqueue.isOffered() && isAvailable(subqueue.group, scope, call) && isDue(row, call.waiter());
            Pacing pacing = scope.queue().pacing;
            // While the queue is paced, prefer groups that are not failing, or the oldest rows would take every turn.
            SelectorIndex.Found found = !pacing.isOn()
                    ? null
                    : selectorIndex.best(available.and((subqueue, row) -> subqueue.group.trouble == null
                            && pacing.nextMillis(row.deliveries() > 0) <= turn.nowMillis));
            found = found == null ? selectorIndex.best(available) : found;
            long unjudged = selectorIndex.unjudgedBefore(found);
            if (unjudged != 0) {
                ask(selectorIndex);
                if (found == null || unjudged <= call.waiter().startedStamp) {
                    call.waiter().owed |= unjudged <= call.waiter().startedStamp;
                    return null;
                }
            }
            if (found == null || !deadlines.expire(found.subqueue(), found.row())) {
                return found;
            }
        }
    }

    /** The best dialog that matches. */
    public @Nullable Subqueue dialog(SelectorIndex selectorIndex, ReceiveScope scope, Call call) {
        Predicate<Subqueue> matches = subqueue -> subqueue.endpoint != null
                && (scope.permitted() == null || scope.permitted().test(subqueue))
                && (scope.subqueue() == null || scope.subqueue() == subqueue)
                && selectorIndex.selector.matches(Delivery.factsOf(
                        subqueue.group.id, subqueue.group.info.key(), descriptions.of(subqueue.endpoint, true))::get);
        Subqueue best = null;
        for (Set<Group> groups : List.of(call.transaction().owner.offers(scope.queue()), scope.queue().offers)) {
            for (Group group : groups) {
                Subqueue subqueue = isAvailable(group, scope, call) ? group.firstSubqueue(matches) : null;
                if (subqueue != null) {
                    best = best == null || Ranked.BEST_FIRST.compare(subqueue, best) < 0 ? subqueue : best;
                    break;
                }
            }
        }
        return best;
    }

    public void answered(long question, BitSet verdicts) {
        requireNonNull(questions.remove(question)).accept(verdicts);
    }

    public void added(Subqueue subqueue) {
        Collection<SelectorIndex> selectorIndexes = subqueue.group.queue.selectorIndexes.values();
        if (!selectorIndexes.isEmpty()) {
            selectorIndexes.removeIf(selectorIndex ->
                    selectorIndex.waiters.isEmpty() && selectorIndex.usedMillis + IDLE_MILLIS < turn.nowMillis);
            selectorIndexes.forEach(selectorIndex -> selectorIndex.look(subqueue));
        }
    }

    /** Call with operations that were rolled back. */
    public void returned(List<Operation> operations) {
        for (Operation operation : operations) {
            if (operation instanceof Operation.Consume consume) {
                Subqueue subqueue = state.subqueue(consume.subqueue());
                if (subqueue != null) {
                    subqueue.group
                            .queue
                            .selectorIndexes
                            .values()
                            .forEach(selectorIndex -> selectorIndex.rewind(subqueue, consume.order()));
                }
            }
        }
    }

    public void wake(QueueState queue) {
        queue.selectorIndexes.values().forEach(selectorIndex -> waiters.wake(selectorIndex.waiters));
    }

    private boolean fits(QueueState queue) {
        return (queue.selectorIndexes.size() + 1L) * queue.plainGroups.size() * Weights.SELECTION
                < Math.max(shares.freeBytes(), settings.memoryBytes() / 8);
    }

    private boolean isDue(Row row, Waiter<?> waiter) {
        long dueMillis = row.payload().dueAtMillis();
        waiter.dueMillis = dueMillis > turn.nowMillis ? Math.min(waiter.dueMillis, dueMillis) : waiter.dueMillis;
        return dueMillis <= turn.nowMillis;
    }

    private void ask(SelectorIndex selectorIndex) {
        List<SelectorIndex.Found> batch = selectorIndex.ask();
        if (batch != null) {
            questions.put(++lastQuestion, verdicts -> {
                selectorIndex.judged(batch, verdicts);
                waiters.wake(selectorIndex.waiters);
            });
            host.select(
                    lastQuestion,
                    selectorIndex.selector,
                    batch.stream().map(SelectorIndex.Found::row).toList());
        }
    }

    private static boolean isAvailable(Group group, ReceiveScope scope, Call call) {
        return (scope.group() == null || scope.group() == group)
                && !group.isResting()
                && Locks.isFreeFor(group, call.transaction());
    }
}
