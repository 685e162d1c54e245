package io.parley.sql.h2;

import static java.util.Objects.requireNonNullElseGet;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.value.Casts;
import io.parley.sql.value.Memory;
import io.parley.sql.value.SqlErrors;
import io.parley.sql.value.Type;
import java.net.URL;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.h2.api.ErrorCode;
import org.h2.api.TableEngine;
import org.h2.command.ddl.CreateTableData;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbc.JdbcResultSet;
import org.h2.table.Table;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** A session's private H2 database, which has no data of its own. */
public final class Relational implements AutoCloseable {
    private static final String URL =
            "jdbc:h2:mem:;LAZY_QUERY_EXECUTION=TRUE;QUERY_CACHE_SIZE=0;DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0";
    private static final int MAX_TABLES = 1000;

    private final Set<String> tables = new HashSet<>();
    private @Nullable Connection connection;

    /** What H2 calls back. */
    public static final class Hooks implements TableEngine {
        public static Value called(int number, Value... arguments) {
            return Running.now().call(number, arguments);
        }

        @Override
        public Table createTable(CreateTableData data) {
            return new RowsTable(data, Integer.parseInt(data.tableName.substring(1, data.tableName.indexOf('_'))));
        }
    }

    /**
     * Hands on each row as H2 makes it.
     *
     * @param pulse called often, so that it can end the query by throwing
     */
    public void run(Query query, Memory.Account memory, Runnable pulse, Consumer<List<@Nullable Object>> sink) {
        try (Running running = new Running(query, memory, pulse)) {
            try (PreparedStatement statement = prepare(query);
                    JdbcResultSet rows = (JdbcResultSet) statement.executeQuery()) {
                while (rows.next()) {
                    List<@Nullable Object> row = new ArrayList<>();
                    for (Type type : query.results()) {
                        row.add(Conversions.fromH2(rows.getInternal(row.size() + 1), type));
                    }
                    sink.accept(row);
                }
            } catch (SQLException e) {
                throw requireNonNullElseGet(running.failure, () -> explain(e));
            }
        }
    }

    @Override
    public void close() {
        Connection open = connection;
        connection = null;
        tables.clear();
        try {
            if (open != null) {
                open.close();
            }
        } catch (SQLException e) {
            throw new IllegalStateException("A database in memory cannot be closed.", e);
        }
    }

    private PreparedStatement prepare(Query query) throws SQLException {
        if (tables.size() > MAX_TABLES) {
            close();
        }
        if (connection == null) {
            // Not through DriverManager, where it would answer for an application's own H2.
            connection = new JdbcConnection(URL, new Properties(), "", "", false);
            define(connection, "CREATE ALIAS CALLED DETERMINISTIC FOR '" + Hooks.class.getName() + ".called'");
            define(connection, "CREATE ALIAS CALLED_ANEW FOR '" + Hooks.class.getName() + ".called'");
        }
        for (int i = 0; i < query.tables().size(); i++) {
            String name = Query.tableName(query.tables().get(i), i);
            if (tables.add(name)) {
                define(
                        connection,
                        "CREATE TABLE " + name + " ("
                                + Query.columnsOf(query.tables().get(i)) + ") ENGINE \"" + Hooks.class.getName()
                                + "\"");
            }
        }
        PreparedStatement statement = connection.prepareStatement(query.text());

        for (int i = 0; i < query.parameters().size(); i++) {
            statement.setObject(
                    i + 1,
                    Conversions.toH2(
                            query.parameters().get(i).value(),
                            query.parameters().get(i).type()));
        }
        return statement;
    }

    private static void define(Connection connection, String text) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(text);
        }
    }

    private BrokerException explain(SQLException e) {
        return switch (e.getErrorCode()) {
            case ErrorCode.SCALAR_SUBQUERY_CONTAINS_MORE_THAN_ONE_ROW ->
                new BrokerException(
                        SqlErrors.SEVERAL_ROWS,
                        "A subquery that stands for a value gave more than one row. Add TOP (1), or use IN.");
            case ErrorCode.MUST_GROUP_BY_COLUMN_1,
                    ErrorCode.INVALID_USE_OF_AGGREGATE_FUNCTION_1,
                    ErrorCode.ORDER_BY_NOT_IN_RESULT ->
                new BrokerException(
                        SqlErrors.NOT_GROUPED,
                        "A column must be in GROUP BY, in an aggregate or, under DISTINCT, in the result.");
            case ErrorCode.NUMERIC_VALUE_OUT_OF_RANGE_1, ErrorCode.NUMERIC_VALUE_OUT_OF_RANGE_2 ->
                Casts.overflow(Type.BIGINT);
            default -> {
                close();
                yield new BrokerException(
                        Errors.UNSUPPORTED,
                        "The query has a form that Parley cannot run (H2 error " + e.getErrorCode()
                                + "). Break it up with a table variable.",
                        e);
            }
        };
    }
}
