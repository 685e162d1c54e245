package io.parley.engine;

import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Definition.Service;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.link.Frame;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.DialogState;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import java.util.List;

/** Commits definitions, with what they do to live dialogs, groups and waiting requests. */
final class DefinitionEffects {
    private final Core core;

    DefinitionEffects(Core core) {
        this.core = core;
    }

    void perform(Operation operation) {
        if (operation instanceof Operation.Define define) {
            define(define.entry());
        } else if (operation instanceof Operation.Drop drop) {
            drop(drop);
        } else {
            reset((Operation.ResetDialogs) operation);
        }
    }

    void define(Entry entry) {
        Definition after = entry.definition();
        Definition before = core.state.catalog.find(entry.database(), after.kind(), after.name());
        core.emit(new Change.Defined(entry.replacing(
                core.state.catalog.entry(entry.database(), after.kind(), after.name()), core.nowMillis)));
        if (after instanceof Definition.Queue queue
                && queue.activation() != null
                && queue.activation().isOn()
                && queue.activation().maxReaders() == 0) {
            core.host.warn(
                    "Queue '" + queue.name() + "' has activation on and MAX_QUEUE_READERS = 0, so no reader starts.");
        }
        if (before instanceof Service old) {
            altered(entry.database(), old, (Service) after);
        } else if (after instanceof Definition.Queue queue && queue.enabled()) {
            core.poison.redefined(core.state.queue(entry.database(), Kind.QUEUE.key(queue.name())));
        } else if (after instanceof Definition.NetworkEndpoint endpoint && endpoint.notice() != null) {
            core.host.warn("Endpoint '" + endpoint.name() + "': " + endpoint.notice());
        } else if (after instanceof Definition.Route) {
            // Dialogs that are waiting on a dead address may have a better one now.
            core.state
                    .endpointsOf(entry.database(), endpoint -> endpoint.flight != null)
                    .forEach(core.agenda::touch);
        }
        changed();
    }

    /** SVC-3, SVC-4. */
    private void altered(String database, Service before, Service after) {
        if (!Kind.QUEUE.key(before.queue()).equals(Kind.QUEUE.key(after.queue()))) {
            core.state
                    .groupsOf(database, group -> after.name().equals(group.service()))
                    .forEach(group -> core.groups.put(group.info));
        }
        if (after.contracts().containsAll(before.contracts())) {
            return;
        }
        for (Endpoint endpoint :
                core.state.endpointsOf(database, each -> each.info.service().equals(after.name()))) {
            String contract = endpoint.info.contract();
            if (!endpoint.info.initiator() && !after.contracts().contains(contract)) {
                String text = "Service '" + after.name() + "' no longer accepts contract '" + contract + "'.";
                core.lifecycle.breakOff(
                        endpoint,
                        new ErrorBody(-Errors.OWN_SERVICE_ALTERED, text),
                        new ErrorBody(-Errors.FAR_SERVICE_ALTERED, text));
            }
        }
    }

    private void drop(Operation.Drop drop) {
        String database = drop.database();
        String key = drop.kind().key(drop.name());
        switch (drop.kind()) {
            case SERVICE -> dropService(database, key);
            case CONTRACT -> {
                ErrorBody error = new ErrorBody(-Errors.CONTRACT_DROPPED, "Contract '" + key + "' was dropped.");
                core.state
                        .endpointsOf(database, each -> each.info.contract().equals(key))
                        .forEach(endpoint -> core.lifecycle.breakOff(endpoint, error, error));
            }
            case QUEUE ->
                core.state
                        .groupsOf(database, group -> group.queue().equals(key))
                        .forEach(this::empty);
            case TOPIC -> dropSubscriptions(database, key);
            case DATABASE -> dropDatabase(key);
            case SUBSCRIPTION -> core.topics.cancel(database, key);
            case ROUTE ->
                core.state
                        .endpointsOf(database, endpoint -> endpoint.flight != null)
                        .forEach(core.agenda::touch);
            default -> {}
        }
        core.emit(new Change.Dropped(database, drop.kind(), drop.name()));
        dropGrants(database, drop.kind(), key);
        if (drop.kind() == Kind.LOGIN) {
            orphanUsers(key);
        }
        if (drop.kind() == Kind.QUEUE) {
            core.notifications.queueDropped(database, key);
        }
        changed();
    }

    /** Removes a temporary destination or a subscription, if it exists. This is frequent, so disturbs nothing else. */
    void dropNow(String database, Kind kind, String name) {
        if (core.state.catalog.find(database, kind, name) == null) {
            return;
        }
        if (kind == Kind.TOPIC) {
            dropSubscriptions(database, name);
        } else if (kind == Kind.SUBSCRIPTION) {
            core.topics.cancel(database, name);
            dropNow(database, Kind.QUEUE, name);
        } else {
            QueueState queue = core.state.queue(database, name);
            queue.plainGroups.forEach(this::empty);
            core.waiters.wake(queue.waiters);
            core.waiters.wake(queue.heldBack);
            core.selections.wake(queue);
        }
        core.emit(new Change.Dropped(database, kind, name));
    }

