package io.parley.sql.h2;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import org.h2.command.query.AllColumnsForPlan;
import org.h2.engine.SessionLocal;
import org.h2.index.Cursor;
import org.h2.index.Index;
import org.h2.index.IndexCondition;
import org.h2.index.IndexType;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.result.SortOrder;
import org.h2.table.IndexColumn;
import org.h2.table.TableFilter;
import org.jspecify.annotations.Nullable;

/** A table's scan, or its search for one column's value. */
final class RowsIndex extends Index {
    private final RowsTable source;
    private final int column;

    /** @param column -1 for the scan */
    RowsIndex(RowsTable source, int column, IndexColumn[] columns, IndexType type) {
        super(source, 0, source.getName() + "_" + column, columns, 0, type);
        this.source = source;
        this.column = column;
    }

    /** Keeps conditions from the scan, which would be run once for each value of an IN. */
    @Override
    public int getColumnIndex(org.h2.table.Column wanted) {
        return column < 0 ? -1 : super.getColumnIndex(wanted);
    }

    /** A large table is better read once, on the outside, than kept for a join. */
    @Override
    public double getCost(
            SessionLocal session,
            int @Nullable [] masks,
            TableFilter[] filters,
            int filter,
            SortOrder order,
            AllColumnsForPlan used,
            boolean select) {
        double rows = (double) getRowCountApproximation(session);
        if (column < 0) {
            return rows;
        }
        return masks != null && (masks[column] & IndexCondition.EQUALITY) != 0 ? rows / 50 : Long.MAX_VALUE;
    }

    @Override
    public Cursor find(SessionLocal session, @Nullable SearchRow first, @Nullable SearchRow last, boolean reverse) {
        Running running = Running.now();
        boolean exact = column >= 0
                && first != null
                && last != null
                && first.getValue(column) != null
                && first.getValue(column).equals(last.getValue(column));
        Iterator<Row> rows = running.guard(() -> source.reading()
                .find(exact ? column : -1, exact ? requireNonNull(first).getValue(column) : null));
        return new Cursor() {
            private @Nullable Row current;

            @Override
            public boolean next() {
                return running.guard(() -> {
                    current = rows.hasNext() ? rows.next() : null;
                    return current != null;
                });
            }

            @Override
            public @Nullable Row get() {
                return current;
            }

            @Override
            public @Nullable SearchRow getSearchRow() {
                return current;
            }

            @Override
            public boolean previous() {
                throw new UnsupportedOperationException();
            }
        };
    }

    /** Without one, H2 never takes its order for granted. */
    @Override
    public @Nullable String getCreateSQL() {
        return null;
    }

    @Override
    public boolean canScan() {
        return column < 0;
    }

    @Override
    public long getRowCount(SessionLocal session) {
        return source.getRowCount(session);
    }

    @Override
    public long getRowCountApproximation(SessionLocal session) {
        return source.getRowCountApproximation(session);
    }

    @Override
    public boolean needRebuild() {
        return false;
    }

    @Override
    public void close(SessionLocal session) {}

    @Override
    public void remove(SessionLocal session) {}

    @Override
    public void add(SessionLocal session, Row row) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void remove(SessionLocal session, Row row) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void truncate(SessionLocal session) {
        throw new UnsupportedOperationException();
    }
}
