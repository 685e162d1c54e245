package io.parley.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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

/** Takes in messages, from a link or from a dialog within the instance: each message once and in order (DLG-1). */
final class Arrivals {

    private final Core core;

    /**
     * A message on its way in.
     *
     * @param parcel null within the instance
     * @param payload stores the content when first asked
     * @param database where a new dialog goes, if the sender's routes have settled that; null from the network
     * @param unchecked told which check is missing, when the verdict is not for the right one
     */
    private record Arrival(
            Frame.Transfer frame,
            @Nullable Parcel parcel,
            boolean hasContent,
            Supplier<Payload> payload,
            Supplier<@Nullable Verdict> verdict,
            @Nullable String database,
            Consumer<Check> unchecked) {
        @Nullable
        Link link() {
            return parcel == null ? null : parcel.link();
        }
    }

    Arrivals(Core core) {
        this.core = core;
    }

    /** Returns the answer to send back, if any. */
    @Nullable
    Frame fromNetwork(Parcel parcel) {
        Packet packet = parcel.packet();
        Frame.Addressee to = ((Frame.Addressed) packet.frame()).to();
        Endpoint endpoint = core.state.conversations.get(to);
        Frame frame = packet.frame();
        if (endpoint != null
                && (packet.seal() != null || endpoint.info.secret() != null)
                && (parcel.secret() == null || !parcel.secret().equals(endpoint.info.secret()))) {
            core.trace.audit(
                    packet.seal() == null ? "No Security Header" : "Invalid Signature",
                    frame,
                    "It is not sealed with its dialog's key.");
            // XMT-8.
            frame = packet.seal() == null ? Answers.unsealed(endpoint, frame) : null;
        }
        if (!(frame instanceof Frame.Transfer transfer)) {
            return frame == null ? null : core.answers.control(frame, parcel.link());
        }
        if (endpoint != null && core.answers.heeds(endpoint, parcel.link())) {
            core.answers.acknowledged(
                    endpoint, new Frame.Ack(to, transfer.fromBroker(), transfer.next()), parcel.link());
        }
        BrokerException full = core.bodies.full();
        if (full != null && !BuiltIns.isSystemType(transfer.type())) {
            return new Frame.Refusal(to.far(), full.getMessage());
        }
        Frame answer = transfer(
                transfer.fragments() == 0 || BuiltIns.isSystemType(transfer.type())
                        ? whole(transfer, parcel)
                        : fragment(transfer, parcel));
        core.assemblies.passed(
                to,
                answer instanceof Frame.Ack ack ? ack.next() : answer instanceof Frame.Failure ? Long.MAX_VALUE : 0);
        return answer;
    }

    /** With the wrong verdict there is no answer, and the sender's retry gets the right one. */
    private Arrival whole(Frame.Transfer frame, Parcel parcel) {
        byte[] content = parcel.packet().content();
        return new Arrival(
                frame,
                parcel,
                content.length > 0,
                () -> timed(core.store(content, frame.type()), frame),
                parcel::verdict,
                null,
                check -> {});
    }

    private Arrival fragment(Frame.Transfer frame, Parcel parcel) {
        Supplier<Payload> whole = () -> timed(core.assemblies.whole(frame.to()), frame);
        return new Arrival(
                frame,
                parcel,
                true,
                whole,
                () -> core.state.bodies.verdict(whole.get().body()),
                null,
                check -> core.assemblies.check(frame.to(), check));
    }

    private Payload timed(Payload payload, Frame.Transfer frame) {
        return payload.timed(core.nowMillis, frame.delayMillis(), frame.liveMillis());
    }

    void deliverHere(Frame.Transfer transfer, Payload payload, String database, Consumer<Check> unchecked) {
        Frame answer = transfer(new Arrival(
                transfer,
                null,
                payload.body() != 0,
                () -> transfer.type().equals(BuiltIns.LOST) ? Damage.NOTICE : payload,
                () -> core.state.bodies.verdict(payload.body()),
                database,
                unchecked));
        core.trace.answered(transfer, answer);
        if (answer != null) {
            core.answers.fromHere(answer);
        }
    }

