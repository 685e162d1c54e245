package io.parley.engine.state;

import org.jspecify.annotations.Nullable;

/** Endpoints that wait to be packed, longest first. It is linked through them, so each is in one lineup at most. */
public final class Lineup {
    private @Nullable Endpoint first;
    private @Nullable Endpoint last;
    private int size;

    public @Nullable Endpoint first() {
        return first;
    }

    public int size() {
        return size;
    }

    public boolean has(Endpoint endpoint) {
        return endpoint.lineup == this;
    }

    /** Puts it last, and takes it out of any other. */
    public void add(Endpoint endpoint, long nowMillis) {
        leave(endpoint);
        endpoint.lineup = this;
        endpoint.linedUpMillis = nowMillis;
        endpoint.stirred = false;
        endpoint.ahead = last;
        if (last == null) {
            first = endpoint;
        } else {
            last.behind = endpoint;
        }
        last = endpoint;
        size++;
    }

    public static void leave(Endpoint endpoint) {
        Lineup lineup = endpoint.lineup;
        if (lineup == null) {
            return;
        }
        if (endpoint.ahead == null) {
            lineup.first = endpoint.behind;
        } else {
            endpoint.ahead.behind = endpoint.behind;
        }
        if (endpoint.behind == null) {
            lineup.last = endpoint.ahead;
        } else {
            endpoint.behind.ahead = endpoint.ahead;
        }
        lineup.size--;
        endpoint.lineup = null;
        endpoint.ahead = null;
        endpoint.behind = null;
    }
}
