package io.parley.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.table.RowTable;
import io.parley.protocol.Selector;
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
 * Remembers which rows of a plain queue match one selector. Headers may be on disk, so rows are tested, or
 * <i>judged</i>, outside the turn: a batch at a time, in the order in which they would be received, and only as far as
 * a reader needs. A row is judged once, unless a rollback returns it.
 */
public final class SelectorIndex {
    private static final int BATCH = 256;

    public final Selector selector;
    public final WaiterSet waiters = new WaiterSet();
    public long usedMillis;

    private final Map<Subqueue, Pass> passes = new HashMap<>();

    /** The subqueues, ranked by their first row that is not judged and, in the next set, by their first match. */
    private final NavigableSet<Mark> unjudged = new TreeSet<>(Ranked.BEST_FIRST);

    private final NavigableSet<Mark> matched = new TreeSet<>(Ranked.BEST_FIRST);
    private @Nullable List<Found> asked;

    /** A row and where it is. */
    public record Found(Subqueue subqueue, Row row) {}

    private static final class Mark extends Ranked {
        final Subqueue subqueue;

        Mark(Subqueue subqueue) {
            super(subqueue.id);
            this.subqueue = subqueue;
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

        Pass(Subqueue subqueue) {
            cursor = new Mark(subqueue);
            match = new Mark(subqueue);
        }
    }

    public SelectorIndex(Selector selector) {
        this.selector = selector;
    }

    /** Call when a subqueue has a new row. */
    public void look(Subqueue subqueue) {
        Pass pass = passes.computeIfAbsent(subqueue, Pass::new);
        pass.cursor.place(subqueue.after(pass.judgedOrder).findFirst().orElse(null), unjudged);
    }

    public void forget(Subqueue subqueue) {
        Pass pass = passes.remove(subqueue);
        if (pass != null) {
            pass.cursor.place(null, unjudged);
            pass.match.place(null, matched);
        }
    }

    /** A row that was received has come back. */
    public void rewind(Subqueue subqueue, long order) {
        Pass pass = passes.get(subqueue);
        if (pass != null) {
            asked = null;
            pass.judgedOrder = Math.min(pass.judgedOrder, order - 1);
            while (!pass.matches.isEmpty() && pass.matches.getLast() >= order) {
                pass.matches.removeLast();
            }
            prune(pass, subqueue);
            look(subqueue);
        }
    }

    /** The best match so far in a subqueue that passes the test. */
    public @Nullable Found best(BiPredicate<Subqueue, Row> available) {
        Mark mark = matched.isEmpty() ? null : matched.first();
        while (mark != null) {
            long order = mark.rankOrder;
            Row row = prune(requireNonNull(passes.get(mark.subqueue)), mark.subqueue);
            if (row == null || row.order() != order) {
                mark = matched.isEmpty() ? null : matched.first();
            } else if (available.test(mark.subqueue, row)) {
                return new Found(mark.subqueue, row);
            } else {
                mark = matched.higher(mark);
            }
        }
        return null;
    }

    /** The order of an unjudged row that would be received before {@code found}, or 0. Null stands for no match yet. */
    public long unjudgedBefore(@Nullable Found found) {
        Mark next = unjudged.isEmpty() ? null : unjudged.first();
        if (next == null
                || (found != null
                        && (next.subqueue == found.subqueue
                                || Ranked.BEST_FIRST.compare(requireNonNull(passes.get(found.subqueue)).match, next)
                                        < 0))) {
            return 0;
        }
        return next.rankOrder;
    }

    /** The next rows to judge; null while an earlier batch is still being judged. */
    public @Nullable List<Found> ask() {
        if (asked != null) {
            return null;
        }
        List<Found> batch = new ArrayList<>();
        for (Mark mark : unjudged.stream().limit(BATCH).toList()) {
            look(mark.subqueue);
            mark.subqueue
                    .after(requireNonNull(passes.get(mark.subqueue)).judgedOrder)
                    .limit((long) BATCH - batch.size())
                    .forEach(row -> batch.add(new Found(mark.subqueue, row)));
        }
        asked = batch;
        return batch;
    }

    @SuppressWarnings("ReferenceEquality")
    public // a batch that a rewind overtook must not count
    void judged(List<Found> batch, BitSet verdicts) {
        if (asked != batch) {
            return;
        }
        asked = null;
        for (int i = 0; i < batch.size(); i++) {
            Subqueue subqueue = batch.get(i).subqueue;
            Pass pass = passes.get(subqueue);
            if (pass != null) {
                pass.judgedOrder = batch.get(i).row.order();
                if (verdicts.get(i)) {
                    pass.matches.add(pass.judgedOrder);
                }
                if (i + 1 == batch.size() || batch.get(i + 1).subqueue != subqueue) {
                    prune(pass, subqueue);
                    look(subqueue);
                }
            }
        }
    }

    /** Drops the first matches that others have received, and ranks the subqueue by the one that is left. */
    private @Nullable Row prune(Pass pass, Subqueue subqueue) {
        RowTable rows = subqueue.rows(RowKind.READY);
        Row row = null;
        while (row == null && !pass.matches.isEmpty()) {
            row = subqueue.find(RowKind.READY, pass.matches.getFirst());
            if (row == null || requireNonNull(rows).isClaimed(row.order())) {
                row = null;
                pass.matches.removeFirst();
            }
        }
        pass.match.place(row, matched);
        return row;
    }
}