    private @Nullable Frame transfer(Arrival arrival) {
        Frame.Transfer frame = arrival.frame;
        Endpoint endpoint = core.state.conversations.get(frame.to());
        if (endpoint == null) {
            return toUnknown(arrival);
        }
        if (!core.answers.heeds(endpoint, arrival.link())) {
            Link link = arrival.link();
            return endpoint.info.initiator()
                            && link != null
                            && endpoint.info.farInstance() != null
                            && !endpoint.info.farInstance().equals(link.instance)
                    ? new Frame.Failure(
                            frame.to().far(),
                            new ErrorBody(
                                    -Errors.OTHER_BROKER_ANSWERED,
                                    "Another instance of the service answered the dialog first."),
                            0)
                    : refusal(frame, "The dialog belongs to another instance, or its route there leads another way.");
        }
        Definition.Database database = core.state.databaseOf(endpoint);
        if (!database.enabled()) {
            return refusal(frame, Router.disabled(database));
        }
        core.answers.pin(endpoint, frame.fromBroker(), arrival.link());

        if (frame.type().equals(BuiltIns.ERROR)) {
            core.trace.conversation("Received END CONVERSATION WITH ERROR", endpoint);
            core.lifecycle.raise(endpoint, arrival.payload, null);
            return new Frame.Ack(frame.to().far(), database.broker(), frame.sequence() + 1);
        }
        long expected = endpoint.progress.received();
        if (frame.sequence() < expected
                || frame.sequence() > expected + (frame.fragments() == 0 ? Transmitter.WINDOW : 0)) {
            return core.answers.ack(endpoint);
        }
        return switch (endpoint.state()) {
            case STARTED_OUTBOUND, STARTED_INBOUND, CONVERSING -> accept(endpoint, arrival);
            case DISCONNECTED_OUTBOUND -> toEnded(endpoint, arrival);
            case ERROR -> failure(endpoint, Objects.requireNonNullElse(endpoint.progress.failure(), Answers.GONE));
            case DISCONNECTED_INBOUND, CLOSED ->
                frame.type().equals(BuiltIns.END_DIALOG) && frame.sequence() == expected
                        ? new Frame.Ack(frame.to().far(), database.broker(), expected + 1)
                        : failure(endpoint, Answers.GONE);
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
            return new Frame.Failure(back, Answers.GONE, 0);
        }
        if (arrival.parcel == null) {
            return begin(arrival, requireNonNull(arrival.database), null);
        }
        Frame answer = beginFromNetwork(arrival, arrival.parcel);
        return answer instanceof Frame.Refusal refusal && !refusal.stranger()
                ? new Frame.Refusal(back, refusal.reason(), true, false, null, frame.attempt())
                : answer;
    }

    private @Nullable Frame beginFromNetwork(Arrival arrival, Parcel parcel) {
        Frame.Transfer frame = arrival.frame;
        String service = frame.terms().toService();
        if (frame.stamp() < core.state.floors.getOrDefault(parcel.link().peer, 0L)) {
            return refusal(frame, "The message is older than dialogs already closed there.");
        }
        Router.Way way = core.admission.incoming(frame);
        if (way instanceof Router.Remote remote) {
            String obstacle = core.forwarder.obstacle(service);
            return new Frame.Refusal(
                    frame.to().far(),
                    requireNonNullElse(obstacle, "It forwards them."),
                    true,
                    obstacle == null,
                    remote.broker(),
                    frame.attempt());
        } else if (way instanceof Router.Delayed delayed) {
            return refusal(frame, delayed.reason());
        }
        String database = ((Router.Local) way).database();
        Opening opening =
                parcel.packet().seal() == null ? null : core.secrecy.introduced(parcel.packet(), database, service);
        if (core.state.catalog.service(database, service) == null) {
            return begin(arrival, database, null);
        }
        if (opening instanceof Opening.Impossible impossible) {
            core.trace.audit("No Certificate", frame, impossible.reason());
            return refusal(frame, impossible.reason());
        }
        if (opening != null && parcel.secret() == null) {
            String why = "The message failed its integrity check, or the private key for it cannot be used.";
            core.trace.audit("Invalid Signature", frame, why);
            return refusal(frame, why);
        }
        if (opening != null && !core.challenges.isFresh(frame.token())) {
            return new Frame.Challenge(frame.to().far(), core.challenges.current());
        }
        ErrorBody denial = core.secrecy.checkSend(database, service, parcel.link(), opening);
        if (denial != null) {
            core.trace.audit("Run As Target Failure", frame, denial.description());
        }
        return begin(arrival, database, denial);
    }

    private @Nullable Frame begin(Arrival arrival, String database, @Nullable ErrorBody denial) {
        Frame.Transfer frame = arrival.frame;
        Frame.Addressee back = frame.to().far();
        ErrorBody rejection = denial == null ? core.admission.checkDialog(database, frame.terms()) : denial;
        if (rejection != null) {
            return new Frame.Failure(back, rejection, 0);
        }
        Definition.Service service = requireNonNull(
                core.state.catalog.service(database, frame.terms().toService()));
        return screen(
                arrival,
                database,
                service.queue(),
                frame.terms().contract(),
                error -> new Frame.Failure(back, error, 0),
                () -> enqueue(open(arrival, database, service), arrival));
    }

