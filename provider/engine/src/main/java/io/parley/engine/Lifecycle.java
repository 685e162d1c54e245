package io.parley.engine;

import static java.util.Objects.requireNonNullElse;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Definition;
import io.parley.engine.link.Frame;
import io.parley.engine.log.Change;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The endpoint state machine (DLG-7): ends, errors, timers, expiry and the purge of closed targets. */
final class Lifecycle {
    static final Payload END_DIALOG = new Payload(0, 0, BuiltIns.END_DIALOG);

    private static final Payload TIMER = new Payload(0, 0, BuiltIns.DIALOG_TIMER);
    private static final long TIMER_SEQUENCE = -2;
    private static final long ERROR_SEQUENCE = -1;
    private static final List<Shelf> QUEUED =
            List.of(Shelf.READY, Shelf.TIMER, Shelf.ERROR, Shelf.EARLY, Shelf.RETAINED, Shelf.SENT);
    private static final ErrorBody EXPIRED =
            new ErrorBody(-Errors.LIFETIME_OVER, "The dialog has exceeded its LIFETIME.");

    private final Core core;

    Lifecycle(Core core) {
        this.core = core;
    }

    /** Gives a message the next number and puts it in the transmission queue. */
    void append(Endpoint endpoint, Payload payload, DialogState next) {
        Progress progress = endpoint.progress;
        if (endpoint.lane.size(Shelf.OUTBOUND) == 0) {
            // So that the dialogs of one transaction deliver in the order in which they first sent.
            core.agenda.putLast(endpoint);
        }
        core.addRow(endpoint, Shelf.OUTBOUND, payload, progress.sent());
        core.emit(endpoint, progress.withState(next).withSequences(progress.sent() + 1, progress.received()));
        if (payload.type().equals(BuiltIns.ERROR)) {
            // It replaces the rows that were in flight or delayed, and nothing delays an Error.
            core.transmitter.retry(endpoint);
        }
    }

    /** END CONVERSATION (DLG-10, DLG-11). */
    void end(Endpoint endpoint, @Nullable ErrorBody error, boolean cleanup) {
        core.trace.conversation(
                cleanup
                        ? "END CONVERSATION WITH CLEANUP"
                        : error == null ? "END CONVERSATION" : "END CONVERSATION WITH ERROR",
                endpoint);
        DialogState state = endpoint.state();
        if (cleanup || state == DialogState.STARTED_OUTBOUND) {
            core.emit(new Change.EndpointDeleted(endpoint.handle()));
            return;
        }
        if (endpoint.info.managed() && error != null) {
            // Its senders never chose to share a dialog, so one message's failure must not lose the others.
            core.deadLetters.keepAll(endpoint, Shelf.READY, endedWith(error));
            core.deadLetters.keepAll(endpoint, Shelf.OUTBOUND, endedWith(error));
            core.emit(endpoint, endpoint.progress.withFlag(Progress.FAR_ENDED));
        }
        if (state == DialogState.CLOSED) {
            return;
        }
        clearQueue(endpoint);
        if (state == DialogState.ERROR && owesError(endpoint)) {
            core.emit(endpoint, endpoint.progress.withState(DialogState.DISCONNECTED_OUTBOUND));
        } else if (state == DialogState.ERROR
                || (state == DialogState.DISCONNECTED_INBOUND && !endpoint.info.managed())) {
            if (error != null && state == DialogState.DISCONNECTED_INBOUND) {
                core.deadLetters.keep(
                        endpoint, endedWith(error) + " The far side had already gone.", core.store(error));
            }
            close(endpoint);
        } else if (error != null) {
            core.clear(endpoint.lane, Shelf.OUTBOUND);
            append(endpoint, core.store(error), DialogState.DISCONNECTED_OUTBOUND);
        } else if (state != DialogState.DISCONNECTED_OUTBOUND) {
            append(endpoint, END_DIALOG, DialogState.DISCONNECTED_OUTBOUND);
        }
    }

    /** Ends a dialog for a consumer that does not read system messages, and keeps what that would lose. */
    void dismiss(Endpoint endpoint) {
        boolean failed = endpoint.state() == DialogState.ERROR;
        if (failed || endpoint.state() == DialogState.DISCONNECTED_INBOUND) {
            String why = failed ? failedWith(endpoint.progress.failure()) : "was ended by the far side.";
            core.deadLetters.keepAll(endpoint, Shelf.ERROR, why);
            core.deadLetters.keepAll(endpoint, Shelf.READY, why);
            if (!owesError(endpoint)) {
                core.deadLetters.keepAll(endpoint, Shelf.OUTBOUND, why);
            }
            end(endpoint, null, false);
        } else {
            // The Error reached a managed dialog that was already retiring, or nothing is left to answer.
            core.deadLetters.keepAll(endpoint, Shelf.ERROR, failedWith(null));
        }
    }

