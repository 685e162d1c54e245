package io.parley.itests.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A loopback proxy that cuts, stalls and half-closes its connections on demand. */
final class FaultyProxy implements AutoCloseable {
    private final ServerSocket server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile CountDownLatch flowing = new CountDownLatch(0);

    FaultyProxy(int target) throws IOException {
        this(InetAddress.getLoopbackAddress(), 0, target);
    }

    FaultyProxy(InetAddress host, int port, int target) throws IOException {
        server = new ServerSocket(port, 50, host);
        threads.submit(() -> {
            while (true) {
                Socket client = server.accept();
                threads.submit(() -> serve(client, target));
            }
        });
    }

    int port() {
        return server.getLocalPort();
    }

    void cut() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** Ends one direction, and leaves the other open. */
    void halfClose() {
        for (Socket socket : sockets) {
            try {
                if (socket.getLocalPort() == port()) {
                    socket.shutdownOutput();
                }
            } catch (IOException closedMeanwhile) {
                sockets.remove(socket);
            }
        }
    }

    void stall() {
        flowing = new CountDownLatch(1);
    }

    void resume() {
        flowing.countDown();
    }

    @Override
    public void close() throws IOException {
        server.close();
        cut();
        threads.shutdownNow();
    }

    private Object serve(Socket client, int target) throws Exception {
        try (client;
                Socket broker = new Socket(InetAddress.getLoopbackAddress(), target)) {
            sockets.addAll(List.of(client, broker));
            threads.submit(() -> {
                copy(broker, client);
                client.close();
                return null;
            });
            copy(client, broker);
            return null;
        } finally {
            sockets.removeIf(Socket::isClosed);
        }
    }

    private void copy(Socket from, Socket to) throws InterruptedException {
        byte[] buffer = new byte[64 << 10];
        try {
            to.setTcpNoDelay(true);
            for (int count = from.getInputStream().read(buffer);
                    count > 0;
                    count = from.getInputStream().read(buffer)) {
                flowing.await();
                if (!to.isOutputShutdown()) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException cut) {
            sockets.remove(from);
        }
    }
}
