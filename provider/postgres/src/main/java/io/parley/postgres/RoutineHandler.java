package io.parley.postgres;

import static java.util.Objects.requireNonNull;

import io.parley.database.MaintenanceSession;
import io.parley.jms.activation.Feed;
import io.parley.jms.activation.Handler;
import io.parley.jms.client.AllowedClasses;
import io.parley.jms.client.Client;
import io.parley.jms.message.Messages;
import io.parley.protocol.Delivery;
import io.parley.protocol.Join;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Calls a routine with one message, in a database transaction that commits with the receive. A failure of the routine
 * counts against the message's group. An outage does not: the message goes back unseen. Thread-safe.
 */
final class RoutineHandler implements Handler {
    /**
     * Takes this transaction's replies to the message, so that they commit with the receive. If an earlier reply still waits
     * for the relay, they follow it there. All sends are left to the relay, or they would overtake earlier ones.
     */
    private static final String REPLIES =
            "DELETE FROM parley.outbox WHERE xid = txid_current_if_assigned() AND reply AND destination = ?"
                    + " AND NOT EXISTS (SELECT FROM parley.outbox WHERE reply AND destination = ? AND xid <> txid_current_if_assigned() AND destination LIKE 'dialog:%')"
                    + " AND NOT EXISTS (SELECT FROM parley.held WHERE lane = ? AND lane LIKE 'dialog:%') RETURNING "
                    + OutboxRow.COLUMNS;

    private static final int EXCUSED_LOSSES = 2;
    private static final int MAX_LOSSES = 10_000;
    private static final long LOCK_MILLIS = 10_000;

    private final SourceContext context;
    private final ReaderConnections connections;
    private final SourceStatus status;
    private final Join.Binding binding;
    private final Routine routine;
    private final Map<Message, Integer> pieces = Collections.synchronizedMap(new IdentityHashMap<>());

    /** How often each message's call has lost its connection, while the relay kept its own. */
    private final Map<String, Integer> losses = new ConcurrentHashMap<>();

    private volatile boolean stale;

    RoutineHandler(
            SourceContext context,
            ReaderConnections connections,
            SourceStatus status,
            Join.Binding binding,
            Routine routine) {
        this.context = context;
        this.connections = connections;
        this.status = status;
        this.binding = binding;
        this.routine = routine;
    }

    /** Whether the routine must be looked up again. */
    boolean isStale() {
        return stale;
    }

    @Override
    public Feed bind() {
        return new Feed(
                new Client(context.port(), context.database(), false, false, 0, false, new AllowedClasses(null), null),
                new Source(binding.queue(), null, null, null, false, false),
                null);
    }

    @Override
    public Message read(Client client, Delivery delivery) {
        int count = delivery.pieces().size();
        if (count > HeapBudget.MAX_PIECES) {
            throw new BrokerException(
                    Errors.MESSAGE_TOO_LARGE,
                    "The message is over the " + (Limits.BATCH_BYTES >> 20)
                            + " MiB that a routine can take. Set it aside, and send it in parts.");
        }
        context.budget().take(count);
        try {
            Message message = Messages.read(client, delivery);
            pieces.put(message, count);
            return message;
        } catch (RuntimeException | Error e) {
            context.budget().give(count);
            throw e;
        }
    }

    @Override
    public void deliver(Client client, List<Message> messages, long hold) throws InterruptedException, JMSException {
        try {
            connections.requireClaim();
            ReaderConnections.Lent lent = connections.take();
            try {
                run(lent, messages.get(0), hold);
            } finally {
                connections.giveBack(lent);
            }
            if (!stale) {
                status.mended(binding);
            }
        } catch (SQLException | BrokerException e) {
            String text = context.textOf(e);
            status.fault(binding, text);
            throw new BrokerException(Errors.DATA_SOURCE, text, e);
        } finally {
            context.budget().give(requireNonNull(pieces.remove(messages.get(0))));
        }
    }

