package io.parley.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for and dials other instances, and turns authenticated connections into links. Thread-safe. */
public final class Transport implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Transport.class);
    private static final WriteBufferWaterMark WRITE_BUFFER = new WriteBufferWaterMark(256 << 10, 1 << 20);

    private static final long RECHECK_MILLIS = 60_000;

    /** Hears of links, and of dials that made none. */
    public interface Listener extends LinkListener {

        void dialFailed(String tag, String reason);

        /** A peer that dialled in has failed its handshake. */
        default void refused(String host, HandshakeFailure failure) {}
    }

    private volatile Gate gate;
    private final Listener listener;
    private final WireLimits limits;
    private final RefusalLog refusals;
    private final Semaphore handshakes;
    private final TransportThreads threads = new TransportThreads();
    private final AtomicLong lastLinkId = new AtomicLong();
    private final Set<Dial> dials = ConcurrentHashMap.newKeySet();
    private final Map<Channel, PeerLink> links = new ConcurrentHashMap<>();
    private final Map<PeerLink, Handshake.Proof> proofs = new ConcurrentHashMap<>();
    private final Map<InetSocketAddress, Channel> ports = new ConcurrentHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    Transport(Gate gate, Listener listener, WireLimits limits, Consumer<String> refusalLines) {
        this.gate = gate;
        this.listener = listener;
        this.limits = limits;
        refusals = new RefusalLog(refusalLines, System::nanoTime);
        handshakes = new Semaphore(limits.handshakes());
    }

    public static Transport start(Gate gate, Listener listener) {
        return new Transport(gate, listener, WireLimits.DEFAULT, LOG::warn);
    }

    /** New connections pass this gate, and the open ones that it would refuse are closed. May block. */
    public void guardWith(Gate next) {
        gate = next;
        proofs.forEach(this::recheck);
    }

    public void closeLinks(String reason) {
        links.values().forEach(link -> link.close(reason));
    }

    /** Accepts connections on a port, or on a free one if it is 0, and returns the bound address. */
    public InetSocketAddress listen(String host, int port) throws IOException {
        if (closed.get()) {
            throw new IOException(Ports.cannotListen(host, port) + Reasons.STOPPING);
        }
        Channel bound = Ports.bind(threads, host, port, this::accept);
        InetSocketAddress local = (InetSocketAddress) bound.localAddress();
        ports.put(local, bound);
        return local;
    }

    /** Closes a port that {@link #listen} returned. The links accepted there stay up. */
    public void stopListening(InetSocketAddress address) {
        Channel port = ports.remove(address);
        if (port != null) {
            Ports.release(port);
        }
    }

    /** Never blocks. Ends in exactly one of {@link Listener#up} and {@link Listener#dialFailed}. */
    public void dial(String host, int port, String tag) {
        dial(new Dial(host, port, tag, new String[1], 0));
    }

    /** Dials all at once, since one that is frozen takes long to fail. That is a failure only if none answers. */
    public void dial(List<InetSocketAddress> places, String tag) {
        @Nullable String[] failures = new String[places.size()];
        for (int i = 0; i < places.size(); i++) {
            dial(new Dial(places.get(i).getHostString(), places.get(i).getPort(), tag, failures, i));
        }
    }

    private void dial(Dial dial) {
        int port = dial.port;
        dials.add(dial);
        if (closed.get()) {
            dial.refused(Reasons.STOPPING);
        } else if (port < 1 || port > Ports.MAX) {
            dial.refused("there is no such port. Correct the route's address.");
        } else {
            threads.workers().execute(dial::resolve);
        }
    }

    /** Ends every dial and link, and waits for the listener to hear of it. So hold no lock that the listener needs. */
    @Override
    public void close() {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        ports.keySet().forEach(this::stopListening);
        dials.forEach(dial -> dial.refused(Reasons.STOPPING));
        closeLinks("The instance is shutting down its transport.");
        long deadlineNanos = System.nanoTime() + MILLISECONDS.toNanos(ChannelLink.LINGER_MILLIS);
        for (Channel channel : links.keySet()) {
            channel.closeFuture().awaitUninterruptibly(deadlineNanos - System.nanoTime(), NANOSECONDS);
        }
        threads.stop();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if a close fails.
    private void accept(SocketChannel channel) {
        String host = channel.remoteAddress().getHostString();
        if (links.size() >= limits.links()) {
            refusals.refused(host, "this instance has its limit of " + limits.links() + " links. Use fewer peers.");
            channel.close();
        } else if (!handshakes.tryAcquire()) {
            refusals.refused(
                    host,
                    limits.handshakes() + " connections are already in their handshake. If this lasts, let only"
                            + " peers through the firewall.");
            channel.close();
        } else {
            secure(channel, null, new Handshake.Outcome() {
                @Override
                public void authenticated(Channel connected, Handshake.Proof proof) {
                    handshakes.release();
                    link(connected, null, proof);
                }

                @Override
                public void refused(HandshakeFailure failure) {
                    handshakes.release();
                    if (!closed.get()) {
                        refusals.refused(host, failure.reason());
                        threads.workers().execute(() -> listener.refused(host, failure));
                    }
                }
            });
        }
    }

    private void secure(Channel channel, @Nullable String dialled, Handshake.Outcome outcome) {
        Gate now = gate;
        channel.config().setWriteBufferWaterMark(WRITE_BUFFER);
        SSLEngine engine = now.tls().createSSLEngine();
        engine.setUseClientMode(dialled != null);
        List<String> methods =
                now.methods().stream().map(method -> method.protocol).toList();
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setProtocols(new String[] {"TLSv1.3"});
        parameters.setNeedClientAuth(true);
        // The accepting side's order decides (TSE-2). With no method of its own it must still offer something to differ
        // on.
        parameters.setApplicationProtocols(
                methods.isEmpty() ? new String[] {"parley-none"} : methods.toArray(String[]::new));
        engine.setSSLParameters(parameters);
        SslHandler tls = new SslHandler(engine);
        tls.setHandshakeTimeoutMillis(0); // Handshake has one time-out for TLS and the preamble.
        channel.pipeline()
                .addLast(tls, new Handshake(now, dialled, tls, threads.workers(), limits.handshakeMillis(), outcome));
    }

    private void recheck(PeerLink link, Handshake.Proof proof) {
        Gate now = gate;
        Verdict verdict = now.judge(proof.certificate(), proof.principal());
        if (verdict.trust() != Trust.TRUSTED || !now.loginOf(verdict.detail()).equals(proof.login())) {
            link.close("The endpoint no longer admits the certificate or login that opened this link.");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // addListener returns the future it was called on.
    private void link(Channel channel, @Nullable String tag, Handshake.Proof proof) {
        var names = new ChannelLink.Names(
                lastLinkId.incrementAndGet(),
                tag,
                proof.name() + " at " + Reasons.address(channel.remoteAddress()),
                proof.login());
        ChannelLink link = new ChannelLink(names, channel, listener, threads.workers(), limits);
        channel.pipeline().addLast(link);
        links.put(channel, link);
        proofs.put(link, proof);
        // The first is for a gate that changed during the handshake, and the others for expiry.
        var checks = channel.eventLoop()
                .scheduleWithFixedDelay(
                        () -> threads.workers().execute(() -> recheck(link, proof)), 0, RECHECK_MILLIS, MILLISECONDS);
        channel.closeFuture().addListener(done -> {
            checks.cancel(false);
            links.remove(channel);
            proofs.remove(link);
        });
    }

    /** One call of {@link #dial}. Whoever removes it from {@code dials} reports its outcome. */
    @SuppressWarnings("FutureReturnValueIgnored") // Outcomes arrive through listeners.
    private final class Dial implements Handshake.Outcome {
        private final String host;
        private final int port;
        private final String tag;
        private final @Nullable String[] failures;
        private final int place;

        Dial(String host, int port, String tag, @Nullable String[] failures, int place) {
            this.failures = failures;
            this.place = place;
            this.host = host;
            this.port = port;
            this.tag = tag;
        }

        void resolve() {
            try {
                connect(List.of(InetAddress.getAllByName(host)));
            } catch (UnknownHostException | RuntimeException e) {
                refused(Reasons.ofConnect(e));
            }
        }

        /** Tries each address in turn, since a name often has one that nothing listens on. */
        private void connect(List<InetAddress> addresses) {
            if (!dials.contains(this)) {
                return;
            }
            ChannelFuture attempt = new Bootstrap()
                    .group(threads.loops())
                    .channel(NioSocketChannel.class)
                    .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) limits.handshakeMillis())
                    .handler(Ports.initializer(channel -> secure(channel, host, this)))
                    .connect(addresses.get(0), port);
            attempt.addListener(done -> {
                if (done.isSuccess()) {
                    return;
                }
                if (addresses.size() > 1) {
                    connect(addresses.subList(1, addresses.size()));
                } else {
                    refused(Reasons.ofConnect(done.cause()));
                }
            });
        }

        @Override
        public void authenticated(Channel connected, Handshake.Proof proof) {
            if (dials.remove(this)) {
                link(connected, tag, proof);
            } else {
                connected.close();
            }
        }

        @Override
        public void refused(HandshakeFailure failure) {
            refused(failure.reason());
        }

        void refused(String reason) {
            if (dials.remove(this)) {
                synchronized (failures) {
                    failures[place] = "Cannot link to " + Reasons.address(host, port) + ": " + reason;
                    if (Stream.of(failures).allMatch(Objects::nonNull)) {
                        String message = String.join(" ", failures);
                        threads.workers().execute(() -> listener.dialFailed(tag, message));
                    }
                }
            }
        }
    }
}
