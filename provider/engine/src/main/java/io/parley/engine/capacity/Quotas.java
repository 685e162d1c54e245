package io.parley.engine.capacity;

import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.table.Tally;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts what each queue and transmission queue holds, and refuses more past its quota. Nothing is ever dropped. */
public final class Quotas {
    /** Held-back dialogs are woken only once there is room for a few. */
    private static final double RESUME_SHARE = 0.9;

    private final State state;
    private final Shares shares;
    private final Map<String, Tally> outbound = new HashMap<>();
    private final Map<Tally, GroupInfo> drained = new LinkedHashMap<>();
    private boolean stale;

    public Quotas(State state, Shares shares) {
        this.state = state;
        this.shares = shares;
    }

    public Tally of(QueueState queue) {
        if (stale) {
            recount();
        }
        return queue.tally;
    }

    public Tally outboundOf(String database) {
        return outbound.computeIfAbsent(database, any -> new Tally());
    }

    /** Call when a service's groups have moved to another queue, which makes the counts stale. */
    public void invalidate() {
        stale = true;
    }

    /** @param sign 1 for a row that comes, and -1 for one that goes */
    public void count(Subqueue subqueue, RowKind rowKind, int lengthBytes, int sign) {
        Tally tally =
                rowKind == RowKind.OUTBOUND ? outboundOf(subqueue.group.info.database()) : subqueue.group.queue.tally;
        if (add(tally, rowKind, lengthBytes, sign)) {
            tally.added += Math.max(sign, 0);
            tally.removed += Math.max(-sign, 0);
            if (sign < 0 && tally.holdsBack) {
                drained.put(tally, subqueue.group.info);
            }
        }
    }

    /** Counts an uncommitted send towards a quota, and returns the action that undoes this. */
    public static Runnable stage(Tally tally, int lengthBytes) {
        tally.stagedMessages++;
        tally.stagedBytes += lengthBytes;
        return () -> {
            tally.stagedMessages--;
            tally.stagedBytes -= lengthBytes;
        };
    }

    public void requireRoom(String database, Definition.Queue queue) {
        String full = whyFull(database, queue);
        if (full != null) {
            throw shares.refused(new BrokerException(Errors.LIMIT, full));
        }
    }

    public @Nullable String whyFull(String database, Definition.Queue queue) {
        Tally tally = queue.quota() == null ? null : of(state.queue(database, Kind.QUEUE.key(queue.name())));
        if (tally == null || !tally.isFull(queue.quota())) {
            return null;
        }
        tally.holdsBack = true;
        return "Queue '" + queue.name() + "' has reached its quota (" + queue.quota()
                + "). Receive from it, or raise that with ALTER QUEUE [" + queue.name() + "] WITH QUOTA (...).";
    }

    public void requireOutboundRoom(Definition.Database database) {
        if (database.quota() != null
                && outboundOf(Kind.DATABASE.key(database.name())).isFull(database.quota())) {
            throw new BrokerException(
                    Errors.LIMIT,
                    "The transmission queue of database '" + database.name()
                            + "' has reached its quota (" + database.quota()
                            + "). See sys.transmission_queue for why it waits, or raise that with ALTER DATABASE ["
                            + database.name() + "] SET TRANSMISSION QUOTA (...).");
        }
    }

    /** Whether a queue that held dialogs back has drained since the last call. */
    public boolean hasNewRoom() {
        if (drained.isEmpty()) {
            return false;
        }
        boolean room = false;
        for (Map.Entry<Tally, GroupInfo> each : drained.entrySet()) {
            Definition.Queue queue = state.catalog.queue(
                    each.getValue().database(), each.getValue().queue());
            if (queue == null || queue.quota() == null || !each.getKey().reaches(queue.quota(), RESUME_SHARE)) {
                each.getKey().holdsBack = false;
                room = true;
            }
        }
        drained.clear();

        return room;
    }

    private static boolean add(Tally tally, RowKind rowKind, int lengthBytes, int sign) {
        if (rowKind == RowKind.EARLY || rowKind == RowKind.RETAINED || rowKind == RowKind.SENT) {
            tally.others += sign;
            return false;
        }
        tally.messages += sign;
        tally.bytes += (long) sign * lengthBytes;
        return true;
    }

    private void recount() {
        stale = false;
        state.queues().forEach(queue -> {
            queue.tally.messages = 0;
            queue.tally.bytes = 0;
            queue.tally.others = 0;
        });
        Stream.concat(
                        state.endpoints.unpacked().stream().map(endpoint -> endpoint.subqueue),
                        state.groups.unpacked().stream().flatMap(group -> Stream.ofNullable(group.plainSubqueue)))
                .forEach(subqueue -> subqueue.rowsByKind().forEach((rowKind, rows) -> {
                    if (rowKind != RowKind.OUTBOUND) {
                        rows.stream()
                                .forEach(row -> add(
                                        subqueue.group.queue.tally,
                                        rowKind,
                                        row.payload().lengthBytes(),
                                        1));
                    }
                }));
    }
}
