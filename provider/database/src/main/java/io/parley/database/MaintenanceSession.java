package io.parley.database;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Parley does in a database on a connection of its own: it sets the tables up, probes and sweeps. */
public final class MaintenanceSession {
    private static final int NETWORK_MILLIS = 15_000;
    private static final int SWEEP_MARKERS = 50_000;
    private static final int DELETE_MARKERS = 500;

    private final BrokerChannel line;
    private final Connection connection;
    private final String source;
    private final MarkerTable table;

    /** A piece of work on one session. */
    interface Errand<R> {
        R run(MaintenanceSession visit) throws SQLException;
    }

    private MaintenanceSession(BrokerChannel line, Connection connection, String source, String schema)
            throws SQLException {
        this.line = line;
        this.connection = connection;
        this.source = source;
        this.table = new MarkerTable(connection, true, schema, line.broker());
    }

    /**
     * Finds or creates the tables in the source's own schema, and checks that they can be used.
     *
     * @param database the broker's database that defines the source, if one does
     */
    public static Join.Opened open(BrokerChannel line, @Nullable String database, String name, DatabaseSource source) {
        return open(line, database, name, null, source);
    }

    /** The same in a given schema, unless that is null. */
    public static Join.Opened open(
            BrokerChannel line, @Nullable String database, String name, @Nullable String given, DatabaseSource source) {
        return make(name, source, connection -> {
            String schema = given != null
                    ? given
                    : requireNonNullElse(
                            connection.getSchema(),
                            Dialect.of(connection) == Dialect.POSTGRESQL
                                    ? "public"
                                    : requireNonNullElse(connection.getCatalog(), ""));
            MaintenanceSession visit = new MaintenanceSession(line, connection, name, schema);
            UUID identity = visit.setUp();
            visit.requireHistory(identity);
            return new Join.Opened(
                    new Join.Table(database, name, schema, identity), visit.table.dialect.placeOf(connection));
        });
    }

    /** Connects and runs an errand, if the source still leads to that table and the table has lost no history. */
    static <R> R pay(BrokerChannel line, Join.Table table, DatabaseSource source, Errand<R> errand) {
        return make(table.source(), source, connection -> {
            MaintenanceSession visit = new MaintenanceSession(line, connection, table.source(), table.schema());
            UUID identity = visit.table.identity();
            if (!table.identity().equals(identity)) {
                throw new BrokerException(
                        Errors.DATA_SOURCE,
                        "Data source '" + table.source() + "' now leads to another database: its identity is "
                                + requireNonNullElse(identity, "missing") + ", and was " + table.identity()
                                + ". Point it back, or look for the rows and decide with parley in-doubt.");
            }
            visit.requireHistory(table.identity());
            return errand.run(visit);
        });
    }

    /** Settles a branch by its marker, or says which session holds that up. */
    void probe(Branch branch, Join.Marker marker) throws SQLException {
        try {
            table.insertImpatiently(marker.id());
        } catch (SQLException refusal) {
            connection.rollback();
            // A duplicate key has many codes, and only a committed row can be seen from here.
            if (table.has(marker.id())) {
                table.dialect.sync(connection);
                line.call(new JoinRequest.Probed(branch, true, null));
            } else if (table.dialect.isBlocked(refusal)) {
                line.call(new JoinRequest.Stall(branch, blockedBy(marker.session())));
            } else {
                throw refusal;
            }
            return;
        }
        Join.Point swept = table.swept();
        connection.rollback();
        line.call(new JoinRequest.Probed(branch, false, swept));
    }

    /**
     * Deletes the markers of commits that the broker has made durable. Returns false if there may be more than one
     * sweep takes.
     */
    boolean sweep(UUID identity) throws SQLException {
        boolean first = !table.lockSweeps();
        // Read first: each of these was prepared before the broker says which are still in doubt.
        List<String> markers = table.markers(SWEEP_MARKERS);
        boolean all = markers.size() < SWEEP_MARKERS;
        Join.Clearance clearance = line.call(new JoinRequest.Sweep(identity, table.swept()));
        markers.removeAll(clearance.inDoubt().stream().map(UUID::toString).collect(Collectors.toSet()));
        table.setSwept(clearance.point(), first);
        for (int from = 0; from < markers.size(); from += DELETE_MARKERS) {
            table.delete(markers.subList(from, Math.min(markers.size(), from + DELETE_MARKERS)));
        }
        connection.commit();
        return all;
    }

    /** An error that says what to do about a failed connection. */
    public static BrokerException failure(String source, SQLException cause) {
        String state = String.valueOf(cause.getSQLState());
        String advice = state.startsWith("28") || state.startsWith("3D")
                ? " Correct the data source's user, password or location."
                : " Check that the database is up.";
        return new BrokerException(
                Errors.DATA_SOURCE, "Data source '" + source + "' failed: " + sentence(cause) + advice, cause);
    }

