package io.parley.jms.session;

import static java.util.Objects.requireNonNull;

import io.parley.jms.Waits;
import io.parley.jms.client.Client;
import io.parley.jms.message.Messages;
import io.parley.jms.message.ParleyMessage;
import io.parley.jms.transaction.Prefetched;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.Source;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a session's deliveries, one at a time. Other threads interrupt it, and wait for it, when they stop or close
 * things.
 */
final class Receiver {
    private static final long RECONNECT_POLL_MILLIS = 50;

    /** How long a receive whose own time is over still waits for a lost connection. */
    private static final long BLIP_NANOS = 2_000_000_000;

    private static final int IMMEDIATE_RECOVERIES = 2;
    private static final long FIRST_DELAY_MILLIS = 500;
    private static final long MAX_DELAY_MILLIS = 20_000;

    private final Client client;
    private final SessionWork work;
    private final ParleySession session;

    // Guarded by this.
    private long waitingIn = Request.NO_TRANSACTION;
    private @Nullable Thread deliverer;
    private long finished;

    /** Above 1 while a listener receives through its own session. */
    private int depth;

    /** Whether the transaction may hold a message that the application has not been given yet. */
    private boolean pending;

    /** How many threads are ending the transaction; see {@link #between}. */
    private int ending;

    private int recoveries;
    private long resumeNanos = System.nanoTime();

    /** What a receive got, with the messages read. */
    record Got(int source, UUID group, List<ParleyMessage> messages, long transaction, boolean prefetched) {}

    /**
     * What to wait for.
     *
     * @param wanted checked again whenever {@link #disturb} is called
     * @param consumer whether it is a JMS consumer's, which waits until the connection is started, and may prefetch
     */
    record Demand(
            List<Source> sources,
            int max,
            long waitMillis,
            boolean waitForLock,
            boolean consumer,
            BooleanSupplier wanted) {}

    /** What to do with a delivery before it counts as over. */
    interface Taker<T extends @Nullable Object> {
        T take(Got got) throws JMSException;
    }

    /** Ends the session's transaction. */
    interface Ending<E extends Exception> {
        boolean run() throws E;
    }

    private record Asked(CompletableFuture<Request.Received> answer, long transaction, boolean prefetched) {}

    Receiver(Client client, SessionWork work, ParleySession session) {
        this.client = client;
        this.work = work;
        this.session = session;
    }

    /**
     * Receives, or returns null if the time runs out or the demand is no longer wanted. It waits through a lost
     * connection while it has time left.
     */
    <T extends @Nullable Object> @Nullable T receive(Demand demand, Taker<T> taker) throws JMSException {
        long startNanos = System.nanoTime();
        long lostNanos = 0;
        while (true) {

            long generation = client.port().generation();
            try {
                Asked asked = ask(demand, startNanos);
                if (asked == null) {
                    return null;
                }
                AtomicReference<@Nullable T> taken = new AtomicReference<>();
                AtomicBoolean repeated = new AtomicBoolean();
                boolean delivered = deliver(asked, generation, got -> {
                    repeated.set(demand.consumer
                            && work.prefetched.hasPassed(
                                    demand.sources.get(got.source), requireNonNull(got.messages.get(0).delivery)));
                    if (!repeated.get()) {
                        taken.set(taker.take(got));
                    }
                    return true;
                });
                if (repeated.get()) {
                    continue;
                } else if (delivered) {
                    return taken.get();
                }
                if (asked.answer.join().equals(Request.Received.COMMIT_FIRST)) {
                    return null;
                }
                lostNanos = 0;
            } catch (BrokerException e) {
                lostNanos = lostNanos == 0 ? System.nanoTime() : lostNanos;
                if (!work.isLoss(e, generation)
                        || work.isEnlisted()
                        || (leftMillis(demand, startNanos) == 0 && System.nanoTime() - lostNanos > BLIP_NANOS)) {
                    throw e;
                }
                pause();
                continue;
            }
            if (Thread.currentThread().isInterrupted()) {
                throw interrupted();
            }
            if (leftMillis(demand, startNanos) == 0) {
                return null;
            }
        }
    }

    /**
     * Ends the transaction at a moment when the application has been given all of its messages. This matters because a
     * worker thread may acknowledge while the listener's thread is already receiving the next message.
     */
    <E extends Exception> void between(Ending<E> end) throws E {
        synchronized (this) {
            ending++;
            if (pending && deliverer != Thread.currentThread()) {
                disturb();
                Waits.awaitWhile(this, () -> pending);
            }
        }
        try {
            end.run();
        } finally {
            synchronized (this) {
                ending--;
                notifyAll();
            }
        }
    }

    /** After each recover() in a row the session waits longer, as a failing group would. */
    synchronized void backOff(boolean again) {
        recoveries = again ? recoveries + 1 : 0;
        long delayMillis = recoveries <= IMMEDIATE_RECOVERIES
                ? 0
                : Math.min(MAX_DELAY_MILLIS, FIRST_DELAY_MILLIS << Math.min(recoveries - IMMEDIATE_RECOVERIES - 1, 10));
        resumeNanos = System.nanoTime() + delayMillis * 1_000_000;
    }

    /** Makes a waiting receive look at its conditions again. */
    synchronized void disturb() {
        if (waitingIn != Request.NO_TRANSACTION) {
            client.port().tell(new Request.Cancel(waitingIn));
        }
        notifyAll();
    }

