package io.parley.postgres;

import io.parley.protocol.Health.RelayState;

/** A source cannot be served until somebody does what the message says. */
final class Stopped extends RuntimeException {
    private static final long serialVersionUID = 1;

    final RelayState state;

    Stopped(RelayState state, String message) {
        super(message);
        this.state = state;
    }
}