    /** A broker error, raised here or reported by the far broker. */
    void raise(Endpoint endpoint, ErrorBody error) {
        boolean harmless = error.code() == -Errors.FAR_ENDPOINT_GONE || error.code() == -Errors.LIFETIME_OVER;
        if (harmless && endpoint.state() == DialogState.DISCONNECTED_OUTBOUND && !owesMessages(endpoint)) {
            core.clear(endpoint.lane, Shelf.OUTBOUND);
            farEnded(endpoint);
        } else {
            raise(endpoint, () -> core.store(error), error);
        }
    }

    /** @param cause what the Error says, if the engine knows; the far side's new messages are answered with it */
    void raise(Endpoint endpoint, Supplier<Payload> error, @Nullable ErrorBody cause) {
        DialogState state = endpoint.state();
        if (state == DialogState.ERROR || state == DialogState.CLOSED) {
            return;
        }
        String why = failedWith(cause);
        boolean ended = state == DialogState.DISCONNECTED_OUTBOUND;
        if (ended && endpoint.progress.has(Progress.FAR_ENDED) && endpoint.lane.size(Shelf.OUTBOUND) == 0) {
            return;
        }
        if (ended || (endpoint.info.managed() && endpoint.info.service().equals(BuiltIns.CLIENT_SERVICE))) {
            core.deadLetters.keep(endpoint, why, error.get());
        } else {
            core.addRow(endpoint, Shelf.ERROR, error.get(), ERROR_SEQUENCE);
        }
        if (ended || endpoint.info.managed()) {
            core.deadLetters.keepAll(endpoint, Shelf.OUTBOUND, why);
        }
        core.clear(endpoint.lane, Shelf.EARLY);
        if (ended) {
            farEnded(endpoint);
        } else {
            Progress failed = endpoint.progress.withState(DialogState.ERROR);
            core.emit(endpoint, cause == null ? failed : failed.withFailure(cause));
        }
    }

    /** Errors a live dialog on both sides. The far side's Error is stored and retried, since it may never send again. */
    void breakOff(Endpoint endpoint, ErrorBody near, ErrorBody far) {
        DialogState state = endpoint.state();
        if (state != DialogState.ERROR && !state.isEnded()) {
            core.trace.failed("Terminate Dialog", endpoint, near);
            raise(endpoint, near);
            if (state == DialogState.CONVERSING || state == DialogState.STARTED_INBOUND) {
                core.deadLetters.keepAll(endpoint, Shelf.OUTBOUND, failedWith(near));
                append(endpoint, core.store(far), DialogState.ERROR);
            }
        }
    }

    /** Gives up a dialog whose two sides no longer agree on what has happened, and tells the far side nothing. */
    void abandon(Endpoint endpoint, ErrorBody error) {
        raise(endpoint, error);
        if (!endpoint.deleted) {
            if (owesError(endpoint)) {
                core.clear(endpoint.lane, Shelf.OUTBOUND);
            }
            core.emit(
                    endpoint, endpoint.progress.withPurge(endpoint.progress.purgeAtMillis(), Progress.SETTLED_LOCALLY));
        }
    }

    /** An endpoint that has ended learns that its far side has too. */
    void farEnded(Endpoint endpoint) {
        if (endpoint.info.managed()) {
            core.emit(endpoint, endpoint.progress.withFlag(Progress.FAR_ENDED));
        } else {
            core.deadLetters.keepAll(
                    endpoint, Shelf.OUTBOUND, "was ended on both sides before this message was acknowledged.");
            close(endpoint);
        }
    }

    /** DLG-16. An initiator lingers only if its acknowledgements may have been lost on a link. */
    void close(Endpoint endpoint) {
        boolean initiator = endpoint.info.initiator();
        if (initiator
                && (endpoint.progress.received() == 0 || core.state.instance.equals(endpoint.info.farInstance()))) {
            core.emit(new Change.EndpointDeleted(endpoint.handle()));
        } else {
            clearQueue(endpoint);
            core.clear(endpoint.lane, Shelf.OUTBOUND);
            Progress closed = endpoint.progress.withState(DialogState.CLOSED);
            long purgeAtMillis = core.nowMillis
                    + (initiator
                            ? 0
                            : Math.max(
                                    core.settings.closedRetentionMillis(),
                                    endpoint.info.secret() == null ? 0 : Challenges.LIFE_MILLIS));
            core.emit(endpoint, closed.withPurge(purgeAtMillis, closed.settledStamp()));
            endpoint.askMillis = 0;
        }
    }

