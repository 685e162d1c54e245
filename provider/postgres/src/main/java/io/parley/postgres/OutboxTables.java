package io.parley.postgres;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.error.Limits;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The relay's statements on {@code parley.outbox}, {@code parley.commits} and {@code parley.held}. */
final class OutboxTables {
    /** A transaction of up to this many messages and bytes is taken whole. */
    static final int MAX_MESSAGES = 10_000;

    private static final int MAX_TRANSACTIONS = 2500;

    /** These tables swing between empty and huge, so their statistics mislead the planner. */
    static final String SETTINGS = SlotConnection.SETTINGS
            + "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off; SET LOCAL statement_timeout = '50s'; ";

    private static final String BYTES =
            "coalesce(octet_length(body), octet_length(bytes), 0) + coalesce(octet_length(properties::text), 0)";

    // One statement, and so one snapshot: whoever committed before a transaction that it shows is shown too.
    private static final String NEXT = SETTINGS
            + "SELECT c.stamp, o.ctid::text, o.id, o.bytes FROM (SELECT stamp, xid FROM parley.commits ORDER BY stamp LIMIT "
            + MAX_TRANSACTIONS + ") c LEFT JOIN LATERAL (SELECT ctid, id, " + BYTES
            + " AS bytes FROM parley.outbox WHERE xid = c.xid ORDER BY id LIMIT " + (MAX_MESSAGES + 1)
            + ") o ON true ORDER BY c.stamp, o.id LIMIT " + (MAX_MESSAGES + 1);

    private final Connection connection;

    /**
     * A row that has not been loaded.
     *
     * @param transaction its stamp, or for a held row its transaction's id
     * @param address null for a transaction that has no rows left
     */
    private record Found(long transaction, @Nullable String address, long id, long bytes) {}

    /** A held row, which stays until it is removed. */
    record Held(long place, OutboxRow row, long bytes) {}

    OutboxTables(Connection connection) {
        this.connection = connection;
    }

    /** Deletes the next messages, and returns them in order. Null if there was nothing to delete. */
    @Nullable
    List<OutboxRow> take() throws SQLException {
        List<Found> found = Sql.list(connection, NEXT, OutboxTables::found);
        if (found.isEmpty()) {
            return null;
        }
        int count = cut(found, MAX_MESSAGES);
        Set<Long> stamps = new HashSet<>();
        // By id, since a transaction has two stamps if it reset its settings.
        Map<Long, String> addresses = new LinkedHashMap<>();
        for (Found each : found.subList(0, count)) {
            stamps.add(each.transaction);
            if (each.address != null) {
                addresses.put(each.id, each.address);
            }
        }
        if (count < found.size()) {
            stamps.remove(found.get(count).transaction);
        }
        Map<Long, OutboxRow> rows = new HashMap<>();
        Sql.list(
                        connection,
                        "DELETE FROM parley.commits WHERE stamp = ANY (?); DELETE FROM parley.outbox WHERE ctid = ANY (?::text::tid[]) RETURNING "
                                + OutboxRow.COLUMNS,
                        OutboxRow::read,
                        stamps.stream().mapToLong(Long::longValue).toArray(),
                        addresses.values().stream()
                                .map(each -> '"' + each + '"')
                                .collect(Collectors.joining(",", "{", "}")))
                .forEach(row -> rows.put(row.id(), row));
        if (!addresses.keySet().equals(rows.keySet())) {
            throw new SQLException("another session has changed parley.outbox meanwhile");
        }
        return addresses.keySet().stream()
                .map(id -> requireNonNull(rows.get(id)))
                .toList();
    }

    void hold(List<OutboxRow> rows) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(
                "INSERT INTO parley.held (lane, xid, id, sent_at, first, reply, ends, sender, destination, key, type, properties, body, bytes) VALUES (?, ?, ?, to_timestamp(? / 1000.0), false, ?, ?, ?, ?, ?::text, ?::text, ?::text::jsonb, ?::text, ?::bytea)")) {
            for (OutboxRow row : rows) {
                Sql.bind(
                        insert,
                        row.lane(),
                        row.xid(),
                        row.id(),
                        row.sentMillis(),
                        row.reply(),
                        row.ends(),
                        row.sender(),
                        row.destination(),
                        row.key(),
                        row.type(),
                        row.properties(),
                        row.body(),
                        row.bytes());
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    List<String> heldLanes() throws SQLException {
        return Sql.list(connection, "SELECT DISTINCT lane FROM parley.held", row -> row.getString(1));
    }

    /** The first rows of a lane: whole transactions, about this many, or the first one alone. */
    List<Held> held(String lane, int wanted) throws SQLException {
        String query = SETTINGS + "SELECT xid, '', place, " + BYTES
                + " FROM parley.held WHERE lane = ? ORDER BY place LIMIT ?";
        List<Found> found = Sql.list(connection, query, OutboxTables::found, lane, wanted + 1);
        int limit = wanted;
        if (found.size() > wanted
                && found.stream().mapToLong(Found::transaction).distinct().count() == 1) {
            found = Sql.list(connection, query, OutboxTables::found, lane, MAX_MESSAGES + 1);
            limit = MAX_MESSAGES;
        }
        if (found.isEmpty()) {
            return List.of();
        }
        return Sql.list(
                connection,
                "SELECT " + OutboxRow.COLUMNS + ", place, " + BYTES
                        + " FROM parley.held WHERE lane = ? AND place <= ? ORDER BY place",
                row -> new Held(row.getLong(13), OutboxRow.read(row), row.getLong(14)),
                lane,
                found.get(cut(found, limit) - 1).id);
    }

    /** Returns whether the lane has more. */
    boolean removeHeld(String lane, long lastPlace) throws SQLException {
        Sql.run(connection, "DELETE FROM parley.held WHERE lane = ? AND place <= ?", lane, lastPlace);
        return Sql.holds(connection, "EXISTS (SELECT FROM parley.held WHERE lane = ? AND place > ?)", lane, lastPlace);
    }

    /** Members of the source's own role may send anywhere, and others where {@code parley.allow} has said. */
    boolean maySend(String sender, String destination) throws SQLException {
        return Sql.holds(connection, """
    EXISTS (SELECT FROM pg_roles r WHERE r.rolname = ? AND (pg_has_role(r.oid, current_user, 'USAGE') OR EXISTS (
        SELECT FROM parley.senders s JOIN pg_roles a ON a.rolname = s.role
        WHERE pg_has_role(r.oid, a.oid, 'USAGE') AND CASE WHEN s.destination LIKE '%*'
            THEN starts_with(?, left(s.destination, -1)) ELSE s.destination = ? END)))""", sender, destination, destination);
    }

    private static Found found(ResultSet row) throws SQLException {
        return new Found(row.getLong(1), row.getString(2), row.getLong(3), row.getLong(4));
    }

    /** How many rows to take: whole transactions within the limits, or else a part of the first. */
    private static int cut(List<Found> found, int limit) {
        long bytes = 0;
        int whole = 0;
        for (int i = 0; i < found.size(); i++) {
            whole = i > 0 && found.get(i).transaction != found.get(i - 1).transaction ? i : whole;
            bytes += found.get(i).bytes;
            if (i == limit || (i > 0 && bytes > Limits.BATCH_BYTES)) {
                return whole > 0 ? whole : i;
            }
        }
        return found.size();
    }
}
