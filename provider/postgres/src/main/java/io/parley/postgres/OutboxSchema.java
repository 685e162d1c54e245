package io.parley.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.database.MaintenanceSession;
import io.parley.protocol.Health.RelayState;
import io.parley.protocol.Join;
import io.parley.protocol.catalog.Quoting;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;

/** Installs the schema {@code parley}, and brings an older one up to date. */
final class OutboxSchema {
    static final String NAME = "parley";

    /** The script {@code version-N.sql} leads from the version before it to N. */
    private static final int VERSION = 1;

    private static final int OLDEST_SERVER = 13;

    /** "PRLY", as the key of the lock under which brokers take turns to install. */
    private static final long LOCK = Join.LOCAL_FORMAT;

    private OutboxSchema() {}

    /** Does all of it in one transaction, or nothing. */
    static void install(Connection connection, String source) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        if (server.getDatabaseMajorVersion() < OLDEST_SERVER) {
            throw new Stopped(
                    RelayState.NOT_INSTALLED,
                    "Data source '" + source + "' is PostgreSQL " + server.getDatabaseMajorVersion()
                            + ", and parley.send and routines need " + OLDEST_SERVER + " or newer. Upgrade it, or "
                            + withoutOutbox(source));
        }
        Sql.run(connection, "SET LOCAL lock_timeout = '5s'; SELECT pg_advisory_xact_lock(?)", LOCK);
        boolean exists = Sql.holds(
                connection,
                "EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'parley' AND tablename = 'owner')");
        int found = exists
                ? Sql.list(connection, "SELECT coalesce(max(version), 0) FROM parley.owner", row -> row.getInt(1))
                        .get(0)
                : 0;
        if (found > VERSION) {
            throw new Stopped(
                    RelayState.REFUSED,
                    "The schema parley in data source '" + source + "' has version " + found
                            + ", and this release of Parley knows only " + VERSION + ". Upgrade the broker.");
        }
        if (found < VERSION) {
            migrate(connection, source, found);
        }
        connection.commit();
    }

    static String withoutOutbox(String source) {
        return "if the source is only for commitWith, run in Parley: ALTER EXTERNAL DATA SOURCE " + Quoting.name(source)
                + " SET OUTBOX = OFF";
    }

    private static void migrate(Connection connection, String source, int from) throws SQLException {
        String user = Sql.list(connection, "SELECT quote_ident(current_user)", row -> row.getString(1))
                .get(0);
        try (Statement statement = connection.createStatement()) {
            // IF NOT EXISTS would need the right to create it, too.
            if (Sql.holds(connection, "to_regnamespace('parley') IS NULL")) {
                statement.execute("CREATE SCHEMA parley");
            }
            for (int version = from + 1; version <= VERSION; version++) {
                statement.execute(script(version));
            }
            statement.execute("UPDATE parley.owner SET version = " + VERSION);
        } catch (SQLException e) {
            String state = String.valueOf(e.getSQLState());
            // Class 42 is a missing right, or a name that is taken.
            if (!state.startsWith("42")) {
                throw e;
            }
            String start = "Parley cannot install the schema parley in data source '" + source + "': "
                    + MaintenanceSession.sentence(e);
            throw new Stopped(
                    RelayState.NOT_INSTALLED,
                    state.equals("42501")
                            ? start
                                    + " It tries again every few seconds. Have the database's owner run:\nCREATE SCHEMA IF NOT EXISTS parley;\nGRANT USAGE, CREATE ON SCHEMA parley TO "
                                    + user + " WITH GRANT OPTION;"
                            : start + " Move what has that name to another schema, or " + withoutOutbox(source));
        }
    }

    private static String script(int version) {
        try (InputStream in = requireNonNull(OutboxSchema.class.getResourceAsStream("version-" + version + ".sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
