package io.parley.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs statements in whatever transaction a connection has. */
final class Sql {
    private Sql() {}

    /** Reads the row that a result is at. */
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** The rows of the last query among the statements. */
    static <T> List<T> list(Connection connection, String sql, RowReader<T> reader, @Nullable Object... values)
            throws SQLException {
        List<T> found = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            for (boolean query = statement.execute();
                    query || statement.getUpdateCount() >= 0;
                    query = statement.getMoreResults()) {
                if (query) {
                    found.clear();
                    try (ResultSet rows = statement.getResultSet()) {
                        while (rows.next()) {
                            found.add(reader.read(rows));
                        }
                    }
                }
            }
        }
        return found;
    }

    static boolean holds(Connection connection, String condition, @Nullable Object... values) throws SQLException {
        return list(connection, "SELECT " + condition, row -> row.getBoolean(1), values)
                .get(0);
    }

    /** Returns how many rows the first statement changed. */
    static int run(Connection connection, String sql, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            statement.execute();
            return statement.getUpdateCount();
        }
    }

    static void bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
    }
}
