package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Check.Verdict;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Definition;
import io.parley.engine.link.Frame;
import io.parley.engine.link.Packet;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Progress;
import io.parley.engine.log.Row;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.DialogSpec;
import io.parley.engine.port.DialogState;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes in frames, from a link or from a dialog within the instance: each message once and in order (DLG-1). */
final class Arrivals {
    private static final ErrorBody GONE = new ErrorBody(
            -Errors.FAR_ENDPOINT_GONE,
            "The far endpoint is closed or gone. A message that it had not acknowledged may or may not have been delivered.");

    private final Core core;

    /**
     * A message on its way in.
     *
     * @param payload stores the content when first asked
     * @param database where a new dialog goes, if the sender's routes have settled that; null from the network
     * @param unchecked told which check is missing, when the verdict is not for the right one
     */
    private record Arrival(
            Frame.Transfer frame,
            UUID from,
            boolean hasContent,
            Supplier<Payload> payload,
            @Nullable Verdict verdict,
            @Nullable String database,
            Consumer<Check> unchecked) {}

    Arrivals(Core core) {
        this.core = core;
    }

    /** Returns the answer to send back, if any. */
    @Nullable
    Frame fromNetwork(Packet packet, @Nullable Verdict verdict, UUID from) {
        if (packet.frame() instanceof Frame.Transfer transfer) {
            with(
                    transfer.to(),
                    from,
                    endpoint -> acknowledged(
                            endpoint, new Frame.Ack(transfer.to(), transfer.fromBroker(), transfer.next()), from));
            BrokerException full = core.bodies.full();
            if (full != null && !BuiltIns.isSystemType(transfer.type())) {
                return new Frame.Refusal(transfer.to().far(), full.getMessage());
            }
            // With the wrong verdict there is no answer, and the sender's retry gets the right one.
            return transfer(new Arrival(
                    transfer,
                    from,
                    packet.content().length > 0,
                    () -> core.store(packet.content(), transfer.type())
                            .timed(core.nowMillis, transfer.delayMillis(), transfer.liveMillis()),
                    verdict,
                    null,
                    check -> {}));
        }
        return control(packet.frame(), from, "The far instance does not take them yet: ");
    }

    void deliverHere(Frame.Transfer transfer, Payload payload, String database, Consumer<Check> unchecked) {
        Verdict verdict = core.state.bodies.verdict(payload.body());
        Frame answer = transfer(new Arrival(
                transfer, core.state.instance, payload.body() != 0, () -> payload, verdict, database, unchecked));
        if (answer != null) {
            fromHere(answer);
        }
    }

    void fromHere(Frame frame) {
        Frame next = frame;
        while (next != null) {
            next = control(next, core.state.instance, "");
        }
    }

    private @Nullable Frame transfer(Arrival arrival) {
        Frame.Transfer frame = arrival.frame;
        Endpoint endpoint = core.state.conversations.get(frame.to());
        if (endpoint == null) {
            return toUnknown(arrival);
        }
        if (!isFrom(endpoint, arrival.from)) {
            return refusal(frame, "The dialog belongs to another instance.");
        }
        Definition.Database database = core.state.databaseOf(endpoint);
        if (!database.enabled()) {
            return refusal(frame, Router.disabled(database));
        }
        pin(endpoint, frame.fromBroker(), arrival.from);

        if (frame.type().equals(BuiltIns.ERROR)) {
            core.lifecycle.raise(endpoint, arrival.payload, null);
            return new Frame.Ack(frame.to().far(), database.broker(), frame.sequence() + 1);
        }
        long expected = endpoint.progress.received();
        if (frame.sequence() < expected || frame.sequence() > expected + Transmitter.WINDOW) {
            return ack(endpoint);
        }
        return switch (endpoint.state()) {
            case STARTED_OUTBOUND, STARTED_INBOUND, CONVERSING -> accept(endpoint, arrival);
            case DISCONNECTED_OUTBOUND -> toEnded(endpoint, arrival);
            case ERROR -> failure(endpoint, Objects.requireNonNullElse(endpoint.progress.failure(), GONE));
            case DISCONNECTED_INBOUND, CLOSED ->
                frame.type().equals(BuiltIns.END_DIALOG) && frame.sequence() == expected
                        ? new Frame.Ack(frame.to().far(), database.broker(), expected + 1)
                        : failure(endpoint, GONE);
        };
    }

