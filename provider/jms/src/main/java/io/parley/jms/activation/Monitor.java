package io.parley.jms.activation;

import io.parley.jms.Failures;
import io.parley.jms.client.Client;
import io.parley.jms.transaction.CurrentDelivery;
import io.parley.protocol.Delivery;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.Message;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The readers of one handler. One request always waits at the broker, without using a thread. Each group that it
 * returns starts a reader, which ends when it finds no more work. The broker enforces the limits. Thread-safe.
 *
 * <p>A reader locks its group in a <i>hold</i>, a broker transaction that begins before the application's transaction
 * and lasts until that has ended in every resource, so the next reader never sees stale rows.
 */
public final class Monitor {
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    private static final long LINGER_MILLIS = 500;
    private static final long RETRY_MILLIS = 1000;
    private static final long STOP_MILLIS = 60_000;

    private final UUID id = UUID.randomUUID();
    private final String name;
    private final Handler handler;
    private final Starter starter;
    private final int readers;
    private final int batch;
    private final CountDownLatch stopping = new CountDownLatch(1);

    // Guarded by this.
    private final Set<Asked> waiting = new HashSet<>();
    private final Set<Thread> busy = new HashSet<>();
    private @Nullable Feed feed;
    private @Nullable String lastFailure;

    private record Asked(Client client, long hold, CompletableFuture<Request.Received> answer) {
        void release() {
            client.port().tell(new Request.Rollback(hold, Blame.UNSEEN));
        }
    }

    /** @param readers the limit on a queue that has no MAX_QUEUE_READERS */
    public Monitor(String name, Handler handler, Starter starter, int readers, int batch) {
        this.name = name;
        this.handler = handler;
        this.starter = starter;
        this.readers = readers;
        this.batch = batch;
    }

    /** Starts watching. Fails on a fault that only a person can mend, but waits for a broker that is down. */
    public void start() {
        try {
            bind();
        } catch (BrokerException e) {
            if (e.number() != Errors.UNAVAILABLE && e.number() != Errors.CONNECTION_LOST) {
                throw e;
            }
            warn(e);
            starter.start(this::rebind, RETRY_MILLIS);
        }
    }

    /** Waits for the deliveries in progress. */
    public synchronized void stop() {
        stopping.countDown();
        waiting.forEach(Asked::release);
        waiting.clear();
        busy.remove(Thread.currentThread());
        long startNanos = System.nanoTime();
        try {
            for (long leftMillis = STOP_MILLIS;
                    !busy.isEmpty() && leftMillis > 0;
                    leftMillis = STOP_MILLIS - (System.nanoTime() - startNanos) / 1_000_000) {
                wait(leftMillis);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (!busy.isEmpty()) {
            LOG.warn("{} is still busy with {} deliveries as it is stopped.", name, busy.size());
        }
    }

    private void bind() {
        Feed found = handler.bind();
        synchronized (this) {
            feed = found;
            watch();
        }
    }

    private void rebind() {
        synchronized (this) {
            if (stopping.getCount() == 0) {
                return;
            }
            busy.add(Thread.currentThread());
        }
        try {
            bind();
        } catch (RuntimeException e) {
            warn(e);
            starter.start(this::rebind, RETRY_MILLIS);
        } finally {
            done();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the reader handles both outcomes
    private synchronized void watch() {
        Asked asked = waiting.isEmpty() ? ask(Request.FOREVER) : null;
        if (asked != null) {
            asked.answer.whenComplete((result, failure) -> starter.start(() -> read(asked), 0));
        }
    }

    private synchronized @Nullable Asked ask(long waitMillis) {
        Feed from = feed;
        if (from == null || stopping.getCount() == 0) {
            return null;
        }
        try {
            Port port = from.client().port();
            long hold = Port.join(port.submit(new Request.Begin(Request.NO_TRANSACTION, true)));
            Asked asked = new Asked(
                    from.client(),
                    hold,
                    port.submit(new Request.Activate(
                            hold,
                            from.client().database(),
                            from.source(),
                            from.procedure(),
                            id,
                            readers,
                            batch,
                            waitMillis)));
            waiting.add(asked);
            return asked;
        } catch (BrokerException e) {
            lost(e);
            return null;
        }
    }

    /** Runs one reader, from its first delivery until it finds no more work. */
    private void read(Asked first) {
        Asked asked = first;
        while (asked != null && serve(asked)) {
            asked = starter.isStarved() ? null : ask(LINGER_MILLIS);
        }
    }

    private boolean serve(Asked asked) {
        List<Delivery> deliveries = await(asked);
        try {
            if (!deliveries.isEmpty()) {
                deliver(asked, deliveries);
            }
            return !deliveries.isEmpty();
        } catch (Exception | Error e) {
            warn(e);
            // The group stays locked during the pause, or the next reader would fail on it at once.
            pause();
            return false;
        } finally {
            asked.release();
            done();
        }
    }

    private List<Delivery> await(Asked asked) {
        List<Delivery> deliveries = List.of();
        RuntimeException failure = null;
        try {
            deliveries = Port.join(asked.answer).messages();
        } catch (RuntimeException e) {
            failure = e;
        }
        synchronized (this) {
            if (!waiting.remove(asked)) {
                return List.of();
            }
            if (failure != null) {
                lost(failure);
            }
            busy.add(Thread.currentThread());
            watch();
            return deliveries;
        }
    }

    private void deliver(Asked asked, List<Delivery> deliveries) throws Exception {
        List<Message> messages;
        try {
            messages = deliveries.stream()
                    .map(delivery -> handler.read(asked.client, delivery))
                    .toList();
        } catch (RuntimeException | Error e) {
            // A message that cannot be read counts as failed, or it would be first in line for ever.
            asked.client.port().tell(Failures.explanation(asked.hold, e));
            asked.client.port().tell(new Request.Rollback(asked.hold, Blame.FAILED));
            throw e;
        }
        CurrentDelivery.enter(asked.hold);
        try {
            handler.deliver(asked.client, messages, asked.hold);
        } finally {
            CurrentDelivery.leave();
        }
        synchronized (this) {
            lastFailure = null;
        }
    }

    private synchronized void done() {
        busy.remove(Thread.currentThread());
        notifyAll();
    }

    private synchronized void lost(RuntimeException failure) {
        if (feed != null) {
            feed = null;
            warn(failure);
            starter.start(this::rebind, RETRY_MILLIS);
        }
    }

    private synchronized void warn(Throwable failure) {
        String text = failure instanceof BrokerException ? failure.getMessage() : failure.toString();
        if (stopping.getCount() > 0 && !Objects.equals(text, lastFailure)) {
            LOG.warn("{} cannot deliver, and tries again every second: {}", name, text);
        }
        lastFailure = text;
    }

    private void pause() {
        try {
            stopping.await(RETRY_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            LOG.debug("{} was interrupted; only stop() ends it.", name, e);
        }
    }
}
