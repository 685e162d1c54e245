package io.parley.database;

import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import java.util.UUID;

/** A way to one broker. */
public interface BrokerLine {
    /** Asks and waits. */
    <R> R call(Request<R> request);

    /** The broker's id, which its markers carry. */
    UUID broker();

    static BrokerLine over(Port port) {
        return new BrokerLine() {
            @Override
            public <R> R call(Request<R> request) {
                return port.call(request);
            }

            @Override
            public UUID broker() {
                return port.instance();
            }
        };
    }
}