    /** DLG-4, DLG-11, DLG-17. */
    private @Nullable Frame toUnknown(Arrival arrival) {
        Frame.Transfer frame = arrival.frame;
        Frame.Addressee back = frame.to().far();
        if (frame.type().equals(BuiltIns.ERROR)) {
            return new Frame.Ack(back, State.NO_ID, frame.sequence() + 1);
        }
        if (frame.to().initiator() || frame.firstAcked()) {
            return new Frame.Failure(back, GONE, 0);
        }
        String database = arrival.database;
        if (database == null) {
            if (frame.stamp() < core.state.floors.getOrDefault(arrival.from, 0L)) {
                return refusal(
                        frame,
                        "The message is older than dialogs already closed there. If this lasts, this instance was restored from an old copy.");
            }
            Router.Way way = core.admission.incoming(frame);
            if (way instanceof Router.Delayed delayed) {
                return refusal(frame, delayed.reason());
            }
            database = ((Router.Local) way).database();
        }
        ErrorBody rejection = core.admission.checkDialog(database, frame.terms());
        if (rejection != null) {
            return new Frame.Failure(back, rejection, 0);
        }
        Definition.Service service = requireNonNull(
                core.state.catalog.service(database, frame.terms().toService()));
        String home = database;
        return screen(
                arrival,
                database,
                service.queue(),
                frame.terms().contract(),
                error -> new Frame.Failure(back, error, 0),
                () -> enqueue(open(arrival, home, service), arrival));
    }

    private Endpoint open(Arrival arrival, String database, Definition.Service service) {
        Frame.Terms terms = arrival.frame.terms();
        UUID handle = core.host.newId();
        UUID group = terms.key() == null ? core.host.newId() : Groups.keyed(database, service, terms.key());
        core.groups.put(Groups.of(group, database, service, terms.key()));
        core.emit(new Change.EndpointPut(new EndpointInfo(
                handle,
                arrival.frame.to().conversation(),
                false,
                database,
                service.name(),
                terms.contract(),
                terms.fromService(),
                arrival.frame.fromBroker(),
                arrival.from,
                group,
                Priorities.level(core.state.catalog, database, terms.contract(), service.name(), terms.fromService()),
                core.nowMillis + Math.min(terms.lifetimeLeftMillis(), 1000L * DialogSpec.DEFAULT_LIFETIME_SECONDS),
                handle,
                terms.managed(),
                terms.key(),
                false)));
        Endpoint endpoint = requireNonNull(core.state.endpoint(handle));
        long settled = arrival.database == null ? 0 : Progress.SETTLED_LOCALLY;
        core.emit(
                endpoint,
                endpoint.progress.withState(DialogState.STARTED_INBOUND).withPurge(0, settled));
        return endpoint;
    }

    private @Nullable Frame accept(Endpoint endpoint, Arrival arrival) {
        EndpointInfo info = endpoint.info;
        return screen(
                arrival,
                info.database(),
                endpoint.lane.group.info.queue(),
                info.contract(),
                error -> reject(endpoint, arrival.frame, error),
                () -> enqueue(endpoint, arrival));
    }

    /** Checks a message against the database, and then delays, rejects or admits it. */
    private @Nullable Frame screen(
            Arrival arrival,
            String database,
            String queueName,
            String contract,
            Function<ErrorBody, Frame> reject,
            Supplier<Frame> admit) {
        Frame.Transfer frame = arrival.frame;
        Definition.Queue queue = core.state.catalog.queue(database, queueName);
        if (queue != null && !queue.enabled()) {
            return refusal(frame, Receives.disabled(queue).getMessage());
        }
        if (frame.type().equals(BuiltIns.END_DIALOG)) {
            return admit.get();
        }
        ErrorBody error = core.admission.checkType(
                database, contract, frame.type(), !frame.to().initiator());
        Check check = error == null && arrival.hasContent ? core.admission.checkOf(database, frame.type()) : null;
        if (check != null) {
            if (arrival.verdict == null || !arrival.verdict.check().equals(check)) {
                arrival.unchecked.accept(check);
                return null;
            }
            error = Admission.checkBody(frame.type(), arrival.verdict);
        }
        return error == null ? admit.get() : reject.apply(error);
    }

