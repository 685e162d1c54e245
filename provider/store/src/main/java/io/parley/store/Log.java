package io.parley.store;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.Consumer;

/** A durable sequence of batches, each chained to the one before it by epoch and position. */
public interface Log extends Closeable {
    /** A place in a log's history. Positions rise; the epoch names the start that wrote it. */
    record Point(long epoch, long position) {
        /** Before the first entry. */
        public static final Point ORIGIN = new Point(0, 0);
    }

    /** Feeds each batch after {@code after}, in order, then begins a new epoch. Call it once, before all else. */
    void replay(Point after, Consumer<byte[]> batches) throws IOException;

    /** Returns the batch's position once it is durable. One thread at a time; any failure is final. */
    long append(byte[] batch) throws IOException;

    /** The last durable entry. Any thread may ask. */
    Point last();

    /** Gives up what a durable checkpoint at {@code position} covers. May run during an append. */
    void dropThrough(long position) throws IOException;
}