    private Endpoint open(Arrival arrival, String database, Definition.Service service) {
        Frame.Terms terms = arrival.frame.terms();
        Parcel parcel = arrival.parcel;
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
                parcel == null ? core.state.instance : parcel.link().instance,
                group,
                Priorities.level(core.state.catalog, database, terms.contract(), service.name(), terms.fromService()),
                core.nowMillis + Math.min(terms.lifetimeLeftMillis(), 1000L * DialogSpec.DEFAULT_LIFETIME_SECONDS),
                handle,
                terms.managed(),
                terms.key(),
                false,
                parcel == null ? null : new EndpointInfo.Reach(parcel.link().peer, null, parcel.secret()),
                null)));
        Endpoint endpoint = requireNonNull(core.state.endpoint(handle));
        core.trace.conversation("Dialog Created", endpoint);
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
        if (frame.type().equals(BuiltIns.END_DIALOG)
                || (frame.type().equals(BuiltIns.LOST) && frame.terms().managed())) {
            return admit.get();
        }
        String full = queue == null ? null : core.quotas.whyFull(database, queue);
        full = full == null ? whyNoShare(arrival, database) : full;
        if (full != null) {
            return refusal(frame, full);
        }
        ErrorBody error = core.admission.checkType(
                database, contract, frame.type(), !frame.to().initiator());
        Frame partial = error == null && frame.fragments() != 0 && arrival.parcel != null
                ? core.assemblies.gather(frame, arrival.parcel)
                : null;
        if (partial != null) {
            return partial;
        }
        Check check = error == null && arrival.hasContent ? core.admission.checkOf(database, frame.type()) : null;
        if (check != null) {
            Verdict verdict = arrival.verdict.get();
            if (verdict == null || !verdict.check().equals(check)) {
                arrival.unchecked.accept(check);
                return null;
            }
            error = Admission.checkBody(frame.type(), verdict);
        }
        return error == null ? admit.get() : reject.apply(error);
    }

    /** A message that stays in its database has been admitted already. */
    private @Nullable String whyNoShare(Arrival arrival, String database) {
        Frame.Transfer frame = arrival.frame;
        Endpoint sender =
                arrival.parcel == null ? core.state.conversations.get(frame.to().far()) : null;
        if (sender != null && sender.info.database().equals(database)) {
            return null;
        }
        boolean reply = frame.to().initiator();
        BrokerException refusal = core.shares.whyFull(
                core.shares.ofService(
                        database,
                        reply ? frame.terms().fromService() : frame.terms().toService()),
                null,
                reply);
        return refusal == null ? null : refusal.getMessage();
    }

    /** XMT-11. An early message is left unanswered: those before it must have their turn. */
    private Frame reject(Endpoint endpoint, Frame.Transfer frame, ErrorBody error) {
        if (frame.sequence() > endpoint.progress.received()) {
            return core.answers.ack(endpoint);
        }
        Frame answer = failure(endpoint, error);
        if (endpoint.state() == DialogState.STARTED_INBOUND) {
            core.emit(new Change.EndpointDeleted(endpoint.handle()));
            return answer;
        }
        int code = error.code() == -Errors.INVALID_XML
                ? -Errors.RECEIVED_INVALID_XML
                : error.code() == -Errors.BODY_NOT_EMPTY ? -Errors.RECEIVED_BAD_BODY : error.code();
        core.trace.failed("Broker Initiated Error", endpoint, error);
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
        return core.answers.ack(endpoint);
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
        core.trace.conversation(last ? "Received END CONVERSATION" : "Received Sequenced Message", endpoint);
        if (last && endpoint.info.managed()) {
            progress = progress.withFlag(Progress.FAR_ENDED);
        } else if (payload.type().equals(BuiltIns.LOST)) {
            core.damage.noticed(endpoint);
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
                    : failure(endpoint, Answers.GONE);
        }
        if (arrival.frame.sequence() > progress.received()) {
            return core.answers.ack(endpoint);
        }
        core.emit(endpoint, progress.withSequences(progress.sent(), progress.received() + 1));
        Frame ack = core.answers.ack(endpoint);
        if (arrival.frame.type().equals(BuiltIns.END_DIALOG)) {
            core.lifecycle.farEnded(endpoint);
        }
        return ack;
    }

    private static Frame failure(Endpoint endpoint, ErrorBody error) {
        return new Frame.Failure(endpoint.addressee().far(), error, endpoint.progress.received());
    }

    private static Frame refusal(Frame.Transfer frame, String reason) {
        return new Frame.Refusal(frame.to().far(), reason);
    }
}
