package io.parley.examples.tablesync;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** This server's database, in the caller's transaction. Nothing here would hide a duplicate or a change of order. */
@ApplicationScoped
public class Tables {
    /** The last number given in each series, or -1. Row 0 is the header, so these also count the data rows. */
    public record Tally(long sent, long arrived, long confirmed) {}

    /** A row on A. {@code receipt} is its place among B's replies, once it has one. */
    public record Sent(
            long number, List<String> cells, @Nullable Long receipt) {}

    /** A row on B, with its place in the order of arrival and the number that A gave it. */
    public record Arrived(long arrival, long number, List<String> cells) {}

    private interface Mapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    @Resource(lookup = "java:comp/DefaultDataSource")
    private DataSource database;

    void create() {
        update(
                "CREATE TABLE IF NOT EXISTS tally (sent BIGINT, arrived BIGINT, confirmed BIGINT) AS VALUES (-1, -1, -1)");
        update("CREATE TABLE IF NOT EXISTS sent (number BIGINT PRIMARY KEY, cells VARCHAR ARRAY, receipt BIGINT)");
        update("CREATE TABLE IF NOT EXISTS arrived (arrival BIGINT PRIMARY KEY, number BIGINT, cells VARCHAR ARRAY)");
    }

    /** Callers who add rows take turns here. The beans need no lock, since their conversation group is one. */
    Tally lock() {
        return query("SELECT sent, arrived, confirmed FROM tally FOR UPDATE", Tables::toTally)
                .get(0);
    }

    Tally tally() {
        return query("SELECT sent, arrived, confirmed FROM tally", Tables::toTally)
                .get(0);
    }

    void insertSent(TableRow row) {
        update(
                "INSERT INTO sent (number, cells) VALUES (?, ?)",
                row.number(),
                row.cells().toArray());
        update("UPDATE tally SET sent = ?", row.number());
    }

    void insertArrived(long arrival, TableRow row) {
        update(
                "INSERT INTO arrived VALUES (?, ?, ?)",
                arrival,
                row.number(),
                row.cells().toArray());
        update("UPDATE tally SET arrived = ?", arrival);
    }

    void confirm(long receipt, long number) {
        update("UPDATE sent SET receipt = ? WHERE number = ?", receipt, number);
        update("UPDATE tally SET confirmed = ?", receipt);
    }

    List<Sent> sent(long from, int limit) {
        return query(
                "SELECT number, cells, receipt FROM sent WHERE number >= ? ORDER BY number LIMIT ?",
                row -> new Sent(row.getLong("number"), cells(row), row.getObject("receipt", Long.class)),
                from,
                limit);
    }

    List<Arrived> arrived(long from, int limit) {
        return query(
                "SELECT arrival, number, cells FROM arrived WHERE arrival >= ? ORDER BY arrival LIMIT ?",
                row -> new Arrived(row.getLong("arrival"), row.getLong("number"), cells(row)),
                from,
                limit);
    }

    private static Tally toTally(ResultSet row) throws SQLException {
        return new Tally(row.getLong("sent"), row.getLong("arrived"), row.getLong("confirmed"));
    }

    private static List<String> cells(ResultSet row) throws SQLException {
        return Arrays.asList(row.getObject("cells", String[].class));
    }

    private void update(String sql, Object... values) {
        try (Connection connection = database.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            statement.executeUpdate();
        } catch (SQLException e) {
            throw new IllegalStateException("The database refused: " + sql, e);
        }
    }

    private <T> List<T> query(String sql, Mapper<T> mapper, Object... values) {
        try (Connection connection = database.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            List<T> found = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    found.add(mapper.map(rows));
                }
            }
            return found;
        } catch (SQLException e) {
            throw new IllegalStateException("The database refused: " + sql, e);
        }
    }

    private static void bind(PreparedStatement statement, Object[] values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
    }
}
