package io.parley.itests.benchmark;

import io.parley.api.EmbeddedBroker;
import java.nio.file.Path;
import java.time.Instant;

/** Something that carries the rows of {@code parley.outbox} into the queue of a broker. */
interface OutboxReader {
    String QUEUE = "Out";

    /** Comes before any row is written. The directory is that of the broker which installed the outbox. */
    Reading prepare(OutboxDatabase database, Path directory) throws Exception;

    /** One turn of a reader. */
    interface Reading extends AutoCloseable {
        /** Returns when the reader, with its start-up behind it, began to read. */
        Instant start() throws Exception;

        EmbeddedBroker broker();

        /** Is asked often while the clock runs, so it must be cheap. */
        boolean hasCarried(int rows) throws Exception;

        /** Fails unless that many rows have arrived, once and in each key's order. */
        default void check(int rows) throws Exception {
            OutboxOrder.ofQueue(broker()).expect(rows);
        }
    }
}
