package io.parley.wire;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection to another instance, or from a client. Thread-safe, and no method blocks. */
public interface PeerLink {
    int MAX_FRAME_BYTES = 65 << 20;

    /** What a socket can fail at. */
    enum IoError {
        SEND,
        RECEIVE
    }

    /** Unique within its transport. */
    long id();

    /** The tag it was dialled with, or null if it was accepted. */
    @Nullable
    String tag();

    /** The trusted file's name and the remote address, for messages. */
    String peer();

    /** Who the peer has proved to be, whatever its address and certificate. */
    String login();

    /**
     * Queues a frame, in order. The supplier runs on a worker thread once the socket has room, and may block; null
     * means skip. If it throws or gives too big a frame, the link goes down. A link that is down ignores the call.
     */
    void send(Supplier<byte @Nullable []> frame);

    /** Whether {@link #sendAtOnce} would not add to a backlog. */
    default boolean hasRoom() {
        return false;
    }

    /** Queues a frame that is made already. It may pass those that are not. */
    default void sendAtOnce(byte[] frame) {
        send(() -> frame);
    }

    /** What the socket failed at, if that is what took the link down. */
    default @Nullable IoError ioError() {
        return null;
    }

    /** Delivers no more frames, gives the queued ones a moment to leave, tells the peer why, and goes down. */
    void close(String reason);
}
