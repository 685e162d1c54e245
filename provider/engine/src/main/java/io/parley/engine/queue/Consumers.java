package io.parley.engine.queue;

import io.parley.engine.access.Access;
import io.parley.engine.host.Caller;
import io.parley.engine.state.Call;
import io.parley.engine.state.QueueState;
import io.parley.engine.state.Turn;
import io.parley.engine.state.Waiter;
import io.parley.protocol.OperatorRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Who reads which queue, for operators to see. */
public final class Consumers {
    /** One that has neither waited nor asked for this long is taken to have gone. */
    private static final long SILENCE_MILLIS = 60_000;

    private final Turn turn;
    private final Access access;
    private final Map<Caller, Map<QueueState, Seen>> byCaller = new LinkedHashMap<>();
    private long prunedMillis;

    private static final class Seen {
        final String database;
        final String queue;
        final long sinceMillis;
        long lastMillis;

        /** Its oldest request that may still wait. */
        Waiter<?> waiter;

        Seen(String database, String queue, Waiter<?> waiter) {
            this.database = database;
            this.queue = queue;
            this.sinceMillis = waiter.startedMillis;
            this.waiter = waiter;
        }
    }

    public Consumers(Turn turn, Access access) {
        this.turn = turn;
        this.access = access;
    }

    /** The caller asks for messages. */
    public void note(ReceiveScope scope, Call call) {
        Map<QueueState, Seen> own = byCaller.computeIfAbsent(turn.caller, any -> new LinkedHashMap<>());
        Seen seen = own.get(scope.queue());
        if (seen == null) {
            seen = new Seen(call.database(), scope.definition().name(), call.waiter());
            own.put(scope.queue(), seen);
        }
        seen.waiter = seen.waiter.answered ? call.waiter() : seen.waiter;
        seen.lastMillis = turn.nowMillis;
        if (turn.nowMillis - prunedMillis > SILENCE_MILLIS) {
            prune();
        }
    }

    /** The caller's connection has gone. */
    public void forget() {
        byCaller.remove(turn.caller);
    }

    public List<OperatorRequest.Reading> list() {
        access.requireServerState();
        prune();
        List<OperatorRequest.Reading> rows = new ArrayList<>();
        byCaller.forEach((caller, own) -> own.forEach((queue, seen) -> rows.add(new OperatorRequest.Reading(
                seen.database,
                seen.queue,
                caller.login(),
                caller.host(),
                seen.sinceMillis,
                seen.lastMillis,
                waits(caller, queue, seen)))));
        return rows;
    }

    private void prune() {
        prunedMillis = turn.nowMillis;
        byCaller.forEach((caller, own) -> own.entrySet()
                .removeIf(each -> turn.nowMillis - each.getValue().lastMillis > SILENCE_MILLIS
                        && !waits(caller, each.getKey(), each.getValue())));
        byCaller.values().removeIf(Map::isEmpty);
    }

    private static boolean waits(Caller caller, QueueState queue, Seen seen) {
        return !seen.waiter.answered
                || Stream.of(queue.waiters, queue.heldBack, queue.starters)
                        .flatMap(set -> set.list().stream())
                        .anyMatch(waiter -> waiter.caller.equals(caller));
    }
}
