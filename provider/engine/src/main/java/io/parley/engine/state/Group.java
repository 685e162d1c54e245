package io.parley.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Trouble;
import io.parley.engine.table.Alarms;
import io.parley.engine.table.TypeNames;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A conversation group: its subqueues that have something to receive, its lock and its state. */
public final class Group extends Lock {
    /** Null in a service's group, whose rows lie in its endpoints' subqueues. */
    public final @Nullable Subqueue plainSubqueue;

    public GroupInfo info;
    public QueueState queue;
    public boolean durable;

    /** How many committed endpoints it has. */
    public int members;

    public long stateBody;

    /** The body of the uncommitted group state that the lock's holder has set, or -1. */
    public long stagedStateBody = -1;

    public @Nullable Trouble trouble;

    public Alarms.@Nullable Alarm retry;

    /** The stamp of the last holder's outcome. The next holder must not start until that is durable. */
    public long releasedStamp;

    public boolean justReleased;
    public boolean touched;

    /** The group ranks as if its next message were no older than this stamp, so that other groups get their turn. */
    public long yieldStamp;

    /** How many receives from it have failed. Not durable. */
    public int returned;

    /** See {@link State#nextSerial}. */
    long serial;

    /** Its only subqueue with something to receive. Most groups never have two at once, and so need no set. */
    private @Nullable Subqueue onlyOffer;

    private @Nullable NavigableSet<Subqueue> offers;
    private @Nullable NavigableSet<Group> home;
    private @Nullable QueueState counted;

    Group(GroupInfo info, QueueState queue, TypeNames types, long stamp) {
        super(info.id());
        this.info = info;
        this.queue = queue;
        this.releasedStamp = stamp;
        this.plainSubqueue = info.service() == null ? new Subqueue(info.id(), this, null, types) : null;
    }

    /** Parked or backing off: nothing may be received. */
    public boolean isResting() {
        return trouble != null && (trouble.parked() || trouble.retryAtMillis() != 0);
    }

    public @Nullable Subqueue bestSubqueue() {
        return offers == null ? onlyOffer : offers.first();
    }

    public @Nullable Subqueue firstSubqueue(Predicate<Subqueue> test) {
        return (offers == null ? Stream.ofNullable(onlyOffer) : offers.stream())
                .filter(test)
                .findFirst()
                .orElse(null);
    }

    /** A key's group is kept while it has group state. Any other group goes with its last message or dialog. */
    public boolean isEmpty() {
        return members == 0
                && (plainSubqueue == null || !plainSubqueue.hasUnread())
                && (stateBody == 0 || info.key() == null);
    }

    public boolean isOffered() {
        return home != null;
    }

    /** Whether, its lock aside, it has nothing that packing would lose. */
    boolean isIdle() {
        return durable
                && !touched
                && waiters.isEmpty()
                && stagedStateBody == -1
                && trouble == null
                && retry == null
                && yieldStamp == 0
                && bestSubqueue() == null;
    }

    void offer(Subqueue subqueue) {
        if (offers == null && onlyOffer == null) {
            onlyOffer = subqueue;
            return;
        }
        if (offers == null) {
            offers = new TreeSet<>(BEST_FIRST);
            offers.add(onlyOffer);
            onlyOffer = null;
        }
        offers.add(subqueue);
    }

    void withdraw(Subqueue subqueue) {
        onlyOffer = null;
        if (offers != null && offers.remove(subqueue) && offers.isEmpty()) {
            offers = null;
        }
    }

    /**
     * Files the group among those that its owner, or with none any reader, may receive from. A blocked group is in
     * neither set, and so costs readers nothing.
     */
    public void rank() {
        if (home != null) {
            home.remove(this);
            home = null;
            requireNonNull(counted).ready--;
        }
        Subqueue best = bestSubqueue();
        if (best != null && !isResting()) {
            rankPriority = best.rankPriority;
            rankOrder = Math.max(best.rankOrder, yieldStamp);
            home = owner == null ? queue.offers : owner.offers(queue);
            home.add(this);
            counted = queue;
            queue.ready++;
        }
    }
}
