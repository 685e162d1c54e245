package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.DialogSpec;
import io.parley.engine.port.DialogState;
import io.parley.engine.port.EndpointView;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Done;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Checks and stages BEGIN DIALOG, END CONVERSATION, MOVE CONVERSATION and BEGIN CONVERSATION TIMER. */
final class Conversations {
    private final Core core;

    Conversations(Core core) {
        this.core = core;
    }

    EndpointView begin(Request.BeginDialog request, Call call) {
        core.access.begin(call.database(), request.dialog());
        core.bodies.requireRoom();
        core.shares.admit(
                core.shares.ofService(call.database(), request.dialog().to()),
                call.transaction().isDraining());
        Definition.Service from = check(request.dialog(), call.catalog(), call.database());
        UUID groupId = request.relatedGroup() == null ? core.host.newId() : request.relatedGroup();
        if (request.relatedDialog() != null) {
            groupId = lock(request.relatedDialog(), call).lane.group.id;
        }
        Group group = lockOrCreate(groupId, from, call, Errors.GROUP_OF_OTHER_SERVICE);
        UUID handle = core.host.newId();
        EndpointInfo info = initiator(
                call.catalog(), handle, request.dialog(), group.info, null, core.access.ownerFor(request.dialog()));
        core.staging.stage(call.transaction(), new Operation.Open(info, group.info));
        return core.queries.of(requireNonNull(core.state.endpoints.get(handle)), true);
    }

    /** Checks this side of a new dialog, never the target (DLG-3), and returns the initiating service. */
    static Definition.Service check(DialogSpec dialog, Catalog catalog, String database) {
        Entry from = catalog.require(database, Kind.SERVICE, dialog.from(), Errors.SERVICE_NOT_FOUND);
        catalog.require(database, Kind.CONTRACT, dialog.contract(), Errors.CONTRACT_NOT_FOUND);
        if (dialog.to().isEmpty() || dialog.to().length() > Limits.REMOTE_NAME_CHARS) {
            throw new BrokerException(
                    Errors.BAD_SERVICE_NAME,
                    "The name of the target service must have 1 to " + Limits.REMOTE_NAME_CHARS
                            + " characters, and has " + dialog.to().length() + ".");
        }
        if (dialog.lifetimeSeconds() < 1) {
            throw new BrokerException(
                    Errors.LIFETIME_OUT_OF_RANGE,
                    "A dialog's lifetime must be 1 to 2147483647 seconds, not " + dialog.lifetimeSeconds() + ".");
        }
        return (Definition.Service) from.definition();
    }

    /** @param line the key's line if the dialog is managed */
    EndpointInfo initiator(
            Catalog catalog,
            UUID handle,
            DialogSpec dialog,
            GroupInfo group,
            @Nullable UUID line,
            @Nullable String owner) {
        return new EndpointInfo(
                handle,
                core.host.newId(),
                true,
                group.database(),
                dialog.from(),
                dialog.contract(),
                dialog.to(),
                dialog.toBroker(),
                null,
                group.id(),
                Priorities.level(catalog, group.database(), dialog.contract(), dialog.from(), dialog.to()),
                core.nowMillis + 1000L * dialog.lifetimeSeconds(),
                line == null ? handle : line,
                line != null,
                line == null ? null : group.key(),
                dialog.encrypted(),
                null,
                owner);
    }

    Done end(Request.End request, Call call) {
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
        Endpoint endpoint = lock(request.handle(), call);
        // An application cannot know that the brokers have begun to retire a dialog, so its plain END still works.
        boolean graceful = endpoint.info.managed() && error == null && !request.cleanup();
        if (stateOf(endpoint).isEnded() && !request.cleanup() && !graceful) {
            throw forbidden(Errors.STATE_FORBIDS_END, "be ended again", endpoint);
        }
        core.staging.stage(
                call.transaction(),
                graceful
                        ? new Operation.Close(endpoint.handle())
                        : new Operation.End(endpoint.info.line(), endpoint.handle(), error, request.cleanup()));
        return Done.DONE;
    }

