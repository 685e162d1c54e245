package io.parley.engine.host;

import io.parley.protocol.error.BrokerException;

/** Takes the one answer to a request. */
public interface Reply<R> {
    void succeed(R result);

    void fail(BrokerException failure);
}
