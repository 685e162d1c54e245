package io.parley.engine.group;

import io.parley.engine.access.Access;
import io.parley.engine.access.Tracer;
import io.parley.engine.log.Change;
import io.parley.engine.log.GroupInfo;
import io.parley.engine.state.Group;
import io.parley.engine.state.State;
import io.parley.engine.table.Ids;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.TraceEvent;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes conversation groups, and finds those that requests name (GRP-1). */
public final class Groups {
    private final State state;
    private final Recorder recorder;
    private final Access access;
    private final Tracer trace;

    public Groups(State state, Recorder recorder, Access access, Tracer trace) {
        this.state = state;
        this.recorder = recorder;
        this.access = access;
        this.trace = trace;
    }

    public static GroupInfo of(UUID id, String database, Definition.Service service, @Nullable String key) {
        return new GroupInfo(id, database, Kind.QUEUE.key(service.queue()), service.name(), key, false, null);
    }

    /** The id of a key's group. It is derived from the key, so it stays the same from one dialog to the next. */
    public static UUID keyed(String database, Definition.Service service, String key) {
        return Ids.derive("service", database, service.name(), key);
    }

    /** Makes a group durable, on the queue that its service has now. Null if either has been dropped. */
    public @Nullable Group put(GroupInfo wanted) {
        Catalog catalog = state.catalog;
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
        Group group = state.group(info);
        if (!group.durable) {
            trace.routine(TraceEvent.Kind.GROUP, "Create", group);
        }
        if (!group.durable || !group.info.queue().equals(info.queue())) {
            recorder.emit(new Change.GroupPut(info));
        }
        return group;
    }

    /** A group that a request names. */
    public Group require(UUID id, String database) {
        Group group = state.groups.get(id);
        if (group == null
                || group.info.shared()
                || !group.info.database().equals(database)
                || (!group.durable && group.owner == null)) {
            throw new BrokerException(
                    Errors.GROUP_NOT_FOUND,
                    "Conversation group " + id + " does not exist in database '" + database
                            + "'. A group goes when its last dialog does.");
        }
        access.receive(database, group.info.queue());
        return group;
    }
}
