package io.parley.postgres;

import static java.util.Objects.requireNonNull;

import io.parley.database.OpenTransaction;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;

/** One of a claim's connections. Its transactions commit with the broker's, by the joined commit. */
final class SlotConnection {
    /** Begins each transaction. A broker that froze must not keep its locks. */
    static final String SETTINGS = "SET LOCAL idle_in_transaction_session_timeout = '60s'; ";

    final Connection connection;
    final int slot;

    private final OutboxClaim claim;
    private final Port port;

    SlotConnection(OutboxClaim claim, int slot, Connection connection) {
        this.claim = claim;
        this.slot = slot;
        this.connection = connection;
        this.port = claim.context.port();
        claim.opened(connection);
    }

    static void prepare(Connection connection, int networkMillis) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, networkMillis);
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        connection.setAutoCommit(false);
    }

    /** Commits the database's open transaction and the broker's as one. A failure once the broker has prepared loses the claim. */
    void commit(long transaction) throws SQLException {
        SourceContext context = claim.context;
        Join.Marker marker = requireNonNull(
                claim.markers.write(context.line(), OpenTransaction.of(connection), context::openMarkers));
        // Submitted together, the two answers wait for one sync.
        CompletableFuture<Boolean> prepared = port.submit(new JoinRequest.Prepare(transaction, null, marker));
        CompletableFuture<Join.Point> point = port.submit(new JoinRequest.GetPoint());
        boolean joined = Port.join(prepared);
        boolean asked = false;
        try {
            claim.advance(connection, slot, marker.id(), Port.join(point));
            asked = true;
            connection.commit();
        } catch (SQLException | RuntimeException e) {
            claim.lose(context.textOf(e));
            if (joined && !asked) {
                port.tell(new JoinRequest.Probed(marker.localBranch(), false, null));
            }
            throw e;
        }
        if (joined) {
            // If this is lost, the marker decides. Whatever is submitted next takes effect after it.
            port.tell(new Request.XaCommit(marker.localBranch(), false));
        }
    }

    void close() {
        claim.close(connection);
    }
}
