package io.parley.console;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Ends the connections that keep a thread waiting for their handshake, their request or room for their answer. Thread-safe. */
final class SlowPeers {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Map<Thread, Long> sinceNanos = new HashMap<>();

    /** Runs an exchange, which begins by reading. */
    void serve(Runnable exchange) {
        watch();
        try {
            exchange.run();
        } finally {
            rest();
        }
    }

    /** From here on the thread only waits for its peer. */
    synchronized void watch() {
        sinceNanos.put(Thread.currentThread(), System.nanoTime());
    }

    /** From here on it works, and must not be interrupted. */
    synchronized void rest() {
        sinceNanos.remove(Thread.currentThread());
        Thread.interrupted();
    }

    /** Call often. An interrupt closes the channel that a thread waits on. */
    synchronized void tend() {
        sinceNanos.forEach((thread, since) -> {
            if (System.nanoTime() - since > PATIENCE_NANOS) {
                thread.interrupt();
            }
        });
    }
}