    /** Calls {@link #disturb}, and waits for the delivery in progress unless it is the caller's own. */
    synchronized void quiesce() {
        disturb();
        Thread busy = deliverer;
        long seen = finished;
        Waits.awaitWhile(this, () -> busy != null && busy != Thread.currentThread() && finished == seen);
        work.prefetched.giveBack();
    }

    /** False if there was nothing, or it has gone back before the application could have it. */
    private boolean deliver(Asked asked, long generation, Taker<?> taker) throws JMSException {
        try {
            Request.Received received = await(asked.answer);
            if (received.group() == null) {
                return false;
            }
            work.prefetched.received(received, generation);
            List<ParleyMessage> messages = read(received, asked.transaction);
            work.received();
            handOver();
            taker.take(new Got(received.source(), received.group(), messages, asked.transaction, asked.prefetched));
            return !acknowledges() || acknowledge();
        } catch (JMSException | RuntimeException e) {
            if (acknowledges()) {
                // A receiveBody() of the wrong type counts as never having happened.
                work.rollback(e instanceof MessageFormatException ? Blame.UNSEEN : Blame.FAILED, e);
            }
            throw e;
        } finally {
            finish();
        }
    }

    private List<ParleyMessage> read(Request.Received received, long transaction) {
        try {
            List<ParleyMessage> messages = new ArrayList<>(received.messages().size());
            received.messages().forEach(delivery -> messages.add(Messages.read(client, delivery, session)));
            return messages;
        } catch (RuntimeException | Error e) {
            // The application has not seen it, so no later commit may consume it.
            work.abandon(transaction, e);
            throw e;
        }
    }

    private boolean acknowledge() {
        try {
            boolean had = work.hasWork();
            work.commit();
            if (had) {
                backOff(false);
            }
            return true;
        } catch (BrokerException e) {
            if (e.number() != Errors.ROLLED_BACK && e.number() != Errors.OUTCOME_UNKNOWN) {
                throw e;
            }
            // If the outcome is unknown, the application gets the message. It may come again as redelivered, but is not
            // lost.
            return e.number() == Errors.OUTCOME_UNKNOWN;
        }
    }

    private synchronized @Nullable Asked ask(Demand demand, long startNanos) throws JMSException {
        while (demand.wanted.getAsBoolean()) {
            long restMillis = recoveries == 0 ? 0 : (resumeNanos - System.nanoTime()) / 1_000_000;
            long leftMillis = leftMillis(demand, startNanos);
            if (ending > 0) {
                sleep(0);
            } else if (restMillis <= 0 && !demand.sources.isEmpty() && (!demand.consumer || session.isStarted())) {
                break;
            } else if (leftMillis == 0) {
                return null;
            } else {
                sleep(
                        restMillis > 0 && (leftMillis < 0 || restMillis < leftMillis)
                                ? restMillis
                                : Math.max(0, leftMillis));
            }
        }
        if (!demand.wanted.getAsBoolean()) {
            return null;
        }
        long transaction = work.receiving();
        Request.Received leased = work.prefetched.take(interestOf(demand), transaction);
        waitingIn = leased == null ? transaction : Request.NO_TRANSACTION;
        deliverer = Thread.currentThread();
        depth++;
        pending = true;
        return new Asked(
                leased != null
                        ? CompletableFuture.completedFuture(leased)
                        : client.port()
                                .submit(new Request.Receive(
                                        transaction,
                                        client.database(),
                                        demand.sources,
                                        demand.max,
                                        leftMillis(demand, startNanos),
                                        demand.waitForLock,
                                        work.prefetched.credit(),
                                        false,
                                        work.prefetched.lease())),
                transaction,
                leased != null);
    }

    /** Null if nothing may be fetched ahead. In the broker's own process that pays only for a solitary reader. */
    private Prefetched.@Nullable Interest interestOf(Demand demand) {
        if (!demand.consumer
                || !session.prefetches()
                || client.prefetch() == 0
                || demand.sources.size() != 1
                || work.isEnlisted()) {
            return null;
        }
        Source source = demand.sources.get(0);
        boolean solitary = work.acknowledgesItself() && session.ownsSubscription(source);
        return solitary || client.remote()
                ? new Prefetched.Interest(client.database(), source, client.prefetch(), solitary)
                : null;
    }

    private synchronized void pause() throws JMSException {
        sleep(RECONNECT_POLL_MILLIS);
    }

    @SuppressWarnings("WaitNotInLoop") // the callers loop
    private synchronized void sleep(long millis) throws JMSException {
        try {
            wait(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted();
        }
    }

    /** What a listener receives by itself is acknowledged with the listener's own message. */
    private synchronized boolean acknowledges() {
        return depth == 1 && work.acknowledgesItself();
    }

    private synchronized void handOver() {
        pending = false;
        if (ending > 0) {
            notifyAll();
        }
    }

    private synchronized void finish() {
        handOver();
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

    private static long leftMillis(Demand demand, long startNanos) {
        return demand.waitMillis <= 0
                ? demand.waitMillis
                : Math.max(0, demand.waitMillis - (System.nanoTime() - startNanos) / 1_000_000);
    }

    private static JMSException interrupted() {
        return new JMSException("The thread was interrupted while it waited for a message.");
    }
}
