package io.parley.itests.benchmark;

import static org.awaitility.Awaitility.await;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import io.parley.api.EmbeddedBroker;
import io.parley.testkit.DatabaseServer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Debezium's embedded engine on the outbox's inserts. It commits each batch to a Parley queue, or only counts it. */
record DebeziumReader(int batchSize, int pollMillis, boolean onlyCounts) implements OutboxReader {
    static final List<DebeziumReader> TUNINGS = List.of(
            new DebeziumReader(2048, 1, false),
            new DebeziumReader(2048, 10, false),
            new DebeziumReader(8192, 1, false),
            new DebeziumReader(8192, 10, false),
            new DebeziumReader(32_768, 10, false));

    /** It streams from the slot without a snapshot, and is spared all that the handler does not use. */
    private static final String SETTINGS = """
            name=outbox
            topic.prefix=outbox
            connector.class=io.debezium.connector.postgresql.PostgresConnector
            database.hostname=127.0.0.1
            database.dbname=postgres
            database.sslmode=disable
            plugin.name=pgoutput
            slot.name=debezium
            publication.name=debezium
            publication.autocreate.mode=disabled
            table.include.list=parley.outbox
            column.include.list=parley.outbox.(xid|id|key|body)
            snapshot.mode=configuration_based
            snapshot.mode.configuration.based.snapshot.data=false
            snapshot.mode.configuration.based.snapshot.schema=false
            snapshot.mode.configuration.based.start.stream=true
            extended.headers.enabled=false
            statistics.metrics.enabled=false
            openlineage.integration.enabled=false
            record.processing.threads=1
            errors.max.retries=0
            """;

    /** When the server was told to stream. It decodes a whole transaction before the handler sees any of it. */
    private static final String STREAMING_SINCE = """
            SELECT (extract(epoch FROM query_start) * 1e6)::bigint FROM pg_stat_activity
            WHERE backend_type = 'walsender' AND query LIKE 'START_REPLICATION%'""";

    DebeziumReader counting() {
        return new DebeziumReader(batchSize, pollMillis, true);
    }

    @Override
    public Reading prepare(OutboxDatabase database, Path directory) throws IOException, SQLException {
        database.server.query(
                "CREATE PUBLICATION debezium FOR TABLE parley.outbox WITH (publish = 'insert')",
                "SELECT pg_create_logical_replication_slot('debezium', 'pgoutput')");
        Properties settings = new Properties();
        settings.load(new StringReader(SETTINGS));
        settings.setProperty("database.port", "" + database.server.port);
        settings.setProperty("database.user", DatabaseServer.USER);
        settings.setProperty("offset.storage.file.filename", directory + "-offsets");
        settings.setProperty("max.batch.size", "" + batchSize);
        settings.setProperty("max.queue.size", "" + 4 * batchSize);
        settings.setProperty("poll.interval.ms", "" + pollMillis);
        return new Streaming(database.server, settings, Path.of(directory + "-debezium"));
    }

    @Override
    public String toString() {
        return "Debezium, %d, %d ms%s".formatted(batchSize, pollMillis, onlyCounts ? ", only counting" : "");
    }

    private final class Streaming implements Reading {
        private final DatabaseServer server;
        private final EmbeddedBroker broker;
        private final JMSContext context;
        private final DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
        private final CompletableFuture<Void> ended = new CompletableFuture<>();
        private final OutboxOrder order = new OutboxOrder();
        private final AtomicLong handled = new AtomicLong();

        Streaming(DatabaseServer server, Properties settings, Path directory) {
            this.server = server;
            broker = EmbeddedBroker.open(directory);
            broker.execute("CREATE QUEUE " + QUEUE);
            context = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED);
            // Connect's own records, which need no conversion.
            engine = DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                    .using(settings)
                    .using((success, message, error) -> {
                        if (success) {
                            ended.complete(null);
                        } else {
                            ended.completeExceptionally(new AssertionError(message, error));
                        }
                    })
                    .notifying(this::handle)
                    .build();
        }

        @Override
        public Instant start() {
            new Thread(engine, "debezium").start();
            List<String> micros = await().atMost(Duration.ofMinutes(1))
                    .failFast(() -> ended.getNow(null))
                    .until(() -> server.query(STREAMING_SINCE), found -> !found.isEmpty());
            return Instant.EPOCH.plus(Long.parseLong(micros.get(0)), ChronoUnit.MICROS);
        }

        private void handle(
                List<RecordChangeEvent<SourceRecord>> batch,
                DebeziumEngine.RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
                throws InterruptedException {
            if (batch.isEmpty()) {
                return;
            }
            JMSProducer producer = context.createProducer();
            Queue queue = context.createQueue(QUEUE);
            for (RecordChangeEvent<SourceRecord> event : batch) {
                Struct row = ((Struct) event.record().value()).getStruct("after");
                if (onlyCounts) {
                    order.add(row.getString("key"), row.getString("body"));
                } else {
                    producer.setProperty("JMSXGroupID", row.getString("key")).send(queue, row.getString("body"));
                }
            }
            if (!onlyCounts) {
                context.commit();
            }
            // The last record's offset covers those before it.
            committer.markProcessed(batch.get(batch.size() - 1));
            committer.markBatchFinished();
            handled.addAndGet(batch.size());
        }

        @Override
        public EmbeddedBroker broker() {
            return broker;
        }

        @Override
        public boolean hasCarried(int rows) {
            ended.getNow(null);
            return handled.get() >= rows;
        }

        @Override
        public void check(int rows) throws Exception {
            (onlyCounts ? order : OutboxOrder.ofQueue(broker)).expect(rows);
        }

        @Override
        public void close() throws IOException, SQLException {
            try (broker;
                    context) {
                if (!ended.isDone()) {
                    engine.close();
                }
                ended.join();
            }
            await().until(() -> server.query(STREAMING_SINCE).isEmpty());
            server.query("SELECT pg_drop_replication_slot('debezium')", "DROP PUBLICATION debezium");
        }
    }
}
