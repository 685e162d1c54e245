package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What one selector makes of a plain queue. Headers may be on disk, so rows are judged outside the turn: a batch at a
 * time, in the order of receipt, and only as far as a reader needs. A row is judged once, unless it comes back.
 */
final class Sieve {
    private static final int BATCH = 256;

    final Selector selector;
    final WaiterSet waiters = new WaiterSet();
    long usedMillis;

    private final Map<Lane, Pass> passes = new HashMap<>();

    /** Lanes by their first row that is not judged, and by their first match. */
    private final NavigableSet<Mark> unjudged = new TreeSet<>(Ranked.BEST_FIRST);

    private final NavigableSet<Mark> matched = new TreeSet<>(Ranked.BEST_FIRST);
    private @Nullable List<Found> asked;

    /** A row and where it is. */
    record Found(Lane lane, Row row) {}

    private static final class Mark extends Ranked {
        final Lane lane;

        Mark(Lane lane) {
            super(lane.id);
            this.lane = lane;
        }

        void place(@Nullable Row row, NavigableSet<Mark> among) {
            among.remove(this);
            if (row != null) {
                rankPriority = row.priority();
                rankOrder = row.order();
                among.add(this);
            }
        }
    }

    private static final class Pass {
        final Mark cursor;
        final Mark match;
        final ArrayDeque<Long> matches = new ArrayDeque<>(1);
        long judgedOrder;

        Pass(Lane lane) {
            cursor = new Mark(lane);
            match = new Mark(lane);
        }
    }

    Sieve(Selector selector) {
        this.selector = selector;
    }

    /** Call when a lane has a new row. */
    void look(Lane lane) {
        Pass pass = passes.computeIfAbsent(lane, Pass::new);
        pass.cursor.place(lane.after(pass.judgedOrder).findFirst().orElse(null), unjudged);
    }

    void forget(Lane lane) {
        Pass pass = passes.remove(lane);
        if (pass != null) {
            pass.cursor.place(null, unjudged);
            pass.match.place(null, matched);
        }
    }

    /** A row that was received has come back. */
    void rewind(Lane lane, long order) {
        Pass pass = passes.get(lane);
        if (pass != null) {
            asked = null;
            pass.judgedOrder = Math.min(pass.judgedOrder, order - 1);
            while (!pass.matches.isEmpty() && pass.matches.getLast() >= order) {
                pass.matches.removeLast();
            }
            prune(pass, lane);
            look(lane);
        }
    }

    /** The best match so far in a lane that passes the test. */
    @Nullable
    Found best(BiPredicate<Lane, Row> available) {
        Mark mark = matched.isEmpty() ? null : matched.first();
        while (mark != null) {
            long order = mark.rankOrder;
            Row row = prune(requireNonNull(passes.get(mark.lane)), mark.lane);
            if (row == null || row.order() != order) {
                mark = matched.isEmpty() ? null : matched.first();
            } else if (available.test(mark.lane, row)) {
                return new Found(mark.lane, row);
            } else {
                mark = matched.higher(mark);
            }
        }
        return null;
    }

    /** The order of a row that is not judged and would come before this one, or before nothing; else 0. */
    long unjudgedBefore(@Nullable Found found) {
        Mark next = unjudged.isEmpty() ? null : unjudged.first();
        if (next == null
                || (found != null
                        && (next.lane == found.lane
                                || Ranked.BEST_FIRST.compare(requireNonNull(passes.get(found.lane)).match, next)
                                        < 0))) {
            return 0;
        }
        return next.rankOrder;
    }

    /** The next rows to judge; null while a batch is out. */
    @Nullable
    List<Found> ask() {
        if (asked != null) {
            return null;
        }
        List<Found> batch = new ArrayList<>();
        for (Mark mark : unjudged.stream().limit(BATCH).toList()) {
            look(mark.lane);
            mark.lane
                    .after(requireNonNull(passes.get(mark.lane)).judgedOrder)
                    .limit((long) BATCH - batch.size())
                    .forEach(row -> batch.add(new Found(mark.lane, row)));
        }
        asked = batch;
        return batch;
    }

    @SuppressWarnings("ReferenceEquality") // a batch that a rewind overtook must not count
    void judged(List<Found> batch, BitSet verdicts) {
        if (asked != batch) {
            return;
        }
        asked = null;
        for (int i = 0; i < batch.size(); i++) {
            Lane lane = batch.get(i).lane;
            Pass pass = passes.get(lane);
            if (pass != null) {
                pass.judgedOrder = batch.get(i).row.order();
                if (verdicts.get(i)) {
                    pass.matches.add(pass.judgedOrder);
                }
                if (i + 1 == batch.size() || batch.get(i + 1).lane != lane) {
                    prune(pass, lane);
                    look(lane);
                }
            }
        }
    }

    /** Drops the first matches that others have received, and ranks the lane by the one that is left. */
    private @Nullable Row prune(Pass pass, Lane lane) {
        Rows rows = lane.rows(Shelf.READY);
        Row row = null;
        while (row == null && !pass.matches.isEmpty()) {
            row = lane.find(Shelf.READY, pass.matches.getFirst());
            if (row == null || requireNonNull(rows).isClaimed(row.order())) {
                row = null;
                pass.matches.removeFirst();
            }
        }
        pass.match.place(row, matched);
        return row;
    }
}
