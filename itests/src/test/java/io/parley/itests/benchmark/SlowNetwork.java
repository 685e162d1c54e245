package io.parley.itests.benchmark;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * A relay that makes round trips longer. Only the way to the broker is delayed, which needs half the timers. Bytes
 * that follow each other are in flight together, as on a wire.
 */
final class SlowNetwork implements AutoCloseable {
    static final long MICROS = Long.getLong("roundTripMicros", 0);

    private static final int BUFFER = 128 << 10;

    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** An empty one ends the connection. */
    private record Flight(byte[] bytes, long dueNanos) {}

    private SlowNetwork(int port) throws IOException {
        threads.submit(() -> {
            while (true) {
                join(listener.accept(), new Socket(InetAddress.getLoopbackAddress(), port));
            }
        });
    }

    /** The port at which clients reach a broker's. If that is a relay's, the relay is added to the parts. */
    static int before(int port, List<AutoCloseable> parts) throws IOException {
        if (MICROS == 0) {
            return port;
        }
        SlowNetwork relay = new SlowNetwork(port);
        parts.add(relay);
        return relay.listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void join(Socket client, Socket broker) throws IOException {
        client.setTcpNoDelay(true);
        broker.setTcpNoDelay(true);
        BlockingQueue<Flight> flights = new LinkedBlockingQueue<>();
        threads.submit(() -> depart(client, flights));
        threads.submit(closing(broker, () -> arrive(flights, broker)));
        threads.submit(closing(client, () -> answer(broker, client)));
    }

    private static Callable<Void> closing(Socket socket, Callable<Void> work) {
        return () -> {
            try (socket) {
                return work.call();
            }
        };
    }

    private static Void depart(Socket client, BlockingQueue<Flight> flights) throws IOException {
        byte[] buffer = new byte[BUFFER];
        try {
            for (int count; (count = client.getInputStream().read(buffer)) > 0; ) {
                flights.add(new Flight(Arrays.copyOf(buffer, count), System.nanoTime() + MICROS * 1000));
            }
            return null;
        } finally {
            flights.add(new Flight(new byte[0], 0));
        }
    }

    private static Void arrive(BlockingQueue<Flight> flights, Socket broker) throws IOException, InterruptedException {
        for (Flight flight = flights.take(); flight.bytes.length > 0; flight = flights.take()) {
            for (long nanos; (nanos = flight.dueNanos - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(nanos);
            }
            broker.getOutputStream().write(flight.bytes);
        }
        return null;
    }

    private static Void answer(Socket broker, Socket client) throws IOException {
        byte[] buffer = new byte[BUFFER];
        for (int count; (count = broker.getInputStream().read(buffer)) > 0; ) {
            client.getOutputStream().write(buffer, 0, count);
        }
        return null;
    }
}
