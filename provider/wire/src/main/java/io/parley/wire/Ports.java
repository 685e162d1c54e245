package io.parley.wire;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** Opens listening ports. */
final class Ports {
    static final int MAX = 65_535;

    private Ports() {}

    static String cannotListen(String host, int port) {
        return "Cannot listen on " + Reasons.address(host, port) + ": ";
    }

    static Channel bind(Threads threads, String host, int port, Consumer<SocketChannel> accept) throws IOException {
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
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(
                    failed + Reasons.root(bound.cause())
                            + ". Stop what uses that port, or choose another port or an address of this machine.",
                    bound.cause());
        }
        return bound.channel();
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
