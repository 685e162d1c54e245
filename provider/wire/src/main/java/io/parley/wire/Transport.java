package io.parley.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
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
    private static final long RETRY_MILLIS = 250;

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

    /** Runs the slow part of a first start ahead of need, on a throwaway key. It opens no port and no file. */
    public static void rehearse() throws IOException, GeneralSecurityException {
        String password = "rehearsal";
        Instant now = Instant.now();
        byte[] stored = Identity.generate(now, now.plusSeconds(1)).encode(password);
        Identity.decode(stored, password).tls().createSSLEngine();
        TransportThreads throwaway = new TransportThreads();
        try {
            throwaway.loops().register(new NioServerSocketChannel()).awaitUninterruptibly();
        } finally {
            throwaway.stop();
        }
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
        dial(new Dial(new Search(List.of(new Search.Place(host, port)), tag, null), 0));
    }

    /**
     * Dials all at once, since one that is frozen takes long to fail. That is a failure only if none answers. If the
     * link later falls silent and another of them answers, it goes down and one with the same tag comes up.
     */
    public void dial(List<InetSocketAddress> addresses, String tag) {
        List<Search.Place> places = addresses.stream()
                .map(each -> new Search.Place(each.getHostString(), each.getPort()))
                .toList();
        Search search = new Search(places, tag, null);
        IntStream.range(0, places.size()).forEach(place -> dial(new Dial(search, place)));
    }

    /** Tries the other addresses for as long as the link stays silent. Its own never fails, so neither does the search. */
    private void lookElsewhere(ChannelLink link, Dial made) {
        Search search = new Search(made.search.places, made.search.tag, link);
        IntStream.range(0, search.places.size())
                .filter(place -> place != made.place)
                .forEach(place -> dial(new Dial(search, place)));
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
    private void link(Channel channel, @Nullable Dial dial, Handshake.Proof proof) {
        var names = new ChannelLink.Names(
                lastLinkId.incrementAndGet(),
                dial == null ? null : dial.search.tag,
                proof.name() + " at " + Reasons.address(channel.remoteAddress()),
                proof.login());
        ChannelLink link = new ChannelLink(names, channel, listener, threads.workers(), limits);
        if (dial != null) {
            link.onSilence(() -> lookElsewhere(link, dial));
            if (dial.search.silent != null) {
                link.replace(dial.search.silent);
            }
        }
        channel.pipeline().addLast(link);
        link.beatNow();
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

    /** One dial of a list of addresses. The first that answers wins, and it fails once each has failed. Thread-safe. */
    static final class Search {
        final List<Place> places;
        final String tag;

        /** The silent link that the winner would replace, if there is one. */
        final @Nullable ChannelLink silent;

        private final @Nullable String[] failures;
        private final long silence;
        private boolean over;

        record Place(String host, int port) {}

        Search(List<Place> places, String tag, @Nullable ChannelLink silent) {
            this.places = places;
            this.tag = tag;
            this.silent = silent;
            silence = silent == null ? 0 : silent.silences();
            failures = new String[places.size()];
        }

        synchronized boolean isOver() {
            return over || (silent != null && (!silent.isSilent() || silent.silences() != silence));
        }

        /** Whether the caller is the first to end it. */
        synchronized boolean end() {
            boolean first = !isOver();
            over = true;
            return first;
        }

        /** Returns all the reasons if this failure ends it. */
        synchronized @Nullable String failed(int place, String reason) {
            failures[place] = reason;
            return Stream.of(failures).allMatch(Objects::nonNull) && end() ? String.join(" ", failures) : null;
        }
    }

    /** One try of one address. Whoever removes it from {@code dials} reports its outcome. */
    @SuppressWarnings("FutureReturnValueIgnored") // Outcomes arrive through listeners.
    private final class Dial implements Handshake.Outcome {
        private final String host;
        private final int port;
        private final Search search;
        private final int place;

        Dial(Search search, int place) {
            this.search = search;
            this.place = place;
            host = search.places.get(place).host();
            port = search.places.get(place).port();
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
            if (dials.remove(this) && search.end()) {
                link(connected, this, proof);
            } else {
                connected.close();
            }
        }

        @Override
        public void refused(HandshakeFailure failure) {
            refused(failure.reason());
        }

        void refused(String reason) {
            if (!dials.remove(this)) {
                return;
            }
            String all = search.failed(place, "Cannot link to " + Reasons.address(host, port) + ": " + reason);
            if (all != null) {
                threads.workers().execute(() -> listener.dialFailed(search.tag, all));
            } else if (!search.isOver() && !closed.get()) {
                retry();
            }
        }

        /** While a frozen node keeps the search open, this one may be elected. */
        private void retry() {
            try {
                threads.loops()
                        .schedule(
                                () -> {
                                    if (!search.isOver()) {
                                        dial(new Dial(search, place));
                                    }
                                },
                                RETRY_MILLIS,
                                MILLISECONDS);
            } catch (RejectedExecutionException e) {
                LOG.trace("The transport has closed", e);
            }
        }
    }
}
