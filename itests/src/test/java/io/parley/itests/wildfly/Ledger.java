package io.parley.itests.wildfly;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** A table in an XA database, where each party notes what it has done. */
@ApplicationScoped
public class Ledger {
    @Resource(lookup = "java:/jdbc/Orders")
    private DataSource database;

    void reset() throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE IF NOT EXISTS ledger (id IDENTITY, party VARCHAR, body VARCHAR)");
            statement.execute("DELETE FROM ledger");
        }
    }

    void insert(String party, String body) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO ledger (party, body) VALUES (?, ?)")) {
            insert.setString(1, party);
            insert.setString(2, body);
            insert.executeUpdate();
        }
    }

    List<String> rows(String party) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement select =
                        connection.prepareStatement("SELECT body FROM ledger WHERE party = ? ORDER BY id")) {
            select.setString(1, party);
            List<String> bodies = new ArrayList<>();
            try (ResultSet rows = select.executeQuery()) {
                while (rows.next()) {
                    bodies.add(rows.getString(1));
                }
            }
            return bodies;
        }
    }
}