    /** XMT-11. An early message is left unanswered: those before it must have their turn. */
    private Frame reject(Endpoint endpoint, Frame.Transfer frame, ErrorBody error) {
        if (frame.sequence() > endpoint.progress.received()) {
            return ack(endpoint);
        }
        Frame answer = failure(endpoint, error);
        if (endpoint.state() == DialogState.STARTED_INBOUND) {
            core.emit(new Change.EndpointDeleted(endpoint.handle()));
            return answer;
        }
        int code = error.code() == -Errors.INVALID_XML
                ? -Errors.RECEIVED_INVALID_XML
                : error.code() == -Errors.BODY_NOT_EMPTY ? -Errors.RECEIVED_BAD_BODY : error.code();
        core.lifecycle.raise(endpoint, () -> core.store(new ErrorBody(code, error.description())), error);
        return answer;
    }

    private Frame enqueue(Endpoint endpoint, Arrival arrival) {
        long sequence = arrival.frame.sequence();
        if (sequence == endpoint.progress.received()) {
            advance(endpoint, arrival.payload.get());
            for (Row early = early(endpoint, ++sequence); early != null; early = early(endpoint, ++sequence)) {
                core.emit(new Change.RowRemoved(endpoint.handle(), Shelf.EARLY, early.order()));
                advance(endpoint, early.payload());
            }
        } else if (early(endpoint, sequence) == null) {
            core.addRow(endpoint, Shelf.EARLY, arrival.payload.get(), sequence);
        }
        return ack(endpoint);
    }

    private static @Nullable Row early(Endpoint endpoint, long sequence) {
        Rows rows = endpoint.lane.rows(Shelf.EARLY);
        return rows == null
                ? null
                : rows.stream()
                        .filter(row -> row.sequence() == sequence)
                        .findFirst()
                        .orElse(null);
    }

    /** Makes the next message receivable. */
    private void advance(Endpoint endpoint, Payload payload) {
        Progress progress = endpoint.progress;
        boolean last = payload.type().equals(BuiltIns.END_DIALOG);
        if (last && endpoint.info.managed()) {
            progress = progress.withFlag(Progress.FAR_ENDED);
        } else {
            core.addRow(endpoint, Shelf.READY, payload, progress.received());
            core.retirement.used(endpoint);
        }
        if (!endpoint.state().isEnded()) {
            progress = progress.withState(last ? DialogState.DISCONNECTED_INBOUND : DialogState.CONVERSING);
        }
        core.emit(endpoint, progress.withSequences(progress.sent(), progress.received() + 1));
    }

    /** An explicit dialog that this side has ended discards what arrives; a retiring one still delivers it. */
    private @Nullable Frame toEnded(Endpoint endpoint, Arrival arrival) {
        Progress progress = endpoint.progress;
        if (endpoint.info.managed() && !progress.has(Progress.FAR_ENDED) && !Lifecycle.owesError(endpoint)) {
            return accept(endpoint, arrival);
        }
        if (endpoint.info.managed()) {
            return Lifecycle.owesError(endpoint)
                    ? refusal(arrival.frame, "It has ended the dialog with an error.")
                    : failure(endpoint, GONE);
        }
        if (arrival.frame.sequence() > progress.received()) {
            return ack(endpoint);
        }
        core.emit(endpoint, progress.withSequences(progress.sent(), progress.received() + 1));
        Frame ack = ack(endpoint);
        if (arrival.frame.type().equals(BuiltIns.END_DIALOG)) {
            core.lifecycle.farEnded(endpoint);
        }
        return ack;
    }

