package io.parley.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports for servers that cannot choose their own. */
public final class Loopback {
    private static final int ATTEMPTS = 100;
    private static final int FIRST = 12_000;
    private static final int COUNT = 20_000;

    /** Each process begins elsewhere, so that builds can run side by side. */
    private static final AtomicInteger NEXT = new AtomicInteger(new SecureRandom().nextInt(COUNT));

    private Loopback() {}

    /**
     * Avoids those that it gave before, since their servers may not listen yet. It also stays below the range from which
     * the system chooses, or another socket could take the port while its server restarts.
     */
    public static int freePort() {
        for (int attempt = 1; ; attempt++) {
            int port = FIRST + Math.floorMod(NEXT.getAndIncrement(), COUNT);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException e) {
                if (attempt == ATTEMPTS) {
                    throw new UncheckedIOException(e);
                }
            }
        }
    }
}
