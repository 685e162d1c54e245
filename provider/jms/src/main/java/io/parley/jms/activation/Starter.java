package io.parley.jms.activation;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that asks for readers' threads. An executor may block, which the broker's threads must not.
 * Thread-safe.
 */
public final class Starter implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Starter.class);
    private static final long PATIENCE_MILLIS = 100;

    private final Executor threads;

    // Guarded by this.
    private final PriorityQueue<Due> due = new PriorityQueue<>((a, b) -> Long.signum(a.atNanos - b.atNanos));
    private final Set<Due> unstarted = Collections.newSetFromMap(new IdentityHashMap<>());
    private boolean closed;

    private record Due(long atNanos, Runnable task) {}

    public Starter(Executor threads) {
        this.threads = threads;
    }

    public synchronized void start(Runnable task, long delayMillis) {
        if (!closed) {
            due.add(new Due(System.nanoTime() + delayMillis * 1_000_000, task));
            notifyAll();
        }
    }

    public synchronized void close() {
        closed = true;
        due.clear();
        notifyAll();
    }

    @Override
    public void run() {
        for (Due next = take(); next != null; next = take()) {
            hand(next);
        }
    }

    /** Whether a task has long been waiting for a thread, so that busy readers should give theirs up. */
    synchronized boolean isStarved() {
        return !unstarted.isEmpty()
                && unstarted.stream().anyMatch(each -> System.nanoTime() - each.atNanos > PATIENCE_MILLIS * 1_000_000);
    }

    private void hand(Due next) {
        try {
            threads.execute(() -> {
                synchronized (this) {
                    unstarted.remove(next);
                }
                next.task.run();
            });
        } catch (RejectedExecutionException e) {
            LOG.debug("No thread is free for a reader.", e);
            synchronized (this) {
                due.add(next);
                sleep(PATIENCE_MILLIS);
            }
        }
    }

    private synchronized @Nullable Due take() {
        while (!closed) {
            long leftNanos = due.isEmpty() ? Long.MAX_VALUE : due.element().atNanos - System.nanoTime();
            if (leftNanos <= 0) {
                unstarted.add(due.element());
                return due.remove();
            }
            sleep(leftNanos / 1_000_000 + 1);
        }
        return null;
    }

    @SuppressWarnings("WaitNotInLoop") // the callers loop
    private synchronized void sleep(long millis) {
        try {
            wait(millis);
        } catch (InterruptedException e) {
            LOG.debug("Only close() stops the starter.", e);
        }
    }
}
