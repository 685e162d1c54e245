package io.parley.jms.session;

import io.parley.database.BrokerChannel;
import io.parley.database.MaintenanceSession;
import io.parley.database.MarkerWriter;
import io.parley.database.OpenTransaction;
import io.parley.jms.Failures;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One commit of a session together with a database connection, outside an application server. */
final class JoinedCommit {
    private static final Logger LOG = LoggerFactory.getLogger(JoinedCommit.class);
    private static final long VERDICT_MILLIS = 15_000;
    private static final long POLL_MILLIS = 100;
    private static final int MAX_WRITERS = 1000;

    /** By broker, database and source, since a program may open a context for each transaction. */
    private static final Map<List<Object>, MarkerWriter> WRITERS = new ConcurrentHashMap<>();

    private final SessionWork work;
    private final Port port;
    private final String database;
    private final String source;
    private final MarkerWriter markers;
    private final Connection connection;

    JoinedCommit(ParleySession session, String source, Connection connection) {
        this.work = session.work;
        this.port = session.client.port();
        this.database = session.client.database();
        this.source = source;
        if (WRITERS.size() > MAX_WRITERS) {
            WRITERS.clear();
        }
        this.markers =
                WRITERS.computeIfAbsent(List.of(port.instance(), database, source), any -> new MarkerWriter(source));
        this.connection = connection;
    }

    void run() {
        try {
            if (connection.getAutoCommit()) {
                throw Failures.illegalState(
                        "The database connection is in auto-commit mode, so its rows have committed by themselves. Call setAutoCommit(false) first.");
            }
        } catch (SQLException e) {
            throw undone(failure(e));
        }
        OpenTransaction rows;
        Branch branch = null;
        try {
            work.requireWhole();
            rows = OpenTransaction.of(connection);
            if (rows.written() && work.hasWork()) {
                Join.Marker marker = markers.write(
                        BrokerChannel.over(port), rows, () -> port.call(new JoinRequest.OpenSource(database, source)));
                branch = marker == null ? null : work.prepare(marker);
            }
        } catch (SQLException e) {
            throw undone(failure(e));
        } catch (BrokerException e) {
            markers.forget();
            throw undone(e);
        }
        if (branch == null) {
            commitApart(rows);
        } else {
            commitJoined(rows, branch);
        }
    }

    /** At most one side has changed anything, so there is nothing to join. */
    private void commitApart(OpenTransaction rows) {
        try {
            connection.commit();
        } catch (SQLException e) {
            throw undone(
                    rows.written()
                            ? new BrokerException(
                                    Errors.OUTCOME_UNKNOWN,
                                    "The commit in data source '" + source + "' failed: "
                                            + MaintenanceSession.sentence(e)
                                            + " The session had sent and received nothing, so only the database knows whether it took effect.",
                                    e)
                            : failure(e));
        }
        work.commit();
    }

    private void commitJoined(OpenTransaction rows, Branch branch) {
        try {
            connection.commit();
            rows.awaitDurable();
        } catch (SQLException e) {
            rollBackRows();
            work.prefetched.giveBack();
            awaitVerdict(branch, e);
            return;
        }
        try {
            port.call(new Request.XaCommit(branch, false));
        } catch (BrokerException e) {
            LOG.debug("The marker has committed, so the broker's probe finishes the commit.", e);
        }
    }

    /** Returns if the commit took effect in spite of its error. */
    private void awaitVerdict(Branch branch, SQLException cause) {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(VERDICT_MILLIS);
        Join.Verdict verdict = Join.Verdict.IN_DOUBT;
        try {
            while (verdict == Join.Verdict.IN_DOUBT && System.nanoTime() - deadlineNanos < 0) {
                Thread.sleep(POLL_MILLIS);
                verdict = port.call(new JoinRequest.GetVerdict(branch));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (BrokerException e) {
            cause.addSuppressed(e);
        }
        if (verdict == Join.Verdict.ROLLED_BACK) {
            throw failure(cause);
        } else if (verdict != Join.Verdict.COMMITTED) {
            throw new BrokerException(
                    Errors.OUTCOME_UNKNOWN,
                    "The commit in data source '" + source + "' failed: " + MaintenanceSession.sentence(cause)
                            + " Its rows and messages have both committed, or neither will. Look for the rows before you run it again.",
                    cause);
        }
    }

    /** The database has not been asked to commit, so a branch that did prepare can only roll back. */
    private BrokerException undone(BrokerException failure) {
        rollBackRows();
        work.rollback(Blame.FAILED, failure);
        return failure.number() == Errors.CONNECTION_LOST
                ? new BrokerException(
                        Errors.ROLLED_BACK, failure.getMessage() + " Rows and messages were rolled back. Run it again.")
                : failure;
    }

    private void rollBackRows() {
        try {
            connection.rollback();
        } catch (SQLException e) {
            LOG.debug("The database rolls back a connection that is lost.", e);
        }
    }

    private BrokerException failure(SQLException cause) {
        return MaintenanceSession.rolledBack(source, cause);
    }
}
