package io.parley.postgres;

import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The connections on which one source's routines run. Thread-safe. */
final class ReaderConnections {
    /** How long a routine may run, unless its database or role has a statement_timeout. */
    private static final int ROUTINE_MILLIS = 300_000;

    static final String UNLOCK = "SELECT pg_advisory_unlock_all()";

    private static final int SLACK_MILLIS = 30_000;
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final OutboxClaim claim;
    private final Semaphore readers = new Semaphore(OutboxClaim.MAX_READERS, true);

    // Guarded by this.
    private final BitSet slots = new BitSet();
    private final Deque<Idle> idle = new ArrayDeque<>();
    private boolean closed;

    /**
     * A connection, and the statement_timeout of its routines.
     *
     * @param settings a statement that makes the settings that the driver or a pool gave the session
     */
    record Lent(SlotConnection slot, int timeoutMillis, String settings) {
        /** Undoes what a routine did to the session, so that the next one meets none of it. A rollback does most of that. */
        String reset() {
            return "RESET ROLE; RESET ALL; CLOSE ALL; DISCARD TEMP; DISCARD SEQUENCES; " + settings + "; " + UNLOCK;
        }
    }

    private record Idle(Lent lent, long sinceNanos) {}

    ReaderConnections(OutboxClaim claim) {
        this.claim = claim;
        slots.set(0);
    }

    Lent take() throws SQLException, InterruptedException {
        if (!readers.tryAcquire(SLACK_MILLIS, TimeUnit.MILLISECONDS)) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "Data source '" + claim.context.name() + "' is running " + OutboxClaim.MAX_READERS
                            + " other routines, which is the limit. Lower MAX_QUEUE_READERS on its queues.");
        }
        int slot;
        synchronized (this) {
            if (!idle.isEmpty()) {
                return idle.removeLast().lent;
            }
            slot = slots.nextClearBit(0);
            slots.set(slot);
        }
        boolean opened = false;
        try {
            Lent lent = open(slot);
            opened = true;
            return lent;
        } finally {
            if (!opened) {
                free(slot);
                readers.release();
            }
        }
    }

    /** Rolls back what is open, and closes a connection that cannot. */
    void giveBack(Lent lent) {
        boolean kept;
        try {
            lent.slot.connection.rollback();
            kept = keep(lent);
        } catch (SQLException broken) {
            kept = false;
        }
        if (!kept) {
            discard(lent);
        }
        readers.release();
    }

    void requireClaim() {
        claim.requireKept();
    }

    synchronized void closeIdle() {
        while (!idle.isEmpty() && (closed || System.nanoTime() - idle.getFirst().sinceNanos > IDLE_NANOS)) {
            discard(idle.removeFirst().lent);
        }
    }

    synchronized void close() {
        closed = true;
        closeIdle();
    }

    private Lent open(int slot) throws SQLException {
        SlotConnection opened = new SlotConnection(claim, slot, claim.context.connect());
        try {
            int own = Sql.list(
                            opened.connection,
                            "SELECT setting::integer FROM pg_settings WHERE name = 'statement_timeout'",
                            row -> row.getInt(1))
                    .get(0);
            int timeoutMillis = own == 0 ? ROUTINE_MILLIS : own;
            SlotConnection.prepare(
                    opened.connection, (int) Math.min(Integer.MAX_VALUE, (long) timeoutMillis + SLACK_MILLIS));
            String settings = Sql.list(
                            opened.connection,
                            "SELECT concat('SELECT ', string_agg(format('set_config(%L, %L, false)', name, setting), ', ')) FROM pg_settings WHERE source = 'session' AND name NOT LIKE 'transaction%'",
                            row -> row.getString(1))
                    .get(0);
            opened.connection.commit();
            return new Lent(opened, timeoutMillis, settings);
        } catch (SQLException e) {
            opened.close();
            throw e;
        }
    }

    private synchronized boolean keep(Lent lent) {
        return !closed && idle.add(new Idle(lent, System.nanoTime()));
    }

    private void discard(Lent lent) {
        lent.slot.close();
        free(lent.slot.slot);
    }

    private synchronized void free(int slot) {
        slots.clear(slot);
    }
}