    private @Nullable Frame control(Frame frame, UUID from, String refusalPrefix) {
        if (frame instanceof Frame.Ack ack) {
            Endpoint endpoint = find(ack.to(), from);
            if (endpoint != null) {
                acknowledged(endpoint, ack, from);
            }
            // Nothing else will tell a fire-and-forget target that it may forget the dialog.
            boolean gone = ack.to().initiator() && !core.state.conversations.containsKey(ack.to());
            return gone ? new Frame.Settled(ack.to().far(), core.state.stamp) : null;
        } else if (frame instanceof Frame.Refusal refusal) {
            with(refusal.to(), from, endpoint -> core.transmitter.refused(endpoint, refusalPrefix + refusal.reason()));
        } else if (frame instanceof Frame.Failure failure) {
            with(failure.to(), from, endpoint -> failed(endpoint, failure));
        } else if (frame instanceof Frame.Settled settled) {
            with(settled.to(), from, endpoint -> settle(endpoint, settled.stamp()));
        } else if (frame instanceof Frame.Closed closed) {
            with(closed.to(), from, endpoint -> settle(endpoint, closed.stamp()));
            Endpoint endpoint = core.state.conversations.get(closed.to());
            boolean mayRepeat = endpoint != null && Transmitter.hasWork(endpoint);
            return mayRepeat ? null : new Frame.Settled(closed.to().far(), core.state.stamp);
        } else if (frame instanceof Frame.Quiet quiet) {
            Endpoint endpoint = find(quiet.to(), from);
            boolean gone = endpoint == null
                    ? !core.state.conversations.containsKey(quiet.to())
                    : endpoint.state() == DialogState.CLOSED;
            if (gone) {
                return new Frame.Failure(quiet.to().far(), GONE, 0);
            }
            return endpoint == null ? null : core.retirement.farIsQuiet(endpoint, quiet);
        }
        return null;
    }

    private void acknowledged(Endpoint endpoint, Frame.Ack ack, UUID from) {
        if (ack.next() <= 0 || ack.next() > endpoint.progress.sent()) {
            return;
        }
        pin(endpoint, ack.fromBroker(), from);
        if (endpoint.info.initiator() && !endpoint.progress.has(Progress.FIRST_ACKED)) {
            core.emit(endpoint, endpoint.progress.withFlag(Progress.FIRST_ACKED));
        }
        core.transmitter.acknowledged(endpoint, ack.next());
        if (endpoint.state() == DialogState.DISCONNECTED_OUTBOUND && endpoint.lane.size(Shelf.OUTBOUND) == 0) {
            if (!endpoint.info.managed()) {
                core.lifecycle.close(endpoint);
            } else if (endpoint.progress.failure() != null) {
                core.lifecycle.farEnded(endpoint);
            }
        }
    }

    private void failed(Endpoint endpoint, Frame.Failure failure) {
        core.transmitter.acknowledged(endpoint, Math.min(failure.next(), endpoint.progress.sent()));
        boolean ignored = endpoint.state() == DialogState.DISCONNECTED_INBOUND
                && !endpoint.info.managed()
                && failure.error().code() == -Errors.FAR_ENDPOINT_GONE;
        if (endpoint.info.managed()
                && endpoint.state() == DialogState.CONVERSING
                && failure.error().code() == -Errors.FAR_ENDPOINT_GONE
                && core.retirement.isDrained(endpoint)) {
            core.lifecycle.close(endpoint);
        } else if (!ignored) {
            core.lifecycle.raise(endpoint, failure.error());
        }
    }

    /** RTE-6. */
    private void pin(Endpoint endpoint, UUID broker, UUID instance) {
        if (endpoint.info.farInstance() == null) {
            core.emit(new Change.EndpointPut(endpoint.info.withFar(broker, instance)));
        }
    }

    private void settle(Endpoint endpoint, long stamp) {
        if (endpoint.progress.settledStamp() == 0 && stamp > 0) {
            core.emit(endpoint, endpoint.progress.withPurge(endpoint.progress.purgeAtMillis(), stamp));
        }
    }

    private void with(Frame.Addressee to, UUID from, Consumer<Endpoint> action) {
        Endpoint endpoint = find(to, from);
        if (endpoint != null) {
            action.accept(endpoint);
        }
    }

    private @Nullable Endpoint find(Frame.Addressee to, UUID from) {
        Endpoint endpoint = core.state.conversations.get(to);
        return endpoint != null && isFrom(endpoint, from) ? endpoint : null;
    }

    private static boolean isFrom(Endpoint endpoint, UUID instance) {
        return endpoint.info.farInstance() == null
                || endpoint.info.farInstance().equals(instance);
    }

    private Frame ack(Endpoint endpoint) {
        return new Frame.Ack(
                endpoint.addressee().far(), core.state.databaseOf(endpoint).broker(), endpoint.progress.received());
    }

    private static Frame failure(Endpoint endpoint, ErrorBody error) {
        return new Frame.Failure(endpoint.addressee().far(), error, endpoint.progress.received());
    }

    private static Frame refusal(Frame.Transfer frame, String reason) {
        return new Frame.Refusal(frame.to().far(), reason);
    }
}
