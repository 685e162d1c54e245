package io.parley.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a script gave.
 *
 * @param tables one for each SELECT or RECEIVE that returned columns
 * @param printed the text of each PRINT
 */
public record Results(List<Table> tables, List<String> printed) {

    /**
     * One result. A value is null, a String, a Long, a BigDecimal, a UUID or a byte[]. A time is text, such as
     * {@code 2030-12-31 23:59:59.000}.
     */
    public record Table(List<String> columns, List<List<@Nullable Object>> rows) {}

    /** The rows of the last result; none if there is no result. */
    public List<List<@Nullable Object>> rows() {
        return tables.isEmpty() ? List.of() : tables.get(tables.size() - 1).rows();
    }
}
