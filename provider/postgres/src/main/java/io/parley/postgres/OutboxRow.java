package io.parley.postgres;

import io.parley.protocol.error.Limits;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code parley.send} or {@code parley.reply}.
 *
 * @param xid the transaction that made it
 * @param properties a JSON object
 */
record OutboxRow(
        long xid,
        long id,
        long sentMillis,
        boolean reply,
        boolean ends,
        String sender,
        String destination,
        @Nullable String key,
        @Nullable String type,
        @Nullable String properties,
        @Nullable String body,
        byte @Nullable [] bytes) {
    static final String COLUMNS =
            "xid, id, (date_part('epoch', sent_at) * 1000)::bigint, reply, ends, sender, destination, key, type, properties::text, body, bytes";

    static OutboxRow read(ResultSet row) throws SQLException {
        return new OutboxRow(
                row.getLong(1),
                row.getLong(2),
                row.getLong(3),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getString(6),
                row.getString(7),
                row.getString(8),
                row.getString(9),
                row.getString(10),
                row.getString(11),
                row.getBytes(12));
    }

    /** The same for all spellings of one destination, so that what is held back there keeps its order. */
    String lane() {
        String name = destination.split("[?]", 2)[0];
        // An index entry must stay small, and a longer name is refused anyway.
        name = name.substring(0, Math.min(name.length(), 2 * Limits.REMOTE_NAME_CHARS));
        return name.startsWith("service:") ? name : name.toLowerCase(Locale.ROOT);
    }
}
