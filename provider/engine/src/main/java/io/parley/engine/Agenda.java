package io.parley.engine;

import java.util.ArrayDeque;

/** What a command has touched. Its consequences are worked out in the same turn, after the command itself. */
final class Agenda {
    private final Core core;
    private final ArrayDeque<Endpoint> endpoints = new ArrayDeque<>();
    private final ArrayDeque<Group> groups = new ArrayDeque<>();

    Agenda(Core core) {
        this.core = core;
    }

    void touch(Endpoint endpoint) {
        if (endpoint.touches == 0) {
            putLast(endpoint);
        }
    }

    void putLast(Endpoint endpoint) {
        endpoint.touches++;
        endpoints.add(endpoint);
    }

    void touch(Group group) {
        if (!group.touched) {
            group.touched = true;
            groups.add(group);
        }
    }

    /** Call after anything that changes what a lane offers. */
    void touch(Lane lane) {
        lane.rank(lane.endpoint != null && core.state.isEnding(lane.endpoint), core.nowMillis);
        touch(lane.group);
        if (lane.endpoint != null) {
            touch(lane.endpoint);
        }
    }

    /** In recovery nothing is decided, and the start looks at everything once. */
    void forget() {
        endpoints.forEach(endpoint -> endpoint.touches = 0);
        endpoints.clear();
        for (Group group : groups) {
            group.touched = false;
            core.state.dropIfUnused(group);
        }
        groups.clear();
    }

    void settle() {
        do {
            while (!endpoints.isEmpty()) {
                Endpoint endpoint = endpoints.remove();
                if (--endpoint.touches == 0) {
                    core.lifecycle.tend(endpoint);
                }
            }
            core.links.fill();
            while (!groups.isEmpty()) {
                Group group = groups.remove();
                group.touched = false;
                core.groups.tend(group);
            }
        } while (!endpoints.isEmpty() || core.waiters.wakeOne() || core.notifications.tend() || core.quotas.tend());
    }
}
