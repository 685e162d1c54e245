package io.parley.engine.messaging;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.access.Subscribers;
import io.parley.engine.capacity.Shares;
import io.parley.engine.commit.DefinitionEffects;
import io.parley.engine.definition.DefinitionRules;
import io.parley.engine.definition.DefinitionStatements;
import io.parley.engine.host.Caller;
import io.parley.engine.host.Host;
import io.parley.engine.log.Change;
import io.parley.engine.state.State;
import io.parley.engine.state.SubscriptionState;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Ids;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.Request;
import io.parley.protocol.Selector;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Publishing and subscribing. Each subscription is a hidden queue, and all of them share a message's one body. */
public final class Topics {
    private final Host host;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Subscribers subscribers;
    private final Access access;
    private final Shares shares;
    private final DefinitionEffects effects;
    private final DefinitionStatements definitions;

    public Topics(
            Host host,
            State state,
            Turn turn,
            Recorder recorder,
            Subscribers subscribers,
            Access access,
            Shares shares,
            DefinitionEffects effects,
            DefinitionStatements definitions) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.subscribers = subscribers;
        this.access = access;
        this.shares = shares;
        this.effects = effects;
        this.definitions = definitions;
    }

    /** The subscriptions that get a message. One that was made after the sender evaluated the selectors is left out. */
    List<Definition.Subscription> takers(String database, Target.ToTopic target, Set<Selector> matched) {
        require(database, target.topic(), target.create());
        List<Definition.Subscription> takers = new ArrayList<>();
        for (SubscriptionState subscriber : subscribers.of(database, target.topic())) {
            if ((subscriber.definition.selector() == null
                            || (subscriber.selector != null && matched.contains(subscriber.selector)))
                    && !target.origin().equals(subscriber.definition.ignoredOrigin())) {
                takers.add(subscriber.definition);
            }
        }
        return takers;
    }

    SubscriptionState attach(Request.Subscribe request, String database) {
        access.subscribe(database, request.topic());
        String topic = require(database, request.topic(), request.create());
        if (request.selector() != null) {
            host.compile(request.selector());
        }
        for (String name : Arrays.asList(request.name(), request.clientId(), request.ignoredOrigin())) {
            Limits.check(
                    "The subscription's name or client id",
                    name == null ? 0 : name.length(),
                    Limits.REMOTE_NAME_CHARS,
                    "characters",
                    Errors.NAME_TOO_LONG);
        }
        UUID identity = Subscribers.identity(
                database,
                request.durable(),
                request.clientId(),
                request.name() == null ? request.claim() : request.name());
        SubscriptionState known = request.name() == null ? null : subscribers.withIdentity(identity);
        known = known == null && request.formerName() != null ? inherit(request, database, topic) : known;
        // A subscription with other terms gets a new queue, so that nothing sent under the old terms can commit into
        // it.
        String queue = known != null && hasTerms(known.definition, topic, request)
                ? known.definition.name()
                : freeName(
                        database,
                        Ids.derive(
                                identity,
                                Kind.TOPIC.key(topic),
                                request.shared(),
                                request.selector(),
                                request.ignoredOrigin()));
        if (known != null) {
            checkJoin(known, request.shared(), queue);
        }
        if (known == null || !known.definition.name().equals(queue)) {
            shares.requireDefinitionRoom();
            if (known != null) {
                effects.dropNow(database, Kind.SUBSCRIPTION, known.definition.name());
            }
            definitions.defineNow(database, Definition.Queue.forJms(queue));
            definitions.defineNow(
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
                            request.shared() ? null : turn.caller.login(),
                            null));
        }
        SubscriptionState subscriber = requireNonNull(subscribers.ofQueue(database, queue));
        subscriber.consumers.add(turn.caller);
        return subscriber;
    }

    void detach(SubscriptionState subscriber, Caller consumer) {
        String queue = subscriber.definition.name();
        subscriber.consumers.remove(consumer);
        if (subscriber.consumers.isEmpty()
                && !subscriber.definition.durable()
                && subscribers.ofQueue(subscriber.database, queue) == subscriber) {
            effects.dropNow(subscriber.database, Kind.SUBSCRIPTION, queue);
        }
    }

    public void unsubscribe(Request.Unsubscribe request) {
        String database = state.catalog.requireDatabase(request.database());
        SubscriptionState subscriber =
                subscribers.withIdentity(Subscribers.identity(database, true, request.clientId(), request.name()));
        if (subscriber == null) {
            throw new BrokerException(
                    Errors.BAD_DESTINATION,
                    "There is no durable subscription '" + request.name() + "'"
                            + (request.clientId() == null
                                    ? " without a client id."
                                    : " for client id '" + request.clientId() + "'."));
        }
        access.use(subscriber);
        String queue = subscriber.definition.name();
        boolean unacknowledged = state.queue(database, queue).plainGroups.stream()
                .anyMatch(group -> requireNonNull(group.plainSubqueue).hasClaimed());
        if (!subscriber.consumers.isEmpty() || unacknowledged) {
            throw inUse(
                    subscriber, "has a consumer, or messages that are not acknowledged. Close and finish those first.");
        }
        effects.dropNow(database, Kind.SUBSCRIPTION, queue);
    }

    private static boolean hasTerms(Definition.Subscription known, String topic, Request.Subscribe request) {
        return Kind.TOPIC.key(known.topic()).equals(Kind.TOPIC.key(topic))
                && known.shared() == request.shared()
                && Objects.equals(known.selector(), request.selector())
                && Objects.equals(known.ignoredOrigin(), request.ignoredOrigin());
    }

    /** Finds an unused name for a subscription's queue. A renamed subscription keeps its queue, and so that name. */
    private String freeName(String database, UUID id) {
        return state.catalog.queue(database, Names.subscription(id)) == null
                ? Names.subscription(id)
                : freeName(database, Ids.derive(id));
    }

    private @Nullable SubscriptionState inherit(Request.Subscribe request, String database, String topic) {
        SubscriptionState former = subscribers.withIdentity(Subscribers.identity(
                database, request.durable(), request.clientId(), requireNonNull(request.formerName())));
        if (former == null || !former.consumers.isEmpty() || !hasTerms(former.definition, topic, request)) {
            return null;
        }
        access.use(former);
        Definition.Subscription was = former.definition;
        recorder.emit(new Change.Dropped(database, Kind.SUBSCRIPTION, was.name()));
        definitions.defineNow(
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
        return subscribers.ofQueue(database, was.name());
    }

    private void checkJoin(SubscriptionState known, boolean shared, String queue) {
        access.use(known);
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
                && state.catalog.find(database, Kind.TOPIC, topic) == null
                && state.catalog.database(database) != null) {
            Definition.Topic added = new Definition.Topic(topic);
            DefinitionRules.check(added, state.catalog, database);
            shares.requireDefinitionRoom();
            definitions.defineNow(database, added);
        }
        return state.catalog
                .require(database, Kind.TOPIC, topic, Errors.OBJECT_NOT_FOUND)
                .definition()
                .name();
    }

    private static BrokerException inUse(SubscriptionState subscriber, String why) {
        return new BrokerException(Errors.IN_USE, "Subscription '" + subscriber.definition.label() + "' " + why);
    }
}
