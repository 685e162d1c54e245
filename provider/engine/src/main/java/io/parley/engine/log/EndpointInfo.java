package io.parley.engine.log;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What rarely changes about an endpoint.
 *
 * @param farInstance the instance that holds the other endpoint, once known
 * @param line what its sends wait in: its handle or, for the initiator of a managed dialog, its key's line
 * @param managed whether the brokers, not the applications, open and retire the dialog
 */
public record EndpointInfo(
        UUID handle,
        UUID conversation,
        boolean initiator,
        String database,
        String service,
        String contract,
        String farService,
        @Nullable UUID farBroker,
        @Nullable UUID farInstance,
        UUID group,
        int priority,
        long expiresAtMillis,
        UUID line,
        boolean managed,
        @Nullable String key,
        boolean encrypted) {
    public EndpointInfo withFar(UUID broker, @Nullable UUID instance) {
        return with(broker, instance, group);
    }

    public EndpointInfo withGroup(UUID other) {
        return with(farBroker, farInstance, other);
    }

    private EndpointInfo with(@Nullable UUID broker, @Nullable UUID instance, UUID inGroup) {
        return new EndpointInfo(
                handle,
                conversation,
                initiator,
                database,
                service,
                contract,
                farService,
                broker,
                instance,
                inGroup,
                priority,
                expiresAtMillis,
                line,
                managed,
                key,
                encrypted);
    }
}
