package io.parley.broker.instance;

import io.parley.engine.host.Caller;
import io.parley.protocol.client.ClientFrame;
import org.jspecify.annotations.Nullable;

/** Decides who a new connection is, or refuses it with a {@code BrokerException}. */
interface Authenticator {
    Caller admit(long connection, ClientFrame.Hello hello);

    /** What shows the client that this is the broker it meant. */
    default @Nullable String proof(ClientFrame.Hello hello) {
        return null;
    }
}