    Done move(Request.Move request, Call call) {
        Endpoint endpoint = lock(request.handle(), call);
        if (stateOf(endpoint).isEnded()) {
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
        if (group != endpoint.lane.group) {
            // A lender may hold one of the dialog's messages, which the next must not overtake.
            for (Transaction lender = call.transaction().lender; lender != null; lender = lender.lender) {
                if (lender.locks.contains(endpoint.lane.group)) {
                    core.locks.pin(group, lender);
                }
            }

            core.staging.stage(call.transaction(), new Operation.Move(endpoint.handle(), group.info));
        }
        return Done.DONE;
    }

    Done startTimer(Request.StartTimer request, Call call) {
        if (request.timeoutMillis() < 0) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "A conversation timer cannot be set in the past.");
        }
        Endpoint endpoint = lock(request.handle(), call);
        DialogState state = stateOf(endpoint);
        if (!state.allowsSend() && state != DialogState.DISCONNECTED_INBOUND) {
            throw forbidden(Errors.STATE_FORBIDS_TIMER, "have a timer", endpoint);
        }
        if (request.timeoutMillis() > endpoint.info.expiresAtMillis() - core.nowMillis) {
            throw new BrokerException(
                    Errors.TIMER_PAST_LIFETIME,
                    "The timer would fire after the " + endpoint + " expires at "
                            + Instant.ofEpochMilli(endpoint.info.expiresAtMillis()) + ". Use a shorter timeout.");
        }
        long atMillis = core.nowMillis + request.timeoutMillis();
        core.staging.stage(call.transaction(), new Operation.StartTimer(endpoint.handle(), atMillis));
        return Done.DONE;
    }

    Endpoint require(UUID handle, String database) {
        Endpoint endpoint = core.state.endpoints.get(handle);
        if (endpoint == null || !endpoint.info.database().equals(database)) {
            throw notFound(handle, database);
        }
        core.access.dialog(endpoint);
        return endpoint;
    }

    static BrokerException notFound(UUID handle, String database) {
        return new BrokerException(
                Errors.HANDLE_NOT_FOUND,
                "No dialog has the handle " + handle + " in database '" + database
                        + "'. It has ended, or its transaction did not commit; if it failed, see queue "
                        + BuiltIns.DEAD_LETTERS + ".");
    }

    Endpoint lock(UUID handle, Call call) {
        Endpoint endpoint = require(handle, call.database());
        core.locks.acquire(endpoint.lane.group, call.transaction(), call.waiter());
        if (endpoint.placedBy != null && endpoint.placedBy != call.transaction()) {
            throw new BrokerException(
                    Errors.ILLEGAL_STATE,
                    "The " + endpoint
                            + " was begun or moved by another transaction of this delivery. Commit that one first.");
        }
        return endpoint;
    }

    /** The state as the holder of the endpoint's lock sees it. */
    DialogState stateOf(Endpoint endpoint) {
        DialogState state = endpoint.state();
        if (state == DialogState.STARTED_OUTBOUND && core.state.hasPendingSends(endpoint)) {
            state = DialogState.CONVERSING;
        }
        if (!core.state.isEnding(endpoint)) {
            return state;
        }
        return state == DialogState.CONVERSING || state == DialogState.STARTED_INBOUND
                ? DialogState.DISCONNECTED_OUTBOUND
                : DialogState.CLOSED;
    }

    BrokerException forbidden(int number, String what, Endpoint endpoint) {
        DialogState state = stateOf(endpoint);
        String why = switch (state) {
            case STARTED_INBOUND -> "its first message has not arrived. Wait for it.";
            case DISCONNECTED_INBOUND -> "the far side has ended it. End it here too.";
            case ERROR -> "it has failed. Receive its Error message, then end it.";
            default -> "it has been ended on this side. Begin a new dialog.";
        };
        return new BrokerException(number, "The " + endpoint + " cannot " + what + " in state " + state + ": " + why);
    }

    private Group lockOrCreate(UUID id, Definition.Service service, Call call, int wrongService) {
        Group known = core.state.groups.get(id);
        if (id.equals(State.NO_ID) || (known != null && !known.info.database().equals(call.database()))) {
            throw new BrokerException(
                    Errors.GROUP_UNUSABLE,
                    "Conversation group id " + id + " is empty or in use in another database. Choose another.");
        }
        if (known == null && State.isDerived(id)) {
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
        Group group = core.state.group(Groups.of(id, call.database(), service, null));
        core.locks.acquire(group, call.transaction(), call.waiter());
        return group;
    }
}
