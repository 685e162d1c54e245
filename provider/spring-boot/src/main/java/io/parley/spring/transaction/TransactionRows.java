package io.parley.spring.transaction;

import io.parley.database.OpenTransaction;
import io.parley.protocol.Join;
import io.parley.protocol.Port;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;

/** The database side of a Spring transaction. */
public interface TransactionRows {
    /** For an application without Spring's JDBC support. */
    TransactionRows NONE = new TransactionRows() {};

    /** A marker that has been written, in a transaction that is about to commit. */
    record Marked(Join.Marker marker, OpenTransaction rows, Runnable probeNow) {}

    /** Whether the manager's transactions are a SQL database's. */
    default boolean hasDatabase(PlatformTransactionManager manager) {
        return false;
    }

    /** Whether the thread, within a transaction of the inner manager's, can still write in one of the outer's. */
    default boolean areBothOpen(PlatformTransactionManager outer, PlatformTransactionManager inner) {
        return false;
    }

    /** What the listeners with Parley's own number of threads share, so that they never hold all of a pool. */
    default @Nullable Semaphore listenerPermits(PlatformTransactionManager manager) {
        return null;
    }

    /** Whether the thread's transaction would write more as it commits. */
    default boolean flushesAtCommit(PlatformTransactionManager manager) {
        return false;
    }

    /**
     * Writes the marker of the thread's transaction. Null if it has written no row.
     *
     * @param manager null if it is not a bean
     */
    default @Nullable Marked mark(@Nullable PlatformTransactionManager manager, Port port) {
        return null;
    }
}
