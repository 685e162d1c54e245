package io.parley.database;

import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes markers on the application's connections to one data source. Thread-safe. */
public final class MarkerWriter {
    private final String source;

    /**
     * The database server that each connection leads to. A restored database needs a new connection, so each connection
     * is checked only once.
     */
    private final Map<Connection, String> places = Collections.synchronizedMap(new WeakHashMap<>());

    private volatile Join.@Nullable Opened known;

    public MarkerWriter(String source) {
        this.source = source;
    }

    /**
     * Writes a marker as the transaction's last work. Null if the transaction proves to be read-only.
     *
     * @param opener does {@link MaintenanceSession#open}, or has the broker do it
     */
    public Join.@Nullable Marker write(BrokerChannel line, OpenTransaction transaction, Supplier<Join.Opened> opener) {
        Connection connection = transaction.connection();
        try {
            UUID id = UUID.randomUUID();
            Dialect dialect = Dialect.of(connection);
            Join.Table table;
            try {
                table = tableFor(line, connection, opener);
                if (!new MarkerTable(connection, false, table.schema(), line.broker()).insertIn(table.identity(), id)) {
                    table = insertAfresh(line, connection, id, open(connection, opener));
                }
            } catch (SQLException e) {
                if (dialect.provesReadOnly(e)) {
                    return null;
                }
                if (!dialect.isNewerThanSnapshot(e)) {
                    throw e;
                }
                table = open(connection, opener);
                new MarkerTable(connection, false, table.schema(), line.broker()).insert(id);
            }
            return new Join.Marker(id, table, transaction.session());
        } catch (SQLException e) {
            known = null;
            String advice = Dialect.isOutage(e)
                    ? "Run the transaction again."
                    : Dialect.isDenial(e)
                            ? "Grant the connection's user SELECT and INSERT on parley_commits, and SELECT on parley_history."
                            : "Check that the connection is to that database, and run the transaction again.";
            throw new BrokerException(
                    Dialect.isOutage(e) ? Errors.ROLLED_BACK : Errors.DATA_SOURCE,
                    "The marker cannot be written to parley_commits in data source '" + source + "': "
                            + MaintenanceSession.sentence(e) + " Nothing was committed. " + advice,
                    e);
        }
    }

    /** The source may have changed, so the next marker asks again where it belongs. */
    public void forget() {
        known = null;
    }

    private Join.Table tableFor(BrokerChannel line, Connection connection, Supplier<Join.Opened> opener)
            throws SQLException {
        Join.Opened opened = known;
        boolean checked = places.containsKey(physical(connection));
        if (opened == null || !opened.place().equals(placeOf(connection))) {
            return open(connection, opener);
        }
        if (!checked) {
            MarkerTable rows = new MarkerTable(connection, false, opened.table().schema(), line.broker());
            for (Join.Latest latest :
                    line.call(new JoinRequest.GetLatest(opened.table().identity()))) {
                // The transaction's snapshot may be older than that commit, so only a fresh read can prove that history
                // is lost.
                if (!rows.remembers(latest)) {
                    return open(connection, opener);
                }
            }
        }
        return opened.table();
    }

    private String placeOf(Connection connection) throws SQLException {
        Connection physical = physical(connection);
        String place = places.get(physical);
        if (place == null) {
            place = Dialect.of(connection).placeOf(connection);
            places.put(physical, place);
        }
        return place;
    }

    /** The driver's own connection, since a pool hands out a new wrapper each time. */
    private static Connection physical(Connection connection) throws SQLException {
        return connection.isWrapperFor(Connection.class) ? connection.unwrap(Connection.class) : connection;
    }

    private Join.Table insertAfresh(BrokerChannel line, Connection connection, UUID id, Join.Table table)
            throws SQLException {
        MarkerTable rows = new MarkerTable(connection, false, table.schema(), line.broker());
        if (rows.insertIn(table.identity(), id)) {
            return table;
        }
        // A snapshot from before the tables were made cannot see their identity.
        if (rows.identity() != null || connection.getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED) {
            throw new SQLException("the connection is to another database");
        }
        rows.insert(id);
        return table;
    }

    private Join.Table open(Connection connection, Supplier<Join.Opened> opener) throws SQLException {
        known = null;
        Join.Opened opened = opener.get();
        // A probe would not find a marker in a copy.
        if (!opened.place().equals(placeOf(connection))) {
            throw new SQLException(
                    "the connection leads to " + placeOf(connection) + ", and the data source to " + opened.place());
        }
        known = opened;
        return opened.table();
    }
}