    private void run(ReaderConnections.Lent lent, Message message, long hold) throws SQLException, JMSException {
        Port port = context.port();
        Connection connection = lent.slot().connection;
        long transaction = port.call(new Request.Begin(hold, false));
        Request.Blame blame = Request.Blame.UNSEEN;
        try {
            port.call(new Request.Adopt(hold, transaction));
            String cause = call(lent, message, transaction);
            if (cause == null) {
                lent.slot().commit(transaction);
                return;
            }
            // Its locks in the database go first, since the group may be retried at once.
            if (!connection.isClosed()) {
                connection.rollback();
                Sql.run(connection, ReaderConnections.UNLOCK);
            }
            port.tell(new Request.Explain(transaction, cause));
            blame = Request.Blame.FAILED;
            context.host().warn("Routine " + binding.routine() + " failed, and its message is retried: " + cause);
        } finally {
            // Harmless once the transaction has prepared.
            port.tell(new Request.Rollback(transaction, blame));
        }
    }

    /** Returns why the routine failed, or null. Throws what is not its fault. */
    private @Nullable String call(ReaderConnections.Lent lent, Message message, long transaction)
            throws SQLException, JMSException {
        Connection connection = lent.slot().connection;
        try {
            // Deferred checks run now, so that they fail the routine with their own text, and not the commit.
            Sql.run(
                    connection,
                    SlotConnection.SETTINGS + "SET LOCAL statement_timeout = " + lent.timeoutMillis() + "; "
                            + routine.call() + "; SET CONSTRAINTS ALL IMMEDIATE; " + lent.reset() + "; "
                            + SlotConnection.SETTINGS,
                    RowMessages.fieldsOf(message, binding.queue()));
            String replyTo = RowMessages.replyTo(message);
            if (replyTo != null) {
                List<OutboxRow> replies = Sql.list(
                        connection, OutboxTables.SETTINGS + REPLIES, OutboxRow::read, replyTo, replyTo, replyTo);
                replies.sort(Comparator.comparingLong(OutboxRow::id));
                OutboxSender sender = new OutboxSender(context, new OutboxTables(connection), transaction, LOCK_MILLIS);
                for (OutboxRow reply : replies) {
                    sender.reply(reply);
                }
            }
            return null;
        } catch (SQLException e) {
            String state = String.valueOf(e.getSQLState());
            // The error's code proves nothing: it may be the routine's own, or that of a foreign server.
            if (!isUsable(connection)) {
                if (losses.size() > MAX_LOSSES) {
                    losses.clear();
                }
                if (losses.merge(String.valueOf(message.getJMSMessageID()), 1, Integer::sum) <= EXCUSED_LOSSES) {
                    throw e;
                }
                connection.close();
                return "Its call keeps losing its connection: " + MaintenanceSession.sentence(e);
            }
            if (state.startsWith("42") || state.equals("3F000")) {
                requireSameRoutine(connection);
            }
            return MaintenanceSession.sentence(e);
        } catch (BrokerException e) {
            if (e.number() == Errors.UNAVAILABLE) {
                throw e;
            }
            return e.getMessage();
        }
    }

    /** Rolls back, and says whether the connection still works. */
    private static boolean isUsable(Connection connection) {
        try {
            connection.rollback();
            return Sql.holds(connection, "true");
        } catch (SQLException lost) {
            return false;
        }
    }

    /** A routine that was dropped, or made again as another kind, is no fault of the message's. */
    private void requireSameRoutine(Connection connection) throws SQLException {
        try {
            if (!Routine.find(connection, binding).equals(routine)) {
                throw new BrokerException(
                        Errors.OBJECT_NOT_FOUND,
                        "Routine " + binding.routine() + " has been replaced, and is looked up again.");
            }
        } catch (BrokerException e) {
            stale = true;
            throw e;
        }
    }
}
