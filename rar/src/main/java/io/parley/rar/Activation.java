package io.parley.rar;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Delivery;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.engine.port.Source;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.WorkException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The readers of one message-driven bean. One always waits; more start while there is work, and go when idle. */
final class Activation {
    private static final Logger LOG = LoggerFactory.getLogger(Activation.class);
    private static final long IDLE_MILLIS = 30_000;
    private static final long RETRY_MILLIS = 1000;
    private static final long STOP_MILLIS = 60_000;

    final Container container;
    final MessageEndpointFactory factory;

    private final Port port;
    private final String database;
    private final Source source;
    private final int maxReaders;
    private final CountDownLatch stopping = new CountDownLatch(1);

    // Guarded by this.
    private final Set<Long> waitingHolds = new HashSet<>();
    private int readers;
    private int busy;
    private @Nullable String lastFailure;

    Activation(Container container, MessageEndpointFactory factory, ParleyActivationSpec spec) {
        this.container = container;
        this.factory = factory;
        this.port = container.client.port();
        this.database = spec.getDatabase() == null ? container.client.database() : spec.getDatabase();
        this.source = spec.queue().source(container.client.autoCreate());
        this.maxReaders = spec.readers();
    }

    void start() {
        long transaction = port.call(new Request.Begin(Request.NO_TRANSACTION, false));
        try {
            port.call(new Request.Resolve(transaction, database, source));
        } finally {
            port.call(new Request.Rollback(transaction, Request.Blame.UNSEEN));
        }
        synchronized (this) {
            readers = 1;
        }
        try {
            container.context.getWorkManager().scheduleWork(new Reader(this));
        } catch (WorkException e) {
            throw new BrokerException(Errors.UNAVAILABLE, "The server gives it no thread: " + e.getMessage(), e);
        }
    }

    /** Waits for the deliveries in progress. */
    synchronized void stop() {
        stopping.countDown();
        for (long hold : waitingHolds) {
            port.tell(new Request.Cancel(hold));
        }
        long deadlineMillis = System.currentTimeMillis() + STOP_MILLIS;
        try {
            for (long leftMillis = STOP_MILLIS;
                    readers > 0 && leftMillis > 0;
                    leftMillis = deadlineMillis - System.currentTimeMillis()) {
                wait(leftMillis);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (readers > 0) {
            LOG.warn("{} is still delivering {} messages as it is stopped.", this, readers);
        }
    }

    boolean isStopping() {
        return stopping.getCount() == 0;
    }

    /** Waits for a message under a hold, outside any transaction of the server's. Null if none comes in time. */
    @Nullable
    Delivery await(long hold) {
        CompletableFuture<Request.Received> answer;
        synchronized (this) {
            if (isStopping()) {
                return null;
            }
            waitingHolds.add(hold);
            answer = port.submit(new Request.Receive(hold, database, List.of(source), 1, IDLE_MILLIS, false));
        }
        try {
            List<Delivery> messages = Port.join(answer).messages();
            return messages.isEmpty() ? null : messages.get(0);
        } finally {
            synchronized (this) {
                waitingHolds.remove(hold);
            }
        }
    }

    /** A reader has a message, so another is needed to wait for the next group. */
    void delivering() {
        synchronized (this) {
            lastFailure = null;
            if (++busy < readers || readers == maxReaders || isStopping()) {
                return;
            }
            readers++;
        }
        try {
            container.context.getWorkManager().scheduleWork(new Reader(this));
        } catch (WorkException e) {
            LOG.debug("{} gets no further thread from the server.", this, e);
            leave(true);
        }
    }

    synchronized void delivered() {
        busy--;
    }

    /** Whether a reader with nothing to do has left. The last one that is free stays, unless it must go. */
    synchronized boolean leave(boolean must) {
        if (!must && !isStopping() && readers - busy <= 1) {
            return false;
        }
        readers--;
        notifyAll();
        return true;
    }

    /** Logs a failure unless it is the same as the last, and waits a moment. */
    void pause(Throwable failure) {
        synchronized (this) {
            String text = failure instanceof BrokerException ? failure.getMessage() : failure.toString();
            if (!isStopping() && !Objects.equals(text, lastFailure)) {
                LOG.warn("{} cannot deliver, and tries again every second: {}", this, text);
            }
            lastFailure = text;
        }
        try {
            stopping.await(RETRY_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            LOG.debug("{} was interrupted; only deactivation stops it.", this, e);
        }
    }

    @Override
    public String toString() {
        return "Message-driven bean " + factory.getEndpointClass().getSimpleName();
    }
}
