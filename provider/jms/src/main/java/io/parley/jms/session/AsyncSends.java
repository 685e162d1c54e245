package io.parley.jms.session;

import io.parley.jms.Background;
import io.parley.jms.Failures;
import io.parley.jms.Waits;
import io.parley.jms.transaction.CurrentDelivery;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import jakarta.jms.CompletionListener;
import jakarta.jms.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's sends that have a completion listener. Those that gather while one batch is being synced commit together
 * in the next. Listeners are called in order, on one thread at a time. Thread-safe.
 */
final class AsyncSends {
    private static final Logger LOG = LoggerFactory.getLogger(AsyncSends.class);

    /** A sender waits while this many have yet to complete. */
    private static final int MAX_PENDING = 256;

    private final SessionWork work;

    // Guarded by this.
    private final List<Send> unsent = new ArrayList<>();
    private final ArrayDeque<Send> uncalled = new ArrayDeque<>();
    private boolean sending;
    private boolean running;
    private volatile @Nullable Thread worker;

    /** Whether the worker is inside a listener. Only the worker uses it. */
    private boolean calling;

    private static final class Send {
        final Sender.Sending sending;
        final Message message;
        final CompletionListener listener;
        final ClassLoader loader = Thread.currentThread().getContextClassLoader();
        final long lender = CurrentDelivery.current();

        @Nullable
        Exception failure;

        Send(Sender.Sending sending, Message message, CompletionListener listener) {
            this.sending = sending;
            this.message = message;
            this.listener = listener;
        }
    }

    AsyncSends(SessionWork work) {
        this.work = work;
    }

    boolean isInListener() {
        return worker == Thread.currentThread();
    }

    void add(Sender.Sending message, Message original, CompletionListener listener) {
        Send send = new Send(message, original, listener);
        // Within a transaction a send waits for no disk, and must be over before that transaction can end.
        long transaction = work.transaction();
        if (transaction != Request.NO_TRANSACTION) {
            awaitSent();
            message.in(transaction, false);
        }
        synchronized (this) {
            awaitWhile(() -> !isInListener() && unsent.size() + uncalled.size() >= MAX_PENDING);
            (transaction == Request.NO_TRANSACTION ? unsent : uncalled).add(send);
            if (!running) {
                running = true;
                Background.run(this::run);
            }
        }
    }

    /** Waits until the pending messages are sent, so that a later send cannot overtake them. */
    void awaitSent() {
        if (isInListener()) {
            sendBatch();
        } else {
            awaitWhile(() -> sending || !unsent.isEmpty());
        }
    }

    /** Waits until every listener has returned. */
    void awaitCompleted(String method) {
        if (isInListener()) {
            throw Failures.illegalState(
                    "A completion listener cannot " + method + " its own session, producer or connection.");
        }
        awaitWhile(() -> running);
    }

    private synchronized void awaitWhile(BooleanSupplier condition) {
        Waits.awaitWhile(this, condition);
    }

    private void run() {
        worker = Thread.currentThread();
        while (true) {
            sendBatch();
            Send next;
            synchronized (this) {
                next = uncalled.poll();
                notifyAll();
                if (next == null && unsent.isEmpty()) {
                    worker = null;
                    running = false;
                    return;
                }
            }
            if (next != null) {
                call(next);
            }
        }
    }

    private void sendBatch() {
        List<Send> batch;
        synchronized (this) {
            // The listeners of one batch come before the next, or each later batch would hold a single message.
            if (unsent.isEmpty() || (!uncalled.isEmpty() && !calling)) {
                return;
            }
            batch = List.copyOf(unsent);
            unsent.clear();
            sending = true;
        }
        try {
            work.alone(batch.get(0).lender, transaction -> {
                batch.forEach(send -> send.failure = attempt(send, transaction));
                return true;
            });
        } catch (RuntimeException e) {
            batch.forEach(send -> send.failure = send.failure == null ? translate(e) : send.failure);
        }
        synchronized (this) {
            uncalled.addAll(batch);
            sending = false;
            notifyAll();
        }
    }

    /** Sends one message and returns its failure, if any, since one refusal is no reason to fail the others. */
    private static @Nullable Exception attempt(Send send, long transaction) {
        try {
            send.sending.in(transaction, false);
            return null;
        } catch (BrokerException e) {
            return translate(e);
        }
    }

    private static Exception translate(RuntimeException failure) {
        return failure instanceof BrokerException refusal ? Failures.checked(refusal) : failure;
    }

    private void call(Send send) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(send.loader);
        calling = true;
        try {
            if (send.failure == null) {
                send.listener.onCompletion(send.message);
            } else {
                send.listener.onException(send.message, send.failure);
            }
        } catch (RuntimeException | Error e) {
            LOG.warn("A completion listener threw an exception.", e);
        } finally {
            calling = false;
            thread.setContextClassLoader(before);
        }
    }
}
