package io.parley.database;

import io.parley.protocol.Port;
import io.parley.protocol.Request;
import java.util.UUID;

/** A way to one broker. */
public interface BrokerChannel {
    /** Asks and waits. */
    <R> R call(Request<R> request);

    /** The broker's id, which its markers carry. */
    UUID broker();

    static BrokerChannel over(Port port) {
        return new BrokerChannel() {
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
