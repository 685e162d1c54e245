package io.parley.engine.state;

import io.parley.engine.host.Caller;

/** The present turn of the engine: one command and all that follows from it. */
public final class Turn {
    public long nowMillis;
    public long number;

    /** When this run of the engine started. */
    public long startedMillis;

    /** Whose request is running; the broker's own process in between. */
    public Caller caller = Caller.LOCAL;
}
