package io.parley.database;

import java.sql.Connection;
import java.sql.SQLException;

/** Gives Parley connections of its own to a database, outside any transaction of the application's. */
public interface DatabaseSource {
    /** The use of a connection. */
    interface Use<R> {
        R of(Connection connection) throws SQLException;
    }

    /** Opens a connection, and closes it afterwards. */
    <R> R with(Use<R> use) throws SQLException;
}
