package io.parley.wire;

import io.netty.channel.Channel;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one link's listener calls in order on a worker, and stops reading the socket while they are behind. */
final class Inbox {

    /** So that empty frames count too. */
    private static final int CALL_OVERHEAD_BYTES = 64;

    private record Call(Runnable action, long bytes) {}

    private final Channel channel;
    private final Executor workers;
    private final long pauseBytes;
    private final Consumer<Throwable> onFailure;
    private final Queue<Call> calls = new ArrayDeque<>();
    private long pendingBytes;
    private boolean running;

    Inbox(Channel channel, Executor workers, long pauseBytes, Consumer<Throwable> onFailure) {
        this.pauseBytes = pauseBytes;
        this.channel = channel;
        this.workers = workers;
        this.onFailure = onFailure;
    }

    /** Event loop only. */
    synchronized void add(int frameBytes, Runnable action) {
        Call call = new Call(action, CALL_OVERHEAD_BYTES + (long) frameBytes);
        calls.add(call);
        pendingBytes += call.bytes;
        if (pendingBytes > pauseBytes) {
            channel.config().setAutoRead(false);
        }
        if (!running) {
            running = true;
            workers.execute(this::drain);
        }
    }

    synchronized boolean isIdle() {
        return !running;
    }

    private void drain() {
        for (Call call = next(0); call != null; call = next(call.bytes)) {
            try {
                call.action.run();
            } catch (RuntimeException | Error e) {
                onFailure.accept(e);
            }
        }
    }

    private synchronized @Nullable Call next(long doneBytes) {
        boolean wasBehind = pendingBytes > pauseBytes / 2;
        pendingBytes -= doneBytes;
        if (wasBehind && pendingBytes <= pauseBytes / 2) {
            // Set from another thread, a resume can overtake the pause that it is meant to undo.
            TransportThreads.onLoop(channel, this::resume);
        }
        Call call = calls.poll();
        running = call != null;
        return call;
    }

    private synchronized void resume() {
        if (pendingBytes <= pauseBytes) {
            channel.config().setAutoRead(true);
        }
    }
}
