package io.parley.engine.transmission;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Tracer;
import io.parley.engine.dialog.Lifecycle;
import io.parley.engine.dialog.Retirement;
import io.parley.engine.dialog.Signals;
import io.parley.engine.link.Transmissions;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Progress;
import io.parley.engine.log.RowKind;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Link;
import io.parley.engine.state.State;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.error.Errors;
import io.parley.protocol.link.Frame;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Takes in the frames that are not messages, and decides whose frames an endpoint heeds. A null link is this instance. */
public final class ControlFrames {
    static final ErrorBody GONE = new ErrorBody(
            -Errors.FAR_ENDPOINT_GONE,
            "The far endpoint is closed or gone. A message that it had not acknowledged may or may not have been delivered.");

    private final State state;
    private final Recorder recorder;
    private final Tracer trace;
    private final Transmissions transmissions;
    private final Lifecycle lifecycle;
    private final Signals signals;
    private final NextHops nextHops;
    private final Retirement retirement;

    public ControlFrames(
            State state,
            Recorder recorder,
            Tracer trace,
            Transmissions transmissions,
            Lifecycle lifecycle,
            Signals signals,
            NextHops nextHops,
            Retirement retirement) {
        this.state = state;
        this.recorder = recorder;
        this.trace = trace;
        this.transmissions = transmissions;
        this.lifecycle = lifecycle;
        this.signals = signals;
        this.nextHops = nextHops;
        this.retirement = retirement;
    }

    public void fromHere(Frame frame) {
        Frame next = frame;
        while (next != null) {
            next = control(next, null);
        }
    }

    /**
     * Whether an endpoint accepts frames from this link. An initiator accepts only the peer that its own route leads
     * to. A target follows its initiator to another link, since only the instances that have carried the dialog know
     * the id in its frames.
     */
    boolean heeds(Endpoint endpoint, @Nullable Link link) {
        EndpointInfo info = endpoint.info;
        if (link == null) {
            return info.farInstance() == null || info.farInstance().equals(state.instance);
        }
        if (info.farInstance() == null) {
            return endpoint.transmission != null && endpoint.transmission.link == link;
        }
        if (!info.farInstance().equals(link.instance)) {
            return false;
        }
        if (!info.initiator() && !requireNonNull(link.peer).equals(info.peer())) {
            recorder.emit(new Change.EndpointPut(info.withPeer(link.instance, link.peer, null)));
        }
        boolean heeded = requireNonNull(link.peer).equals(endpoint.info.peer());
        if (!heeded) {
            // The target is using another link, and returns to this side's once it gets a frame on it.
            signals.tell(endpoint, signals.ack(endpoint));
        }
        return heeded;
    }

    /**
     * The part of an unsealed frame that a sealed dialog accepts, or null. It accepts only what an instance without the
     * secret would have to say, and never that an application's message has arrived.
     */
    static @Nullable Frame unsealed(Endpoint endpoint, Frame frame) {
        if (frame instanceof Frame.Failure failure) {
            return new Frame.Failure(failure.to(), failure.error(), 0);
        }
        return frame instanceof Frame.Refusal
                        || frame instanceof Frame.Challenge
                        || frame instanceof Frame.Settled
                        || (frame instanceof Frame.Ack && endpoint.owesError())
                ? frame
                : null;
    }

    /** Returns the answer to send back, if any. */
    @Nullable
    Frame control(Frame frame, @Nullable Link link) {
        Frame.Addressee to = ((Frame.Addressed) frame).to();
        Endpoint endpoint = state.conversations.get(to);
        if (endpoint == null) {
            return toUnknown(frame, to);
        }
        if (!heeds(endpoint, link)) {
            return null;
        }
        if (frame instanceof Frame.Ack ack) {
            acknowledged(endpoint, ack, link);
            return endpoint.deleted ? toUnknown(frame, to) : null;
        } else if (frame instanceof Frame.Got got) {
            transmissions.got(endpoint, got);
        } else if (frame instanceof Frame.Challenge challenge) {
            transmissions.challenged(endpoint, challenge.token());
        } else if (frame instanceof Frame.Refusal refusal) {
            refused(endpoint, refusal, link);
        } else if (frame instanceof Frame.Failure failure) {
            failed(endpoint, failure);
        } else if (frame instanceof Frame.Settled settled) {
            settle(endpoint, settled.stamp());
        } else if (frame instanceof Frame.Closed closed) {
            settle(endpoint, closed.stamp());
            return Transmissions.hasWork(endpoint) ? null : new Frame.Settled(to.far(), state.stamp);
        } else if (frame instanceof Frame.Quiet quiet) {
            return endpoint.state() == DialogState.CLOSED
                    ? toUnknown(frame, to)
                    : retirement.farIsQuiet(endpoint, quiet);
        }
        return null;
    }

