package io.parley.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Two transports on loopback, closed after each test. */
abstract class TwoPeers {
    static final byte[] YES = Preamble.of(Trust.TRUSTED).encode();

    @TempDir
    Path dir;

    Peer a;
    Peer b;

    void start(WireLimits limits) throws IOException {
        a = new Peer(dir.resolve("a"), limits);
        b = new Peer(dir.resolve("b"), limits);
    }

    void startTrusting(WireLimits limits) throws IOException {
        start(limits);
        a.trust(b);
        b.trust(a);
    }

    /** A preamble that says yes, a data frame's header, and one byte. */
    static byte[] preambleAndFrame(int claimedLength) {
        return ByteBuffer.allocate(14)
                .put(YES)
                .put((byte) 1)
                .putInt(claimedLength)
                .put((byte) 7)
                .array();
    }

    @AfterEach
    void stop() {
        a.close();
        b.close();
    }
}
