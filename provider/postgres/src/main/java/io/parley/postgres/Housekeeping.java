package io.parley.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what waits in the outbox, and clears away what has been relayed. Neither takes much of the relay's time. */
final class Housekeeping {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);

    /** A chore waits this many times as long as it last took. */
    private static final int REST = 30;

    private static final long COUNT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long IDLE_COUNT_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int VACUUM_ROWS = 10_000;
    private static final int VACUUM_SECONDS = 30;

    /** An empty outbox above this size gives its space back, which stops senders for a moment. */
    private static final long LARGE_BYTES = 16 << 20;

    private final OutboxClaim claim;
    private final Connection connection;
    private final SourceStatus status;

    private long countNanos = System.nanoTime();
    private long vacuumNanos = System.nanoTime();
    private long deleted;
    private long messages;
    private long tableBytes;

    Housekeeping(OutboxClaim claim, Connection connection, SourceStatus status) {
        this.claim = claim;
        this.connection = connection;
        this.status = status;
    }

    /** Tells the status what waits. Whoever can connect may, with or without a claim. */
    static SourceStatus.Census count(Connection connection, SourceStatus status) throws SQLException {
        SourceStatus.Census census = Sql.list(
                        connection,
                        """
     SET LOCAL statement_timeout = '10s';
     SELECT o.n + h.n, h.n, (date_part('epoch', clock_timestamp() - least(o.oldest, h.oldest)) * 1000)::bigint,
         pg_relation_size('parley.outbox')
     FROM (SELECT count(*) n, min(sent_at) oldest FROM parley.outbox) o,
         (SELECT count(*) n, min(sent_at) oldest FROM parley.held) h""",
                        row -> new SourceStatus.Census(
                                row.getLong(1),
                                row.getLong(2),
                                row.getLong(1) == 0 ? 0 : System.currentTimeMillis() - Math.max(0, row.getLong(3)),
                                row.getLong(4)))
                .get(0);
        connection.commit();
        status.counted(census);
        return census;
    }

    /** @param taken how many rows the relay has just taken */
    void tend(int taken) throws SQLException {
        deleted += taken;
        long startNanos = System.nanoTime();
        if (startNanos - countNanos >= 0 || (taken == 0 && messages > 0 && deleted > 0 && !status.holdsBack())) {
            claim.check(connection, 0);
            recount(startNanos, taken > 0);
        }
        boolean shrinks = taken == 0 && messages == 0 && tableBytes > LARGE_BYTES;
        startNanos = System.nanoTime();
        // During a backlog the space is of no use yet, and autovacuum comes by.
        if ((shrinks || (deleted >= VACUUM_ROWS && taken < VACUUM_ROWS / 10)) && startNanos - vacuumNanos >= 0) {
            vacuum(shrinks);
            deleted = 0;
            tableBytes = 0;
            vacuumNanos = System.nanoTime() + Math.max(COUNT_NANOS, REST * (System.nanoTime() - startNanos));
        }
    }

    private void recount(long startNanos, boolean busy) throws SQLException {
        try {
            SourceStatus.Census census = count(connection, status);
            messages = census.messages();
            tableBytes = census.tableBytes();
        } catch (SQLException e) {
            // An outbox that is too large to count must still be drained.
            requireTimeout(e);
            connection.rollback();
            messages = 0;
        }
        countNanos = System.nanoTime()
                + Math.max(
                        busy || messages > 0 ? COUNT_NANOS : IDLE_COUNT_NANOS, REST * (System.nanoTime() - startNanos));
    }

    /** Autovacuum comes by only once a minute, and every poll would step over that minute's dead rows. */
    private void vacuum(boolean shrinks) throws SQLException {
        connection.setAutoCommit(true);
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(VACUUM_SECONDS);
            statement.execute("VACUUM (SKIP_LOCKED, INDEX_CLEANUP TRUE, TRUNCATE " + shrinks
                    + ") parley.outbox, parley.commits, parley.held, parley.parley_commits");
        } catch (SQLException e) {
            requireTimeout(e);
        }
        connection.setAutoCommit(false);
    }

    private static void requireTimeout(SQLException failure) throws SQLException {
        if (!"57014".equals(failure.getSQLState())) {
            throw failure;
        }
        LOG.debug("A chore took too long, and is left for later.", failure);
    }
}
