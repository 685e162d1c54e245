package io.parley.tds;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs the requests of all connections. Waking a thread costs about as much as a short request, so a worker that has
 * finished one takes the next. Any request may block, so while some wait, one more worker is always on its way.
 */
final class RequestQueue implements Executor {
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean called = new AtomicBoolean();
    private final Executor workers;

    RequestQueue(Executor workers) {
        this.workers = workers;
    }

    @Override
    public void execute(Runnable request) {
        waiting.add(request);
        callWorker();
    }

    private void callWorker() {
        if (!waiting.isEmpty() && called.compareAndSet(false, true)) {
            try {
                workers.execute(this::work);
            } catch (RuntimeException | Error e) {
                // The system has no thread left just now.
                called.set(false);
                throw e;
            }
        }
    }

    private void work() {
        called.set(false);
        for (Runnable next = waiting.poll(); next != null; next = waiting.poll()) {
            try {
                callWorker();
            } finally {
                next.run();
            }
        }
    }
}
