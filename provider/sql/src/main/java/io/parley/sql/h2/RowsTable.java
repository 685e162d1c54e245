package io.parley.sql.h2;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.h2.command.ddl.CreateTableData;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.index.IndexType;
import org.h2.result.Row;
import org.h2.table.IndexColumn;
import org.h2.table.TableBase;
import org.h2.table.TableType;

/** A table that H2 can only read, from whatever the running query has under its number. */
final class RowsTable extends TableBase {
    private final int number;
    private final List<Index> indexes = new ArrayList<>();

    RowsTable(CreateTableData data, int number) {
        super(data);
        this.number = number;
        indexes.add(new RowsIndex(this, -1, IndexColumn.wrap(getColumns()), IndexType.createScan(false)));
        for (int i = 0; i < getColumns().length; i++) {
            indexes.add(new RowsIndex(
                    this,
                    i,
                    new IndexColumn[] {new IndexColumn(getColumn(i))},
                    IndexType.createNonUnique(false, true, false)));
        }
    }

    Running.Reading reading() {
        return Running.now().reading(number);
    }

    @Override
    public Index getScanIndex(SessionLocal session) {
        return indexes.get(0);
    }

    @Override
    public List<Index> getIndexes() {
        return indexes;
    }

    @Override
    public boolean canGetRowCount(SessionLocal session) {
        return reading().rows.counter() != null;
    }

    @Override
    public long getRowCount(SessionLocal session) {
        return Running.now().guard(requireNonNull(reading().rows.counter())::getAsLong);
    }

    @Override
    public long getRowCountApproximation(SessionLocal session) {
        return reading().rows.isLarge() ? 1_000_000 : 100;
    }

    @Override
    public TableType getTableType() {
        return TableType.EXTERNAL_TABLE_ENGINE;
    }

    /** It never changes within a query, so H2 may run a subquery once. */
    @Override
    public long getMaxDataModificationId() {
        return 0;
    }

    @Override
    public boolean isDeterministic() {
        return true;
    }

    @Override
    public boolean canDrop() {
        return true;
    }

    @Override
    public void close(SessionLocal session) {}

    @Override
    public Index addIndex(
            SessionLocal session,
            String name,
            int id,
            IndexColumn[] columns,
            int unique,
            IndexType type,
            boolean create,
            String comment) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void addRow(SessionLocal session, Row row) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void removeRow(SessionLocal session, Row row) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long truncate(SessionLocal session) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void checkSupportAlter() {
        throw new UnsupportedOperationException();
    }
}
