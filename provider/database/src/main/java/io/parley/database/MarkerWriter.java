package io.parley.database;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Join;
import io.parley.engine.port.JoinRequest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes markers on the application's connections to one data source. Thread-safe. */
public final class MarkerWriter {
    private final String source;

    /** A database can only go back in time behind a new connection, so each is checked once. */
    private final Set<Connection> checked = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private volatile Join.@Nullable Table known;

    public MarkerWriter(String source) {
        this.source = source;
    }

    /**
     * Writes a marker as the transaction's last work. Null if the transaction proves to be read-only.
     *
     * @param opener does {@link Visit#open}, or has the broker do it
     */
    public Join.@Nullable Marker write(BrokerLine line, OpenTransaction transaction, Supplier<Join.Table> opener) {
        Connection connection = transaction.connection();
        try {
            UUID id = UUID.randomUUID();
            Dialect dialect = Dialect.of(connection);
            Join.Table table;
            try {
                table = tableFor(line, connection, opener);
                if (!new MarkerTable(connection, false, table.schema(), line.broker()).insertIn(table.identity(), id)) {
                    table = insertAfresh(line, connection, id, open(opener));
                }
            } catch (SQLException e) {
                if (dialect.provesReadOnly(e)) {
                    return null;
                }
                if (!dialect.isNewerThanSnapshot(e)) {
                    throw e;
                }
                table = open(opener);
                new MarkerTable(connection, false, table.schema(), line.broker()).insert(id);
            }
            return new Join.Marker(id, table, transaction.session());
        } catch (SQLException e) {
            known = null;
            throw new BrokerException(
                    Errors.DATA_SOURCE,
                    "The marker cannot be written to parley_commits in data source '" + source + "': "
                            + Visit.sentence(e)
                            + " Nothing was committed. Check that the connection is to that database, and run the transaction again.",
                    e);
        }
    }

    /** The source may have changed, so the next marker asks again where it belongs. */
    public void forget() {
        known = null;
    }

    private Join.Table tableFor(BrokerLine line, Connection connection, Supplier<Join.Table> opener)
            throws SQLException {
        Join.Table table = known;
        // A pool hands out a new wrapper each time.
        Connection physical =
                connection.isWrapperFor(Connection.class) ? connection.unwrap(Connection.class) : connection;
        if (table == null) {
            table = open(opener);
        } else if (!checked.contains(physical)) {
            MarkerTable rows = new MarkerTable(connection, false, table.schema(), line.broker());
            for (Join.Latest latest : line.call(new JoinRequest.GetLatest(table.identity()))) {
                // The transaction's snapshot may be older than that commit, so only a fresh look can condemn.
                table = rows.remembers(latest) ? table : open(opener);
            }
        }
        checked.add(physical);
        return table;
    }

    private Join.Table insertAfresh(BrokerLine line, Connection connection, UUID id, Join.Table table)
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

    private Join.Table open(Supplier<Join.Table> opener) {
        known = null;
        Join.Table table = opener.get();
        known = table;
        return table;
    }
}
