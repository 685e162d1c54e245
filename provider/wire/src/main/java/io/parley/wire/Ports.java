package io.parley.wire;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Opens and frees listening ports. */
final class Ports {
    static final int MAX = 65_535;
    private static final long WAIT_MILLIS = 30_000;

    private Ports() {}

    static String cannotListen(String host, int port) {
        return "Cannot listen on " + Reasons.address(host, port) + ": ";
    }

    static Channel bind(TransportThreads threads, String host, int port, Consumer<SocketChannel> accept)
            throws IOException {
        String failed = cannotListen(host, port);
        if (port < 0 || port > MAX) {
            throw new IOException(failed + "there is no such port. Choose one up to " + MAX + ".");
        }
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new IOException(failed + "unknown host. Give one of this machine's names or addresses.");
        }
        ChannelFuture bound = new ServerBootstrap()
                .group(threads.loops())
                .channel(NioServerSocketChannel.class)
                .childHandler(initializer(accept))
                .bind(address);
        if (!bound.awaitUninterruptibly(WAIT_MILLIS)) {
            bound.cancel(false);
            throw new IOException(failed + "the network's threads did not answer. Try again.");
        }
        if (!bound.isSuccess()) {
            throw new IOException(
                    failed + Reasons.root(bound.cause())
                            + ". Stop what uses that port, or choose another port or an address of this machine.",
                    bound.cause());
        }
        return bound.channel();
    }

    /** Returns once the port is free. The JDK closes the socket only in the next select, which a scheduled task follows. */
    @SuppressWarnings("FutureReturnValueIgnored") // Both futures are awaited.
    static void release(Channel port) {
        port.close().awaitUninterruptibly(WAIT_MILLIS);
        EventLoop loop = port.eventLoop();
        try {
            Future<Future<?>> scheduled = loop.submit(() -> loop.schedule(() -> {}, 0, TimeUnit.NANOSECONDS));
            if (scheduled.awaitUninterruptibly(WAIT_MILLIS) && scheduled.isSuccess()) {
                scheduled.getNow().awaitUninterruptibly(WAIT_MILLIS);
            }
        } catch (RejectedExecutionException e) {
            // The loop has ended, and closed its selector.
        }
    }

    static ChannelHandler initializer(Consumer<SocketChannel> action) {
        return new ChannelInitializer<SocketChannel>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                action.accept(channel);
            }
        };
    }
}
