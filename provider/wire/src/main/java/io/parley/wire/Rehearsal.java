package io.parley.wire;

import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;

/** Runs the slow part of a transport's first start ahead of need, on a throwaway key. It opens no port and no file. */
public final class Rehearsal {
    private static final String PASSWORD = "rehearsal";

    private Rehearsal() {}

    public static void run() throws IOException, GeneralSecurityException {
        Instant now = Instant.now();
        byte[] stored = Identity.generate(now, now.plusSeconds(1)).encode(PASSWORD);
        Identity.decode(stored, PASSWORD).tls().createSSLEngine();
        TransportThreads threads = new TransportThreads();
        try {
            threads.loops().register(new NioServerSocketChannel()).awaitUninterruptibly();
        } finally {
            threads.stop();
        }
    }
}
