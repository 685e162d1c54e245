package io.parley.jms.session;

import io.parley.jms.Failures;
import io.parley.jms.client.Client;
import io.parley.protocol.Request;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The terms on which a consumer reads a topic.
 *
 * @param name null for a subscription of the consumer's own
 */
record Subscription(@Nullable String name, boolean durable, boolean shared, boolean noLocal) {
    static Subscription unnamed(boolean noLocal) {
        return new Subscription(null, false, false, noLocal);
    }

    static Subscription named(@Nullable String name, boolean durable, boolean shared, boolean noLocal)
            throws JMSException {
        if (name == null || name.isEmpty()) {
            throw new InvalidDestinationException("A durable or shared subscription needs a name.");
        }
        return new Subscription(name, durable, shared, noLocal);
    }

    Request.Subscribe request(ParleyConnection connection, String topic, @Nullable String selector)
            throws JMSException {
        String clientId = connection.getClientID();
        if (durable && !shared && clientId == null) {
            throw Failures.illegalState(
                    "Subscription '" + name
                            + "' is durable and not shared, so its connection needs a client id. Set one, or share the subscription.");
        }
        Client client = connection.client;
        return new Request.Subscribe(
                UUID.randomUUID(),
                client.database(),
                topic,
                client.autoCreate(),
                clientId,
                name,
                durable,
                shared,
                selector,
                noLocal ? connection.origin() : null,
                null);
    }
}
