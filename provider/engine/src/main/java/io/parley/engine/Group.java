package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Trouble;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A conversation group: its lanes that have something to receive, its lock and its state. */
final class Group extends Lock {
    /** Null in a service's group, whose rows lie in its endpoints' lanes. */
    final @Nullable Lane plainLane;

    GroupInfo info;
    QueueState queue;
    boolean durable;

    /** How many committed endpoints it has. */
    int members;

    long stateBody;

    /** The state as its holder has set it, or -1. */
    long stagedStateBody = -1;

    @Nullable
    Trouble trouble;

    Alarms.@Nullable Alarm retry;

    /** The next holder must not start until the last one's outcome, at this stamp, is durable. */
    long releasedStamp;

    boolean justReleased;
    boolean touched;

    /** It ranks as if its next message were no older than this, so that others get their turn. */
    long yieldStamp;

    /** Receives that failed, in memory only. */
    int returned;

    /** Most groups never offer two lanes at once, and need no set. */
    private @Nullable Lane onlyOffer;

    private @Nullable NavigableSet<Lane> offers;
    private @Nullable NavigableSet<Group> home;
    private @Nullable QueueState counted;

    Group(GroupInfo info, QueueState queue, TypeNames types, long stamp) {
        super(info.id());
        this.info = info;
        this.queue = queue;
        this.releasedStamp = stamp;
        this.plainLane = info.service() == null ? new Lane(info.id(), this, null, types) : null;
    }

    /** Parked or backing off: nothing may be received. */
    boolean isResting() {
        return trouble != null && (trouble.parked() || trouble.retryAtMillis() != 0);
    }

    @Nullable
    Lane bestLane() {
        return offers == null ? onlyOffer : offers.first();
    }

    @Nullable
    Lane firstLane(Predicate<Lane> test) {
        return (offers == null ? Stream.ofNullable(onlyOffer) : offers.stream())
                .filter(test)
                .findFirst()
                .orElse(null);
    }

    boolean isOffered() {
        return home != null;
    }

    void offer(Lane lane) {
        if (offers == null && onlyOffer == null) {
            onlyOffer = lane;
            return;
        }
        if (offers == null) {
            offers = new TreeSet<>(BEST_FIRST);
            offers.add(onlyOffer);
            onlyOffer = null;
        }
        offers.add(lane);
    }

    void withdraw(Lane lane) {
        onlyOffer = null;
        if (offers != null && offers.remove(lane) && offers.isEmpty()) {
            offers = null;
        }
    }

    /** Only those who may receive from a group ever see it, so blocked groups cost a reader nothing. */
    void rank() {
        if (home != null) {
            home.remove(this);
            home = null;
            requireNonNull(counted).ready--;
        }
        Lane best = bestLane();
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
