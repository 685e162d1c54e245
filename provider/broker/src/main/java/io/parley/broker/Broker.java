package io.parley.broker;

import io.parley.engine.port.BrokerException;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an instance running. After a failed write it stops that one, and recovers another from disk. Thread-safe. */
final class Broker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
    private static final long RESTART_MILLIS = 1000;

    private final Supplier<Storage> storage;
    private final BrokerOptions options;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final UUID id;
    private final AtomicLong restarts = new AtomicLong();
    private volatile Instance instance;

    Broker(Supplier<Storage> storage, BrokerOptions options) {
        this(storage, options, instance -> {});
    }

    /** @param prepare runs once, before any client gets in */
    Broker(Supplier<Storage> storage, BrokerOptions options, Consumer<Instance> prepare) {
        this.storage = storage;
        this.options = options;
        synchronized (this) {
            instance = new Instance(storage.get(), options, prepare, this::failed);
            id = instance.id();
        }
    }

    UUID id() {
        return id;
    }

    long restarts() {
        return restarts.get();
    }

    /** The latest instance. While it is stopped, it refuses everything and says why. */
    Instance instance() {
        return instance;
    }

    @Override
    public void close() {
        closing.countDown();
        synchronized (this) {
            instance.close();
        }
    }

    private void failed(Throwable cause) {
        boolean durable = options.directory() != null;
        LOG.error("The broker has stopped{}.", durable ? ", and will recover from " + options.directory() : "", cause);
        if (durable) {
            Threads.start("parley-restart", this::restart);
        }
    }

    private synchronized void restart() {
        if (instance == null) {
            return;
        }
        instance.close();
        String lastFailure = null;
        try {
            while (!closing.await(RESTART_MILLIS, TimeUnit.MILLISECONDS)) {
                try {
                    instance = new Instance(storage.get(), options, recovered -> {}, this::failed);
                    restarts.incrementAndGet();
                    return;
                } catch (BrokerException e) {
                    if (!e.getMessage().equals(lastFailure)) {
                        LOG.error("The broker cannot recover yet, and tries again every second: {}", e.getMessage());
                    }
                    lastFailure = e.getMessage();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
