package io.parley.wire;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One link's frames on their way out. A worker makes them while the socket has room, and the event loop writes all
 * that are ready with one flush. No supplier runs under this object's lock.
 */
final class Outbox {
    private static final long MAX_READY_BYTES = 256 << 10;

    private final Channel channel;
    private final Executor workers;
    private final int maxQueued;
    private final Consumer<Throwable> onFailure;
    private final ChannelFutureListener onWritten;
    private final Queue<Supplier<byte @Nullable []>> queued = new ArrayDeque<>();
    private List<byte[]> ready = new ArrayList<>();
    private long readyBytes;
    private boolean making;
    private boolean sealed;
    private @Nullable Runnable whenEmpty;

    Outbox(
            Channel channel,
            Executor workers,
            int maxQueued,
            Consumer<Throwable> onFailure,
            ChannelFutureListener onWritten) {
        this.channel = channel;
        this.workers = workers;
        this.maxQueued = maxQueued;
        this.onFailure = onFailure;
        this.onWritten = onWritten;
    }

    /** Returns false if the queue is full. Then it takes no more, so that no frame follows a lost one. */
    synchronized boolean add(Supplier<byte @Nullable []> frame) {
        if (sealed) {
            return true;
        }
        if (queued.size() >= maxQueued) {
            discard();
            return false;
        }
        queued.add(frame);
        resume();
        return true;
    }

    /** Starts a worker if there are frames to make and room for them. */
    synchronized void resume() {
        if (!making && canMake()) {
            making = true;
            workers.execute(this::make);
        }
    }

    /** Takes no more frames, and runs {@code last} on the event loop once the queued ones are written. */
    synchronized void finish(Runnable last) {
        sealed = true;
        whenEmpty = last;
        TransportThreads.onLoop(channel, this::write);
    }

    synchronized void discard() {
        sealed = true;
        queued.clear();
    }

    synchronized void addMade(byte[] frame) {
        if (!sealed) {
            offer(frame);
        }
    }

    synchronized boolean hasRoom() {
        return readyBytes < MAX_READY_BYTES && channel.isWritable();
    }

    private boolean canMake() {
        return !queued.isEmpty() && hasRoom();
    }

    private void make() {
        for (var supplier = next(); supplier != null; supplier = next()) {
            try {
                byte[] frame = supplier.get();
                if (frame != null) {
                    offer(frame);
                }
            } catch (RuntimeException | Error e) {
                discard();
                onFailure.accept(e);
            }
        }
    }

    private synchronized @Nullable Supplier<byte @Nullable []> next() {
        making = canMake();
        if (!making && whenEmpty != null) {
            TransportThreads.onLoop(channel, this::write);
        }
        return making ? queued.poll() : null;
    }

    private synchronized void offer(byte[] frame) {
        if (frame.length > PeerLink.MAX_FRAME_BYTES) {
            throw new IllegalArgumentException(
                    "a frame of " + frame.length + " bytes is over the limit of " + PeerLink.MAX_FRAME_BYTES);
        }
        if (ready.isEmpty()) {
            TransportThreads.onLoop(channel, this::write);
        }
        ready.add(frame);
        readyBytes += Frames.HEADER_BYTES + frame.length;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The listener hears of a failure.
    private void write() {
        List<byte[]> frames;
        Runnable last = null;
        synchronized (this) {
            frames = ready;
            ready = new ArrayList<>();
            if (!making && queued.isEmpty()) {
                last = whenEmpty;
                whenEmpty = null;
            }
        }
        long bytes = 0;
        for (byte[] frame : frames) {
            bytes += Frames.HEADER_BYTES + frame.length;
        }
        if (bytes > 0) {
            channel.writeAndFlush(Frames.data(frames, channel.alloc().ioBuffer((int) bytes)))
                    .addListener(onWritten);
        }
        synchronized (this) {
            readyBytes -= bytes;
            resume();
        }
        if (last != null) {
            last.run();
        }
    }
}
