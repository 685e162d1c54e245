package io.parley.engine.access;

import static java.util.Objects.requireNonNull;

import io.parley.engine.host.Host;
import io.parley.engine.state.State;
import io.parley.engine.state.SubscriptionState;
import io.parley.engine.table.Ids;
import io.parley.protocol.Selector;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The index of subscriptions: by topic, by name and by queue. */
public final class Subscribers {
    private final Host host;
    private final State state;
    private final Map<List<String>, Map<String, SubscriptionState>> byTopic = new HashMap<>();

    /** The named subscriptions, by the identity that their consumers know them by. */
    private final Map<UUID, SubscriptionState> named = new HashMap<>();

    public Subscribers(Host host, State state) {
        this.host = host;
        this.state = state;
    }

    public void defined(String database, Definition.Subscription subscription) {
        SubscriptionState subscriber = new SubscriptionState(database, subscription);
        byTopic.computeIfAbsent(keyOf(database, subscription.topic()), any -> new LinkedHashMap<>())
                .put(subscription.name(), subscriber);
        if (subscription.label() != null && subscription.dialog() == null) {
            named.put(
                    identity(database, subscription.durable(), subscription.clientId(), subscription.label()),
                    subscriber);
        }
    }

    public void dropped(String database, Definition.Subscription subscription) {
        if (subscription.label() != null && subscription.dialog() == null) {
            named.remove(identity(database, subscription.durable(), subscription.clientId(), subscription.label()));
        }
        byTopic.computeIfPresent(keyOf(database, subscription.topic()), (any, subscribers) -> {
            subscribers.remove(subscription.name());
            return subscribers.isEmpty() ? null : subscribers;
        });
    }

    public List<SubscriptionState> of(String database, String topic) {
        return List.copyOf(
                byTopic.getOrDefault(keyOf(database, topic), Map.of()).values());
    }

    public List<Selector> selectors(String database, String topic) {
        List<Selector> selectors = new ArrayList<>();
        for (SubscriptionState subscriber : of(database, topic)) {
            String text = subscriber.definition.selector();
            if (text != null) {
                subscriber.selector = subscriber.selector == null ? host.compile(text) : subscriber.selector;
                selectors.add(subscriber.selector);
            }
        }
        return selectors;
    }

    public @Nullable SubscriptionState ofQueue(String database, String queue) {
        return state.catalog.find(database, Kind.SUBSCRIPTION, queue) instanceof Definition.Subscription subscription
                        && subscription.dialog() == null
                ? requireNonNull(byTopic.get(keyOf(database, subscription.topic())))
                        .get(queue)
                : null;
    }

    /** Describes a queue in its users' terms, since the name of a subscription's hidden queue means nothing to them. */
    public String describe(String database, String queue) {
        if (state.catalog.find(database, Kind.SUBSCRIPTION, queue) instanceof Definition.Subscription each) {
            return (each.label() == null ? "a subscription" : "subscription '" + each.label() + "'") + " of topic '"
                    + each.topic() + "'";
        }
        Definition.Queue known = state.catalog.queue(database, queue);
        return "queue '" + (known == null ? queue : known.name()) + "'";
    }

    public static UUID identity(String database, boolean durable, @Nullable String clientId, Object name) {
        return Ids.derive(database, durable, clientId, name);
    }

    private static List<String> keyOf(String database, String topic) {
        return List.of(database, Kind.TOPIC.key(topic));
    }

    public @Nullable SubscriptionState withIdentity(UUID identity) {
        return named.get(identity);
    }
}
