package io.parley.spring.database;

import io.parley.database.BrokerChannel;
import io.parley.database.MaintenanceSession;
import io.parley.database.OpenTransaction;
import io.parley.protocol.Join;
import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.spring.transaction.TransactionRows;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the database connection of a Spring transaction, and writes its marker. Thread-safe. */
public final class JdbcRows implements TransactionRows {
    private final ApplicationSources sources;
    private final MarkerWatch watch;

    private record Written(ApplicationSource source, OpenTransaction rows) {}

    public JdbcRows(ApplicationSources sources, MarkerWatch watch) {
        this.sources = sources;
        this.watch = watch;
    }

    @Override
    public boolean hasDatabase(PlatformTransactionManager manager) {
        return Managers.dataSourceOf(manager) != null;
    }

    @Override
    public boolean areBothOpen(PlatformTransactionManager outer, PlatformTransactionManager inner) {
        DataSource first = Managers.dataSourceOf(outer);
        return first != null
                && !first.equals(Managers.dataSourceOf(inner))
                && TransactionSynchronizationManager.hasResource(first);
    }

    @Override
    public @Nullable Semaphore listenerPermits(PlatformTransactionManager manager) {
        DataSource dataSource = Managers.dataSourceOf(manager);
        ApplicationSource source = dataSource == null ? null : sources.of(dataSource);
        return source == null ? null : source.listenerPermits();
    }

    @Override
    public boolean flushesAtCommit(PlatformTransactionManager manager) {
        return Managers.flushesAtCommit(manager);
    }

    @Override
    public @Nullable Marked mark(@Nullable PlatformTransactionManager manager, Port port) {
        DataSource own = manager == null ? null : Managers.dataSourceOf(manager);
        List<Written> written = new ArrayList<>();
        if (own != null) {
            inspect(own, true).ifPresent(written::add);
        } else {
            // Rows that JPA has yet to flush do not show.
            boolean exact = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
            for (Object key : List.copyOf(
                    TransactionSynchronizationManager.getResourceMap().keySet())) {
                if (key instanceof DataSource source) {
                    inspect(source, exact).ifPresent(written::add);
                }
            }
        }
        if (written.size() > 1) {
            throw notAtomic("it is open in " + written.get(0).source.name + " and " + written.get(1).source.name
                    + ". Make its transaction manager a bean, so that Parley knows which of them decides.");
        }
        if (written.isEmpty()) {
            return null;
        }
        Written only = written.get(0);
        Join.Marker marker = only.source.mark(BrokerChannel.over(port), only.rows);
        return marker == null ? null : new Marked(marker, only.rows, () -> watch.hurry(marker.localBranch()));
    }

    private Optional<Written> inspect(DataSource dataSource, boolean exact) {
        if (!(TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder)) {
            throw notAtomic(
                    "its transaction manager does not show its JDBC connection. Give JpaTransactionManager a JpaDialect that does.");
        }
        ApplicationSource source = sources.of(dataSource);
        try {
            Connection connection = holder.getConnection();
            OpenTransaction rows = OpenTransaction.of(connection);
            if (!rows.written() && (exact || connection.getAutoCommit())) {
                return Optional.empty();
            }
            if (source == null) {
                throw notAtomic("its DataSource is not a bean, so nobody could find it after a crash. Make it one.");
            }
            return Optional.of(new Written(source, rows));
        } catch (SQLException e) {
            throw MaintenanceSession.rolledBack(source == null ? dataSource.toString() : source.name, e);
        }
    }

    private static BrokerException notAtomic(String why) {
        return new BrokerException(
                Errors.NOT_ATOMIC,
                "The transaction was rolled back, because its rows and messages cannot commit as one: " + why);
    }
}
