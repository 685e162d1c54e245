package io.parley.jms.remote;

import io.parley.protocol.codec.FormatException;
import io.parley.protocol.error.BrokerException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** An answer that has yet to be read: by the caller that waits for it, or else by the stand-in; see {@link ReadingTurns}. */
final class PendingAnswer<R> extends CompletableFuture<R> {
    private enum Stage {
        ASKED,
        UNATTENDED,
        OVER
    }

    private final ReadingTurns turns;
    private final Function<byte[], R> decoder;
    private final boolean patient;
    private final Runnable flush;
    private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.ASKED);

    /**
     * @param patient whether it may lie unread for a moment
     * @param flush sees to it that the request has left
     */
    PendingAnswer(ReadingTurns turns, Function<byte[], R> decoder, boolean patient, Runnable flush) {
        this.flush = flush;
        this.turns = turns;
        this.decoder = decoder;
        this.patient = patient;
    }

    void succeed(byte[] bytes) {
        settle();
        try {
            complete(decoder.apply(bytes));
        } catch (FormatException e) {
            completeExceptionally(e);
        }
    }

    void fail(BrokerException failure) {
        settle();
        completeExceptionally(failure);
    }

    @Override
    public R get() throws InterruptedException, ExecutionException {
        read();
        return super.get();
    }

    @Override
    public R get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        leave();
        return super.get(timeout, unit);
    }

    @Override
    public R join() {
        read();
        return super.join();
    }

    /** Called for every action that is to follow the answer, which no caller waits for. */
    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        if (!patient) {
            leave();
        }
        return new CompletableFuture<>();
    }

    private void read() {
        if (!isDone()) {
            flush.run();
            turns.readFor(this);
            leave();
        }
    }

    private void leave() {
        if (stage.compareAndSet(Stage.ASKED, Stage.UNATTENDED)) {
            turns.needStandIn();
        }
    }

    private void settle() {
        if (stage.getAndSet(Stage.OVER) == Stage.UNATTENDED) {
            turns.needNoStandIn();
        }
    }
}
