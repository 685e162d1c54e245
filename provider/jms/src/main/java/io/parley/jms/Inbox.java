package io.parley.jms;

import io.parley.engine.port.Delivery;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Blame;
import io.parley.engine.port.Source;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A session's one delivery at a time. Other threads interrupt it, and wait for it, when they stop or close things. */
final class Inbox {
    private final Client client;
    private final SessionWork work;
    private final ParleySession session;

    // Guarded by this.
    private long waitingIn = Request.NO_TRANSACTION;
    private @Nullable Thread deliverer;
    private long finished;

    /** Above 1 while a listener receives through its own session. */
    private int depth;

    /** What a receive got, with the messages read. */
    record Got(int source, UUID group, List<ParleyMessage> messages) {}

    /**
     * What to wait for.
     *
     * @param wanted checked again whenever {@link #disturb} is called
     * @param needsStart whether to wait until the connection is started
     */
    record Wish(
            List<Source> sources,
            int max,
            long waitMillis,
            boolean waitForLock,
            boolean needsStart,
            BooleanSupplier wanted) {}

    /** What to do with a delivery before it counts as over. */
    interface Taker<T extends @Nullable Object> {
        T take(Got got) throws JMSException;
    }

    Inbox(Client client, SessionWork work, ParleySession session) {
        this.client = client;
        this.work = work;
        this.session = session;
    }

    /** Null if the time runs out or the wish is no longer wanted. */
    <T extends @Nullable Object> @Nullable T receive(Wish wish, Taker<T> taker) throws JMSException {
        long startNanos = System.nanoTime();
        while (true) {
            CompletableFuture<Request.Received> answer = ask(wish, startNanos);
            if (answer == null) {
                return null;
            }
            try {
                Got got = read(await(answer));
                if (got != null) {
                    T taken = taker.take(got);
                    if (acknowledges()) {
                        work.commit();
                    }
                    return taken;
                }
            } catch (JMSException | RuntimeException e) {
                if (acknowledges()) {
                    work.rollback(Blame.FAILED, e);
                }
                throw e;
            } finally {
                finish();
            }
            if (Thread.currentThread().isInterrupted()) {
                throw interrupted();
            }
            if (leftMillis(wish, startNanos) == 0) {
                return null;
            }
        }
    }

    /** Makes a waiting receive look at its conditions again. */
    synchronized void disturb() {
        if (waitingIn != Request.NO_TRANSACTION) {
            client.port().tell(new Request.Cancel(waitingIn));
        }
        notifyAll();
    }

    /** Disturbs, and waits for the delivery in progress unless it is the caller's own. */
    synchronized void quiesce() {
        disturb();
        Thread busy = deliverer;
        long seen = finished;
        boolean interrupted = false;
        while (busy != null && busy != Thread.currentThread() && finished == seen) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized @Nullable CompletableFuture<Request.Received> ask(Wish wish, long startNanos)
            throws JMSException {
        while (wish.wanted.getAsBoolean() && (wish.sources.isEmpty() || (wish.needsStart && !session.isStarted()))) {
            long leftMillis = leftMillis(wish, startNanos);
            if (leftMillis == 0) {
                return null;
            }
            try {
                wait(Math.max(0, leftMillis));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw interrupted();
            }
        }
        if (!wish.wanted.getAsBoolean()) {
            return null;
        }
        waitingIn = work.receiving();
        deliverer = Thread.currentThread();
        depth++;
        return client.port()
                .submit(new Request.Receive(
                        waitingIn,
                        client.database(),
                        wish.sources,
                        wish.max,
                        leftMillis(wish, startNanos),
                        wish.waitForLock));
    }

    /** What a listener receives by itself is acknowledged with the listener's own message. */
    private synchronized boolean acknowledges() {
        return depth == 1 && work.acknowledgesItself();
    }

    private synchronized void finish() {
        waitingIn = Request.NO_TRANSACTION;
        if (--depth == 0) {
            deliverer = null;
            finished++;
            notifyAll();
        }
    }

    private Request.Received await(CompletableFuture<Request.Received> answer) {
        try {
            return answer.get();
        } catch (InterruptedException e) {
            // It may have been answered just now, and then the message must not be dropped.
            disturb();
            Thread.currentThread().interrupt();
            return Port.join(answer);
        } catch (ExecutionException e) {
            return Port.join(answer);
        }
    }

    private @Nullable Got read(Request.Received received) {
        if (received.group() == null) {
            return null;
        }
        List<ParleyMessage> messages = new ArrayList<>(received.messages().size());
        for (Delivery delivery : received.messages()) {
            messages.add(Messages.decode(client.port().read(delivery.body()), delivery, session));
        }
        return new Got(received.source(), received.group(), messages);
    }

    private static long leftMillis(Wish wish, long startNanos) {
        return wish.waitMillis <= 0
                ? wish.waitMillis
                : Math.max(0, wish.waitMillis - (System.nanoTime() - startNanos) / 1_000_000);
    }

    private static JMSException interrupted() {
        return new JMSException("The thread was interrupted while it waited for a message.");
    }
}
