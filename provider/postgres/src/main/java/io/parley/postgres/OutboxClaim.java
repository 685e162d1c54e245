package io.parley.postgres;

import io.parley.database.MarkerWriter;
import io.parley.protocol.Branch;
import io.parley.protocol.Health.RelayState;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This broker's hold on an outbox, from the checks that neither side is a copy until the first failure (OBX-7). Each of
 * its connections has a <i>slot</i>, a row of {@code parley.points} that it rewrites in every commit. A row that is not as
 * it was left shows another claimant or a restore. A point that the broker does not know shows that the broker went back.
 * Thread-safe.
 */
final class OutboxClaim {
    static final int MAX_READERS = 32;

    private static final Logger LOG = LoggerFactory.getLogger(OutboxClaim.class);

    final SourceContext context;
    final MarkerWriter markers;

    private final Join.Table table;

    /** Slot 0 is the relay's. */
    private final AtomicReferenceArray<UUID> tokens;

    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String lost;

    private OutboxClaim(SourceContext context, Join.Table table, UUID token) {
        this.context = context;
        this.table = table;
        this.markers = new MarkerWriter(context.name());
        this.tokens = new AtomicReferenceArray<>(
                Collections.nCopies(MAX_READERS + 1, token).toArray(UUID[]::new));
    }

    static OutboxClaim take(SourceContext context, Connection connection) throws SQLException {
        // The lock comes first: a claimant that is gone may still have a commit on its way.
        Sql.run(connection, "SET LOCAL lock_timeout = '5s'; SET LOCAL idle_in_transaction_session_timeout = '60s'");
        requireOwner(context, connection);
        for (Join.Point point : Set.copyOf(Sql.list(
                connection,
                "DELETE FROM parley.points RETURNING epoch, stamp, at_millis",
                row -> new Join.Point(row.getObject(1, UUID.class), row.getLong(2), row.getLong(3))))) {
            if (!context.port().call(new JoinRequest.HasPoint(point))) {
                throw new Stopped(
                        RelayState.REFUSED,
                        "Data source '" + context.name()
                                + "' has worked with a later state of this broker, so the broker is a copy or was restored. What was relayed since is missing here, and what routines received since would be applied twice. Bring the newer broker back; or stop it, repair that, and "
                                + handOver(context));
            }
        }
        Join.Table table = context.openMarkers().table();
        UUID token = UUID.randomUUID();
        Join.Point now = context.port().call(new JoinRequest.GetPoint());
        Sql.run(
                connection,
                "INSERT INTO parley.points SELECT generate_series(0, ?), ?, ?, ?, ?",
                MAX_READERS,
                token,
                now.epoch(),
                now.stamp(),
                now.atMillis());
        Sql.run(
                connection,
                "UPDATE parley.owner SET broker = ?, database = ?, source = ?",
                context.port().instance(),
                context.database(),
                context.name());
        connection.commit();
        return new OutboxClaim(context, table, token);
    }

    private static void requireOwner(SourceContext context, Connection connection) throws SQLException {
        record Owner(
                @Nullable UUID broker,
                @Nullable String database,
                @Nullable String source) {}
        Owner owner = Sql.list(
                        connection,
                        "SELECT broker, database, source FROM parley.owner FOR UPDATE",
                        row -> new Owner(row.getObject(1, UUID.class), row.getString(2), row.getString(3)))
                .get(0);
        String start = "The outbox of data source '" + context.name() + "' belongs to ";
        String otherwise = " Or, " + OutboxSchema.withoutOutbox(context.name());
        if (owner.broker != null && !owner.broker.equals(context.port().instance())) {
            throw new Stopped(
                    RelayState.REFUSED,
                    start + "another broker, " + owner.broker + ". To move it to this one, " + handOver(context)
                            + otherwise);
        }
        if (owner.database != null
                && owner.source != null
                && context.served().test(owner.database, owner.source)
                && !(owner.database.equals(context.database()) && owner.source.equalsIgnoreCase(context.name()))) {
            throw new Stopped(
                    RelayState.REFUSED,
                    start + "data source '" + owner.source + "' in database '" + owner.database
                            + "' of this broker. Drop that one; or if it now leads elsewhere, " + handOver(context)
                            + otherwise);
        }
    }

    private static String handOver(SourceContext context) {
        return "run in PostgreSQL: SELECT parley.hand_over('" + context.port().instance() + "');";
    }

    /** The branches in doubt that this database decides. */
    Set<Branch> inDoubt() {
        return context.port().call(new JoinRequest.ListDuties(true)).pending().stream()
                .filter(each -> each.join() instanceof Join.Marker marker
                        && marker.table().identity().equals(table.identity()))
                .map(Join.Pending::branch)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** Moves a slot on, in the connection's open transaction. */
    void advance(Connection connection, int slot, UUID token, Join.Point point) throws SQLException {
        if (Sql.run(
                        connection,
                        "UPDATE parley.points SET token = ?, epoch = ?, stamp = ?, at_millis = ? WHERE slot = ? AND token = ?",
                        token,
                        point.epoch(),
                        point.stamp(),
                        point.atMillis(),
                        slot,
                        tokens.get(slot))
                != 1) {
            throw taken();
        }
        tokens.set(slot, token);
    }

    /** Fails if the claim is lost. Only the slot's own thread may ask. */
    void check(Connection connection, int slot) throws SQLException {
        if (!Sql.holds(
                connection,
                "EXISTS (SELECT FROM parley.points WHERE slot = ? AND token = ?)",
                slot,
                tokens.get(slot))) {
            throw taken();
        }
    }

    private BrokerException taken() {
        return new BrokerException(
                Errors.DATA_SOURCE,
                "The outbox of data source '" + context.name()
                        + "' was handed over, claimed or restored meanwhile. Parley checks it afresh.");
    }

    void lose(String why) {
        lost = why;
    }

    void requireKept() {
        String why = lost;
        if (why != null) {
            throw new BrokerException(Errors.DATA_SOURCE, why);
        }
    }

    void opened(Connection connection) {
        connections.add(connection);
    }

    void close(Connection connection) {
        connections.remove(connection);
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("The database ends the session by itself.", e);
        }
    }

    /** Cuts its connections, so that no thread waits on a database that has gone. */
    void abort() {
        lose("The connections to data source '" + context.name() + "' were cut.");
        for (Connection connection : connections) {
            try {
                connection.abort(Runnable::run);
            } catch (SQLException | SecurityException e) {
                LOG.debug("The connection's own timeout ends the wait.", e);
            }
        }
    }
}
