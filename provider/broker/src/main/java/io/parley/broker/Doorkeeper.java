package io.parley.broker;

import io.parley.engine.Caller;
import io.parley.engine.client.ClientFrame;
import org.jspecify.annotations.Nullable;

/** Decides who a new connection is, or refuses it with a {@link io.parley.engine.port.BrokerException}. */
interface Doorkeeper {
    Caller admit(long connection, ClientFrame.Hello hello);

    /** What shows the client that this is the broker it meant. */
    default @Nullable String proof(ClientFrame.Hello hello) {
        return null;
    }
}
