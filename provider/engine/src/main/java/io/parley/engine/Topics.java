package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Names;
import io.parley.engine.log.Change;
import io.parley.engine.log.Shelf;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.ErrorBody;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import io.parley.engine.port.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Publishing and subscribing. Each subscription is a hidden queue, and all of them share a message's one body. */
final class Topics {
    private final Core core;
    private final Map<List<String>, Map<String, Subscriber>> byTopic = new HashMap<>();

    /** Those with a name, by what their consumers know them by. */
    private final Map<UUID, Subscriber> named = new HashMap<>();

    Topics(Core core) {
        this.core = core;
    }

    void defined(String database, Definition.Subscription subscription) {
        Subscriber subscriber = new Subscriber(database, subscription);
        byTopic.computeIfAbsent(keyOf(database, subscription.topic()), any -> new LinkedHashMap<>())
                .put(subscription.name(), subscriber);
        if (subscription.label() != null && subscription.dialog() == null) {
            named.put(
                    identity(database, subscription.durable(), subscription.clientId(), subscription.label()),
                    subscriber);
        }
    }

    void dropped(String database, Definition.Subscription subscription) {
        if (subscription.label() != null && subscription.dialog() == null) {
            named.remove(identity(database, subscription.durable(), subscription.clientId(), subscription.label()));
        }
        byTopic.computeIfPresent(keyOf(database, subscription.topic()), (any, subscribers) -> {
            subscribers.remove(subscription.name());
            return subscribers.isEmpty() ? null : subscribers;
        });
    }

    List<Subscriber> of(String database, String topic) {
        return List.copyOf(
                byTopic.getOrDefault(keyOf(database, topic), Map.of()).values());
    }

    List<Selector> selectors(String database, String topic) {
        List<Selector> selectors = new ArrayList<>();
        for (Subscriber subscriber : of(database, topic)) {
            String text = subscriber.definition.selector();
            if (text != null) {
                subscriber.selector = subscriber.selector == null ? core.host.compile(text) : subscriber.selector;
                selectors.add(subscriber.selector);
            }
        }
        return selectors;
    }

    /** The subscriptions that take a message. One made since its selectors were judged is too late for it. */
    List<Definition.Subscription> takers(String database, Target.ToTopic target, Set<Selector> matched) {
        require(database, target.topic(), target.create());
        List<Definition.Subscription> takers = new ArrayList<>();
        for (Subscriber subscriber : of(database, target.topic())) {
            if ((subscriber.definition.selector() == null
                            || (subscriber.selector != null && matched.contains(subscriber.selector)))
                    && !target.origin().equals(subscriber.definition.ignoredOrigin())) {
                takers.add(subscriber.definition);
            }
        }
        return takers;
    }

    Subscriber attach(Request.Subscribe request, String database) {
        core.access.subscribe(database, request.topic());
        String topic = require(database, request.topic(), request.create());
        if (request.selector() != null) {
            core.host.compile(request.selector());
        }
        for (String name : Arrays.asList(request.name(), request.clientId(), request.ignoredOrigin())) {
            Limits.check(
                    "The subscription's name or client id",
                    name == null ? 0 : name.length(),
                    Limits.REMOTE_NAME_CHARS,
                    "characters",
                    Errors.NAME_TOO_LONG);
        }
        UUID identity = identity(
                database,
                request.durable(),
                request.clientId(),
                request.name() == null ? request.claim() : request.name());
        Subscriber known = request.name() == null ? null : named.get(identity);
        known = known == null && request.formerName() != null ? inherit(request, database, topic) : known;
        // Other terms mean another queue, so that nothing sent under the old ones can commit into it.
        String queue = known != null && hasTerms(known.definition, topic, request)
                ? known.definition.name()
                : freeName(
                        database,
                        State.derive(
                                identity,
                                Kind.TOPIC.key(topic),
                                request.shared(),
                                request.selector(),
                                request.ignoredOrigin()));
        if (known != null) {
            checkJoin(known, request.shared(), queue);
        }
        if (known == null || !known.definition.name().equals(queue)) {
            core.shares.requireDefinitionRoom();
            if (known != null) {
                core.effects.dropNow(database, Kind.SUBSCRIPTION, known.definition.name());
            }
            core.definer.defineNow(database, Definition.Queue.forJms(queue));
            core.definer.defineNow(
                    database,
                    new Definition.Subscription(
                            queue,
                            topic,
                            request.clientId(),
                            request.name(),
                            request.durable(),
                            request.shared(),
                            request.selector(),
                            request.ignoredOrigin(),
                            request.shared() ? null : core.caller.login(),
                            null));
        }
        Subscriber subscriber = requireNonNull(ofQueue(database, queue));
        subscriber.consumers.add(core.caller);
        return subscriber;
    }

    void detach(Subscriber subscriber, Caller consumer) {
        String queue = subscriber.definition.name();
        subscriber.consumers.remove(consumer);
        if (subscriber.consumers.isEmpty()
                && !subscriber.definition.durable()
                && ofQueue(subscriber.database, queue) == subscriber) {
            core.effects.dropNow(subscriber.database, Kind.SUBSCRIPTION, queue);
        }
    }

