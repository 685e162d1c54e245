package io.parley.wire;

import io.netty.channel.Channel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts clients, in the clear or over TLS on one port. The listener must answer a first frame by admitting or closing its link. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if a close fails.
public final class ClientListener implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ClientListener.class);
    private static final WriteBufferWaterMark WRITE_BUFFER = new WriteBufferWaterMark(64 << 10, 128 << 10);
    private static final int LOGIN_FRAME_BYTES = 8 << 10;
    private static final int BEATS_PER_TIMEOUT = 4;

    /** Shared, since one broker may have several listeners. */
    private static final AtomicLong LAST_LINK_ID = new AtomicLong();

    private final @Nullable Credentials credentials;
    private final LinkListener listener;
    private final WireLimits limits;
    private final TransportThreads threads = new TransportThreads();
    private final RefusalLog refusals = new RefusalLog(LOG::warn, System::nanoTime);
    private final Set<Channel> strangers = ConcurrentHashMap.newKeySet();

    /**
     * @param credentials null for no TLS
     * @param timeoutMillis how long a client may be silent
     */
    public ClientListener(@Nullable Credentials credentials, LinkListener listener, int timeoutMillis) {
        this.credentials = credentials;
        this.listener = listener;
        this.limits = new WireLimits(
                10_000,
                Math.max(1, timeoutMillis / BEATS_PER_TIMEOUT),
                BEATS_PER_TIMEOUT + 1,
                256,
                Integer.MAX_VALUE,
                1 << 17,
                LOGIN_FRAME_BYTES,
                256 << 10);
    }

    public int heartbeatMillis() {
        return (int) limits.heartbeatMillis();
    }

    /** Accepts connections on a port, or on a free one if it is 0, and returns the bound address. */
    public InetSocketAddress listen(String host, int port) throws IOException {
        return (InetSocketAddress) Ports.bind(threads, host, port, this::accept).localAddress();
    }

    /** Lets a client that has logged in stay, and send frames up to this size. */
    public void admit(PeerLink link, int frameBytes) {
        ChannelLink admitted = (ChannelLink) link;
        admitted.allowFrames(frameBytes);
        strangers.remove(admitted.channel());
    }

    /** Logs why a client was turned away, without letting clients flood the log. */
    public void refused(PeerLink link, String reason) {
        refusals.refused(link.peer().substring(0, link.peer().lastIndexOf(':')), Reasons.printable(reason));
    }

    /** Ends every connection, and waits for the listener to hear of it. */
    @Override
    public void close() {
        threads.stop();
    }

    private void accept(SocketChannel channel) {
        if (strangers.size() >= limits.handshakes()) {
            refusals.refused(
                    channel.remoteAddress().getHostString(), limits.handshakes() + " clients are already logging in.");
            channel.close();
            return;
        }
        strangers.add(channel);
        Future<?> timeout = channel.eventLoop()
                .schedule(
                        () -> {
                            // The time that checking a password takes is the broker's, not the client's.
                            ChannelLink link = channel.pipeline().get(ChannelLink.class);
                            if (link == null || !link.hasSpoken()) {
                                channel.close();
                            }
                        },
                        limits.handshakeMillis(),
                        TimeUnit.MILLISECONDS);
        channel.closeFuture().addListener(closed -> {
            strangers.remove(channel);
            timeout.cancel(false);
        });
        channel.config().setWriteBufferWaterMark(WRITE_BUFFER);
        boolean needsTls = !channel.localAddress().getAddress().isLoopbackAddress();
        channel.pipeline().addLast(new ClientGreeting(credentials, needsTls, () -> {
            var names = new ChannelLink.Names(
                    LAST_LINK_ID.incrementAndGet(), null, Reasons.address(channel.remoteAddress()), "");
            channel.pipeline().addLast(new ChannelLink(names, channel, listener, threads.workers(), limits));
        }));
    }
}
