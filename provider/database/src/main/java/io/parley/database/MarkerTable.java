package io.parley.database;

import io.parley.protocol.Join;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements on {@code parley_commits}, and on {@code parley_history} beside it, which has the database's identity
 * and each broker's last sweep. They run in whatever transaction the connection has.
 */
final class MarkerTable {
    static final int TIMEOUT_SECONDS = 10;

    private static final String IDENTITY = "identity";

    final Dialect dialect;
    final String commits;
    final String history;
    private final Connection connection;
    private final String broker;

    /** Whether the connection is Parley's own. The application's keeps its timeouts, which H2 sets for the session. */
    private final boolean own;

    MarkerTable(Connection connection, boolean own, String schema, UUID broker) throws SQLException {
        this.connection = connection;
        this.own = own;
        this.broker = broker.toString();
        dialect = Dialect.of(connection);
        String quote = connection.getMetaData().getIdentifierQuoteString();
        String prefix = schema.isEmpty() ? "" : quote + schema.replace(quote, quote + quote) + quote + ".";
        commits = prefix + "parley_commits";
        history = prefix + "parley_history";
    }

    /** The statement that creates each table, by its name. */
    Map<String, String> definitions() {
        Map<String, String> statements = new LinkedHashMap<>();
        statements.put(
                commits,
                "CREATE TABLE " + commits + " (broker VARCHAR(36) NOT NULL, marker VARCHAR(36) NOT NULL,"
                        + " PRIMARY KEY (broker, marker))" + dialect.tableOptions());
        statements.put(
                history,
                "CREATE TABLE " + history + " (subject VARCHAR(36) NOT NULL PRIMARY KEY, id VARCHAR(36) NOT NULL,"
                        + " stamp NUMERIC(19) NOT NULL, at_millis NUMERIC(19) NOT NULL)" + dialect.tableOptions());
        return statements;
    }

    @Nullable
    UUID identity() throws SQLException {
        Join.Point row = historyOf(IDENTITY);
        return row == null ? null : row.epoch();
    }

    void setIdentity(UUID identity) throws SQLException {
        update("INSERT INTO " + history + " VALUES (?, ?, 0, 0)", IDENTITY, identity.toString());
    }

    /** False, with nothing written, if the database has another identity. */
    boolean insertIn(UUID identity, UUID marker) throws SQLException {
        return update(
                        "INSERT INTO " + commits + " (broker, marker) SELECT ?, ? FROM " + history
                                + " WHERE subject = ? AND id = ?",
                        broker,
                        marker.toString(),
                        IDENTITY,
                        identity.toString())
                == 1;
    }

    void insert(UUID marker) throws SQLException {
        update("INSERT INTO " + commits + " (broker, marker) VALUES (?, ?)", broker, marker.toString());
    }

    /** Fails soon if an open transaction has written the marker, and at once if one has committed it. */
    void insertImpatiently(UUID marker) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            statement.execute(dialect.impatient(
                    "INSERT INTO " + commits + " (broker, marker) VALUES ('" + broker + "', '" + marker + "')"));
        }
    }

    boolean has(UUID marker) throws SQLException {
        try (PreparedStatement query = prepare(
                        "SELECT 1 FROM " + commits + " WHERE broker = ? AND marker = ?", broker, marker.toString());
                ResultSet row = query.executeQuery()) {
            return row.next();
        }
    }

    /**
     * Whether the database shows a commit, or a sweep that came after it. The marker is read first, so a sweep between
     * the two reads cannot hide both.
     */
    boolean remembers(Join.Latest latest) throws SQLException {
        if (has(latest.marker())) {
            return true;
        }
        Join.Point swept = swept();
        return swept != null && swept.stamp() >= latest.stamp();
    }

    List<String> markers(int max) throws SQLException {
        List<String> markers = new ArrayList<>();
        try (PreparedStatement query = prepare("SELECT marker FROM " + commits + " WHERE broker = ?", broker)) {
            query.setMaxRows(max);
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    markers.add(rows.getString(1));
                }
            }
        }
        return markers;
    }

    void delete(List<String> markers) throws SQLException {
        update(
                "DELETE FROM " + commits + " WHERE broker = ? AND marker IN (?" + ", ?".repeat(markers.size() - 1)
                        + ")",
                Stream.concat(Stream.of(broker), markers.stream()).toArray());
    }

    Join.@Nullable Point swept() throws SQLException {
        return historyOf(broker);
    }

    /** Makes this broker's sweeps take turns. False if there has been none, and so nothing is locked. */
    boolean lockSweeps() throws SQLException {
        update("UPDATE " + history + " SET stamp = stamp WHERE subject = ?", broker);
        return swept() != null;
    }

    /** Of two first sweeps at once, one fails here. */
    void setSwept(Join.Point point, boolean first) throws SQLException {
        update(
                first
                        ? "INSERT INTO " + history + " (id, stamp, at_millis, subject) VALUES (?, ?, ?, ?)"
                        : "UPDATE " + history + " SET id = ?, stamp = ?, at_millis = ? WHERE subject = ?",
                point.epoch().toString(),
                point.stamp(),
                point.atMillis(),
                broker);
    }

    int update(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = prepare(sql, values)) {
            statement.execute();
            return statement.getUpdateCount();
        }
    }

    private Join.@Nullable Point historyOf(String subject) throws SQLException {
        try (PreparedStatement query =
                        prepare("SELECT id, stamp, at_millis FROM " + history + " WHERE subject = ?", subject);
                ResultSet row = query.executeQuery()) {
            return row.next()
                    ? new Join.Point(UUID.fromString(row.getString(1)), row.getLong(2), row.getLong(3))
                    : null;
        } catch (IllegalArgumentException e) {
            throw new SQLException(history + " has a row that Parley did not write, for " + subject, e);
        }
    }

    private PreparedStatement prepare(String sql, Object... values) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        try {
            if (own) {
                statement.setQueryTimeout(TIMEOUT_SECONDS);
            }
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            return statement;
        } catch (SQLException e) {
            statement.close();
            throw e;
        }
    }
}
