package io.parley.engine.dialog;

import static java.util.Objects.requireNonNull;

import io.parley.engine.capacity.Shares;
import io.parley.engine.group.Replies;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.log.Progress;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.table.Weights;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.link.Frame;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Retires managed dialogs, which are those that the brokers open for a key or a sender. An idle initiator asks to
 * retire. The target agrees if it is idle too and has consumed everything. If their message counts still match, each
 * sends an EndDialog that closes only its own direction. So the key's next dialog cannot overtake this one, and a late
 * reply is still delivered.
 */
public final class Retirement {
    /** How soon to ask again once an application has ended the dialog. */
    private static final long CLOSING_RETRY_MILLIS = 4000;

    /** The longest that an idle dialog is kept, by level of pressure: how much of the remaining heap dialogs take. */
    private static final long[] PATIENCE_MILLIS = {Long.MAX_VALUE, 30_000, 5000, 1000};
    /** However short idleTimeout is, a sender has this long to come for its reply. */
    private static final long MIN_REPLY_MILLIS = 5 * 60_000;

    private static final long CALM_MILLIS = 10_000;
    private static final int SWEEP_PER_TURN = 4096;

    private final EngineSettings settings;
    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final Recorder recorder;
    private final Agenda agenda;
    private final Shares shares;
    private final Lifecycle lifecycle;
    private final Signals signals;
    private final Replies replies;
    private final ArrayDeque<Endpoint> unswept = new ArrayDeque<>();
    private Alarms.@Nullable Alarm sweep;

    private int pressure;
    private long pressedMillis;

    public Retirement(
            EngineSettings settings,
            State state,
            Turn turn,
            Alarms alarms,
            Recorder recorder,
            Agenda agenda,
            Shares shares,
            Lifecycle lifecycle,
            Signals signals,
            Replies replies) {
        this.settings = settings;
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.recorder = recorder;
        this.agenda = agenda;
        this.shares = shares;
        this.lifecycle = lifecycle;
        this.signals = signals;
        this.replies = replies;
    }

    /** Whether dialogs take so much of the heap that the idle and the closed ones must go early (LIM-2). */
    public boolean isPressed() {
        return pressure > 0;
    }

    /** Looks at every dialog again when the pressure has risen. */
    public void tendPressure() {
        long dialogBytes = state.endpoints.unpacked().size() * Weights.sideOf(null) + state.packed.estimateBytes();
        long freeBytes = shares.freeBytes();
        int level = dialogBytes == 0 || freeBytes >= 2 * dialogBytes
                ? 0
                : freeBytes >= dialogBytes ? 1 : freeBytes >= dialogBytes / 2 ? 2 : 3;
        if (level > pressure) {
            unswept.clear();
            unswept.addAll(state.endpoints.unpacked());
            state.packed.touch(terms -> terms.managed() || terms.state() == DialogState.CLOSED);
            sweep = sweep == null ? alarms.create(this::sweep) : sweep;
            sweep.ringBy(turn.nowMillis);
        }
        if (level >= pressure || turn.nowMillis - pressedMillis > CALM_MILLIS) {
            pressure = level;
            pressedMillis = turn.nowMillis;
        }
    }

    private void sweep() {
        for (int i = 0; i < SWEEP_PER_TURN && !unswept.isEmpty(); i++) {
            agenda.touch(unswept.remove());
        }
        if (!unswept.isEmpty()) {
            requireNonNull(sweep).ringBy(turn.nowMillis + 1);
        }
    }

    public void close(Endpoint endpoint) {
        if (endpoint.state() == DialogState.ERROR) {
            lifecycle.dismiss(endpoint);
        } else if (!endpoint.progress.has(Progress.CLOSING)) {
            recorder.emit(endpoint, endpoint.progress.withFlag(Progress.CLOSING));
            endpoint.askMillis = 0;
        }
    }

