package io.parley.engine;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Kind;
import io.parley.engine.link.Frame;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts what each queue and transmission queue holds, and refuses more past its quota. Nothing is ever dropped. */
final class Quotas {
    /** Held-back dialogs are woken only once there is room for a few. */
    private static final double RESUME_SHARE = 0.9;

    private final Core core;
    private final Map<String, Tally> outbound = new HashMap<>();
    private final Map<Tally, GroupInfo> drained = new LinkedHashMap<>();
    private boolean stale;

    Quotas(Core core) {
        this.core = core;
    }

    Tally of(QueueState queue) {
        if (stale) {
            recount();
        }
        return queue.tally;
    }

    Tally outboundOf(String database) {
        return outbound.computeIfAbsent(database, any -> new Tally());
    }

    /** A service's groups have moved to another queue. */
    void invalidate() {
        stale = true;
    }

    /** @param sign 1 for a row that comes, and -1 for one that goes */
    void count(Lane lane, Shelf shelf, int lengthBytes, int sign) {
        Tally tally = shelf == Shelf.OUTBOUND ? outboundOf(lane.group.info.database()) : lane.group.queue.tally;
        if (add(tally, shelf, lengthBytes, sign)) {
            tally.added += Math.max(sign, 0);
            tally.removed += Math.max(-sign, 0);
            if (sign < 0 && tally.holdsBack) {
                drained.put(tally, lane.group.info);
            }
        }
    }

    /** Counts a send of an open transaction. Returns what takes that back. */
    static Runnable stage(Tally tally, int lengthBytes) {
        tally.stagedMessages++;
        tally.stagedBytes += lengthBytes;
        return () -> {
            tally.stagedMessages--;
            tally.stagedBytes -= lengthBytes;
        };
    }

    void requireRoom(String database, Definition.Queue queue) {
        String full = whyFull(database, queue);
        if (full != null) {
            throw core.shares.refused(new BrokerException(Errors.LIMIT, full));
        }
    }

    @Nullable
    String whyFull(String database, Definition.Queue queue) {
        Tally tally = queue.quota() == null ? null : of(core.state.queue(database, Kind.QUEUE.key(queue.name())));
        if (tally == null || !tally.isFull(queue.quota())) {
            return null;
        }
        tally.holdsBack = true;
        return "Queue '" + queue.name() + "' has reached its quota (" + queue.quota()
                + "). Receive from it, or raise that with ALTER QUEUE [" + queue.name() + "] WITH QUOTA (...).";
    }

    void requireOutboundRoom(Definition.Database database) {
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

    /** Wakes the dialogs that a quota held back. True if there were any. */
    boolean tend() {
        if (drained.isEmpty()) {
            return false;
        }
        boolean room = false;
        for (Map.Entry<Tally, GroupInfo> each : drained.entrySet()) {
            Definition.Queue queue = core.state.catalog.queue(
                    each.getValue().database(), each.getValue().queue());
            if (queue == null || queue.quota() == null || !each.getKey().reaches(queue.quota(), RESUME_SHARE)) {
                each.getKey().holdsBack = false;
                room = true;
            }
        }
        drained.clear();
        if (room) {
            core.transmitter.retryDelayed();
            core.links.broadcast(new Frame.Changed(core.router.brokers()));
        }
        return room;
    }

    private static boolean add(Tally tally, Shelf shelf, int lengthBytes, int sign) {
        if (shelf == Shelf.EARLY || shelf == Shelf.RETAINED || shelf == Shelf.SENT) {
            tally.others += sign;
            return false;
        }
        tally.messages += sign;
        tally.bytes += (long) sign * lengthBytes;
        return true;
    }

    private void recount() {
        stale = false;
        core.state.queues().forEach(queue -> {
            queue.tally.messages = 0;
            queue.tally.bytes = 0;
            queue.tally.others = 0;
        });
        Stream.concat(
                        core.state.endpoints.values().stream().map(endpoint -> endpoint.lane),
                        core.state.groups.values().stream().flatMap(group -> Stream.ofNullable(group.plainLane)))
                .forEach(lane -> lane.shelves().forEach((shelf, rows) -> {
                    if (shelf != Shelf.OUTBOUND) {
                        rows.stream()
                                .forEach(row -> add(
                                        lane.group.queue.tally,
                                        shelf,
                                        row.payload().lengthBytes(),
                                        1));
                    }
                }));
    }
}
