package io.parley.postgres;

import io.parley.database.BrokerChannel;
import io.parley.database.DatabaseSource;
import io.parley.database.MaintenanceSession;
import io.parley.protocol.Join;
import io.parley.protocol.Port;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.error.BrokerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BiPredicate;

/**
 * One data source in one run of a broker.
 *
 * @param served whether this broker serves the outbox of another database and source
 */
record SourceContext(
        SourceHost host,
        Port port,
        String database,
        Definition.DataSource source,
        HeapBudget budget,
        boolean serves,
        BiPredicate<String, String> served) {
    String name() {
        return source.name();
    }

    BrokerChannel line() {
        return BrokerChannel.over(port);
    }

    Connection connect() throws SQLException {
        return host.connect(source);
    }

    /** Finds or creates the tables of markers, and checks that the database has lost no commit. */
    Join.Opened openMarkers() {
        return MaintenanceSession.open(line(), database, name(), OutboxSchema.NAME, new DatabaseSource() {
            @Override
            public <R> R with(Use<R> use) throws SQLException {
                try (Connection connection = connect()) {
                    return use.of(connection);
                }
            }
        });
    }

    String textOf(Throwable failure) {
        if (failure instanceof SQLException sql) {
            return "42501".equals(sql.getSQLState())
                    ? "Data source '" + name() + "' failed: " + MaintenanceSession.sentence(sql)
                            + " Make its user a member of the role that owns the table parley.outbox."
                    : MaintenanceSession.failure(name(), sql).getMessage();
        }
        return failure instanceof BrokerException known
                ? known.getMessage()
                : "Data source '" + name() + "' failed: " + failure;
    }
}