    private void dropSubscriptions(String database, String topic) {
        core.topics
                .of(database, topic)
                .forEach(subscriber -> dropNow(database, Kind.SUBSCRIPTION, subscriber.definition.name()));
    }

    /** So that a later object or login of the same name inherits nothing. */
    private void dropGrants(String database, Kind kind, String key) {
        List<String> databases = kind == Kind.LOGIN
                ? core.state.catalog.databases().stream()
                        .map(each -> Kind.DATABASE.key(each.name()))
                        .toList()
                : List.of(kind == Kind.ENDPOINT ? BuiltIns.MASTER : database);
        for (String home : databases) {
            for (Definition.Grant grant : core.state.catalog.all(home, Kind.GRANT, Definition.Grant.class)) {
                if ((kind == Kind.LOGIN || kind == Kind.USER)
                        ? kind.key(grant.login()).equals(kind == Kind.USER ? Definition.Grant.USER + key : key)
                        : grant.on() == kind && kind.key(grant.object()).equals(key)) {
                    core.emit(new Change.Dropped(home, Kind.GRANT, grant.name()));
                }
            }
        }
    }

    private void orphanUsers(String login) {
        for (Entry entry : core.state.catalog.everywhere(Kind.USER)) {
            if (entry.definition() instanceof Definition.User user
                    && user.login() != null
                    && Kind.LOGIN.key(user.login()).equals(login)) {
                core.emit(new Change.Defined(entry.with(new Definition.User(user.name(), null, null))));
            }
        }
    }

    private void dropDatabase(String database) {
        core.state.groupsOf(database, group -> true).forEach(this::empty);
        // What was created on first use since the statement ran.
        for (Kind kind : Kind.values()) {
            core.state
                    .catalog
                    .entries(database, kind)
                    .forEach(entry -> core.emit(new Change.Dropped(
                            database, kind, entry.definition().name())));
        }
    }

    /** SVC-5. */
    private void dropService(String database, String service) {
        ErrorBody error = new ErrorBody(-Errors.FAR_SERVICE_DROPPED, "Service '" + service + "' was dropped.");
        for (Endpoint endpoint :
                core.state.endpointsOf(database, each -> each.info.service().equals(service))) {
            DialogState state = endpoint.state();
            if (!state.isEnded()) {
                core.clear(endpoint.lane, Shelf.READY);
                if (!Lifecycle.owesError(endpoint)) {
                    core.deadLetters.keepAll(endpoint, Shelf.OUTBOUND, "ended when its service was dropped.");
                }
                boolean farGone = state == DialogState.ERROR
                        || (state == DialogState.DISCONNECTED_INBOUND && !endpoint.info.managed());
                core.trace.failed("Terminate Dialog", endpoint, error);
                core.lifecycle.end(endpoint, farGone ? null : error, false);
            }
        }
        core.state.groupsOf(database, group -> service.equals(group.service())).forEach(this::empty);
    }

    /** BID-3, BID-4. */
    private void reset(Operation.ResetDialogs reset) {
        ErrorBody near = new ErrorBody(
                -Errors.OWN_DIALOGS_ERRORED, "The dialogs of this database were ended by ERROR_BROKER_CONVERSATIONS.");
        ErrorBody far = new ErrorBody(
                -Errors.FAR_DIALOGS_ERRORED,
                "The dialogs of the far database were ended by ERROR_BROKER_CONVERSATIONS.");
        for (Endpoint endpoint : core.state.endpointsOf(reset.database(), each -> true)) {
            if (reset.remove()) {
                core.emit(new Change.EndpointDeleted(endpoint.handle()));
            } else {
                core.lifecycle.breakOff(endpoint, near, far);
            }
        }
        if (reset.ofBroker()) {
            core.emit(new Change.LossAccepted(core.nowMillis, reset.remove()));
            if (reset.remove()) {
                core.history.renewed();
            }
        }
    }

    private void empty(Group group) {
        if (group.plainLane != null) {
            core.clear(group.plainLane, Shelf.READY);
        }
        if (group.stateBody != 0) {
            core.emit(new Change.GroupStateSet(group.id, 0));
        }
    }

    private void changed() {
        core.waiters.wakeAll();
        core.leases.recallAll();
        core.transmitter.retryDelayed();
        core.transportCatalog.changed();
        core.links.keepRoutes();
        core.forwarder.reroute();
        core.links.broadcast(new Frame.Changed(core.router.brokers()));
    }
}
