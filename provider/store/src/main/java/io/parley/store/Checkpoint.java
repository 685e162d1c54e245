package io.parley.store;

import java.io.IOException;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A checkpoint in progress. It holds the bodies that were live when it began, until published or abandoned. */
public final class Checkpoint {
    private final Store store;
    private final Log.Point earliest;
    private final long loggedBytes;
    private final AtomicReference<BodyIndex.@Nullable Pin> pin;

    Checkpoint(Store store, BodyIndex.Pin pin, Log.Point earliest, long loggedBytes) {
        this.store = store;
        this.pin = new AtomicReference<>(pin);
        this.earliest = earliest;
        this.loggedBytes = loggedBytes;
    }

    /**
     * Writes the checkpoint, then deletes what it makes needless. It may run during appends. If it fails, the
     * previous checkpoint is still good and another may begin.
     *
     * @param position the last batch that the state includes, which must be durable by now
     */
    public void publish(long position, Iterator<byte[]> stateChunks) throws IOException {
        BodyIndex.Pin pinned = pin.getAndSet(null);
        if (pinned == null) {
            throw new IllegalStateException("This checkpoint was already published or abandoned. Begin another.");
        }
        try {
            // A wrong position would make recovery repeat or skip batches.
            if (position < earliest.position() || position > store.position()) {
                throw new IllegalArgumentException("Cannot checkpoint at position " + position + ": the log was at "
                        + earliest.position() + " when the checkpoint began, and is durable to " + store.position()
                        + ". Pass a position in that range.");
            }
            store.publish(pinned, new Log.Point(earliest.epoch(), position), loggedBytes, stateChunks);
        } finally {
            store.endCheckpoint();
        }
    }

    /** Gives the checkpoint up. Does nothing once {@link #publish} has been called. */
    public void abandon() {
        if (pin.getAndSet(null) != null) {
            store.endCheckpoint();
        }
    }
}
