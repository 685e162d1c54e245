package io.parley.database;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a joined commit needs that SQL does not standardise. */
enum Dialect {
    POSTGRESQL,
    H2,
    MARIADB,
    OTHER;

    private static final int H2_ADMIN_REQUIRED = 90040;

    static Dialect of(Connection connection) throws SQLException {
        return switch (connection.getMetaData().getDatabaseProductName()) {
            case "PostgreSQL" -> POSTGRESQL;
            case "H2" -> H2;
            case "MariaDB" -> MARIADB;
            default -> OTHER;
        };
    }

    /** A query for the session's name, and whether its transaction may have written. Null if there is none. */
    @Nullable
    String inspection() {
        return switch (this) {
            // It fails in a failed transaction, whose COMMIT would roll back in silence.
            case POSTGRESQL ->
                "SELECT pg_backend_pid(), txid_current_if_assigned() IS NOT NULL, CASE current_setting('synchronous_commit')"
                        + " WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";
            case H2 ->
                "SELECT SESSION_ID(), CONTAINS_UNCOMMITTED FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID()";
            case MARIADB -> "SELECT CONNECTION_ID(), @@in_transaction";
            case OTHER -> null;
        };
    }

    /** The running server and its database, which no copy shares. Empty if that cannot be known. */
    String placeOf(Connection connection) throws SQLException {
        if (this == OTHER) {
            return "";
        }
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        switch (this) {
                            case POSTGRESQL ->
                                "SELECT current_database() || ', started at ' || to_char(pg_postmaster_start_time() AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')";
                            case MARIADB -> "SELECT CONCAT(@@hostname, ':', @@port, ' in ', @@datadir)";
                            default -> "SELECT COALESCE(DATABASE_PATH(), DATABASE())";
                        })) {
            return row.next() ? String.valueOf(row.getString(1)) : "";
        }
    }

    /** Whether the connection broke, or the server is stopping or starting. */
    static boolean isOutage(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        return state.startsWith("08") || state.startsWith("57P");
    }

    /** Whether the user lacks a right on a table or schema. */
    static boolean isDenial(SQLException failure) {
        return "42501".equals(failure.getSQLState()) || List.of(1142, 90096).contains(failure.getErrorCode());
    }

    /** Whether a refused insert shows that the transaction has been read-only since it began. */
    boolean provesReadOnly(SQLException refusal) {
        return this == MARIADB && "25006".equals(refusal.getSQLState());
    }

    /** Whether a read failed, and only the read, because the table was made after the transaction's snapshot. */
    boolean isNewerThanSnapshot(SQLException failure) {
        return this == MARIADB && List.of(159, 1412).contains(failure.getErrorCode());
    }

    String tableOptions() {
        return this == MARIADB ? " ENGINE = InnoDB" : "";
    }

    /** The statement with a short wait for locks, so that one open transaction does not hold up other probes. */
    String impatient(String sql) {
        return switch (this) {
            case POSTGRESQL -> "SET LOCAL lock_timeout = 50; " + sql;
            case MARIADB -> "SET STATEMENT innodb_lock_wait_timeout = 0 FOR " + sql;
            case H2, OTHER -> sql;
        };
    }

    /** Whether a statement gave up waiting for another transaction. */
    boolean isBlocked(SQLException failure) {
        return failure instanceof java.sql.SQLTimeoutException
                || switch (this) {
                    case POSTGRESQL -> "55P03".equals(failure.getSQLState());
                    case H2 -> List.of(50200, 90131).contains(failure.getErrorCode());
                    case MARIADB -> failure.getErrorCode() == 1205;
                    case OTHER -> false;
                };
    }

    /** How an operator ends a session. */
    String ending(String session) {
        return switch (this) {
            case POSTGRESQL -> " with SELECT pg_terminate_backend(" + session + ")";
            case H2 -> " with CALL ABORT_SESSION(" + session + ")";
            case MARIADB -> " with KILL " + session;
            case OTHER -> "";
        };
    }

    /** Returns once what was committed is on disk. H2 writes that half a second later, unless it is asked. */
    void sync(Connection connection) throws SQLException {
        if (this != H2) {
            return;
        }
        try (Statement statement = connection.createStatement()) {
            try {
                statement.execute("CHECKPOINT SYNC");
            } catch (SQLException e) {
                if (e.getErrorCode() != H2_ADMIN_REQUIRED) {
                    throw e;
                }
                try (ResultSet delay = statement.executeQuery(
                        "SELECT 1 FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'WRITE_DELAY' AND SETTING_VALUE = '0'")) {
                    if (!delay.next()) {
                        throw new SQLException(
                                "H2 would delay its commits. Give the user admin rights, or run SET WRITE_DELAY 0", e);
                    }
                }
            }
        }
    }
}
