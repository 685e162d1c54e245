package io.parley.engine.log;

import io.parley.protocol.codec.Appended;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What rarely changes about an endpoint.
 *
 * @param farInstance the instance that holds the other endpoint or, until the first answer, that was sent its first
 *     message
 * @param sendOrder the id of the {@code SendOrder} of its sends: its handle or, for the initiator of a managed dialog,
 *     the id that its key's dialogs share
 * @param managed whether the brokers, not the applications, open and retire the dialog
 * @param owner whose replies it takes, if it is from the built-in initiator and was begun in format 2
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
        UUID sendOrder,
        boolean managed,
        @Nullable String key,
        boolean encrypted,
        @Nullable Reach reach,
        @Appended @Nullable String owner) {
    /** How its far side in another instance is reached.
     *
     * @param peer that instance together with the logins on the way to it
     * @param broker the one that routing chose, if the dialog names none
     * @param key the dialog's secret, encrypted under the service key
     */
    public record Reach(
            @Nullable UUID peer,
            @Nullable UUID broker,
            @Nullable String key) {
        static final Reach NONE = new Reach(null, null, null);
    }

    public @Nullable UUID peer() {
        return reach == null ? null : reach.peer;
    }

    public @Nullable String secret() {
        return reach == null ? null : reach.key;
    }

    /** The broker that its messages are routed to. */
    public @Nullable UUID routedBroker() {
        return farBroker != null || reach == null ? farBroker : reach.broker;
    }

    public EndpointInfo withPeer(@Nullable UUID instance, @Nullable UUID peer, @Nullable UUID routedBroker) {
        return with(farBroker, instance, group, new Reach(peer, routedBroker, secret()));
    }

    public EndpointInfo withSecret(String secret) {
        Reach known = reach == null ? Reach.NONE : reach;
        return with(farBroker, farInstance, group, new Reach(known.peer, known.broker, secret));
    }

    public EndpointInfo withFar(UUID broker, @Nullable UUID instance) {
        return with(broker, instance, group, reach);
    }

    public EndpointInfo withGroup(UUID other) {
        return with(farBroker, farInstance, other, reach);
    }

    private EndpointInfo with(@Nullable UUID broker, @Nullable UUID instance, UUID inGroup, @Nullable Reach way) {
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
                sendOrder,
                managed,
                key,
                encrypted,
                way,
                owner);
    }
}
