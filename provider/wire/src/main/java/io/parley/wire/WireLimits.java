package io.parley.wire;

/**
 * The transport's bounds.
 *
 * @param handshakeMillis how long connecting may take, and then how long TLS and the preamble may
 * @param heartbeatMillis the time between heartbeats
 * @param silentBeats how many of those periods a peer may be silent
 * @param handshakes accepted connections that are not yet authenticated; more are closed at once
 * @param links links beyond which no connection is accepted
 * @param queuedFrames frames that wait to be sent on one link; one more takes it down
 * @param frameBytes the largest frame that is read
 * @param inboxBytes how much may wait for the listener before reading stops
 */
record WireLimits(
        long handshakeMillis,
        long heartbeatMillis,
        int silentBeats,
        int handshakes,
        int links,
        int queuedFrames,
        int frameBytes,
        int inboxBytes) {
    static final WireLimits DEFAULT = new WireLimits(10_000, 1_000, 30, 128, 1024, 1 << 20);

    WireLimits(
            long handshakeMillis, long heartbeatMillis, int silentBeats, int handshakes, int links, int queuedFrames) {
        this(
                handshakeMillis,
                heartbeatMillis,
                silentBeats,
                handshakes,
                links,
                queuedFrames,
                PeerLink.MAX_FRAME_BYTES,
                4 << 20);
    }
}
