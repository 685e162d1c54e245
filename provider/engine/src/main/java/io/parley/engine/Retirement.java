package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.link.Frame;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Retires keyed and implicit dialogs. An idle initiator asks; a target that has consumed everything and is idle too
 * agrees; if their counts still match, each sends an EndDialog that only closes its own direction. The key's next
 * dialog therefore starts behind everything on this one, and a late reply is still delivered.
 */
final class Retirement {
    /** How soon to ask again once an application has ended the dialog. */
    private static final long CLOSING_RETRY_MILLIS = 4000;

    /** How long idle dialogs are kept, at most, as they take more of what heap is left. */
    private static final long[] PATIENCE_MILLIS = {Long.MAX_VALUE, 30_000, 5000, 1000};
    /** However short idleTimeout is, a sender has this long to come for its reply. */
    private static final long MIN_REPLY_MILLIS = 5 * 60_000;

    private static final long CALM_MILLIS = 10_000;
    private static final int SWEEP_PER_TURN = 4096;

    private final Core core;
    private final ArrayDeque<Endpoint> unswept = new ArrayDeque<>();
    private Alarms.@Nullable Alarm sweep;

    private int pressure;
    private long pressedMillis;

    Retirement(Core core) {
        this.core = core;
    }

    /** Whether dialogs take so much of the heap that the idle and the closed ones must go early (LIM-2). */
    boolean isPressed() {
        return pressure > 0;
    }

    /** Looks at every dialog again when the pressure has risen. */
    void tendPressure() {
        long dialogBytes = core.state.endpoints.size() * Weights.sideOf(null);
        long freeBytes = core.shares.freeBytes();
        int level = dialogBytes == 0 || freeBytes >= 2 * dialogBytes
                ? 0
                : freeBytes >= dialogBytes ? 1 : freeBytes >= dialogBytes / 2 ? 2 : 3;
        if (level > pressure) {
            unswept.clear();
            unswept.addAll(core.state.endpoints.values());
            sweep = sweep == null ? core.alarms.create(this::sweep) : sweep;
            sweep.ringBy(core.nowMillis);
        }
        if (level >= pressure || core.nowMillis - pressedMillis > CALM_MILLIS) {
            pressure = level;
            pressedMillis = core.nowMillis;
        }
    }

    private void sweep() {
        for (int i = 0; i < SWEEP_PER_TURN && !unswept.isEmpty(); i++) {
            core.agenda.touch(unswept.remove());
        }
        if (!unswept.isEmpty()) {
            requireNonNull(sweep).ringBy(core.nowMillis + 1);
        }
    }

    void used(Endpoint endpoint) {
        endpoint.activeMillis = core.nowMillis;
        endpoint.askMillis = 0;
    }

    void close(Endpoint endpoint) {
        if (endpoint.state() == DialogState.ERROR) {
            core.lifecycle.dismiss(endpoint);
        } else if (!endpoint.progress.has(Progress.CLOSING)) {
            core.emit(endpoint, endpoint.progress.withFlag(Progress.CLOSING));
            endpoint.askMillis = 0;
        }
    }

    /** Takes the next step if it is due, and says when to look again. */
    long tend(Endpoint endpoint) {
        if (endpoint.activeMillis == 0) {
            // A restart forgets when it was last used.
            endpoint.activeMillis = core.nowMillis;
        }
        // One service's backlog must not hurry another's dialogs.
        boolean large = requireNonNull(endpoint.lane.account).heapBytes > core.shares.freeBytes() / 4;
        long allowedMillis = PATIENCE_MILLIS[large ? pressure : Math.min(pressure, 1)];
        long patienceMillis = Math.min(core.settings.idleMillis(), allowedMillis);
        if (endpoint.lane.size(Shelf.READY) > 0 && endpoint.info.service().equals(BuiltIns.CLIENT_SERVICE)) {
            long waitMillis = Math.max(Math.min(MIN_REPLY_MILLIS, allowedMillis), patienceMillis);
            long sinceMillis = core.nowMillis - core.startedMillis < waitMillis
                    ? core.startedMillis
                    : core.replies.keepUnread(endpoint, core.nowMillis - waitMillis);
            if (sinceMillis != Alarms.NEVER) {
                return sinceMillis + waitMillis;
            }
        }
        if (endpoint.state() == DialogState.CLOSED || !isDrained(endpoint)) {
            return Alarms.NEVER;
        }
        // Only a target knows when its last message was received, which may still get a reply.
        if (patienceMillis < core.settings.idleMillis()
                && endpoint.state() == DialogState.CONVERSING
                && !endpoint.progress.has(Progress.CLOSING)
                && !(endpoint.info.initiator() && core.state.instance.equals(endpoint.info.farInstance()))) {
            if (endpoint.activeMillis + patienceMillis > core.nowMillis) {
                return endpoint.activeMillis + patienceMillis;
            }
            Endpoint far = core.state.conversations.get(endpoint.addressee().far());
            if (!endpoint.lane.group.waiters.isEmpty() || (far != null && !far.lane.group.waiters.isEmpty())) {
                // Somebody is waiting for a reply.
                return Math.min(retire(endpoint), core.nowMillis + patienceMillis);
            }
            close(endpoint);
        }
        return retire(endpoint);
    }

