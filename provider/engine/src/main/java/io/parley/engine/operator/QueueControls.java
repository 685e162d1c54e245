package io.parley.engine.operator;

import io.parley.engine.access.Access;
import io.parley.engine.access.Tracer;
import io.parley.engine.commit.Formats;
import io.parley.engine.commit.PoisonMessages;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.queue.LeaseRecalls;
import io.parley.engine.state.Group;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.State;
import io.parley.engine.turn.Recorder;
import io.parley.engine.turn.Waiters;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Plural;
import java.util.List;

/** What an operator does to a whole queue or subscription: pausing it, and mending all its failing groups. */
public final class QueueControls {
    private final State state;
    private final Recorder recorder;
    private final Waiters waiters;
    private final Access access;
    private final Tracer trace;
    private final LeaseRecalls leaseRecalls;
    private final PoisonMessages poisonMessages;
    private final Formats formats;
    private final Places places;

    public QueueControls(
            State state,
            Recorder recorder,
            Waiters waiters,
            Access access,
            Tracer trace,
            LeaseRecalls leaseRecalls,
            PoisonMessages poisonMessages,
            Formats formats,
            Places places) {
        this.state = state;
        this.recorder = recorder;
        this.waiters = waiters;
        this.access = access;
        this.trace = trace;
        this.leaseRecalls = leaseRecalls;
        this.poisonMessages = poisonMessages;
        this.formats = formats;
        this.places = places;
    }

    /** A paused queue takes messages and delivers none, and its readers wait (OPS-4). */
    public void pause(OperatorRequest.Pause request) {
        String database = state.catalog.requireDatabase(request.database());
        String key = places.keyOf(database, request.place());
        access.alter(database, key);
        places.require(database, request.place());
        if (BuiltIns.of(Kind.QUEUE).containsKey(key)) {
            throw new BrokerException(
                    Errors.BUILT_IN, "The " + request.place() + " is built in, and cannot be paused.");
        }
        formats.require("A pause");
        QueueState queue = state.queue(database, key);
        if (state.isPaused(queue) != request.paused()) {
            recorder.emit(new Change.Paused(database, key, request.paused()));
            trace.operated(
                    database, (request.paused() ? "paused " : "resumed ") + places.describe(database, key) + ".");
            List.copyOf(queue.leases).forEach(leaseRecalls::recall);
            waiters.wakeAll();
        }
    }

    public long mendAll(OperatorRequest.MendAll request) {
        String database = state.catalog.requireDatabase(request.database());
        String key = places.keyOf(database, request.place());
        access.browse(database, key);
        access.receive(database, key);
        places.require(database, request.place());
        QueueState queue = state.queue(database, key);
        List<Group> failing = state.troubled.stream()
                .filter(group -> group.queue == queue)
                .limit(request.limit())
                .filter(group -> group.owner == null && !group.info.shared())
                .toList();
        failing.forEach(group -> poisonMessages.remedy(new Operation.Mend(group.id, request.remedy())));
        queue.pacing.reset();
        trace.operated(
                database,
                "applied " + request.remedy() + " to " + Plural.of(failing.size(), "failing group") + " on "
                        + places.describe(database, key) + ".");
        return failing.size();
    }
}
