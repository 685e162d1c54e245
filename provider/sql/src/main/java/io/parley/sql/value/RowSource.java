package io.parley.sql.value;

import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What a query reads from: a view, a queue or a table variable. A row gives a column's value only when asked. */
public interface RowSource {

    /** A column. */
    record Column(String name, Type type) {}

    List<Column> columns();

    Iterator<IntFunction<@Nullable Object>> scan();

    /** At least the rows that have this value in that column. */
    default Iterator<IntFunction<@Nullable Object>> find(int column, Object value) {
        return scan();
    }

    /** Whether it may have millions of rows. */
    default boolean isLarge() {
        return false;
    }

    /** Present if its rows can be counted without reading them. */
    default @Nullable LongSupplier counter() {
        return null;
    }

    /** The name of a column by which a scan is sorted, if any. */
    default @Nullable String order() {
        return null;
    }
}
