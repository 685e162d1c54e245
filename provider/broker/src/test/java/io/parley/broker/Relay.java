package io.parley.broker;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** A loopback proxy that can cut or stall its connections. */
public final class Relay implements AutoCloseable {
    /** While set, what the broker sends is lost; and what the client sends. */
    public volatile boolean losesAnswers;

    public volatile boolean losesRequests;

    private final ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicLong lostBytes = new AtomicLong();
    private final AtomicLong accepted = new AtomicLong();
    private final int target;

    public Relay(int target) throws IOException {
        this.target = target;
        start(() -> {
            while (!server.isClosed()) {
                Socket client = server.accept();
                // An accept that was waiting can still succeed just after the close.
                if (server.isClosed()) {
                    client.close();
                } else {
                    accepted.incrementAndGet();
                    start(() -> serve(client));
                }
            }
        });
    }

    private interface Work {
        void run() throws IOException;
    }

    public String url() {
        return "tcp://127.0.0.1:" + server.getLocalPort();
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

    /** Cuts every connection, and lets later ones work. */
    public void cut() throws IOException {
        for (Socket socket : List.copyOf(sockets)) {
            sockets.remove(socket);
            socket.close();
        }
        losesAnswers = false;
        losesRequests = false;
    }

    @Override
    public void close() throws IOException {
        server.close();
        cut();
    }

    private void serve(Socket client) throws IOException {
        try (client;
                Socket broker = new Socket(InetAddress.getLoopbackAddress(), target)) {
            sockets.addAll(List.of(client, broker));
            start(() -> {
                try (client;
                        broker) {
                    copy(broker, client, () -> losesAnswers);
                }
            });
            copy(client, broker, () -> losesRequests);
        }
    }

    private void copy(Socket from, Socket to, BooleanSupplier loses) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[16 << 10];
        for (int count = from.getInputStream().read(buffer);
                count > 0;
                count = from.getInputStream().read(buffer)) {
            if (loses.getAsBoolean()) {
                lostBytes.addAndGet(count);
            } else {
                to.getOutputStream().write(buffer, 0, count);
            }
        }
    }

    private static void start(Work work) {
        Thread thread = new Thread(new FutureTask<>(() -> {
            work.run();
            return null;
        }));
        thread.setDaemon(true);
        thread.start();
    }
}
