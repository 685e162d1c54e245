package io.parley.engine.access;

import static java.util.Objects.requireNonNullElse;

import io.parley.engine.host.Host;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.Link;
import io.parley.engine.state.NextHop;
import io.parley.engine.state.Turn;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.TraceEvent;
import io.parley.protocol.link.Frame;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps recent trace events. Those of normal traffic are made only while somebody listens, and cannot push out the others. */
public final class Tracer {
    private static final boolean ROUTINE = true;
    private static final boolean RARE = false;
    private static final int KEPT = 4096;
    private static final int MAX_TEXT_CHARS = 1000;
    private static final long LISTENING_MILLIS = 10_000;

    private final Host host;
    private final Turn turn;
    private final Access access;
    private final ArrayDeque<TraceEvent> rare = new ArrayDeque<>();
    private final ArrayDeque<TraceEvent> routine = new ArrayDeque<>();
    private long sequence;
    private long listenedUntilMillis;

    public Tracer(Host host, Turn turn, Access access) {
        this.host = host;
        this.turn = turn;
        this.access = access;
    }

    public boolean isOn() {
        return turn.nowMillis < listenedUntilMillis;
    }

    public List<TraceEvent> read(Request.Trace request) {
        access.requireServerState();
        listenedUntilMillis = request.listens() ? turn.nowMillis + LISTENING_MILLIS : listenedUntilMillis;
        // A sequence number above the latest must come from before a restart, so start from the beginning.
        long after = request.afterSequence() > sequence ? 0 : request.afterSequence();
        return Stream.concat(rare.stream(), routine.stream())
                .filter(event -> event.sequence() > after)
                .sorted(Comparator.comparingLong(TraceEvent::sequence))
                .toList();
    }

    void routine(TraceEvent.Kind kind, String subclass, Endpoint endpoint) {
        if (isOn()) {
            add(ROUTINE, kind, subclass, endpoint.info.database(), endpoint.conversation(), describe(endpoint));
        }
    }

    public void conversation(String subclass, Endpoint endpoint) {
        routine(TraceEvent.Kind.CONVERSATION, subclass, endpoint);
    }

    public void routine(TraceEvent.Kind kind, String subclass, Group group) {
        if (isOn()) {
            add(
                    ROUTINE,
                    kind,
                    subclass,
                    group.info.database(),
                    null,
                    "Group " + group.id + " on queue '" + group.info.queue() + "', which has "
                            + group.queue.tasks.size() + " tasks.");
        }
    }

    public void classified(Endpoint endpoint, NextHop way) {
        if (isOn()) {
            String to = way instanceof NextHop.Local local
                    ? "To database '" + local.database() + "'."
                    : way instanceof NextHop.Remote remote
                            ? "To " + remote.address() + "."
                            : ((NextHop.Delayed) way).reason();
            add(
                    ROUTINE,
                    TraceEvent.Kind.CLASSIFY,
                    way.getClass().getSimpleName(),
                    endpoint.info.database(),
                    endpoint.conversation(),
                    describe(endpoint) + " " + to);
        }
    }

    /** @param way "Sent" or "Received" */
    public void carried(Frame frame, Link link, String way) {
        if (isOn() && frame instanceof Frame.Ack ack) {
            add(
                    ROUTINE,
                    TraceEvent.Kind.ACKNOWLEDGEMENT,
                    "Acknowledgement " + way,
                    "",
                    ack.to().shown(),
                    "All before message " + ack.next() + ", on the link to " + link.label() + ".");
        } else if (isOn() && frame instanceof Frame.Transfer message && message.next() > 0) {
            add(
                    ROUTINE,
                    TraceEvent.Kind.ACKNOWLEDGEMENT,
                    "Message With Acknowledgement " + way,
                    "",
                    message.to().shown(),
                    describe(message) + " It acknowledges all before " + message.next() + ".");
        }
    }

    public void forwarded(Frame frame, Link next) {
        if (isOn() && frame instanceof Frame.Transfer message) {
            add(
                    ROUTINE,
                    TraceEvent.Kind.FORWARDED,
                    "",
                    "",
                    message.to().shown(),
                    describe(message) + " To " + next.label() + ".");
        }
    }

    /** Traces the answer to a frame, if that answer refuses a message. */
    public void answered(Frame frame, @Nullable Frame answer) {
        String why = answer instanceof Frame.Failure failure
                ? failure.error().description()
                : answer instanceof Frame.Refusal refusal && !refusal.forwards() ? refusal.reason() : null;
        if (why != null) {
            rare(
                    TraceEvent.Kind.UNDELIVERABLE,
                    frame instanceof Frame.Transfer ? "Sequenced Message" : "Unsequenced Message",
                    frame,
                    why);
        }
    }

    public void failed(String subclass, Endpoint endpoint, ErrorBody error) {
        add(
                RARE,
                TraceEvent.Kind.CONVERSATION,
                subclass,
                endpoint.info.database(),
                endpoint.conversation(),
                describe(endpoint) + " Error " + error.code() + ": " + error.description());
    }

    public void audit(String subclass, Frame frame, String why) {
        rare(TraceEvent.Kind.AUDIT_CONVERSATION, subclass, frame, why);
        host.warn("Dialog security turned a message away (" + subclass + "). " + why);
    }

    /** Records what the caller does to messages or transactions. */
    public void operated(String database, String deed) {
        String text =
                "Login '" + requireNonNullElse(turn.caller.login(), "sa") + "' from " + turn.caller.host() + " " + deed;
        rare(TraceEvent.Kind.AUDIT_OPERATION, "", database, text);
        host.audit((database.isEmpty() ? "" : "In database '" + database + "': ") + text);
    }

    public void rare(TraceEvent.Kind kind, String subclass, Frame frame, String why) {
        add(
                RARE,
                kind,
                subclass,
                "",
                frame instanceof Frame.Addressed addressed ? addressed.to().shown() : null,
                (frame instanceof Frame.Transfer message ? describe(message) + " " : "") + why);
    }

    public void rare(TraceEvent.Kind kind, String subclass, String database, String text) {
        add(RARE, kind, subclass, database, null, text);
    }

    private void add(
            boolean isRoutine,
            TraceEvent.Kind kind,
            String subclass,
            String database,
            @Nullable UUID conversation,
            String text) {
        ArrayDeque<TraceEvent> buffer = isRoutine ? routine : rare;
        if (buffer.size() == KEPT) {
            buffer.remove();
        }
        buffer.add(new TraceEvent(
                ++sequence,
                turn.nowMillis,
                kind,
                subclass,
                database,
                conversation,
                text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS)),
                isRoutine));
    }

    private static String describe(Endpoint endpoint) {
        return (endpoint.info.initiator() ? "Initiator '" : "Target '") + endpoint.info.service() + "', handle "
                + endpoint.handle() + ", " + endpoint.state() + " with '" + endpoint.info.farService() + "'.";
    }

    private static String describe(Frame.Transfer message) {
        return "Message " + message.sequence() + " from '" + message.terms().fromService() + "' to '"
                + message.terms().toService() + "'.";
    }
}