    /** Does whatever is due for an endpoint, and sets its alarm for what is not. */
    void tend(Endpoint endpoint) {
        if (endpoint.provisional) {
            return;
        }
        core.deadlines.tend(endpoint.lane);
        core.notifications.tend(endpoint);
        core.dynamicRouting.tend(endpoint);
        long nextMillis = Alarms.NEVER;
        if (!endpoint.deleted) {
            nextMillis = endpoint.state() == DialogState.CLOSED
                    ? purge(endpoint)
                    : Math.min(fire(endpoint), expire(endpoint));
        }
        nextMillis = Math.min(nextMillis, core.transmitter.pump(endpoint));
        if (!endpoint.deleted && endpoint.info.managed()) {
            nextMillis = Math.min(nextMillis, core.retirement.tend(endpoint));
        }
        if (endpoint.deleted) {
            if (endpoint.alarm != null) {
                endpoint.alarm.cancel();
            }
            return;
        }
        if (endpoint.alarm == null) {
            endpoint.alarm = core.alarms.create(() -> core.agenda.touch(endpoint));
        }
        endpoint.alarm.ringBy(nextMillis);
    }

    private long fire(Endpoint endpoint) {
        long atMillis = endpoint.progress.timerAtMillis();
        if (atMillis == 0 || endpoint.stagedTimers > 0 || core.state.isEnding(endpoint)) {
            return Alarms.NEVER;
        }
        if (atMillis > core.nowMillis) {
            return atMillis;
        }
        Definition.Queue queue = core.state.queueOf(endpoint.lane.group);
        if (queue != null && queue.enabled()) {
            core.addRow(endpoint, Shelf.TIMER, TIMER, TIMER_SEQUENCE);
            core.emit(endpoint, endpoint.progress.withTimer(0));
        } else {
            core.transmitter.awaitChange(endpoint);
        }
        return Alarms.NEVER;
    }

    private long expire(Endpoint endpoint) {
        long endMillis = core.deadlines.graceEnd(endpoint.info.expiresAtMillis(), endpoint.info.expiresAtMillis());
        if (endMillis > core.nowMillis) {
            return endMillis;
        }
        boolean over = endpoint.state() == DialogState.ERROR
                || (endpoint.progress.has(Progress.FAR_ENDED) && endpoint.lane.size(Shelf.OUTBOUND) == 0);
        if (!over && !core.state.hasPlaces(endpoint.info.line())) {
            core.trace.failed("Broker Initiated Error", endpoint, EXPIRED);
            raise(endpoint, EXPIRED);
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
            if (endpoint.askMillis <= core.nowMillis) {
                endpoint.askMillis = core.nowMillis + Transmitter.MAX_RETRY_MILLIS;
                core.transmitter.tell(
                        endpoint, new Frame.Closed(endpoint.addressee().far(), core.state.stamp));
            }
            return endpoint.askMillis;
        }
        if (progress.purgeAtMillis() > core.nowMillis
                && !(core.retirement.isPressed() && endpoint.info.secret() == null)) {
            return progress.purgeAtMillis();
        }
        UUID far = requireNonNullElse(endpoint.info.peer(), core.state.instance);
        if (!endpoint.info.initiator() && progress.settledStamp() > core.state.floors.getOrDefault(far, 0L)) {
            core.emit(new Change.FloorRaised(far, progress.settledStamp()));
        }
        core.emit(new Change.EndpointDeleted(endpoint.handle()));
        return Alarms.NEVER;
    }

    private void clearQueue(Endpoint endpoint) {
        QUEUED.forEach(shelf -> core.clear(endpoint.lane, shelf));
        if (endpoint.progress.timerAtMillis() != 0) {
            core.emit(endpoint, endpoint.progress.withTimer(0));
        }
    }

    /** Whether the far side has yet to acknowledge an Error, which is then the first row. */
    static boolean owesError(Endpoint endpoint) {
        Row first = endpoint.lane.first(Shelf.OUTBOUND);
        return first != null && first.payload().type().equals(BuiltIns.ERROR);
    }

    private static boolean owesMessages(Endpoint endpoint) {
        Row first = endpoint.lane.first(Shelf.OUTBOUND);
        return first != null && !BuiltIns.isSystemType(first.payload().type());
    }

    private static String endedWith(ErrorBody error) {
        return "was ended with error " + error.code() + ": " + error.description();
    }

    private static String failedWith(@Nullable ErrorBody cause) {
        return cause == null
                ? "was ended with an error by the far side; its Error message says why."
                : "failed with error " + cause.code() + ": " + cause.description();
    }
}
