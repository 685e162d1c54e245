package io.parley.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.log.Batches;
import io.parley.engine.log.Change;
import io.parley.protocol.Content;
import io.parley.store.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A log in memory whose syncs the test runs. It outlives its stores, as a disk does. Thread-safe. */
final class ScriptedLog implements Log {
    volatile Sync sync = Runnable::run;

    private final TreeMap<Long, byte[]> batches = new TreeMap<>();
    private final Map<Long, byte[]> bodies = new HashMap<>();
    private final List<String> messages = new ArrayList<>();
    private Point last = Point.ORIGIN;
    private long records;
    private long droppedThrough;

    /** The batch is durable if, and from when, this runs {@code store}. */
    interface Sync {
        void run(Runnable store) throws IOException;
    }

    /** The texts of the messages whose commits are durable, in the log's order. */
    synchronized List<String> messages() {
        return List.copyOf(messages);
    }

    synchronized boolean holds(String message) {
        return messages.contains(message);
    }

    synchronized boolean wasCheckpointed() {
        return droppedThrough > 0;
    }

    @Override
    public synchronized void replay(Point after, Consumer<byte[]> consumer) {
        assertThat(after.position()).as("where the checkpoint ends").isBetween(droppedThrough, last.position());
        batches.tailMap(after.position(), false).values().forEach(consumer);
        last = new Point(last.epoch() + 1, last.position() + 1);
    }

    @Override
    public long append(byte[] batch) throws IOException {
        sync.run(() -> store(batch));
        return last().position();
    }

    private synchronized void store(byte[] batch) {
        for (Change change : Batches.decode(batch)) {
            records++;
            if (change instanceof Change.BodyStored stored) {
                bodies.put(stored.body(), stored.content());
            } else if (change instanceof Change.RowAdded added) {
                // A row's order is its record's stamp, so a batch that is lost, doubled or early shows here.
                assertThat(added.row().order())
                        .as("a record's place in the log")
                        .isEqualTo(records);
                messages.add(
                        Content.decode(bodies.get(added.row().payload().body())).text());
            }
        }
        last = new Point(last.epoch(), last.position() + 1);
        batches.put(last.position(), batch);
    }

    @Override
    public synchronized Point last() {
        return last;
    }

    @Override
    public synchronized void dropThrough(long position) {
        droppedThrough = position;
        batches.headMap(position, true).clear();
    }

    @Override
    public void close() {}
}
