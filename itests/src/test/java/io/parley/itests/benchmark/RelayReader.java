package io.parley.itests.benchmark;

import static org.awaitility.Awaitility.await;

import io.parley.api.EmbeddedBroker;
import io.parley.testkit.DatabaseServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;

/** Parley's own relay, on its default settings. */
record RelayReader() implements OutboxReader {
    private static final String WAITING =
            "SELECT pid FROM pg_locks WHERE relation = 'parley.outbox'::regclass AND NOT granted";

    @Override
    public Reading prepare(OutboxDatabase database, Path directory) throws SQLException {
        Connection watcher = database.connect();
        return new Reading() {
            private EmbeddedBroker broker;

            /** A lock holds the relay back until it has started and asks for its first rows. */
            @Override
            public Instant start() throws SQLException {
                try (Connection gate = database.connect()) {
                    gate.setAutoCommit(false);
                    DatabaseServer.run(gate, "LOCK parley.outbox");
                    broker = EmbeddedBroker.open(directory);
                    await().atMost(Duration.ofMinutes(1))
                            .until(() -> !DatabaseServer.run(gate, WAITING).isEmpty());
                    // The first query of a broker is slow.
                    queued();
                    Instant began = Instant.now();
                    gate.rollback();
                    return began;
                }
            }

            @Override
            public EmbeddedBroker broker() {
                return broker;
            }

            /** Asks the broker only at the end, since that costs more than a look at an index. */
            @Override
            public boolean hasCarried(int rows) throws SQLException {
                return DatabaseServer.run(watcher, "SELECT max(stamp) FROM parley.commits")
                                        .get(0)
                                == null
                        && queued() >= rows;
            }

            private long queued() {
                return ((Number) broker.execute("SELECT COUNT(*) FROM " + QUEUE)
                                .rows()
                                .get(0)
                                .get(0))
                        .longValue();
            }

            @Override
            public void close() throws SQLException {
                try (watcher) {
                    if (broker != null) {
                        broker.close();
                    }
                }
            }
        };
    }

    @Override
    public String toString() {
        return "Parley";
    }
}
