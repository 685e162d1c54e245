package io.parley.engine.group;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.capacity.Shares;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Call;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.table.UsageAccount;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.Set;

/** Replies that nobody will read become dead letters, so that they neither fail their consumer nor keep dialogs open. */
public final class Replies {
    /** The most replies that a database keeps for each reason: unread, or too late. */
    private static final int MAX_KEPT = 100_000;

    private static final String LATE = "It was a reply, and its dialog or temporary destination had gone.";
    private static final String UNREAD = "It was a reply that nobody received from " + BuiltIns.CLIENT_QUEUE
            + ". Receive replies, or have the consumer send none.";
    private static final Set<Integer> GONE =
            Set.of(Errors.HANDLE_NOT_FOUND, Errors.STATE_FORBIDS_SEND, Errors.OBJECT_NOT_FOUND);
    private static final long WARNING_MILLIS = 60_000;

    private final Host host;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Access access;
    private final Shares shares;
    private final DeadLetters deadLetters;
    private final Staging staging;
    private long dropped;
    private long lastWarnedMillis;

    public Replies(
            Host host,
            State state,
            Turn turn,
            Recorder recorder,
            Access access,
            Shares shares,
            DeadLetters deadLetters,
            Staging staging) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.access = access;
        this.shares = shares;
        this.deadLetters = deadLetters;
        this.staging = staging;
    }

    public long dropped() {
        return dropped;
    }

    /** Throws the refusal of a send, unless the send is a reply whose destination has gone (PSN-9). */
    public void requireLate(boolean reply, Target target, BrokerException refusal, Call call) {
        if (!reply || !GONE.contains(refusal.number())) {
            throw refusal;
        }
        if (target instanceof Target.ToDialogs dialogs) {
            Endpoint endpoint = state.endpoints.get(dialogs.handles().get(0));
            if (endpoint != null && state.isEnding(endpoint)) {
                throw refusal;
            }
        }
        access.requireAny(call.database());
    }

    public void stageLate(Payload payload, Call call) {
        staging.stage(
                call.transaction(),
                new Operation.Enqueue(DeadLetters.groupOf(call.database(), LATE, null), payload, DeadLetters.PRIORITY));
    }

    public void keepLate(String database, Payload payload) {
        keep(database, LATE, payload);
    }

    /**
     * Makes dead letters of the replies that have been unread since before this time. Returns since when the next one
     * has waited, or {@code NEVER} if none is left.
     */
    public long keepUnread(Endpoint initiator, long beforeMillis) {
        Subqueue subqueue = initiator.subqueue;
        for (Row row = subqueue.first(RowKind.READY);
                row != null && subqueue.group.owner == null;
                row = subqueue.first(RowKind.READY)) {
            // While somebody reads the whole queue, the reply is not abandoned, however far behind that reader is.
            long sinceMillis = Math.max(
                    Math.max(row.timeMillis(), row.payload().dueAtMillis()), subqueue.group.queue.lastReadAllMillis);
            if (sinceMillis > beforeMillis) {
                return sinceMillis;
            }
            keep(initiator.info.database(), UNREAD, row.payload());
            recorder.emit(new Change.RowRemoved(subqueue.id, RowKind.READY, row.order()));
        }
        return subqueue.size(RowKind.READY) == 0 ? Alarms.NEVER : turn.nowMillis;
    }

    private void keep(String database, String reason, Payload payload) {
        if (state.catalog.database(database) == null) {
            return;
        }
        Subqueue subqueue = deadLetters.keepTogether(database, reason, null, payload);
        UsageAccount account = requireNonNull(subqueue.account);
        // While room is short, drop two old letters for each new one, so that room is given back.
        boolean large = account.heapBytes / 4 > shares.freeBytes() || account.diskBytes / 4 > host.freeDiskBytes();
        for (int left = large ? 2 : subqueue.size(RowKind.READY) - MAX_KEPT;
                left > 0 && subqueue.size(RowKind.READY) > 1;
                left--) {
            Row oldest = subqueue.firstUnclaimed(RowKind.READY);
            if (oldest != null) {
                recorder.emit(new Change.RowRemoved(subqueue.id, RowKind.READY, oldest.order()));
                dropped++;
                warnOfDrop(database);
            }
        }
    }

    private void warnOfDrop(String database) {
        if (turn.nowMillis - lastWarnedMillis >= WARNING_MILLIS) {
            lastWarnedMillis = turn.nowMillis;
            host.warn("Queue " + BuiltIns.DEAD_LETTERS + " in database '" + database
                    + "' has no room for more replies that nobody read, and drops the oldest: " + dropped
                    + " so far. Receive replies, or have the consumer send none.");
        }
    }
}
