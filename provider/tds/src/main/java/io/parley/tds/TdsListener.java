package io.parley.tds;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.timeout.IdleStateHandler;
import io.parley.wire.Acceptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Serves SQL Server's drivers and tools, by MS-TDS. Each connection is one script session. Thread-safe. */
public final class TdsListener implements AutoCloseable {
    /** How long a client may pause within a request. */
    private static final int PAUSE_SECONDS = 60;

    private static final int PROBES = 4;

    private final Acceptor acceptor = new Acceptor();
    private final RequestQueue requests = new RequestQueue(acceptor.workers());
    private final Map<Channel, TdsConnection> channels = new ConcurrentHashMap<>();
    private final TdsHost host;
    private final int timeoutSeconds;

    /** @param timeoutMillis about how long it takes to notice that a client's machine has gone */
    public TdsListener(TdsHost host, int timeoutMillis) {
        this.host = host;
        this.timeoutSeconds = Math.min(timeoutMillis / 1000, Short.MAX_VALUE);
    }

    /** Accepts connections on a port, or on a free one if it is 0, and returns the bound address. */
    public InetSocketAddress listen(String address, int port) throws IOException {
        return acceptor.listen(address, port, this::accept, channel -> {
            TdsConnection connection = channels.get(channel);
            return connection != null && connection.isBusy();
        });
    }

    /** Ends every connection. Those whose sessions the broker has ended get a moment for their last answers. */
    @Override
    public void close() {
        long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(TdsConnection.FAREWELL_SECONDS);
        channels.forEach((channel, connection) -> {
            if (connection.hasSession()) {
                channel.closeFuture()
                        .awaitUninterruptibly(Math.max(1, endNanos - System.nanoTime()), TimeUnit.NANOSECONDS);
            }
        });
        acceptor.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The listener handles every outcome.
    private void accept(SocketChannel channel) {
        keepAlive(channel);
        PacketReader reader = new PacketReader();
        Encryption encryption =
                new Encryption(host, channel.localAddress().getAddress().isLoopbackAddress());
        TdsConnection connection = new TdsConnection(host, acceptor, requests, channel, encryption, reader);
        channels.put(channel, connection);
        channel.closeFuture().addListener(closed -> channels.remove(channel));
        channel.pipeline().addLast(new IdleStateHandler(PAUSE_SECONDS, 0, 0), encryption, reader, connection);
    }

    /** TDS has no heartbeat. The options go by name, since not every application server shows the JDK's class for them. */
    @SuppressWarnings("unchecked")
    private void keepAlive(SocketChannel channel) {
        channel.config().setKeepAlive(true);
        Map<String, Integer> wanted = Map.of(
                "TCP_KEEPIDLE",
                timeoutSeconds / 2,
                "TCP_KEEPINTERVAL",
                timeoutSeconds / 2 / PROBES,
                "TCP_KEEPCOUNT",
                PROBES);
        for (ChannelOption<?> option : channel.config().getOptions().keySet()) {
            Integer value = wanted.get(option.name());
            if (value != null) {
                channel.config().setOption((ChannelOption<Integer>) option, Math.max(1, value));
            }
        }
    }
}
