package io.parley.itests.adapter.app;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Tables in the server's XA database, where each party notes what it has done. Nothing here takes a lock. */
@ApplicationScoped
public class Ledger {
    @Resource
    private DataSource database;

    void reset() {
        run("DROP TABLE IF EXISTS ledger");
        run("DROP TABLE IF EXISTS counter");
        run("CREATE TABLE ledger (id INT GENERATED ALWAYS AS IDENTITY, party VARCHAR, body VARCHAR)");
        run("CREATE TABLE counter (name VARCHAR PRIMARY KEY, total INT)");
    }

    void insert(String party, String body) {
        run("INSERT INTO ledger (party, body) VALUES (?, ?)", party, body);
    }

    List<String> rows(String party) {
        return run("SELECT body FROM ledger WHERE party = ? ORDER BY id", party);
    }

    /** Reads, adds and writes, so that two at once would lose an update. */
    void add(String name, int amount) {
        List<String> before = run("SELECT total FROM counter WHERE name = ?", name);
        int total = amount + (before.isEmpty() ? 0 : Integer.parseInt(before.get(0)));
        run(
                before.isEmpty()
                        ? "INSERT INTO counter (total, name) VALUES (?, ?)"
                        : "UPDATE counter SET total = ? WHERE name = ?",
                total,
                name);
    }

    List<String> totals() {
        return run("SELECT total FROM counter ORDER BY name");
    }

    private List<String> run(String sql, Object... values) {
        try (Connection connection = database.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            List<String> found = new ArrayList<>();
            try (ResultSet rows = statement.execute() ? statement.getResultSet() : null) {
                while (rows != null && rows.next()) {
                    found.add(rows.getString(1));
                }
            }
            return found;
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }
}
