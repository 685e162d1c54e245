package io.parley.jms.session;

import io.parley.jms.FailureLog;
import io.parley.jms.Failures;
import io.parley.jms.client.Client;
import io.parley.jms.transaction.CurrentDelivery;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Delivery;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.Source;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that calls a session's message listeners, one message at a time. */
final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final long RETRY_MILLIS = 1000;

    private final ParleySession session;
    private final List<ParleyConsumer> consumers;
    private final AtomicLong changes = new AtomicLong();

    /** Consumers whose source fails, with the last message logged for each. They are tried again every second. */
    private final Map<ParleyConsumer, String> failing = new HashMap<>();

    private final Thread thread = new Thread(this::run, "parley-listener");
    private boolean started;
    private int turn;

    Dispatcher(ParleySession session, List<ParleyConsumer> consumers) {
        this.session = session;
        this.consumers = consumers;
    }

    /** Call when a consumer gains or loses its listener. */
    synchronized void changed(boolean needed) {
        changes.incrementAndGet();
        if (needed && !started) {
            started = true;
            thread.start();
        }
    }

    boolean isCurrentThread() {
        return Thread.currentThread() == thread;
    }

    private void run() {
        while (!session.isClosing()) {
            long seen = changes.get();
            List<ParleyConsumer> listening = new ArrayList<>(consumers);
            listening.removeIf(consumer -> consumer.listener() == null);
            failing.keySet().retainAll(listening);
            Collections.rotate(listening, turn++);
            List<ParleyConsumer> healthy = listening.stream()
                    .filter(consumer -> !failing.containsKey(consumer))
                    .toList();
            boolean failed = deliver(healthy, failing.isEmpty() ? Request.FOREVER : RETRY_MILLIS, seen) != null;
            // One at a time, to find out whose source it is that fails.
            for (ParleyConsumer consumer : listening) {
                if (failed || failing.containsKey(consumer)) {
                    note(consumer, deliver(List.of(consumer), 0, seen));
                }
            }
        }
    }

    private void note(ParleyConsumer consumer, @Nullable Exception failure) {
        if (failure == null) {
            failing.remove(consumer);
            return;
        }
        String text = String.valueOf(failure.getMessage());
        if (!text.equals(failing.put(consumer, text))) {
            LOG.warn("A message listener cannot receive, and tries again every second: {}", text);
            session.report(
                    failure instanceof BrokerException refusal ? Failures.checked(refusal) : new JMSException(text));
        }
    }

    private @Nullable Exception deliver(List<ParleyConsumer> to, long waitMillis, long seen) {
        List<Source> sources = to.stream().map(ParleyConsumer::source).toList();
        Receiver.Demand demand = new Receiver.Demand(
                sources, 1, waitMillis, false, true, () -> !session.isClosing() && changes.get() == seen);
        // With one source there are no turns to take, so it goes on until something changes.
        boolean repeats = to.size() == 1 && waitMillis == Request.FOREVER;
        try {
            Boolean delivered;
            do {
                delivered = session.receiver.receive(demand, got -> deliver(to.get(got.source()), got));
            } while (repeats && delivered != null);
            return null;
        } catch (JMSException | RuntimeException e) {
            // A listener may have left the flag set, and nobody else owns this thread.
            Thread.interrupted();
            if (e instanceof BrokerException refusal && refusal.number() == Errors.ROLLED_BACK) {
                // Roll the failed transaction back before the listener is called again.
                session.work.rollback(Blame.INTERRUPTED, null);
            }
            return e;
        }
    }

    private boolean deliver(ParleyConsumer consumer, Receiver.Got got) {
        Client client = session.client;
        // A message that was on its way when its listener was removed still goes to that listener.
        call(
                consumer.lastListener(),
                got.messages().get(0),
                session.work,
                got.transaction(),
                got.prefetched()
                                && (got.messages().get(0).properties.containsKey(Delivery.KEY)
                                        || got.messages().get(0).properties.containsKey(Delivery.DIALOG))
                        ? () -> client.port().call(new Request.Use(client.database()))
                        : null);
        return true;
    }

    static void call(
            MessageListener listener,
            Message message,
            SessionWork work,
            long transaction,
            @Nullable Runnable announce) {
        CurrentDelivery.enter(transaction, work, announce);
        try {
            listener.onMessage(message);
        } catch (RuntimeException | Error e) {
            FailureLog.warn("Message listener " + listener.getClass().getName(), e);
            if (work.acknowledgesItself()) {
                work.rollback(Blame.FAILED, e);
            }
        } finally {
            CurrentDelivery.leave();
        }
    }
}