    private long retire(Endpoint endpoint) {
        DialogState state = endpoint.state();
        boolean closing = endpoint.progress.has(Progress.CLOSING);
        if (state == DialogState.DISCONNECTED_INBOUND) {
            core.lifecycle.append(endpoint, Lifecycle.END_DIALOG, DialogState.DISCONNECTED_OUTBOUND);
        } else if (state == DialogState.ERROR || endpoint.progress.has(Progress.FAR_ENDED)) {
            // Whoever has just read the Error may still want to end the dialog.
            long dueMillis = state == DialogState.ERROR ? readyMillis(endpoint) : 0;
            if (dueMillis > core.nowMillis) {
                return dueMillis;
            }
            core.lifecycle.close(endpoint);
        } else if (state == DialogState.CONVERSING) {
            // A target asks much later, and only to find out whether its initiator has been removed.
            long patienceMillis = closing || endpoint.info.initiator() ? 0 : 4 * core.settings.idleMillis();
            long dueMillis = Math.max(endpoint.askMillis, readyMillis(endpoint) + patienceMillis);
            if (dueMillis > core.nowMillis) {
                return dueMillis;
            }
            endpoint.askMillis =
                    core.nowMillis + (closing ? CLOSING_RETRY_MILLIS : Math.max(1, core.settings.idleMillis()));
            core.transmitter.tell(endpoint, quiet(endpoint));
            return endpoint.askMillis;
        }
        return Alarms.NEVER;
    }

    /** The far side is ready to retire. Returns a target's agreement. */
    @Nullable
    Frame farIsQuiet(Endpoint endpoint, Frame.Quiet far) {
        if (!endpoint.info.managed() || endpoint.state() != DialogState.CONVERSING) {
            return null;
        }
        if (far.closing()) {
            close(endpoint);
        }
        Progress progress = endpoint.progress;
        if (!isDrained(endpoint)
                || readyMillis(endpoint) > core.nowMillis
                || far.sent() != progress.received()
                || far.received() != progress.sent()) {
            return null;
        }
        if (endpoint.info.initiator()) {
            core.lifecycle.append(endpoint, Lifecycle.END_DIALOG, DialogState.DISCONNECTED_OUTBOUND);
            return null;
        }
        return quiet(endpoint);
    }

    private long readyMillis(Endpoint endpoint) {
        return endpoint.progress.has(Progress.CLOSING) ? 0 : endpoint.activeMillis + core.settings.idleMillis();
    }

    boolean isDrained(Endpoint endpoint) {
        return !endpoint.lane.hasUnread()
                && endpoint.lane.size(Shelf.OUTBOUND) == 0
                && endpoint.progress.timerAtMillis() == 0
                && endpoint.stagedTimers == 0
                && !core.state.isEnding(endpoint)
                && (endpoint.state() == DialogState.ERROR
                        || endpoint.state().isEnded()
                        || !core.state.hasPendingSends(endpoint));
    }

    private static Frame quiet(Endpoint endpoint) {
        Progress progress = endpoint.progress;
        return new Frame.Quiet(
                endpoint.addressee().far(), progress.sent(), progress.received(), progress.has(Progress.CLOSING));
    }
}