    /** The error for a joined commit that the application's own connection has failed before its commit. */
    public static BrokerException rolledBack(String source, SQLException cause) {
        String state = String.valueOf(cause.getSQLState());
        String advice = state.equals("25P02")
                ? " An earlier statement failed: look for its SQLException."
                : state.startsWith("23") ? " Correct the rows." : " Run the transaction again.";
        return new BrokerException(
                Errors.ROLLED_BACK,
                "Rows and messages were rolled back, because data source '" + source + "' failed: " + sentence(cause)
                        + advice,
                cause);
    }

    /** A driver's message as one line with one full stop. */
    public static String sentence(SQLException failure) {
        return String.valueOf(failure.getMessage())
                        .strip()
                        .replaceAll("\\s+", " ")
                        .replaceAll("[.;:]$", "") + ".";
    }

    private static <R> R make(String name, DatabaseSource source, DatabaseSource.Use<R> use) {
        try {
            return source.with(connection -> {
                try {
                    connection.setNetworkTimeout(Runnable::run, NETWORK_MILLIS);
                } catch (java.sql.SQLFeatureNotSupportedException e) {
                    // Each statement has a timeout too.
                }
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
                connection.setAutoCommit(false);
                // A probe's row must never commit, as it would if a pool turned auto-commit back on.
                try (Rollback unused = connection::rollback) {
                    return use.of(connection);
                }
            });
        } catch (SQLException e) {
            throw failure(name, e);
        }
    }

    private interface Rollback extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    private UUID setUp() throws SQLException {
        UUID identity;
        try {
            for (Map.Entry<String, String> each : table.definitions().entrySet()) {
                ensure(() -> exists(each.getKey()), () -> table.update(each.getValue()));
            }
            ensure(() -> table.identity() != null, () -> table.setIdentity(UUID.randomUUID()));
            identity = requireNonNull(table.identity());
            // A right that is missing must show now, and not when a branch is in doubt.
            UUID trial = UUID.randomUUID();
            table.insert(trial);
            table.delete(List.of(trial.toString()));
            table.update("UPDATE " + table.history + " SET stamp = 0 WHERE subject = ?", trial.toString());
            connection.rollback();
        } catch (SQLException e) {
            connection.rollback();
            throw new BrokerException(
                    Errors.DATA_SOURCE,
                    "Parley needs two small tables in data source '" + source
                            + "', to commit rows and messages as one: " + sentence(e)
                            + " Nothing was committed. Have the database's owner run:\n" + ownersScript(),
                    e);
        }
        table.dialect.sync(connection);
        return identity;
    }

    private interface Check {
        boolean holds() throws SQLException;
    }

    private interface Step {
        void run() throws SQLException;
    }

    /** Another server may take the same step at the same moment. */
    private void ensure(Check done, Step step) throws SQLException {
        if (!done.holds()) {
            try {
                step.run();
                connection.commit();
            } catch (SQLException e) {
                connection.rollback();
                if (!done.holds()) {
                    throw e;
                }
            }
        }
    }

    private boolean exists(String name) throws SQLException {
        try {
            table.update("SELECT 1 FROM " + name + " WHERE 1 = 0");
            return true;
        } catch (SQLException absent) {
            connection.rollback();
            return false;
        }
    }

    private String ownersScript() throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        String quote = about.getIdentifierQuoteString();
        String user = quote + about.getUserName().replace(quote, quote + quote) + quote;
        return Stream.concat(
                        table.definitions().values().stream()
                                .map(sql -> table.dialect == Dialect.OTHER
                                        ? sql
                                        : sql.replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS")),
                        table.definitions().keySet().stream()
                                .map(name -> "GRANT SELECT, INSERT, UPDATE, DELETE ON " + name + " TO " + user))
                .collect(Collectors.joining(";\n", "", ";"));
    }

    private void requireHistory(UUID identity) throws SQLException {
        for (Join.Latest latest : line.call(new JoinRequest.GetLatest(identity))) {
            if (!table.remembers(latest)) {
                String reason = "The database of data source '" + source + "' has lost a commit that Parley saw, so it"
                        + " was restored or failed over to a replica that lagged. Messages were consumed or sent for rows"
                        + " that are gone, and commits with it have stopped. Bring the newer database back; or to go on"
                        + " with this one, run there: DELETE FROM " + table.history + ";";
                line.call(new JoinRequest.Halt(identity, reason));
                throw new BrokerException(Errors.HISTORY_LOST, reason);
            }
        }
    }

    private String blockedBy(String session) {
        return session.matches("\\d+")
                ? "Session " + session
                        + " of that database still has the transaction open. If its client is gone, end it"
                        + table.dialect.ending(session) + "."
                : "A session of that database still has the transaction open. If its client is gone, end it.";
    }
}
