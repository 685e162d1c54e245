package io.parley.wire;

/**
 * Called on worker threads, and may block. One link's calls come in order: up, its frames, then down exactly once. An
 * exception takes the link down.
 */
public interface LinkListener {
    void up(PeerLink link);

    void received(PeerLink link, byte[] frame);

    void down(PeerLink link, String reason);

    /** On the event loop, when no call is before it: handles a frame if that cannot block, and says whether it did. */
    default boolean receivedAtOnce(PeerLink link, byte[] frame) {
        return false;
    }
}
