package io.parley.jms.transaction;

import io.parley.jms.Background;
import io.parley.protocol.Delivery;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The messages that a session holds under a lease. Thread-safe, since a recall comes on another thread. */
public final class Prefetched {
    /** How long a lease is used, which is well short of the time after which the broker takes it back by force. */
    private static final long TRUSTED_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Port port;
    private final ArrayDeque<Delivery> messages = new ArrayDeque<>();
    private List<Source> sources = List.of();
    private long lease;
    private long generation;
    private long grantedNanos;

    Prefetched(Port port) {
        this.port = port;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public // if the connection is lost, so is the lease
    synchronized void keep(Request.Received got, List<Source> from, long askedGeneration) {
        if (got.lease() != Request.NO_TRANSACTION) {
            lease = got.lease();
            sources = from;
            generation = askedGeneration;
            grantedNanos = System.nanoTime();
            messages.addAll(got.leased());
            port.submit(new Request.AwaitRecall(lease)).thenRunAsync(() -> recalled(got.lease()), Background::run);
        }
    }

    /** Moves the next leased message to the transaction. If none can be used, gives the lease back and returns null. */
    public synchronized Request.@Nullable Received take(List<Source> from, long transaction) {
        if (messages.isEmpty()
                || !from.equals(sources)
                || generation != port.generation()
                || System.nanoTime() - grantedNanos > TRUSTED_NANOS) {
            giveBack();
            return null;
        }
        Delivery next = messages.remove();
        port.tell(new Request.TakeLeased(lease, transaction));
        return new Request.Received(0, next.subqueue(), List.of(next));
    }

    public synchronized void giveBack() {
        if (!messages.isEmpty()) {
            messages.clear();
            port.tell(new Request.Rollback(lease, Request.Blame.UNSEEN));
        }
    }

    private synchronized void recalled(long recalled) {
        if (recalled == lease) {
            messages.clear();
        }
        // Even with nothing to return: the taking of the last message may still wait in the socket's buffer.
        port.tell(new Request.Rollback(recalled, Request.Blame.UNSEEN));
    }
}
