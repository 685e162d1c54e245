package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.link.Frame;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Takes in the frames that are not messages, and decides whose frames an endpoint heeds. A null link is this instance. */
final class Answers {
    static final ErrorBody GONE = new ErrorBody(
            -Errors.FAR_ENDPOINT_GONE,
            "The far endpoint is closed or gone. A message that it had not acknowledged may or may not have been delivered.");

    private final Core core;

    Answers(Core core) {
        this.core = core;
    }

    void fromHere(Frame frame) {
        Frame next = frame;
        while (next != null) {
            next = control(next, null);
        }
    }

    /**
     * An initiator heeds only the peer that its own route leads to. A target follows its initiator to another way,
     * since only the instances that have carried the dialog know the id in its frames.
     */
    boolean heeds(Endpoint endpoint, @Nullable Link link) {
        EndpointInfo info = endpoint.info;
        if (link == null) {
            return info.farInstance() == null || info.farInstance().equals(core.state.instance);
        }
        if (info.farInstance() == null) {
            return endpoint.flight != null && endpoint.flight.link == link;
        }
        if (!info.farInstance().equals(link.instance)) {
            return false;
        }
        if (!info.initiator() && !requireNonNull(link.peer).equals(info.peer())) {
            core.emit(new Change.EndpointPut(info.withPeer(link.instance, link.peer, null)));
        }
        boolean heeded = requireNonNull(link.peer).equals(endpoint.info.peer());
        if (!heeded) {
            // The target has taken a way of its own, and follows back once it hears from this side.
            core.transmitter.tell(endpoint, ack(endpoint));
        }
        return heeded;
    }

    /**
     * What of a frame a sealed dialog takes without its seal: only what an instance says that lacks the secret, and
     * never that a message has arrived.
     */
    static @Nullable Frame unsealed(Endpoint endpoint, Frame frame) {
        if (frame instanceof Frame.Failure failure) {
            return new Frame.Failure(failure.to(), failure.error(), 0);
        }
        return frame instanceof Frame.Refusal
                        || frame instanceof Frame.Challenge
                        || frame instanceof Frame.Settled
                        || (frame instanceof Frame.Ack && Lifecycle.owesError(endpoint))
                ? frame
                : null;
    }

    /** Returns the answer to send back, if any. */
    @Nullable
    Frame control(Frame frame, @Nullable Link link) {
        Frame.Addressee to = ((Frame.Addressed) frame).to();
        Endpoint endpoint = core.state.conversations.get(to);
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
            core.transmitter.got(endpoint, got);
        } else if (frame instanceof Frame.Challenge challenge) {
            core.transmitter.challenged(endpoint, challenge.token());
        } else if (frame instanceof Frame.Refusal refusal) {
            refused(endpoint, refusal, link);
        } else if (frame instanceof Frame.Failure failure) {
            failed(endpoint, failure);
        } else if (frame instanceof Frame.Settled settled) {
            settle(endpoint, settled.stamp());
        } else if (frame instanceof Frame.Closed closed) {
            settle(endpoint, closed.stamp());
            return Transmitter.hasWork(endpoint) ? null : new Frame.Settled(to.far(), core.state.stamp);
        } else if (frame instanceof Frame.Quiet quiet) {
            return endpoint.state() == DialogState.CLOSED
                    ? toUnknown(frame, to)
                    : core.retirement.farIsQuiet(endpoint, quiet);
        }
        return null;
    }

    void acknowledged(Endpoint endpoint, Frame.Ack ack, @Nullable Link link) {
        if (ack.next() <= 0 || ack.next() > endpoint.progress.sent()) {
            return;
        }
        pin(endpoint, ack.fromBroker(), link);
        if (endpoint.info.initiator() && !endpoint.progress.has(Progress.FIRST_ACKED)) {
            core.emit(endpoint, endpoint.progress.withFlag(Progress.FIRST_ACKED));
        }
        core.transmitter.acknowledged(endpoint, ack.next());
        if (endpoint.state() == DialogState.DISCONNECTED_OUTBOUND && endpoint.lane.size(Shelf.OUTBOUND) == 0) {
            core.trace.conversation("Received END CONVERSATION Ack", endpoint);
            if (!endpoint.info.managed()) {
                core.lifecycle.close(endpoint);
            } else if (endpoint.progress.failure() != null) {
                core.lifecycle.farEnded(endpoint);
            }
        }
    }

    /** RTE-6. */
    void pin(Endpoint endpoint, UUID broker, @Nullable Link link) {
        EndpointInfo info = endpoint.info;
        if (info.farInstance() == null || info.farBroker() == null) {
            core.emit(new Change.EndpointPut(
                    link == null
                            ? info.withFar(broker, core.state.instance)
                            : info.withFar(broker, link.instance).withPeer(link.instance, link.peer, null)));
        }
    }

    Frame ack(Endpoint endpoint) {
        return new Frame.Ack(
                endpoint.addressee().far(), core.state.databaseOf(endpoint).broker(), endpoint.progress.received());
    }

    private @Nullable Frame toUnknown(Frame frame, Frame.Addressee to) {
        if (frame instanceof Frame.Quiet) {
            return new Frame.Failure(to.far(), GONE, 0);
        }
        // Nothing but this will tell a fire-and-forget target that it may forget the dialog.
        return frame instanceof Frame.Closed || (frame instanceof Frame.Ack && to.initiator())
                ? new Frame.Settled(to.far(), core.state.stamp)
                : null;
    }

    private void refused(Endpoint endpoint, Frame.Refusal refusal, @Nullable Link link) {
        boolean free = link != null
                && refusal.stranger()
                && endpoint.info.initiator()
                && !endpoint.progress.has(Progress.FIRST_ACKED)
                && endpoint.progress.received() == 0;
        if (free && (endpoint.flight == null || endpoint.flight.attempt != refusal.attempt())) {
            // A later copy is on its way, and may be taken.
            return;
        }
        if (free) {
            core.nextHops.turnedAway(endpoint, requireNonNull(link), refusal);
        }
        if (!free || !refusal.forwards()) {
            core.transmitter.refused(
                    endpoint, (link == null ? "" : "The far instance does not take them yet: ") + refusal.reason());
        }
    }

    private void failed(Endpoint endpoint, Frame.Failure failure) {
        core.transmitter.acknowledged(endpoint, Math.min(failure.next(), endpoint.progress.sent()));
        boolean gone = failure.error().code() == -Errors.FAR_ENDPOINT_GONE;
        if (gone
                && endpoint.info.managed()
                && endpoint.state() == DialogState.CONVERSING
                && core.retirement.isDrained(endpoint)) {
            core.lifecycle.close(endpoint);
        } else if (!gone || endpoint.state() != DialogState.DISCONNECTED_INBOUND || endpoint.info.managed()) {
            core.trace.failed("Received Broker Error Message", endpoint, failure.error());
            core.lifecycle.raise(endpoint, failure.error());
        }
    }

    private void settle(Endpoint endpoint, long stamp) {
        if (endpoint.progress.settledStamp() == 0 && stamp > 0) {
            core.emit(endpoint, endpoint.progress.withPurge(endpoint.progress.purgeAtMillis(), stamp));
        }
    }
}
