package io.parley.jms.client;

import io.parley.jms.Failures;
import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A connection's temporary destinations, which only it may consume or delete. Thread-safe. */
public final class Temporaries {
    private final Client client;
    private final Predicate<String> isConsumed;
    private final Map<String, UUID> claims = new ConcurrentHashMap<>();

    private static final class Queue extends ParleyQueue implements TemporaryQueue {
        private static final long serialVersionUID = 1;

        private final transient @Nullable Temporaries owner;

        Queue(String name, @Nullable Temporaries owner) {
            super(name);
            this.owner = owner;
        }

        @Override
        public void delete() throws JMSException {
            Temporaries.delete(owner, getQueueName());
        }
    }

    private static final class Topic extends ParleyTopic implements TemporaryTopic {
        private static final long serialVersionUID = 1;

        private final transient @Nullable Temporaries owner;

        Topic(String name, @Nullable Temporaries owner) {
            super(name);
            this.owner = owner;
        }

        @Override
        public void delete() throws JMSException {
            Temporaries.delete(owner, getTopicName());
        }
    }

    public Temporaries(Client client, Predicate<String> isConsumed) {
        this.client = client;
        this.isConsumed = isConsumed;
    }

    /** A destination that a received message names. */
    public static Destination named(String name, boolean topic, @Nullable Temporaries owner) {
        if (Names.isTemporary(name)) {
            return topic ? new Topic(name, owner) : new Queue(name, owner);
        }
        return topic ? new ParleyTopic(name) : new ParleyQueue(name);
    }

    public Destination create(boolean topic) {
        UUID claim = UUID.randomUUID();
        client.port().call(new Request.CreateTemporary(claim, client.database(), topic));
        claims.put(Names.temporary(claim), claim);
        return named(Names.temporary(claim), topic, this);
    }

    public void checkConsumable(String name) {
        if (Names.isHidden(name) && !claims.containsKey(name)) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "Only the connection that created '" + name + "' can consume it, and only until it is deleted.");
        }
    }

    public List<UUID> claims() {
        return List.copyOf(claims.values());
    }

    private static void delete(@Nullable Temporaries owner, String name) throws JMSException {
        if (owner == null || owner.isConsumed.test(name)) {
            throw Failures.checked(Failures.illegalState(
                    owner == null
                            ? "Only the connection that created '" + name + "' can delete it."
                            : "'" + name + "' still has a consumer. Close that first."));
        }
        UUID claim = owner.claims.remove(name);
        if (claim != null) {
            Failures.classicRun(() -> owner.client.port().call(new Request.Release(claim)));
        }
    }
}