    void acknowledged(Endpoint endpoint, Frame.Ack ack, @Nullable Link link) {
        if (ack.next() <= 0 || ack.next() > endpoint.progress.sent()) {
            return;
        }
        pin(endpoint, ack.fromBroker(), link);
        if (endpoint.info.initiator() && !endpoint.progress.has(Progress.FIRST_ACKED)) {
            recorder.emit(endpoint, endpoint.progress.withFlag(Progress.FIRST_ACKED));
        }
        transmissions.acknowledged(endpoint, ack.next());
        if (endpoint.state() == DialogState.DISCONNECTED_OUTBOUND && endpoint.subqueue.size(RowKind.OUTBOUND) == 0) {
            trace.conversation("Received END CONVERSATION Ack", endpoint);
            if (!endpoint.info.managed()) {
                lifecycle.close(endpoint);
            } else if (endpoint.progress.failure() != null) {
                lifecycle.farEnded(endpoint);
            }
        }
    }

    /** Records the far broker and instance once they are known, so that the dialog stays with them (RTE-6). */
    void pin(Endpoint endpoint, UUID broker, @Nullable Link link) {
        EndpointInfo info = endpoint.info;
        if (info.farInstance() == null || info.farBroker() == null) {
            recorder.emit(new Change.EndpointPut(
                    link == null
                            ? info.withFar(broker, state.instance)
                            : info.withFar(broker, link.instance).withPeer(link.instance, link.peer, null)));
        }
    }

    private @Nullable Frame toUnknown(Frame frame, Frame.Addressee to) {
        if (frame instanceof Frame.Quiet) {
            return new Frame.Failure(to.far(), GONE, 0);
        }
        // Nothing but this will tell a fire-and-forget target that it may forget the dialog.
        return frame instanceof Frame.Closed || (frame instanceof Frame.Ack && to.initiator())
                ? new Frame.Settled(to.far(), state.stamp)
                : null;
    }

    private void refused(Endpoint endpoint, Frame.Refusal refusal, @Nullable Link link) {
        boolean free = link != null
                && refusal.stranger()
                && endpoint.info.initiator()
                && !endpoint.progress.has(Progress.FIRST_ACKED)
                && endpoint.progress.received() == 0;
        if (free && (endpoint.transmission == null || endpoint.transmission.attempt != refusal.attempt())) {
            // A later copy is on its way, and may be taken.
            return;
        }
        if (free) {
            nextHops.turnedAway(endpoint, requireNonNull(link), refusal);
        }
        if (!free || !refusal.forwards()) {
            transmissions.refused(
                    endpoint, (link == null ? "" : "The far instance does not take them yet: ") + refusal.reason());
        }
    }

    private void failed(Endpoint endpoint, Frame.Failure failure) {
        transmissions.acknowledged(endpoint, Math.min(failure.next(), endpoint.progress.sent()));
        boolean gone = failure.error().code() == -Errors.FAR_ENDPOINT_GONE;
        if (gone
                && endpoint.info.managed()
                && endpoint.state() == DialogState.CONVERSING
                && retirement.isDrained(endpoint)) {
            lifecycle.close(endpoint);
        } else if (!gone || endpoint.state() != DialogState.DISCONNECTED_INBOUND || endpoint.info.managed()) {
            trace.failed("Received Broker Error Message", endpoint, failure.error());
            lifecycle.raise(endpoint, failure.error());
        }
    }

    private void settle(Endpoint endpoint, long stamp) {
        if (endpoint.progress.settledStamp() == 0 && stamp > 0) {
            recorder.emit(endpoint, endpoint.progress.withPurge(endpoint.progress.purgeAtMillis(), stamp));
        }
    }
}
