package io.parley.database;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * The application's open transaction in a database, at its end.
 *
 * @param session the database's name for the session, or empty
 * @param written false only if the database itself shows that nothing was written
 */
public record OpenTransaction(Connection connection, String session, boolean written) {
    /** Asks the database, and makes the commit a synchronous one. */
    public static OpenTransaction of(Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            return new OpenTransaction(connection, "", false);
        }
        String inspection = Dialect.of(connection).inspection();
        if (inspection == null) {
            return new OpenTransaction(connection, "", true);
        }
        try (PreparedStatement query = connection.prepareStatement(inspection);
                ResultSet row = query.executeQuery()) {
            return row.next()
                    ? new OpenTransaction(connection, row.getString(1), row.getBoolean(2))
                    : new OpenTransaction(connection, "", true);
        }
    }

    /** Call after the commit. Returns once that is on the database's disk. */
    public void awaitDurable() throws SQLException {
        Dialect.of(connection).sync(connection);
    }
}
