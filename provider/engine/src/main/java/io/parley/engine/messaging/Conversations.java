package io.parley.engine.messaging;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.capacity.BodyWriter;
import io.parley.engine.capacity.Shares;
import io.parley.engine.definition.DefinitionRules;
import io.parley.engine.dialog.Descriptions;
import io.parley.engine.dialog.Initiators;
import io.parley.engine.group.Groups;
import io.parley.engine.group.Locks;
import io.parley.engine.group.Staging;
import io.parley.engine.host.Host;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.state.Call;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.State;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Ids;
import io.parley.engine.transaction.LockWaits;
import io.parley.protocol.DialogState;
import io.parley.protocol.EndpointView;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Done;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.time.Instant;
import java.util.UUID;

/** Checks and stages BEGIN DIALOG, END CONVERSATION, MOVE CONVERSATION and BEGIN CONVERSATION TIMER. */
public final class Conversations {
    private final Host host;
    private final State state;
    private final Turn turn;
    private final Access access;
    private final Shares shares;
    private final BodyWriter bodyWriter;
    private final Locks locks;
    private final Staging staging;
    private final Initiators initiators;
    private final Descriptions descriptions;
    private final LockWaits lockWaits;

    public Conversations(
            Host host,
            State state,
            Turn turn,
            Access access,
            Shares shares,
            BodyWriter bodyWriter,
            Locks locks,
            Staging staging,
            Initiators initiators,
            Descriptions descriptions,
            LockWaits lockWaits) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.access = access;
        this.shares = shares;
        this.bodyWriter = bodyWriter;
        this.locks = locks;
        this.staging = staging;
        this.initiators = initiators;
        this.descriptions = descriptions;
        this.lockWaits = lockWaits;
    }

    public EndpointView begin(Request.BeginDialog request, Call call) {
        access.begin(call.database(), request.dialog());
        bodyWriter.requireRoom();
        shares.admit(
                shares.ofService(call.database(), request.dialog().to()),
                call.transaction().isDraining());
        Definition.Service from = DefinitionRules.checkDialog(request.dialog(), call.catalog(), call.database());
        UUID groupId = request.relatedGroup() == null ? host.newId() : request.relatedGroup();
        if (request.relatedDialog() != null) {
            groupId = lock(request.relatedDialog(), call).subqueue.group.id;
        }
        Group group = lockOrCreate(groupId, from, call, Errors.GROUP_OF_OTHER_SERVICE);
        UUID handle = host.newId();
        EndpointInfo info = initiators.initiator(
                call.catalog(), handle, request.dialog(), group.info, null, access.ownerFor(request.dialog()));
        staging.stage(call.transaction(), new Operation.Open(info, group.info));
        return descriptions.of(requireNonNull(state.endpoints.get(handle)), true);
    }

    public Done end(Request.End request, Call call) {
        ErrorBody error = request.error();
        if (error != null) {
            if (error.code() < 1) {
                throw new BrokerException(
                        Errors.ERROR_CODE_NOT_POSITIVE,
                        "The error code must be 1 or more, not " + error.code() + ": the others are the broker's.");
            }
            Limits.check(
                    "The error's description",
                    error.description().length(),
                    Limits.DESCRIPTION_CHARS,
                    "characters",
                    Errors.LIMIT);
        }
        if (shares.isOverfull() && !request.cleanup() && !call.transaction().isDraining()) {
            // Its EndDialog keeps the far side unpacked until somebody receives it.
            throw new BrokerException(
                    Errors.LIMIT,
                    "The broker's heap is full, so only a transaction that receives may end a dialog. Receive what is queued, or give the JVM more heap.");
        }
        Endpoint endpoint = lock(
                request.handle(),
                call); // An application cannot know that the brokers have begun to retire a dialog, so its plain END
        // still works.
        boolean graceful = endpoint.info.managed() && error == null && !request.cleanup();
        if (state.stateOf(endpoint).isEnded() && !request.cleanup() && !graceful) {
            throw forbidden(Errors.STATE_FORBIDS_END, "be ended again", endpoint);
        }
        staging.stage(
                call.transaction(),
                graceful
                        ? new Operation.Close(endpoint.handle())
                        : new Operation.End(endpoint.info.sendOrder(), endpoint.handle(), error, request.cleanup()));
        return Done.DONE;
    }

    public Done move(Request.Move request, Call call) {
        Endpoint endpoint = lock(request.handle(), call);
        if (state.stateOf(endpoint).isEnded()) {
            throw forbidden(Errors.STATE_FORBIDS_MOVE, "be moved", endpoint);
        }
        if (endpoint.info.managed()) {
            throw new BrokerException(
                    Errors.UNSUITABLE_GROUP,
                    "The " + endpoint + " is keyed or implicit, so keeps its group. Begin an explicit dialog instead.");
        }
        Entry service = call.catalog()
                .require(call.database(), Kind.SERVICE, endpoint.info.service(), Errors.SERVICE_NOT_FOUND);
        Group group =
                lockOrCreate(request.group(), (Definition.Service) service.definition(), call, Errors.UNSUITABLE_GROUP);
        if (group != endpoint.subqueue.group) {
            // A lender may have received one of the dialog's messages. Lock the new group for it, so the next cannot
            // overtake.
            for (Transaction lender = call.transaction().lender; lender != null; lender = lender.lender) {
                if (lender.locks.contains(endpoint.subqueue.group)) {
                    locks.pin(group, lender);
                }
            }

            staging.stage(call.transaction(), new Operation.Move(endpoint.handle(), group.info));
        }
        return Done.DONE;
    }

    public Done startTimer(Request.StartTimer request, Call call) {
        if (request.timeoutMillis() < 0) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "A conversation timer cannot be set in the past.");
        }
        Endpoint endpoint = lock(request.handle(), call);
        DialogState state = this.state.stateOf(endpoint);
        if (!state.allowsSend() && state != DialogState.DISCONNECTED_INBOUND) {
            throw forbidden(Errors.STATE_FORBIDS_TIMER, "have a timer", endpoint);
        }
        if (request.timeoutMillis() > endpoint.info.expiresAtMillis() - turn.nowMillis) {
            throw new BrokerException(
                    Errors.TIMER_PAST_LIFETIME,
                    "The timer would fire after the " + endpoint + " expires at "
                            + Instant.ofEpochMilli(endpoint.info.expiresAtMillis()) + ". Use a shorter timeout.");
        }
        long atMillis = turn.nowMillis + request.timeoutMillis();
        staging.stage(call.transaction(), new Operation.StartTimer(endpoint.handle(), atMillis));
        return Done.DONE;
    }

    Endpoint lock(UUID handle, Call call) {
        Endpoint endpoint = access.endpoint(handle, call.database());
        lockWaits.acquire(endpoint.subqueue.group, call.transaction(), call.waiter());
        if (endpoint.placedBy != null && endpoint.placedBy != call.transaction()) {
            throw new BrokerException(
                    Errors.ILLEGAL_STATE,
                    "The " + endpoint
                            + " was begun or moved by another transaction of this delivery. Commit that one first.");
        }
        return endpoint;
    }

    BrokerException forbidden(int number, String what, Endpoint endpoint) {
        DialogState state = this.state.stateOf(endpoint);
        String why = switch (state) {
            case STARTED_INBOUND -> "its first message has not arrived. Wait for it.";
            case DISCONNECTED_INBOUND -> "the far side has ended it. End it here too.";
            case ERROR -> "it has failed. Receive its Error message, then end it.";
            default -> "it has been ended on this side. Begin a new dialog.";
        };
        return new BrokerException(number, "The " + endpoint + " cannot " + what + " in state " + state + ": " + why);
    }

    private Group lockOrCreate(UUID id, Definition.Service service, Call call, int wrongService) {
        Group known = state.groups.get(id);
        if (id.equals(Ids.NO_ID) || (known != null && !known.info.database().equals(call.database()))) {
            throw new BrokerException(
                    Errors.GROUP_UNUSABLE,
                    "Conversation group id " + id + " is empty or in use in another database. Choose another.");
        }
        if (known == null && Ids.isDerived(id)) {
            throw new BrokerException(
                    Errors.GROUP_UNUSABLE,
                    "Conversation group id " + id + " is that of a key (JMSXGroupID). Choose another.");
        }
        if (known != null && !service.name().equals(known.info.service())) {
            throw new BrokerException(
                    wrongService,
                    "Conversation group " + id + " belongs to "
                            + (known.info.service() == null
                                    ? "a plain queue"
                                    : "service '" + known.info.service() + "'")
                            + ", not to service '" + service.name() + "'. A group holds the dialogs of one service.");
        }
        Group group = state.group(Groups.of(id, call.database(), service, null));
        lockWaits.acquire(group, call.transaction(), call.waiter());
        return group;
    }
}
