package io.parley.engine.turn;

import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Group;
import io.parley.engine.state.Lineup;
import io.parley.engine.state.State;
import io.parley.engine.state.Subqueue;
import io.parley.engine.state.Turn;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The endpoints and groups that a command has changed, or <i>touched</i>. At the end of the turn, {@code Aftermath}
 * <i>tends</i> each of them: it does whatever has become due as a result.
 */
public final class Agenda {
    private final State state;
    private final Turn turn;
    private final ArrayDeque<Endpoint> endpoints = new ArrayDeque<>();
    private final ArrayDeque<Group> groups = new ArrayDeque<>();

    public Agenda(State state, Turn turn) {
        this.state = state;
        this.turn = turn;
    }

    public void touch(Endpoint endpoint) {
        if (endpoint.touches == 0) {
            putLast(endpoint);
        }
    }

    public void putLast(Endpoint endpoint) {
        if (endpoint.packed) {
            // The caller has kept the object since an earlier turn.
            Endpoint current = state.endpoint(endpoint.handle());
            if (current != null) {
                touch(current);
            }
            return;
        }
        endpoint.touches++;
        endpoints.add(endpoint);
    }

    public void touch(Group group) {
        if (!group.touched) {
            group.touched = true;
            groups.add(group);
        }
    }

    /** Call after anything that changes what a subqueue offers. */
    public void touch(Subqueue subqueue) {
        subqueue.rank(subqueue.endpoint != null && state.isEnding(subqueue.endpoint), turn.nowMillis);
        touch(subqueue.group);
        if (subqueue.endpoint != null) {
            touch(subqueue.endpoint);
        }
    }

    /** Empties the agenda during recovery, which decides nothing. The start looks at everything once instead. */
    public void forget() {
        for (Endpoint endpoint : endpoints) {
            endpoint.touches = 0;
            lineUp(endpoint);
        }
        endpoints.clear();
        for (Group group : groups) {
            group.touched = false;
            state.dropIfUnused(group);
        }
        groups.clear();
    }

    public boolean hasEndpoints() {
        return !endpoints.isEmpty();
    }

    /**
     * The next endpoint to look at, or null. One that is on the agenda several times is returned at the last of them.
     */
    public @Nullable Endpoint nextEndpoint() {
        while (!endpoints.isEmpty()) {
            Endpoint endpoint = endpoints.remove();
            if (--endpoint.touches == 0) {
                lineUp(endpoint);
                return endpoint;
            }
        }
        return null;
    }

    public @Nullable Group nextGroup() {
        Group group = groups.poll();
        if (group != null) {
            group.touched = false;
        }
        return group;
    }

    /** Notes a use, which puts off the endpoint's packing. */
    private void lineUp(Endpoint endpoint) {
        if (endpoint.deleted || endpoint.provisional) {
            Lineup.leave(endpoint);
        } else if (state.recent.has(endpoint)) {
            endpoint.stirred = true;
        } else {
            state.recent.add(endpoint, turn.nowMillis);
        }
    }
}
