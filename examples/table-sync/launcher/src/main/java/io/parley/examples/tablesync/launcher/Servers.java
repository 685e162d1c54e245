package io.parley.examples.tablesync.launcher;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;

/** Servers A and B, on free loopback ports, with a route from A to B. */
public final class Servers implements AutoCloseable {
    private final ServerInstance a;
    private final ServerInstance b;

    /**
     * Lays out both servers without starting them.
     *
     * @param build the launcher's build directory, which holds the servers and the deployments
     * @param directory an empty directory for the servers' data and logs
     */
    public Servers(Path build, Path directory, Platform ofA, Platform ofB) throws IOException {
        // Held open together, so that the three differ.
        try (ServerSocket httpA = freePort();
                ServerSocket httpB = freePort();
                ServerSocket linkB = freePort()) {
            String link = "127.0.0.1:" + linkB.getLocalPort();
            a = new ServerInstance(
                    "A",
                    ofA,
                    build,
                    directory.resolve("a"),
                    httpA.getLocalPort(),
                    Map.of("targetAddress", "TCP://" + link));
            b = new ServerInstance(
                    "B",
                    ofB,
                    build,
                    directory.resolve("b"),
                    httpB.getLocalPort(),
                    Map.of("targetAddress", "LOCAL", "parley.endpoint", link));
        }
    }

    public ServerInstance a() {
        return a;
    }

    public ServerInstance b() {
        return b;
    }

    /** Boots both for the first time, and exchanges the certificates that their brokers then make. */
    public void start() throws IOException, InterruptedException {
        a.start();
        b.start();
        a.awaitRunning();
        b.awaitRunning();
        a.trust(b);
        b.trust(a);
    }

    @Override
    public void close() {
        a.close();
        b.close();
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, loopback());
    }

    /** Always IPv4, whichever the JVM prefers, since the addresses that we hand out say 127.0.0.1. */
    static InetAddress loopback() throws IOException {
        return InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    }
}
