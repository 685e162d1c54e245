package io.parley.cluster;

import java.nio.ByteBuffer;

/**
 * One Raft entry: a batch, or a part of a big one.
 *
 * <pre>version: byte | kind: byte | epoch: long | previous position: long | offset: int | length of the whole: int | payload</pre>
 */
record BatchPart(byte kind, long epoch, long previous, int offset, int wholeBytes, ByteBuffer payload) {
    /** Opens an epoch, which ends the one before. */
    static final byte START = 1;
    /** The count and ids of bodies that have been freed, then the batch. */
    static final byte BATCH = 2;
    /** The instance's key files. */
    static final byte KEYS = 3;
    /** An entry that carries nothing. Committing it shows that its epoch still lasts. */
    static final byte PROBE = 4;
    /** A larger array would take whole regions of a small heap. */
    static final int MAX_PAYLOAD_BYTES = 500 << 10;

    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 26;

    static BatchPart empty(byte kind, long epoch) {
        return new BatchPart(kind, epoch, 0, 0, 0, ByteBuffer.allocate(0));
    }

    static BatchPart decode(ByteBuffer in) {
        byte version = in.get();
        if (version != VERSION) {
            throw new IllegalStateException("The Raft log has format version " + version
                    + ", and this Parley reads version " + VERSION + ". Use the newer Parley that wrote it.");
        }
        return new BatchPart(in.get(), in.getLong(), in.getLong(), in.getInt(), in.getInt(), in.slice());
    }

    ByteBuffer encode() {
        return ByteBuffer.allocate(HEADER_BYTES + payload.remaining())
                .put(VERSION)
                .put(kind)
                .putLong(epoch)
                .putLong(previous)
                .putInt(offset)
                .putInt(wholeBytes)
                .put(payload.duplicate())
                .flip();
    }
}
