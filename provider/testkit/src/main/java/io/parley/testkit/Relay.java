package io.parley.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A loopback proxy that cuts, resets, half-closes and stalls its connections, or loses their bytes. Thread-safe. */
public final class Relay implements AutoCloseable {
    private static final int BACKLOG = 200;
    private static final Tap NO_TAP = (request, bytes, count) -> true;

    /** While set, what the target sends is lost. */
    public volatile boolean losesAnswers;

    /** While set, what the client sends is lost. */
    public volatile boolean losesRequests;

    private final ServerSocket server;
    private final Set<Ends> connections = ConcurrentHashMap.newKeySet();
    private final AtomicLong lostBytes = new AtomicLong();
    private final AtomicLong accepted = new AtomicLong();
    private volatile CountDownLatch flowing = new CountDownLatch(0);

    /** Sees one connection's bytes before they go on, and holds them by blocking. Each direction has its own thread. */
    public interface Tap {
        /** False cuts the connection. */
        boolean passes(boolean request, byte[] bytes, int count);
    }

    /** Opens the far end for a client. */
    interface Onward {
        Socket open(Socket client) throws IOException;
    }

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    private record Ends(Socket client, Socket target) {}

    public Relay(int target) throws IOException {
        this(target, () -> NO_TAP);
    }

    /** Each connection gets a tap of its own. */
    public Relay(int target, Supplier<Tap> taps) throws IOException {
        this(new ServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress()), to(target), taps);
    }

    /** Listens on another address of the loopback. */
    public Relay(InetAddress host, int port, int target) throws IOException {
        this(new ServerSocket(port, BACKLOG, host), to(target));
    }

    Relay(ServerSocket server, Onward onward) {
        this(server, onward, () -> NO_TAP);
    }

    private Relay(ServerSocket server, Onward onward, Supplier<Tap> taps) {
        this.server = server;
        start(() -> {
            while (!server.isClosed()) {
                Socket client = server.accept();
                // An accept that was waiting can still succeed just after the close.
                if (server.isClosed()) {
                    client.close();
                } else {
                    accepted.incrementAndGet();
                    start(() -> serve(client, onward, taps.get()));
                }
            }
        });
    }

    public String url() {
        return "tcp://" + server.getInetAddress().getHostAddress() + ":" + port();
    }

    public int port() {
        return server.getLocalPort();
    }

    public long accepted() {
        return accepted.get();
    }

    public long lostBytes() {
        return lostBytes.get();
    }

    /** Cuts every connection. Later ones lose nothing. */
    public void cut() throws IOException {
        for (Ends ends : List.copyOf(connections)) {
            ends.client.close();
            ends.target.close();
        }
        losesAnswers = false;
        losesRequests = false;
    }

    /** Cuts every connection so that its client sees an error, and not the end of the stream. */
    public void reset() {
        for (Ends ends : List.copyOf(connections)) {
            try (Socket client = ends.client) {
                client.setSoLinger(true, 0);
            } catch (IOException closedMeanwhile) {
                connections.remove(ends);
            }
        }
    }

    /** Ends the direction to each client, and leaves the other open. */
    public void halfClose() {
        for (Ends ends : List.copyOf(connections)) {
            try {
                if (!ends.client.isOutputShutdown()) {
                    ends.client.shutdownOutput();
                }
            } catch (IOException closedMeanwhile) {
                connections.remove(ends);
            }
        }
    }

    /** Holds all bytes until {@link #resume}. */
    public synchronized void stall() {
        if (flowing.getCount() == 0) {
            flowing = new CountDownLatch(1);
        }
    }

    public synchronized void resume() {
        flowing.countDown();
    }

    @Override
    public void close() throws IOException {
        server.close();
        cut();
        resume();
    }

    private static Onward to(int port) {
        return client -> new Socket(InetAddress.getLoopbackAddress(), port);
    }

    private void serve(Socket client, Onward onward, Tap tap) throws IOException, InterruptedException {
        try (client;
                Socket target = onward.open(client)) {
            connections.add(new Ends(client, target));
            // A close during the dial has missed this one.
            if (server.isClosed()) {
                return;
            }
            start(() -> {
                try (client;
                        target) {
                    copy(target, client, false, tap);
                }
            });
            copy(client, target, true, tap);
        } finally {
            connections.removeIf(ends -> ends.client.equals(client));
        }
    }

    private void copy(Socket from, Socket to, boolean request, Tap tap) throws IOException, InterruptedException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[64 << 10];
        for (int count = from.getInputStream().read(buffer);
                count > 0 && tap.passes(request, buffer, count);
                count = from.getInputStream().read(buffer)) {
            flowing.await();
            if (request ? losesRequests : losesAnswers) {
                lostBytes.addAndGet(count);
            } else if (!to.isOutputShutdown()) {
                to.getOutputStream().write(buffer, 0, count);
            }
        }
    }

    /** A closed socket ends each of these threads with an exception, which the task swallows. */
    private static void start(Work work) {
        Thread thread = new Thread(
                new FutureTask<>(() -> {
                    work.run();
                    return true;
                }),
                "relay");
        thread.setDaemon(true);
        thread.start();
    }
}
