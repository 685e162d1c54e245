package io.parley.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.concurrent.Future;
import java.net.ProtocolException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A link's life on an authenticated channel: up, frames and heartbeats, then down with the first reason given. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class ChannelLink extends ChannelInboundHandlerAdapter implements PeerLink {
    /** How long queued frames may delay a close. */
    static final long LINGER_MILLIS = 1000;

    /** After so many beats without a byte, the peer has missed at least one of its own. */
    static final int DOUBTFUL_BEATS = 3;

    private static final Logger LOG = LoggerFactory.getLogger(ChannelLink.class);

    /** What a link is known by. */
    record Names(long id, @Nullable String tag, String peer, String login) {}

    private final Names names;
    private final Channel channel;
    private final LinkListener listener;
    private final WireLimits limits;
    private final Inbox inbox;
    private final Outbox outbox;
    private final Frames frames;
    private final AtomicReference<@Nullable String> downReason = new AtomicReference<>();
    private final CompletableFuture<Void> reportedDown = new CompletableFuture<>();

    private volatile @Nullable ChannelLink predecessor;
    private volatile boolean closedHere;
    private volatile @Nullable IoError ioError;
    private boolean unreadable;
    private boolean spoken;
    private volatile int silentBeats;
    private volatile long silences;
    private int beatsSinceHeartbeat;
    private boolean beatsOften;
    private Runnable onSilence = () -> {};

    ChannelLink(Names names, Channel channel, LinkListener listener, Executor workers, WireLimits limits) {
        this.names = names;
        this.channel = channel;
        this.listener = listener;
        this.limits = limits;
        frames = new Frames(limits.frameBytes(), this::received, this::heartbeat, this::goodbye);
        inbox = new Inbox(channel, workers, limits.inboxBytes(), failure -> failed("handle", failure));
        outbox = new Outbox(channel, workers, limits.queuedFrames(), failure -> failed("send", failure), this::written);
    }

    Channel channel() {
        return channel;
    }

    void allowFrames(int bytes) {
        frames.allow(bytes);
    }

    /** Runs the action on the event loop, each time that the link {@linkplain #isSilent falls silent}. Call before it is up. */
    void onSilence(Runnable action) {
        onSilence = action;
    }

    boolean isSilent() {
        return silentBeats >= DOUBTFUL_BEATS && downReason.get() == null;
    }

    /** How often it has fallen silent, which tells one silence from the next. */
    long silences() {
        return silences;
    }

    /** Ends the other link, of which the listener hears before it hears of this one. Call before it is up. */
    void replace(ChannelLink other) {
        predecessor = other;
        TransportThreads.onLoop(
                other.channel, () -> other.drop(other.peer() + " has fallen silent, and " + peer() + " answers."));
    }

    /** Lets a peer know at once that this side beats often. Event loop only. */
    void beatNow() {
        channel.writeAndFlush(Frames.heartbeat()).addListener(this::written);
    }

    @Override
    public long id() {
        return names.id;
    }

    @Override
    public @Nullable String tag() {
        return names.tag;
    }

    @Override
    public String peer() {
        return names.peer;
    }

    @Override
    public String login() {
        return names.login;
    }

    @Override
    public void send(Supplier<byte @Nullable []> frame) {
        if (!outbox.add(frame)) {
            close("More than " + limits.queuedFrames() + " frames wait for " + peer() + ". Check its load and disk.");
        }
    }

    @Override
    public boolean hasRoom() {
        return outbox.hasRoom();
    }

    @Override
    public void sendAtOnce(byte[] frame) {
        outbox.addMade(frame);
    }

    @Override
    public @Nullable IoError ioError() {
        return ioError;
    }

    @Override
    public void close(String reason) {
        closedHere = true;
        if (downReason.compareAndSet(null, reason)) {
            outbox.finish(() -> {
                channel.writeAndFlush(Frames.goodbye(reason));
                channel.close();
            });
            TransportThreads.onLoop(
                    channel, () -> channel.eventLoop().schedule(() -> drop(reason), LINGER_MILLIS, MILLISECONDS));
        }
    }

    /** Going on would skip a frame. */
    private void failed(String action, Throwable failure) {
        LOG.error("Cannot {} a frame on the link to {}, so the link is closed.", action, peer(), failure);
        close("Cannot " + action + " a frame on the link to " + peer() + ": " + Reasons.root(failure)
                + ". The log of the instance that closed the link has the details.");
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        inbox.add(0, () -> {
            ChannelLink other = predecessor;
            predecessor = null;
            if (other != null) {
                other.reportedDown.join();
            }
            listener.up(this);
        });
        long period = limits.heartbeatMillis();
        Future<?> beats = context.executor().scheduleWithFixedDelay(this::beat, period, period, MILLISECONDS);
        channel.closeFuture().addListener(closed -> beats.cancel(false));
    }

    /** Counts beats, not time, so that a pause of this JVM is not blamed on the peer. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the event loop writes them.
    private void beat() {
        beatsSinceHeartbeat++;
        silentBeats = channel.config().isAutoRead() ? silentBeats + 1 : 0;
        if (silentBeats >= limits.silentBeats()) {
            drop(peer() + " has been silent for about " + limits.heartbeatMillis() * silentBeats
                    + " ms. Check that it is running, and the network between.");
            return;
        }
        if (channel.isWritable()) {
            beatNow();
        }
        if (beatsOften && silentBeats == DOUBTFUL_BEATS) {
            silences++;
            onSilence.run();
        }
    }

    /** An older release beats every 5 s, so a short silence of its means nothing. */
    private void heartbeat() {
        beatsOften |= beatsSinceHeartbeat < DOUBTFUL_BEATS;
        beatsSinceHeartbeat = 0;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        silentBeats = 0;
        try {
            if (!unreadable) {
                frames.decode(bytes);
            }
        } catch (ProtocolException e) {
            drop(peer() + " sent " + e.getMessage() + ". Check that both sides run the same Parley.");
        } finally {
            bytes.release();
        }
    }

    /** Whether a whole frame has come. Event loop only. */
    boolean hasSpoken() {
        return spoken;
    }

    private void received(byte[] frame) {
        spoken = true;
        try {
            if (!closedHere && inbox.isIdle() && listener.receivedAtOnce(this, frame)) {
                return;
            }
        } catch (RuntimeException | Error e) {
            failed("handle", e);
            return;
        }
        inbox.add(frame.length, () -> {
            if (!closedHere) {
                listener.received(this, frame);
            }
        });
    }

    private void goodbye(String reason) {
        drop(peer() + " closed the link: " + reason);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        outbox.resume();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        broke(IoError.RECEIVE, failure);
    }

    private void written(Future<?> write) {
        // A write to a closed channel is the result of a loss, and not its cause.
        if (!write.isSuccess() && !(write.cause() instanceof ClosedChannelException)) {
            broke(IoError.SEND, write.cause());
        }
    }

    private void broke(IoError error, Throwable failure) {
        if (downReason.get() == null) {
            ioError = error;
        }
        drop(lost(Reasons.root(failure)));
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        String fallback = lost("the connection closed");
        String first = downReason.compareAndExchange(null, fallback);
        outbox.discard();
        inbox.add(0, () -> listener.down(this, first == null ? fallback : first));
        inbox.add(0, () -> reportedDown.complete(null));
    }

    private String lost(String cause) {
        return "The link to " + peer() + " was lost: " + cause + ". Check that it is running, and the network between.";
    }

    /** Closes beneath TLS, which would wait for room to send its own goodbye. Event loop only. */
    private void drop(String reason) {
        unreadable = true;
        downReason.compareAndSet(null, reason);
        if (channel.isOpen()) {
            channel.pipeline().firstContext().close();
        }
    }

    @Override
    public String toString() {
        return "link " + id() + " to " + peer();
    }
}