    /** Takes the dialog's next step towards retirement if it is due, and returns when to look again. */
    public long tend(Endpoint endpoint) {
        if (endpoint.activeMillis == 0) {
            // A restart forgets when it was last used.
            endpoint.activeMillis = turn.nowMillis;
        }
        // One service's backlog must not make another service's dialogs retire early.
        boolean large = requireNonNull(endpoint.subqueue.account).heapBytes > shares.freeBytes() / 4;
        long allowedMillis = PATIENCE_MILLIS[large ? pressure : Math.min(pressure, 1)];
        long patienceMillis = Math.min(settings.idleMillis(), allowedMillis);
        if (endpoint.subqueue.size(RowKind.READY) > 0 && endpoint.info.service().equals(BuiltIns.CLIENT_SERVICE)) {
            long waitMillis = Math.max(Math.min(MIN_REPLY_MILLIS, allowedMillis), patienceMillis);
            long sinceMillis = turn.nowMillis - turn.startedMillis < waitMillis
                    ? turn.startedMillis
                    : replies.keepUnread(endpoint, turn.nowMillis - waitMillis);
            if (sinceMillis != Alarms.NEVER) {
                return sinceMillis + waitMillis;
            }
        }
        if (endpoint.state() == DialogState.CLOSED || !isDrained(endpoint)) {
            return Alarms.NEVER;
        }
        // Only a target knows when its last message was received, which may still get a reply.
        if (patienceMillis < settings.idleMillis()
                && endpoint.state() == DialogState.CONVERSING
                && !endpoint.progress.has(Progress.CLOSING)
                && !(endpoint.info.initiator() && state.instance.equals(endpoint.info.farInstance()))) {
            if (endpoint.activeMillis + patienceMillis > turn.nowMillis) {
                return endpoint.activeMillis + patienceMillis;
            }
            Endpoint far = state.conversations.get(endpoint.addressee().far());
            if (!endpoint.subqueue.group.waiters.isEmpty() || (far != null && !far.subqueue.group.waiters.isEmpty())) {
                // Somebody is waiting for a reply.
                return Math.min(retire(endpoint), turn.nowMillis + patienceMillis);
            }
            close(endpoint);
        }
        return retire(endpoint);
    }

    private long retire(Endpoint endpoint) {
        DialogState state = endpoint.state();
        boolean closing = endpoint.progress.has(Progress.CLOSING);
        if (state == DialogState.DISCONNECTED_INBOUND) {
            lifecycle.append(endpoint, Lifecycle.END_DIALOG, DialogState.DISCONNECTED_OUTBOUND);
        } else if (state == DialogState.ERROR || endpoint.progress.has(Progress.FAR_ENDED)) {
            // Whoever has just read the Error may still want to end the dialog.
            long dueMillis = state == DialogState.ERROR ? readyMillis(endpoint) : 0;
            if (dueMillis > turn.nowMillis) {
                return dueMillis;
            }
            lifecycle.close(endpoint);
        } else if (state == DialogState.CONVERSING) {
            // A target asks much later, and only to find out whether its initiator has been removed.
            long patienceMillis = closing || endpoint.info.initiator() ? 0 : 4 * settings.idleMillis();
            long dueMillis = Math.max(endpoint.askMillis, readyMillis(endpoint) + patienceMillis);
            if (dueMillis > turn.nowMillis) {
                return dueMillis;
            }
            endpoint.askMillis = turn.nowMillis + (closing ? CLOSING_RETRY_MILLIS : Math.max(1, settings.idleMillis()));
            signals.tell(endpoint, quiet(endpoint));
            return endpoint.askMillis;
        }
        return Alarms.NEVER;
    }

    /** The far side is ready to retire. Returns a target's agreement. */
    public @Nullable Frame farIsQuiet(Endpoint endpoint, Frame.Quiet far) {
        if (!endpoint.info.managed() || endpoint.state() != DialogState.CONVERSING) {
            return null;
        }
        if (far.closing()) {
            close(endpoint);
        }
        Progress progress = endpoint.progress;
        if (!isDrained(endpoint)
                || readyMillis(endpoint) > turn.nowMillis
                || far.sent() != progress.received()
                || far.received() != progress.sent()) {
            return null;
        }
        if (endpoint.info.initiator()) {
            lifecycle.append(endpoint, Lifecycle.END_DIALOG, DialogState.DISCONNECTED_OUTBOUND);
            return null;
        }
        return quiet(endpoint);
    }

    private long readyMillis(Endpoint endpoint) {
        return endpoint.progress.has(Progress.CLOSING) ? 0 : endpoint.activeMillis + settings.idleMillis();
    }

    public boolean isDrained(Endpoint endpoint) {
        return !endpoint.subqueue.hasUnread()
                && endpoint.subqueue.size(RowKind.OUTBOUND) == 0
                && endpoint.progress.timerAtMillis() == 0
                && endpoint.stagedTimers == 0
                && !state.isEnding(endpoint)
                && (endpoint.state() == DialogState.ERROR
                        || endpoint.state().isEnded()
                        || !state.hasPendingSends(endpoint));
    }

    private static Frame quiet(Endpoint endpoint) {
        Progress progress = endpoint.progress;
        return new Frame.Quiet(
                endpoint.addressee().far(), progress.sent(), progress.received(), progress.has(Progress.CLOSING));
    }
}
