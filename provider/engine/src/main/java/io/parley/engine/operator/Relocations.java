package io.parley.engine.operator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.engine.access.Access;
import io.parley.engine.dialog.Initiators;
import io.parley.engine.group.DeadLetters;
import io.parley.engine.log.Payload;
import io.parley.engine.log.Row;
import io.parley.engine.log.RowKind;
import io.parley.engine.messaging.Sends;
import io.parley.engine.state.Call;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.SendOrder;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Turn;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.DialogState;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Origin;
import io.parley.protocol.Place;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import org.jspecify.annotations.Nullable;

/** Puts a stored message in another place, with its body where it is. The caller removes it from the old one. */
public final class Relocations {
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Access access;
    private final DeadLetters deadLetters;
    private final Initiators initiators;
    private final Sends sends;
    private final Destinations destinations;

    public Relocations(
            State state,
            Turn turn,
            Recorder recorder,
            Access access,
            DeadLetters deadLetters,
            Initiators initiators,
            Sends sends,
            Destinations destinations) {
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.access = access;
        this.deadLetters = deadLetters;
        this.initiators = initiators;
        this.sends = sends;
        this.destinations = destinations;
    }

    /** How a row would get there, on the terms of its own dialog if it had one. Null for the dead letters. */
    @Nullable
    Target aim(Subqueue from, RowKind rowKind, Row row, OperatorRequest.Step step, Place to, Call call) {
        Origin origin = from.endpoint == null ? from.group.info.origin() : DeadLetters.originOf(from, rowKind);
        Target target = destinations.aim(
                to,
                step.type(),
                origin == null || origin.dialog() == null ? step.terms() : origin.dialog(),
                step.key(),
                from.endpoint == null ? row.priority() : DeadLetters.PRIORITY,
                "operator " + (origin == null ? null : origin.handle()),
                call);
        if (target instanceof Target.ToTopic) {
            throw cannot("Messages cannot be moved to a topic. Export them, and import them to it.");
        } else if (target instanceof Target.ToService && row.payload().nonPersistent()) {
            throw cannot(
                    "A non-persistent message cannot travel on a dialog. Export it, and import it to the service.");
        }
        return target instanceof Target.ToQueue queue && queue.queue().equalsIgnoreCase(BuiltIns.DEAD_LETTERS)
                ? null
                : target;
    }

    void move(Subqueue from, RowKind rowKind, Row row, String type, @Nullable Target target, Call call) {
        Payload was = row.payload();
        if (target == null) {
            deadLetters.keep(
                    from, rowKind, row, "Login '" + requireNonNullElse(turn.caller.login(), "sa") + "' set it aside.");
        } else {
            sends.forward(
                    target,
                    target instanceof Target.ToService
                            ? new Payload(
                                    was.body(),
                                    was.lengthBytes(),
                                    type,
                                    was.dueAtMillis(),
                                    was.expiresAtMillis(),
                                    false)
                            : was,
                    call);
        }
    }

    /** Sends a dead letter where it was going: on its own dialog while that lasts, so that a reply finds its way. */
    void replay(Subqueue from, Row row, OperatorRequest.Step step, Call call) {
        Origin origin = from.group.info.origin();
        Endpoint endpoint = origin == null || origin.queue() == null || origin.handle() == null
                ? null
                : state.endpoint(origin.handle());
        if (endpoint != null
                && state.stateOf(endpoint) == DialogState.CONVERSING
                && !hasOthersOnTheirWay(from, row, step, call)) {
            if (endpoint.info.initiator()) {
                access.dialog(endpoint);
            } else {
                access.begin(
                        call.database(),
                        new DialogSpec(
                                BuiltIns.CLIENT_SERVICE,
                                endpoint.info.service(),
                                null,
                                endpoint.info.contract(),
                                1,
                                false));
            }
            recorder.addRow(endpoint, RowKind.READY, row.payload(), row.sequence());
            return;
        }
        Target target = aim(from, RowKind.READY, row, step, placeOf(origin, step), call);
        if (target == null) {
            throw cannot("It was sent to the dead letters themselves. Move it to a place that you name.");
        }
        move(from, RowKind.READY, row, step.type(), target, call);
    }

    private static Place placeOf(@Nullable Origin origin, OperatorRequest.Step step) {
        if (origin == null && step.to() != null) {
            return step.to();
        } else if (origin == null) {
            throw cannot("It has no destination that still takes it. Move it to a place that you name.");
        } else if (origin.dialog() != null) {
            return Place.of(Place.Sort.SERVICE, origin.dialog().to());
        } else if (origin.handle() != null) {
            throw cannot(
                    "It was a reply, and its dialog has ended. A new dialog cannot carry a reply, so move it to a plain queue.");
        }
        return Place.of(Place.Sort.QUEUE, requireNonNull(origin.queue()));
    }

    /** Whether earlier letters of its key are on a new dialog and have yet to arrive. It must not overtake them. */
    private boolean hasOthersOnTheirWay(Subqueue from, Row row, OperatorRequest.Step step, Call call) {
        DialogSpec terms = requireNonNull(from.group.info.origin()).dialog();
        if (terms == null || step.key() == null) {
            return false;
        }
        Target.ToService target;
        try {
            target = (Target.ToService)
                    requireNonNull(aim(from, RowKind.READY, row, step, Place.of(Place.Sort.SERVICE, terms.to()), call));
        } catch (BrokerException noneCanHaveGone) {
            return false;
        }
        SendOrder sendOrder =
                state.sendOrders.get(initiators.sendOrderOf(call.database(), target.dialog(), step.key(), ""));
        return sendOrder != null
                && (!sendOrder.places.isEmpty()
                        || sendOrder.dialogs().anyMatch(each -> each.subqueue.size(RowKind.OUTBOUND) > 0));
    }

    static BrokerException cannot(String why) {
        return new BrokerException(Errors.BAD_DESTINATION, why);
    }
}
