package io.parley.engine.transmission;

import static java.util.Objects.requireNonNullElse;

import io.parley.engine.access.Tracer;
import io.parley.engine.dialog.DynamicRouting;
import io.parley.engine.dialog.Lifecycle;
import io.parley.engine.dialog.Notifications;
import io.parley.engine.dialog.Retirement;
import io.parley.engine.dialog.Signals;
import io.parley.engine.group.Deadlines;
import io.parley.engine.link.Transmissions;
import io.parley.engine.log.Change;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Progress;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.error.Errors;
import io.parley.protocol.link.Frame;
import java.util.UUID;

/** Does what is due for an endpoint: its timer, its lifetime, its transmission and, once closed, its purge. */
public final class DialogTimers {

    private static final Payload TIMER = new Payload(0, 0, BuiltIns.DIALOG_TIMER);
    private static final long TIMER_SEQUENCE = -2;
    private static final ErrorBody EXPIRED =
            new ErrorBody(-Errors.LIFETIME_OVER, "The dialog has exceeded its LIFETIME.");

    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final Recorder recorder;
    private final Agenda agenda;
    private final Tracer trace;
    private final Transmissions transmissions;
    private final Lifecycle lifecycle;
    private final DynamicRouting dynamicRouting;
    private final Signals signals;
    private final Retirement retirement;
    private final Transmitter transmitter;
    private final Deadlines deadlines;
    private final Notifications notifications;

    public DialogTimers(
            State state,
            Turn turn,
            Alarms alarms,
            Recorder recorder,
            Agenda agenda,
            Tracer trace,
            Transmissions transmissions,
            Lifecycle lifecycle,
            DynamicRouting dynamicRouting,
            Signals signals,
            Retirement retirement,
            Transmitter transmitter,
            Deadlines deadlines,
            Notifications notifications) {
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.recorder = recorder;
        this.agenda = agenda;
        this.trace = trace;
        this.transmissions = transmissions;
        this.lifecycle = lifecycle;
        this.dynamicRouting = dynamicRouting;
        this.signals = signals;
        this.retirement = retirement;
        this.transmitter = transmitter;
        this.deadlines = deadlines;
        this.notifications = notifications;
    }

    /** Does whatever is due for an endpoint, and sets its alarm for what is not. */
    public void tend(Endpoint endpoint) {
        if (endpoint.provisional) {
            return;
        }
        deadlines.tend(endpoint.subqueue);
        notifications.tend(endpoint);
        dynamicRouting.tend(endpoint);
        long nextMillis = Alarms.NEVER;
        if (!endpoint.deleted) {
            nextMillis = endpoint.state() == DialogState.CLOSED
                    ? purge(endpoint)
                    : Math.min(fire(endpoint), expire(endpoint));
        }
        nextMillis = Math.min(nextMillis, transmitter.pump(endpoint));
        if (!endpoint.deleted && endpoint.info.managed()) {
            nextMillis = Math.min(nextMillis, retirement.tend(endpoint));
        }
        if (endpoint.deleted) {
            if (endpoint.alarm != null) {
                endpoint.alarm.cancel();
            }
            return;
        }
        if (endpoint.alarm == null) {
            endpoint.alarm = alarms.create(() -> agenda.touch(endpoint));
        }
        endpoint.alarm.ringBy(nextMillis);
    }

    private long fire(Endpoint endpoint) {
        long atMillis = endpoint.progress.timerAtMillis();
        if (atMillis == 0 || endpoint.stagedTimers > 0 || state.isEnding(endpoint)) {
            return Alarms.NEVER;
        }
        if (atMillis > turn.nowMillis) {
            return atMillis;
        }
        Definition.Queue queue = state.queueOf(endpoint.subqueue.group);
        if (queue != null && queue.enabled()) {
            recorder.addRow(endpoint, RowKind.TIMER, TIMER, TIMER_SEQUENCE);
            recorder.emit(endpoint, endpoint.progress.withTimer(0));
        } else {
            transmissions.awaitChange(endpoint);
        }
        return Alarms.NEVER;
    }

    private long expire(Endpoint endpoint) {
        long endMillis = deadlines.graceEnd(endpoint.info.expiresAtMillis(), endpoint.info.expiresAtMillis());
        if (endMillis > turn.nowMillis) {
            return endMillis;
        }
        boolean over = endpoint.state() == DialogState.ERROR
                || (endpoint.progress.has(Progress.FAR_ENDED) && endpoint.subqueue.size(RowKind.OUTBOUND) == 0);
        if (!over && !state.hasPlaces(endpoint.info.sendOrder())) {
            trace.failed("Broker Initiated Error", endpoint, EXPIRED);
            lifecycle.raise(endpoint, EXPIRED);
        }
        return Alarms.NEVER;
    }

    /**
     * A closed endpoint goes only once the far side has nothing left to retry. Until then a first message could come
     * again as a new dialog, and a later one be reported as undelivered.
     */
    private long purge(Endpoint endpoint) {
        Progress progress = endpoint.progress;
        if (progress.settledStamp() == 0) {
            if (endpoint.askMillis <= turn.nowMillis) {
                endpoint.askMillis = turn.nowMillis + Transmissions.MAX_RETRY_MILLIS;
                signals.tell(endpoint, new Frame.Closed(endpoint.addressee().far(), state.stamp));
            }
            return endpoint.askMillis;
        }
        if (progress.purgeAtMillis() > turn.nowMillis && !(retirement.isPressed() && endpoint.info.secret() == null)) {
            return progress.purgeAtMillis();
        }
        UUID far = requireNonNullElse(endpoint.info.peer(), state.instance);
        if (!endpoint.info.initiator() && progress.settledStamp() > state.floors.getOrDefault(far, 0L)) {
            recorder.emit(new Change.FloorRaised(far, progress.settledStamp()));
        }
        recorder.emit(new Change.EndpointDeleted(endpoint.handle()));
        return Alarms.NEVER;
    }
}
