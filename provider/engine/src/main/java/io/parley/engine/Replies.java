package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Target;
import java.util.Set;

/** Replies that nobody will read become dead letters, so that they neither fail their consumer nor keep dialogs open. */
final class Replies {
    /** For each of the two reasons, in each database. */
    private static final int MAX_KEPT = 100_000;

    private static final int PRIORITY = 4;
    private static final String LATE = "It was a reply, and its dialog or temporary destination had gone.";
    private static final String UNREAD = "It was a reply that nobody received from " + BuiltIns.CLIENT_QUEUE
            + ". Receive replies, or have the consumer send none.";
    private static final Set<Integer> GONE =
            Set.of(Errors.HANDLE_NOT_FOUND, Errors.STATE_FORBIDS_SEND, Errors.OBJECT_NOT_FOUND);
    private static final long WARNING_MILLIS = 60_000;

    private final Core core;
    private long dropped;
    private long lastWarnedMillis;

    Replies(Core core) {
        this.core = core;
    }

    long dropped() {
        return dropped;
    }

    /** Throws the refusal, unless it only says that a reply has come too late (PSN-9). */
    void requireLate(boolean reply, Target target, BrokerException refusal, Call call) {
        if (!reply || !GONE.contains(refusal.number())) {
            throw refusal;
        }
        if (target instanceof Target.ToDialogs dialogs) {
            Endpoint endpoint = core.state.endpoints.get(dialogs.handles().get(0));
            if (endpoint != null && core.state.isEnding(endpoint)) {
                throw refusal;
            }
        }
        core.access.requireAny(call.database());
    }

    void stageLate(Payload payload, Call call) {
        core.staging.stage(
                call.transaction(),
                new Operation.Enqueue(DeadLetters.groupOf(call.database(), LATE), payload, PRIORITY));
    }

    void keepLate(String database, Payload payload) {
        keep(database, LATE, payload);
    }

    /** Moves the replies that have waited past this time, and returns when the next one came; or {@code NEVER}. */
    long keepUnread(Endpoint initiator, long beforeMillis) {
        Lane lane = initiator.lane;
        for (Row row = lane.first(Shelf.READY);
                row != null && lane.group.owner == null;
                row = lane.first(Shelf.READY)) {
            // A reader of the whole queue will come to it, however far behind that is.
            long sinceMillis =
                    Math.max(Math.max(row.timeMillis(), row.payload().dueAtMillis()), lane.group.queue.lastSweptMillis);
            if (sinceMillis > beforeMillis) {
                return sinceMillis;
            }
            keep(initiator.info.database(), UNREAD, row.payload());
            core.emit(new Change.RowRemoved(lane.id, Shelf.READY, row.order()));
        }
        return lane.size(Shelf.READY) == 0 ? Alarms.NEVER : core.nowMillis;
    }

    private void keep(String database, String reason, Payload payload) {
        if (core.state.catalog.database(database) == null) {
            return;
        }
        Lane lane = core.deadLetters.keepTogether(database, reason, payload);
        Account account = requireNonNull(lane.account);
        // Two for one while it is short of room, so that it gives some back.
        boolean large =
                account.heapBytes / 4 > core.shares.freeBytes() || account.diskBytes / 4 > core.host.freeDiskBytes();
        for (int left = large ? 2 : lane.size(Shelf.READY) - MAX_KEPT; left > 0 && lane.size(Shelf.READY) > 1; left--) {
            Row oldest = lane.firstUnclaimed(Shelf.READY);
            if (oldest != null) {
                core.emit(new Change.RowRemoved(lane.id, Shelf.READY, oldest.order()));
                dropped++;
                warnOfDrop(database);
            }
        }
    }

    private void warnOfDrop(String database) {
        if (core.nowMillis - lastWarnedMillis >= WARNING_MILLIS) {
            lastWarnedMillis = core.nowMillis;
            core.host.warn("Queue " + BuiltIns.DEAD_LETTERS + " in database '" + database
                    + "' has no room for more replies that nobody read, and drops the oldest: " + dropped
                    + " so far. Receive replies, or have the consumer send none.");
        }
    }
}
