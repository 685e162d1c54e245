package io.parley.engine.dialog;

import io.parley.engine.access.Tracer;
import io.parley.engine.capacity.BodyWriter;
import io.parley.engine.group.DeadLetters;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.link.Transmissions;
import io.parley.engine.log.Change;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.turn.Agenda;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Errors;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The endpoint state machine (DLG-7): ends and errors. */
public final class Lifecycle {
    static final Payload END_DIALOG = new Payload(0, 0, BuiltIns.END_DIALOG);
    private static final long ERROR_SEQUENCE = -1;
    private static final List<RowKind> QUEUED =
            List.of(RowKind.READY, RowKind.TIMER, RowKind.ERROR, RowKind.EARLY, RowKind.RETAINED, RowKind.SENT);

    private final EngineSettings settings;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Agenda agenda;
    private final Tracer trace;
    private final BodyWriter bodyWriter;
    private final DeadLetters deadLetters;
    private final Transmissions transmissions;

    public Lifecycle(
            EngineSettings settings,
            State state,
            Turn turn,
            Recorder recorder,
            Agenda agenda,
            Tracer trace,
            BodyWriter bodyWriter,
            DeadLetters deadLetters,
            Transmissions transmissions) {
        this.settings = settings;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.agenda = agenda;
        this.trace = trace;
        this.bodyWriter = bodyWriter;
        this.deadLetters = deadLetters;
        this.transmissions = transmissions;
    }

    /** Gives a message the next number and puts it in the transmission queue. */
    void append(Endpoint endpoint, Payload payload, DialogState next) {
        Progress progress = endpoint.progress;
        if (endpoint.subqueue.size(RowKind.OUTBOUND) == 0) {
            // So that the dialogs of one transaction deliver in the order in which they first sent.
            agenda.putLast(endpoint);
        }
        recorder.addRow(endpoint, RowKind.OUTBOUND, payload, progress.sent());
        recorder.emit(endpoint, progress.withState(next).withSequences(progress.sent() + 1, progress.received()));
        if (payload.type().equals(BuiltIns.ERROR)) {
            // It replaces the rows that were in flight or delayed, and nothing delays an Error.
            transmissions.retry(endpoint);
        }
    }

    /** END CONVERSATION (DLG-10, DLG-11). */
    public void end(Endpoint endpoint, @Nullable ErrorBody error, boolean cleanup) {
        trace.conversation(
                cleanup
                        ? "END CONVERSATION WITH CLEANUP"
                        : error == null ? "END CONVERSATION" : "END CONVERSATION WITH ERROR",
                endpoint);
        DialogState state = endpoint.state();
        if (cleanup || state == DialogState.STARTED_OUTBOUND) {
            recorder.emit(new Change.EndpointDeleted(endpoint.handle()));
            return;
        }
        if (endpoint.info.managed() && error != null) {
            // The senders on a managed dialog did not choose to share it, so one failure must not lose the other
            // messages.
            deadLetters.keepAll(endpoint, RowKind.READY, endedWith(error));
            deadLetters.keepAll(endpoint, RowKind.OUTBOUND, endedWith(error));
            recorder.emit(endpoint, endpoint.progress.withFlag(Progress.FAR_ENDED));
        }
        if (state == DialogState.CLOSED) {
            return;
        }
        clearQueue(endpoint);
        if (state == DialogState.ERROR && endpoint.owesError()) {
            recorder.emit(endpoint, endpoint.progress.withState(DialogState.DISCONNECTED_OUTBOUND));
        } else if (state == DialogState.ERROR
                || (state == DialogState.DISCONNECTED_INBOUND && !endpoint.info.managed())) {
            if (error != null && state == DialogState.DISCONNECTED_INBOUND) {
                deadLetters.keep(
                        endpoint, endedWith(error) + " The far side had already gone.", bodyWriter.store(error));
            }
            close(endpoint);
        } else if (error != null) {
            recorder.clear(endpoint.subqueue, RowKind.OUTBOUND);
            append(endpoint, bodyWriter.store(error), DialogState.DISCONNECTED_OUTBOUND);
        } else if (state != DialogState.DISCONNECTED_OUTBOUND) {
            append(endpoint, END_DIALOG, DialogState.DISCONNECTED_OUTBOUND);
        }
    }

    /** Ends a dialog for a consumer that does not read system messages. What would be lost becomes dead letters. */
    public void dismiss(Endpoint endpoint) {
        boolean failed = endpoint.state() == DialogState.ERROR;
        if (failed || endpoint.state() == DialogState.DISCONNECTED_INBOUND) {
            String why = failed ? failedWith(endpoint.progress.failure()) : "was ended by the far side.";
            deadLetters.keepAll(endpoint, RowKind.ERROR, why);
            deadLetters.keepAll(endpoint, RowKind.READY, why);
            if (!endpoint.owesError()) {
                deadLetters.keepAll(endpoint, RowKind.OUTBOUND, why);
            }
            end(endpoint, null, false);
        } else {
            // The Error reached a managed dialog that was already retiring, or nothing is left to answer.
            deadLetters.keepAll(endpoint, RowKind.ERROR, failedWith(null));
        }
    }

