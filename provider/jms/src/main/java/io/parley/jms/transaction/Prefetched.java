package io.parley.jms.transaction;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.jms.Background;
import io.parley.protocol.Delivery;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a session holds under a lease. It asks for as many as one of its transactions uses, so it keeps little
 * from other readers. Thread-safe, since a recall comes on another thread.
 */
public final class Prefetched {
    /** How long a lease is used, which is well short of the time after which the broker takes it back by force. */
    private static final long TRUSTED_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** A lease has no more, and the answer that brings the next shows that the broker has heard of these. */
    private static final int MAX_UNCONFIRMED = 256;

    private final Port port;

    /** What solitary readers acknowledged last. A subscription outlives a lost connection, which may lose the report. */
    private final Map<Source, ArrayDeque<Seen>> unconfirmed = new HashMap<>();

    private final ArrayDeque<Delivery> messages = new ArrayDeque<>();

    /** What the session last received from, while it may prefetch there. */
    private @Nullable Interest interest;

    private long lease;
    private long generation;
    private long filledNanos;

    /** The lease that was given back last. An answer that filled it may still be on its way. */
    private long returned;

    /** How many messages this transaction has received, and the last one that had any. */
    private int received;

    private int usual;

    /** The transaction of a solitary reader's current message, while the broker has not been told of it. */
    private long inHand;

    private @Nullable Seen held;

    /** How many messages it has acknowledged before that one, of which the broker has not been told either. */
    private int passed;

    /**
     * @param limit the most messages to lease at a time
     * @param solitary whether the source ends with this reader, and each message is acknowledged by itself. Nobody else
     *     could ever get the messages, so the lease is only a cursor, and the broker hears once how far it has come.
     */
    public record Interest(String database, Source source, int limit, boolean solitary) {}

    /** With its time, since a crash may give a number again. */
    private record Seen(long order, long atMillis) {
        Seen(Delivery delivery) {
            this(delivery.queuingOrder(), delivery.enqueuedAtMillis());
        }
    }

    Prefetched(Port port) {
        this.port = port;
    }

    /** Moves the next leased message to the transaction. If none can be used, gives those back and returns null. */
    public synchronized Request.@Nullable Received take(@Nullable Interest wanted, long transaction) {
        if (wanted == null
                || !wanted.equals(interest)
                || generation != port.generation()
                || (!messages.isEmpty() && System.nanoTime() - filledNanos > TRUSTED_NANOS)) {
            giveBack();
        }
        if (inHand != Request.NO_TRANSACTION) {
            report();
        }
        interest = wanted;
        generation = port.generation();
        Delivery next = messages.poll();
        if (next == null) {
            return null;
        }
        if (requireNonNull(wanted).solitary) {
            inHand = transaction;
            held = new Seen(next);
        } else {
            port.tell(new Request.TakeLeased(lease, transaction, 0));
        }
        return new Request.Received(0, requireNonNullElse(next.group(), next.subqueue()), List.of(next));
    }

    /** How many more messages a receive should lease: the rest of a usual transaction, or as many again. */
    public synchronized int credit() {
        return interest == null ? 0 : wanted(interest, Math.max(usual - received - 1, received));
    }

    /** The lease to fill again, if any. */
    public synchronized long lease() {
        return lease;
    }

    /** Notes a receive, and keeps what was leased with it. */
    public synchronized void received(Request.Received got, long askedGeneration) {
        received++;

        keep(got, askedGeneration);
    }

    /** The request that commits the session's transaction, and leases for its next. Null if there is no need. */
    synchronized Request.@Nullable CommitAndLease commitOf(long transaction) {
        return interest == null || received == 0 || !messages.isEmpty() || generation != port.generation()
                ? null
                : new Request.CommitAndLease(
                        transaction, null, interest.database, interest.source, wanted(interest, received), lease);
    }

    /** Acknowledges a solitary reader's message without the broker. False if the session must commit as usual. */
    synchronized boolean pass() {
        if (inHand == Request.NO_TRANSACTION) {
            return false;
        }
        boolean passes = received == 1 && !messages.isEmpty();
        if (passes) {
            passed++;
            received = 0;
            ArrayDeque<Seen> recent =
                    unconfirmed.computeIfAbsent(requireNonNull(interest).source, any -> new ArrayDeque<>());
            recent.add(requireNonNull(held));
            if (recent.size() > MAX_UNCONFIRMED) {
                recent.remove();
            }
        } else {
            port.tell(new Request.TakeLeased(lease, inHand, passed));
            passed = 0;
        }
        inHand = Request.NO_TRANSACTION;
        return passes;
    }

    /** Whether the application has acknowledged this message, and only the broker does not know. */
    public synchronized boolean hasPassed(Source source, Delivery delivery) {
        ArrayDeque<Seen> recent = delivery.deliveries() == 0 ? null : unconfirmed.get(source);
        return recent != null && recent.contains(new Seen(delivery));
    }

    public synchronized void forget(Source source) {
        unconfirmed.remove(source);
    }

    private static int wanted(Interest interest, int used) {
        return interest.solitary ? interest.limit : Math.min(interest.limit, used);
    }

    /** Tells the broker of what a solitary reader has passed and has in hand, which may yet roll back. */
    private void report() {
        CompletableFuture<Long> begun = passed == 0 || generation != port.generation()
                ? null
                : port.submit(new Request.Begin(Request.NO_TRANSACTION, false));
        // If it fails, the connection is lost, and they come again to be passed over.
        if (begun != null && !begun.isCompletedExceptionally()) {
            port.tell(new Request.TakeLeased(lease, begun.join(), passed - 1));
            port.tell(new Request.Commit(begun.join()));
        }
        if (inHand != Request.NO_TRANSACTION) {
            port.tell(new Request.TakeLeased(lease, inHand, 0));
        }
        passed = 0;
        inHand = Request.NO_TRANSACTION;
    }

    synchronized void transactionEnded() {
        usual = received == 0 ? usual : received;
        received = 0;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // if the connection is lost, so is the lease
    synchronized void keep(Request.Received got, long askedGeneration) {
        if (got.lease() == Request.NO_TRANSACTION || got.lease() == returned) {
            return;
        }
        if (got.lease() != lease) {
            release();
            lease = got.lease();
            port.submit(new Request.AwaitRecall(lease)).thenRunAsync(() -> recalled(got.lease()), Background::run);
        }
        generation = askedGeneration;
        filledNanos = System.nanoTime();
        messages.addAll(got.leased());
        if (interest == null) {
            release();
        }
    }

    /** Returns the lease, and asks for no other until the next receive. */
    public synchronized void giveBack() {
        interest = null;
        release();
    }

    /** Also with nothing to return: the taking of the last message may still wait in the socket's buffer. */
    private void release() {
        report();
        messages.clear();
        if (lease != Request.NO_TRANSACTION) {
            port.tell(new Request.Rollback(lease, Request.Blame.UNSEEN));
            returned = lease;
            lease = Request.NO_TRANSACTION;
        }
    }

    private synchronized void recalled(long recalled) {
        if (recalled == lease) {
            release();
        }
    }
}
