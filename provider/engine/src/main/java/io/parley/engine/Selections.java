package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Requests.Call;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Row;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Delivery;
import io.parley.engine.port.Errors;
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

/** Receives with a selector. On a plain queue one may skip within a group; on dialogs it sees only their constants. */
final class Selections {
    /** Sieves that nobody waits on, kept for each queue since their readers will be back. */
    private static final int MAX_IDLE = 128;

    private static final long IDLE_MILLIS = 60_000;

    private final Core core;
    private final Map<Long, Consumer<BitSet>> questions = new HashMap<>();
    private long lastQuestion;

    Selections(Core core) {
        this.core = core;
    }

    Sieve sieve(QueueState queue, String text, boolean dialogs) {
        Sieve sieve = queue.sieves.get(text);
        if (sieve == null) {
            sieve = new Sieve(core.host.compile(text));
            List<Sieve> idle = queue.sieves.values().stream()
                    .filter(each -> each.waiters.isEmpty())
                    .toList();
            if (idle.size() >= MAX_IDLE) {
                queue.sieves.values().remove(Collections.min(idle, Comparator.comparingLong(each -> each.usedMillis)));
            }
            if (!fits(queue)) {
                queue.sieves.values().removeAll(idle);
            }
            if (!queue.sieves.isEmpty() && !fits(queue)) {
                throw new BrokerException(
                        Errors.LIMIT,
                        "The broker's heap has no room for another selector on a queue with " + queue.plainGroups.size()
                                + " keys. Use fewer selectors, or give the JVM more heap.");
            }
            queue.sieves.put(text, sieve);
            for (Group group : queue.plainGroups) {
                sieve.look(requireNonNull(group.plainLane));
            }
        }
        sieve.usedMillis = core.nowMillis;
        if (dialogs && !Delivery.DIALOG_CONSTANTS.containsAll(sieve.selector.names())) {
            throw new BrokerException(
                    Errors.BAD_SELECTOR,
                    "Nothing overtakes on a dialog, so a selector on a service's queue can use only "
                            + String.join(", ", Delivery.DIALOG_CONSTANTS) + ".");
        }
        return sieve;
    }

    /** The best plain row that matches. Null if there is none, or none yet: then the waiter may be marked as owed. */
    Sieve.@Nullable Found row(Sieve sieve, Receives.Scope scope, Call call) {
        while (true) {
            BiPredicate<Lane, Row> available = (lane, row) ->
                    lane.isOffered() && isAvailable(lane.group, scope, call) && isDue(row, call.waiter());
            Pacing pacing = scope.queue().pacing;
            // The oldest are the ones that fail, and would take every turn.
            Sieve.Found found = !pacing.isOn()
                    ? null
                    : sieve.best(available.and((lane, row) ->
                            lane.group.trouble == null && pacing.nextMillis(row.deliveries() > 0) <= core.nowMillis));
            found = found == null ? sieve.best(available) : found;
            long unjudged = sieve.unjudgedBefore(found);
            if (unjudged != 0) {
                ask(sieve);
                if (found == null || unjudged <= call.waiter().startedStamp) {
                    call.waiter().owed |= unjudged <= call.waiter().startedStamp;
                    return null;
                }
            }
            if (found == null || !core.deadlines.expire(found.lane(), found.row())) {
                return found;
            }
        }
    }

    /** The best dialog that matches. */
    @Nullable
    Lane dialog(Sieve sieve, Receives.Scope scope, Call call) {
        Predicate<Lane> matches = lane -> lane.endpoint != null
                && (scope.permitted() == null || scope.permitted().test(lane))
                && (scope.lane() == null || scope.lane() == lane)
                && sieve.selector.matches(Delivery.factsOf(
                        lane.group.id, lane.group.info.key(), core.queries.of(lane.endpoint, true))::get);
        Lane best = null;
        for (Set<Group> groups : List.of(call.transaction().owner.offers(scope.queue()), scope.queue().offers)) {
            for (Group group : groups) {
                Lane lane = isAvailable(group, scope, call) ? group.firstLane(matches) : null;
                if (lane != null) {
                    best = best == null || Ranked.BEST_FIRST.compare(lane, best) < 0 ? lane : best;
                    break;
                }
            }
        }
        return best;
    }

    void answered(long question, BitSet verdicts) {
        requireNonNull(questions.remove(question)).accept(verdicts);
    }

    void added(Lane lane) {
        Collection<Sieve> sieves = lane.group.queue.sieves.values();
        if (!sieves.isEmpty()) {
            sieves.removeIf(sieve -> sieve.waiters.isEmpty() && sieve.usedMillis + IDLE_MILLIS < core.nowMillis);
            sieves.forEach(sieve -> sieve.look(lane));
        }
    }

    /** Call with operations that were rolled back. */
    void returned(List<Operation> operations) {
        for (Operation operation : operations) {
            if (operation instanceof Operation.Consume consume) {
                Lane lane = core.state.lane(consume.lane());
                if (lane != null) {
                    lane.group.queue.sieves.values().forEach(sieve -> sieve.rewind(lane, consume.order()));
                }
            }
        }
    }

    void wake(QueueState queue) {
        queue.sieves.values().forEach(sieve -> core.waiters.wake(sieve.waiters));
    }

    private boolean fits(QueueState queue) {
        return (queue.sieves.size() + 1L) * queue.plainGroups.size() * Weights.SELECTION
                < Math.max(core.shares.freeBytes(), core.settings.memoryBytes() / 8);
    }

    private boolean isDue(Row row, Waiter<?> waiter) {
        long dueMillis = row.payload().dueAtMillis();
        waiter.dueMillis = dueMillis > core.nowMillis ? Math.min(waiter.dueMillis, dueMillis) : waiter.dueMillis;
        return dueMillis <= core.nowMillis;
    }

    private void ask(Sieve sieve) {
        List<Sieve.Found> batch = sieve.ask();
        if (batch != null) {
            questions.put(++lastQuestion, verdicts -> {
                sieve.judged(batch, verdicts);
                core.waiters.wake(sieve.waiters);
            });
            core.host.select(
                    lastQuestion,
                    sieve.selector,
                    batch.stream().map(Sieve.Found::row).toList());
        }
    }

    private static boolean isAvailable(Group group, Receives.Scope scope, Call call) {
        return (scope.group() == null || scope.group() == group)
                && !group.isResting()
                && Locks.isFreeFor(group, call.transaction());
    }
}