    /** Fails a dialog with a broker error, which was raised here or reported by the far broker. */
    public void raise(Endpoint endpoint, ErrorBody error) {
        boolean harmless = error.code() == -Errors.FAR_ENDPOINT_GONE || error.code() == -Errors.LIFETIME_OVER;
        if (harmless && endpoint.state() == DialogState.DISCONNECTED_OUTBOUND && !owesMessages(endpoint)) {
            recorder.clear(endpoint.subqueue, RowKind.OUTBOUND);
            farEnded(endpoint);
        } else {
            raise(endpoint, () -> bodyWriter.store(error), error);
        }
    }

    /** @param cause what the Error says, if the engine knows; the far side's new messages are answered with it */
    public void raise(Endpoint endpoint, Supplier<Payload> error, @Nullable ErrorBody cause) {
        DialogState state = endpoint.state();
        if (state == DialogState.ERROR || state == DialogState.CLOSED) {
            return;
        }
        String why = failedWith(cause);
        boolean ended = state == DialogState.DISCONNECTED_OUTBOUND;
        if (ended && endpoint.progress.has(Progress.FAR_ENDED) && endpoint.subqueue.size(RowKind.OUTBOUND) == 0) {
            return;
        }
        if (ended || (endpoint.info.managed() && endpoint.info.service().equals(BuiltIns.CLIENT_SERVICE))) {
            deadLetters.keep(endpoint, why, error.get());
        } else {
            recorder.addRow(endpoint, RowKind.ERROR, error.get(), ERROR_SEQUENCE);
        }
        if (ended || endpoint.info.managed()) {
            deadLetters.keepAll(endpoint, RowKind.OUTBOUND, why);
        }
        recorder.clear(endpoint.subqueue, RowKind.EARLY);
        if (ended) {
            farEnded(endpoint);
        } else {
            Progress failed = endpoint.progress.withState(DialogState.ERROR);
            recorder.emit(endpoint, cause == null ? failed : failed.withFailure(cause));
        }
    }

    /** Errors a live dialog on both sides. The far side's Error is stored and retried, since it may never send again. */
    public void breakOff(Endpoint endpoint, ErrorBody near, ErrorBody far) {
        DialogState state = endpoint.state();
        if (state != DialogState.ERROR && !state.isEnded()) {
            trace.failed("Terminate Dialog", endpoint, near);
            raise(endpoint, near);
            if (state == DialogState.CONVERSING || state == DialogState.STARTED_INBOUND) {
                deadLetters.keepAll(endpoint, RowKind.OUTBOUND, failedWith(near));
                append(endpoint, bodyWriter.store(far), DialogState.ERROR);
            }
        }
    }

    /** Gives up a dialog whose two sides no longer agree on what has happened, and tells the far side nothing. */
    public void abandon(Endpoint endpoint, ErrorBody error) {
        raise(endpoint, error);
        if (!endpoint.deleted) {
            if (endpoint.owesError()) {
                recorder.clear(endpoint.subqueue, RowKind.OUTBOUND);
            }
            recorder.emit(
                    endpoint, endpoint.progress.withPurge(endpoint.progress.purgeAtMillis(), Progress.SETTLED_LOCALLY));
        }
    }

    /** An endpoint that has ended learns that its far side has too. */
    public void farEnded(Endpoint endpoint) {
        if (endpoint.info.managed()) {
            recorder.emit(endpoint, endpoint.progress.withFlag(Progress.FAR_ENDED));
        } else {
            deadLetters.keepAll(
                    endpoint, RowKind.OUTBOUND, "was ended on both sides before this message was acknowledged.");
            close(endpoint);
        }
    }

    /** Closes an endpoint (DLG-16). An initiator is kept only if its acknowledgements may have been lost on a link. */
    public void close(Endpoint endpoint) {
        boolean initiator = endpoint.info.initiator();
        if (initiator && (endpoint.progress.received() == 0 || state.instance.equals(endpoint.info.farInstance()))) {
            recorder.emit(new Change.EndpointDeleted(endpoint.handle()));
        } else {
            clearQueue(endpoint);
            recorder.clear(endpoint.subqueue, RowKind.OUTBOUND);
            Progress closed = endpoint.progress.withState(DialogState.CLOSED);
            long purgeAtMillis = turn.nowMillis
                    + (initiator
                            ? 0
                            : Math.max(
                                    settings.closedRetentionMillis(),
                                    endpoint.info.secret() == null ? 0 : Challenges.LIFE_MILLIS));
            recorder.emit(endpoint, closed.withPurge(purgeAtMillis, closed.settledStamp()));
            endpoint.askMillis = 0;
        }
    }

    private void clearQueue(Endpoint endpoint) {
        QUEUED.forEach(rowKind -> recorder.clear(endpoint.subqueue, rowKind));
        if (endpoint.progress.timerAtMillis() != 0) {
            recorder.emit(endpoint, endpoint.progress.withTimer(0));
        }
    }

    private static boolean owesMessages(Endpoint endpoint) {
        Row first = endpoint.subqueue.first(RowKind.OUTBOUND);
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
