package io.parley.engine;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Kind;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Operation;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import io.parley.engine.port.TraceEvent;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How groups come and go (GRP-1), and the state that they hold. */
final class Groups {
    private final Core core;

    Groups(Core core) {
        this.core = core;
    }

    static GroupInfo of(UUID id, String database, Definition.Service service, @Nullable String key) {
        return new GroupInfo(id, database, Kind.QUEUE.key(service.queue()), service.name(), key, false, null);
    }

    /** Derived, so that a key has the same group from one dialog to the next. */
    static UUID keyed(String database, Definition.Service service, String key) {
        return State.derive("service", database, service.name(), key);
    }

    /** Makes a group durable, on the queue that its service has now. Null if either has been dropped. */
    @Nullable
    Group put(GroupInfo wanted) {
        Catalog catalog = core.state.catalog;
        GroupInfo info = wanted;
        if (wanted.service() != null) {
            Definition.Service service = catalog.service(wanted.database(), wanted.service());
            if (service == null) {
                return null;
            }
            info = wanted.onQueue(Kind.QUEUE.key(service.queue()));
        }
        if (catalog.database(info.database()) == null || catalog.queue(info.database(), info.queue()) == null) {
            return null;
        }
        Group group = core.state.group(info);
        if (!group.durable) {
            core.trace.routine(TraceEvent.Kind.GROUP, "Create", group);
        }
        if (!group.durable || !group.info.queue().equals(info.queue())) {
            core.emit(new Change.GroupPut(info));
        }
        return group;
    }

    /** A group that a request names. */
    Group require(UUID id, String database) {
        Group group = core.state.groups.get(id);
        if (group == null
                || group.info.shared()
                || !group.info.database().equals(database)
                || (!group.durable && group.owner == null)) {
            throw new BrokerException(
                    Errors.GROUP_NOT_FOUND,
                    "Conversation group " + id + " does not exist in database '" + database
                            + "'. A group goes when its last dialog does.");
        }
        core.access.receive(database, group.info.queue());
        return group;
    }

    Group lock(UUID id, Call call) {
        Group group = require(id, call.database());
        core.locks.acquire(group, call.transaction(), call.waiter());
        return group;
    }

    long state(Request.GetGroupState request, Call call) {
        Group group = lock(request.group(), call);
        call.waiter().restOn(group.releasedStamp);
        return group.stagedStateBody < 0 ? group.stateBody : group.stagedStateBody;
    }

    Request.Done setState(Request.SetGroupState request, Call call) {
        // The slack is for the content's own header.
        Limits.check(
                "The state of group " + request.group(),
                request.content().length - 3L,
                Limits.GROUP_STATE_BYTES,
                "bytes",
                Errors.LIMIT);
        core.bodies.requireWritable();
        Group group = lock(request.group(), call);
        core.staging.stage(
                call.transaction(), new Operation.SetState(group.info, core.bodies.storePiece(request.content())));
        return Request.Done.DONE;
    }

    /** Wakes whoever a change to the group concerns, and removes it if it is empty. */
    void tend(Group group) {
        if (group.plainLane != null) {
            core.deadlines.tend(group.plainLane);
        }
        if (group.justReleased) {
            group.justReleased = false;
            group.releasedStamp = core.ledger.lastOutcomeStamp();
        }
        if (group.durable && group.owner == null && isEmpty(group)) {
            core.trace.routine(TraceEvent.Kind.GROUP, "Drop", group);
            core.emit(new Change.GroupDeleted(group.id));
        }
        core.poison.tend(group);
        core.notifications.touch(group.queue);
        core.waiters.wake(group.waiters);
        core.waiters.wake(group.queue.heldBack);
        if (group.isOffered()) {
            core.selections.wake(group.queue);
            if (group.owner == null) {
                core.waiters.offered(group.queue);
            } else {
                core.waiters.wake(group.owner.waiters);
            }
        }
        core.state.dropIfUnused(group);
    }

    /** A key's state outlives its messages and dialogs; any other group's goes with them. */
    private static boolean isEmpty(Group group) {
        return group.members == 0
                && (group.plainLane == null || !group.plainLane.hasUnread())
                && (group.stateBody == 0 || group.info.key() == null);
    }
}
