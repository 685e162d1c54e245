package io.parley.engine.messaging;

import io.parley.engine.access.Access;
import io.parley.engine.access.Tracer;
import io.parley.engine.capacity.BodyWriter;
import io.parley.engine.group.Groups;
import io.parley.engine.group.Staging;
import io.parley.engine.log.Operation;
import io.parley.engine.state.Call;
import io.parley.engine.state.Group;
import io.parley.engine.state.State;
import io.parley.engine.transaction.LockWaits;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.UUID;

/** Checks and stages the requests on a whole conversation group: its state, and the remedy for its failures. */
public final class GroupRequests {
    private final State state;
    private final Access access;
    private final Tracer trace;
    private final BodyWriter bodyWriter;
    private final Groups groups;
    private final Staging staging;
    private final LockWaits lockWaits;

    public GroupRequests(
            State state,
            Access access,
            Tracer trace,
            BodyWriter bodyWriter,
            Groups groups,
            Staging staging,
            LockWaits lockWaits) {
        this.state = state;
        this.access = access;
        this.trace = trace;
        this.bodyWriter = bodyWriter;
        this.groups = groups;
        this.staging = staging;
        this.lockWaits = lockWaits;
    }

    Group lock(UUID id, Call call) {
        Group group = groups.require(id, call.database());
        lockWaits.acquire(group, call.transaction(), call.waiter());
        return group;
    }

    public long state(Request.GetGroupState request, Call call) {
        Group group = lock(request.group(), call);
        call.waiter().restOn(group.releasedStamp);
        return group.stagedStateBody < 0 ? group.stateBody : group.stagedStateBody;
    }

    public Request.Done setState(Request.SetGroupState request, Call call) {
        // The slack is for the content's own header.
        Limits.check(
                "The state of group " + request.group(),
                request.content().length - 3L,
                Limits.GROUP_STATE_BYTES,
                "bytes",
                Errors.LIMIT);
        bodyWriter.requireWritable();
        Group group = lock(request.group(), call);
        staging.stage(call.transaction(), new Operation.SetState(group.info, bodyWriter.storePiece(request.content())));
        return Request.Done.DONE;
    }

    public Request.Done mend(Request.Mend request, Call call) {
        Group group = state.groups.get(request.group());
        if (group != null && group.info.shared() && group.info.database().equals(call.database())) {
            access.receive(call.database(), group.info.queue());
        } else {
            group = lock(request.group(), call);
        }
        if (group.trouble == null) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "Conversation group " + group.id + " is neither parked nor failing, so there is nothing to mend.");
        }
        staging.stage(call.transaction(), new Operation.Mend(group.id, request.remedy()));
        trace.operated(
                call.database(),
                "asked to " + request.remedy() + " the failing message of group " + group.id
                        + (group.info.key() == null ? "" : " (key '" + group.info.key() + "')") + " on queue '"
                        + group.info.queue() + "'.");
        return Request.Done.DONE;
    }
}
