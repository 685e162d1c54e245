package io.parley.engine.simulation;

import io.parley.engine.Engine;

/** Where a simulated node keeps its records and bodies. */
interface Medium {
    /** Feeds all that is durable to an engine that has not started. */
    void recover(Engine engine);

    void append(byte[] batch);

    /** Takes the state after the last batch. */
    void checkpoint(Engine engine);

    /** Loses what is not durable. True if that leaves the batch of an append that failed. */
    boolean crash();

    void put(long body, byte[] content);

    void free(long body);

    byte[] read(long body);
}
