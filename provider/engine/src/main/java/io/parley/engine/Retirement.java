package io.parley.engine;

import io.parley.engine.link.Frame;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
import org.jspecify.annotations.Nullable;

/**
 * Retires keyed and implicit dialogs. An idle initiator asks; a target that has consumed everything and is idle too
 * agrees; if their counts still match, each sends an EndDialog that only closes its own direction. The key's next
 * dialog therefore starts behind everything on this one, and a late reply is still delivered.
 */
final class Retirement {
    /** How soon to ask again once an application has ended the dialog. */
    private static final long CLOSING_RETRY_MILLIS = 4000;

    private final Core core;

    Retirement(Core core) {
        this.core = core;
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
        DialogState state = endpoint.state();
        if (state == DialogState.CLOSED || !isDrained(endpoint)) {
            return Alarms.NEVER;
        }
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
