package io.parley.engine;

import io.parley.engine.port.BrokerException;

/** Takes the one answer to a request. */
public interface Reply<R> {
    void succeed(R result);

    void fail(BrokerException failure);
}
