package io.parley.jms.transaction;

import static java.util.Objects.requireNonNullElse;

import io.parley.jms.Background;
import io.parley.protocol.Delivery;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a session holds under a lease. It asks for as many as one of its transactions uses, so it keeps little
 * from other readers. Thread-safe, since a recall comes on another thread.
 */
public final class Prefetched {
    /** How long a lease is used, which is well short of the time after which the broker takes it back by force. */
    private static final long TRUSTED_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Port port;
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

    /** @param limit the most messages to lease at a time */
    public record Interest(String database, Source source, int limit) {}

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
        interest = wanted;
        generation = port.generation();
        Delivery next = messages.poll();
        if (next == null) {
            return null;
        }
        port.tell(new Request.TakeLeased(lease, transaction, 0));
        return new Request.Received(0, requireNonNullElse(next.group(), next.subqueue()), List.of(next));
    }

    /** How many more messages a receive should lease: the rest of a usual transaction, or as many again. */
    public synchronized int credit() {
        return interest == null ? 0 : Math.min(interest.limit, Math.max(usual - received - 1, received));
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
                        transaction,
                        null,
                        interest.database,
                        interest.source,
                        Math.min(interest.limit, received),
                        lease);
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
