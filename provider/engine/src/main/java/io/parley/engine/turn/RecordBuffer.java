package io.parley.engine.turn;

import io.parley.engine.host.Batch;
import io.parley.engine.log.Change;
import io.parley.engine.state.State;
import io.parley.engine.table.Invariant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Gathers records into batches, and holds outputs until the records that they rest on are durable. */
public final class RecordBuffer {
    /** Bodies of open transactions are written early past this size, though nobody waits for them. */
    private static final long EAGER_BYTES = 1 << 20;

    private static final int RECORD_BYTES = 48;

    private final State state;
    private final PriorityQueue<Held> held =
            new PriorityQueue<>(Comparator.comparingLong(Held::stamp).thenComparingLong(Held::order));
    private List<Change> gathered = new ArrayList<>();
    private long gatheredBytes;
    private long takenStamp;
    private long durableStamp;
    private long lastOutcomeStamp;
    private boolean wanted;
    private boolean lazy;
    private long holds;

    private record Held(long stamp, long order, Runnable output) {}

    public RecordBuffer(State state) {
        this.state = state;
    }

    void add(Change change) {
        gathered.add(change);
        if (change instanceof Change.BodyStored stored) {
            count(stored.content().length);
        } else if (lazy || change instanceof Change.GroupDeleted) {
            count(RECORD_BYTES);
        } else if (!(change instanceof Change.BodyContinued)) {
            wanted = true;
            lastOutcomeStamp = state.stamp + 1;
        }
    }

    /** Counts bytes that stay in memory until the next write. */
    void count(int bytes) {
        gatheredBytes += bytes;
    }

    /** While this is on, new records cause no sync of their own. They are written with the next record that does. */
    public void setLazy(boolean on) {
        lazy = on;
    }

    /** The stamp of the last record that must be synced before its request is answered. */
    public long lastOutcomeStamp() {
        return lastOutcomeStamp;
    }

    public void after(long stamp, Runnable output) {
        if (stamp <= durableStamp) {
            output.run();
        } else {
            wanted |= stamp > takenStamp;
            held.add(new Held(stamp, holds++, output));
        }
    }

    public void afterEverything(Runnable output) {
        after(state.stamp, output);
    }

    /** The stamp of the last record that has been handed to the log. Later ones all become durable together. */
    public long takenStamp() {
        return takenStamp;
    }

    public boolean needsSync() {
        return wanted || gatheredBytes >= EAGER_BYTES;
    }

    public int heldOutputs() {
        return held.size();
    }

    public long gatheredBytes() {
        return gatheredBytes;
    }

    public Batch take() {
        takenStamp = state.stamp;
        Batch batch = new Batch(gathered, takenStamp);
        gathered = new ArrayList<>();
        gatheredBytes = 0;
        wanted = false;
        return batch;
    }

    public void durable(long stamp) {
        Invariant.check(
                stamp >= durableStamp && stamp <= state.stamp, "only records that were made become durable, in order");
        durableStamp = stamp;
        while (!held.isEmpty() && held.element().stamp <= stamp) {
            held.remove().output.run();
        }
    }
}
