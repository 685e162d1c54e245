package io.parley.engine;

import io.parley.engine.Check.Verdict;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A request on its way through the engine. One that must wait is run again from the start when it is woken. */
final class Waiter<R> {
    final Request<R> request;
    final @Nullable Verdict verdict;
    final Set<Selector> matched;
    final Caller caller;
    final long startedMillis;
    final long startedStamp;
    final long startedTurn;
    final List<WaiterSet> watched = new ArrayList<>();
    private final Reply<R> reply;

    /** The stamp that must be durable before it is answered. */
    long restsOn;

    boolean cancelled;
    boolean interrupted;
    boolean answered;

    /** Whether a message that was there when it began may yet turn out to be its own, so that it must not give up. */
    boolean owed;

    /** When a delayed message that it has passed over falls due. */
    long dueMillis;

    /** The queue that has just held it back, and from when it may be told to commit first; see {@link Suspects}. */
    @Nullable
    QueueState heldBackBy;

    long commitFirstMillis;

    @Nullable
    Lock blockedOn;

    Alarms.@Nullable Alarm timeout;

    /** Thrown by a request that has joined the sets that will wake it, and has changed nothing but its locks. */
    static final class Suspended extends RuntimeException {
        private static final long serialVersionUID = 1;

        Suspended() {
            super(null, null, false, false);
        }
    }

    Waiter(
            Request<R> request,
            @Nullable Verdict verdict,
            Set<Selector> matched,
            Reply<R> reply,
            Caller caller,
            Core core) {
        this.request = request;
        this.verdict = verdict;
        this.reply = reply;
        this.matched = matched;
        this.caller = caller;
        this.startedMillis = core.nowMillis;
        this.startedStamp = core.state.stamp;
        this.startedTurn = core.turn;
    }

    void restOn(long stamp) {
        restsOn = Math.max(restsOn, stamp);
    }

    void watch(WaiterSet set) {
        set.add(this);
        watched.add(set);
    }

    void unwatch() {
        watched.forEach(set -> set.remove(this));
        watched.clear();
        blockedOn = null;
    }

    @SuppressWarnings("unchecked") // Requests answers each request with its own R
    void succeed(Object result) {
        reply.succeed((R) result);
    }

    void fail(BrokerException failure) {
        reply.fail(failure);
    }
}