    /** Drops what still waits for a subscribed service, and tells it so. */
    void cancel(String database, String name) {
        if (core.state.catalog.find(database, Kind.SUBSCRIPTION, name) instanceof Definition.Subscription subscription
                && subscription.dialog() != null) {
            Line line = core.state.lines.get(core.sends.lineOf(database, subscription.dialog(), null, name));
            Endpoint dialog = line == null ? null : line.dialogs().findFirst().orElse(null);
            if (dialog != null && dialog.lane.size(Shelf.OUTBOUND) > 0) {
                core.clear(dialog.lane, Shelf.OUTBOUND);
                core.lifecycle.end(
                        dialog,
                        new ErrorBody(-Errors.FAR_SERVICE_DROPPED, "The subscription '" + name + "' was dropped."),
                        dialog.info.farInstance() == null);
            }
        }
    }

    void unsubscribe(Request.Unsubscribe request) {
        String database = core.state.catalog.requireDatabase(request.database());
        Subscriber subscriber = named.get(identity(database, true, request.clientId(), request.name()));
        if (subscriber == null) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "There is no durable subscription '" + request.name() + "'"
                            + (request.clientId() == null
                                    ? " without a client id."
                                    : " for client id '" + request.clientId() + "'."));
        }
        core.access.use(subscriber);
        String queue = subscriber.definition.name();
        boolean unacknowledged = core.state.queue(database, queue).plainGroups.stream()
                .anyMatch(group -> requireNonNull(group.plainLane).hasClaimed());
        if (!subscriber.consumers.isEmpty() || unacknowledged) {
            throw inUse(
                    subscriber, "has a consumer, or messages that are not acknowledged. Close and finish those first.");
        }
        core.effects.dropNow(database, Kind.SUBSCRIPTION, queue);
    }

    private static boolean hasTerms(Definition.Subscription known, String topic, Request.Subscribe request) {
        return Kind.TOPIC.key(known.topic()).equals(Kind.TOPIC.key(topic))
                && known.shared() == request.shared()
                && Objects.equals(known.selector(), request.selector())
                && Objects.equals(known.ignoredOrigin(), request.ignoredOrigin());
    }

    /** A subscription that has been renamed keeps its queue. */
    private String freeName(String database, UUID id) {
        return core.state.catalog.queue(database, Names.subscription(id)) == null
                ? Names.subscription(id)
                : freeName(database, State.derive(id));
    }

    private @Nullable Subscriber inherit(Request.Subscribe request, String database, String topic) {
        Subscriber former = named.get(
                identity(database, request.durable(), request.clientId(), requireNonNull(request.formerName())));
        if (former == null || !former.consumers.isEmpty() || !hasTerms(former.definition, topic, request)) {
            return null;
        }
        core.access.use(former);
        Definition.Subscription was = former.definition;
        core.emit(new Change.Dropped(database, Kind.SUBSCRIPTION, was.name()));
        core.definer.defineNow(
                database,
                new Definition.Subscription(
                        was.name(),
                        was.topic(),
                        was.clientId(),
                        request.name(),
                        was.durable(),
                        was.shared(),
                        was.selector(),
                        was.ignoredOrigin(),
                        was.owner(),
                        null));
        return ofQueue(database, was.name());
    }

    private void checkJoin(Subscriber known, boolean shared, String queue) {
        core.access.use(known);
        if (known.definition.shared() != shared) {
            throw inUse(known, "is " + (shared ? "not " : "") + "shared. Unsubscribe it, or choose another name.");
        }
        if (!known.consumers.isEmpty() && !shared) {
            throw inUse(known, "already has a consumer. Close it, or use a shared subscription.");
        }
        if (!known.consumers.isEmpty() && !known.definition.name().equals(queue)) {
            throw inUse(known, "has consumers with another topic or selector. Close them first.");
        }
    }

    private String require(String database, String topic, boolean create) {
        if (create
                && !Names.isHidden(topic)
                && core.state.catalog.find(database, Kind.TOPIC, topic) == null
                && core.state.catalog.database(database) != null) {
            Definition.Topic added = new Definition.Topic(topic);
            DefinitionRules.check(added, core.state.catalog, database);
            core.shares.requireDefinitionRoom();
            core.definer.defineNow(database, added);
        }
        return core.state
                .catalog
                .require(database, Kind.TOPIC, topic, Errors.OBJECT_NOT_FOUND)
                .definition()
                .name();
    }

    @Nullable
    Subscriber ofQueue(String database, String queue) {
        return core.state.catalog.find(database, Kind.SUBSCRIPTION, queue)
                                instanceof Definition.Subscription subscription
                        && subscription.dialog() == null
                ? requireNonNull(byTopic.get(keyOf(database, subscription.topic())))
                        .get(queue)
                : null;
    }

    /** A queue as its users know it: a subscription's own name says nothing. */
    String describe(String database, String queue) {
        if (core.state.catalog.find(database, Kind.SUBSCRIPTION, queue) instanceof Definition.Subscription each) {
            return (each.label() == null ? "a subscription" : "subscription '" + each.label() + "'") + " of topic '"
                    + each.topic() + "'";
        }
        Definition.Queue known = core.state.catalog.queue(database, queue);
        return "queue '" + (known == null ? queue : known.name()) + "'";
    }

    private static UUID identity(String database, boolean durable, @Nullable String clientId, Object name) {
        return State.derive(database, durable, clientId, name);
    }

    private static List<String> keyOf(String database, String topic) {
        return List.of(database, Kind.TOPIC.key(topic));
    }

    private static BrokerException inUse(Subscriber subscriber, String why) {
        return new BrokerException(Errors.IN_USE, "Subscription '" + subscriber.definition.label() + "' " + why);
    }
}
