package io.parley.engine.messaging;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.capacity.Shares;
import io.parley.engine.commit.DefinitionEffects;
import io.parley.engine.definition.DefinitionStatements;
import io.parley.engine.host.Caller;
import io.parley.engine.state.State;
import io.parley.engine.state.SubscriptionState;
import io.parley.engine.state.Transaction;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.transaction.Branches;
import io.parley.engine.transaction.Callers;
import io.parley.engine.transaction.Transactions;
import io.parley.protocol.Branch;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the <i>claims</i> of connections. A claim is something that a connection has for as long as it lasts: a client
 * id, a temporary destination, or an active subscriber.
 */
public final class ConnectionResources {
    /** How long a client has to dial again before it loses what is not durable. */
    private static final long GRACE_MILLIS = 30_000;

    private final State state;
    private final Turn turn;
    private final Alarms alarms;
    private final Access access;
    private final Shares shares;
    private final DefinitionEffects effects;
    private final Callers callers;
    private final Transactions transactions;
    private final Branches branches;
    private final DefinitionStatements definitions;
    private final Topics topics;
    private final Map<UUID, Alarms.Alarm> orphans = new HashMap<>();
    private final Map<UUID, Claim> claims = new HashMap<>();
    private final Set<List<String>> clientIds = new HashSet<>();

    /** @param kept the answer to repeat if the client reconnects in time; null if the claim ends with its connection */
    private record Claim(
            Caller caller, Runnable release, @Nullable String kept) {}

    public ConnectionResources(
            State state,
            Turn turn,
            Alarms alarms,
            Access access,
            Shares shares,
            DefinitionEffects effects,
            Callers callers,
            Transactions transactions,
            Branches branches,
            DefinitionStatements definitions,
            Topics topics) {
        this.state = state;
        this.turn = turn;
        this.alarms = alarms;
        this.access = access;
        this.shares = shares;
        this.effects = effects;
        this.callers = callers;
        this.transactions = transactions;
        this.branches = branches;
        this.definitions = definitions;
        this.topics = topics;
    }

    public void clientId(Request.ClaimClientId request) {
        String database = open(request);
        Limits.check(
                "The client id",
                request.clientId().length(),
                Limits.REMOTE_NAME_CHARS,
                "characters",
                Errors.CLIENT_ID_IN_USE);
        List<String> id = List.of(database, request.clientId());
        if (!clientIds.add(id)) {
            throw new BrokerException(
                    Errors.CLIENT_ID_IN_USE,
                    "Another connection has the client id '" + request.clientId()
                            + "'. Close it, or choose another id.");
        }
        keep(request, null, () -> clientIds.remove(id));
    }

    public void temporary(Request.CreateTemporary request) {
        if (adopt(request) != null) {
            return;
        }
        String database = open(request);
        String name = Names.temporary(request.claim());
        shares.requireDefinitionRoom();
        definitions.defineNow(database, request.topic() ? new Definition.Topic(name) : Definition.Queue.forJms(name));
        access.addTemporary(name);
        keep(request, name, () -> {
            access.removeTemporary(name);
            effects.dropNow(database, request.topic() ? Kind.TOPIC : Kind.QUEUE, name);
        });
    }

    public String subscribe(Request.Subscribe request) {
        String kept = adopt(request);
        if (kept != null) {
            return kept;
        }
        String database = open(request);
        SubscriptionState subscriber = topics.attach(request, database);
        Caller consumer = turn.caller;
        keep(
                request,
                request.durable() ? null : subscriber.definition.name(),
                () -> topics.detach(subscriber, consumer));
        return subscriber.definition.name();
    }

    public void release(UUID id) {
        Claim claim = claims.get(id);
        if (claim != null && claim.caller.id() == turn.caller.id()) {
            claims.remove(id);
            callers.closed(claim.caller.id(), id);
            claim.release.run();
        }
    }

    /** The claim's connection has been lost. Releases the claim, at once or after the grace period. */
    void orphan(UUID id) {
        Claim claim = requireNonNull(claims.get(id));
        if (claim.kept == null) {
            release(id);
            return;
        }
        Alarms.Alarm alarm = alarms.create(() -> {
            orphans.remove(id);
            claims.remove(id);
            claim.release.run();
        });
        alarm.ringBy(turn.nowMillis + GRACE_MILLIS);
        orphans.put(id, alarm);
    }

    /** Gives a claim whose connection was lost back to the same login, and returns its first answer; otherwise null. */
    private @Nullable String adopt(Request.Claim<?> request) {
        Claim claim = orphans.containsKey(request.claim()) ? claims.get(request.claim()) : null;
        if (claim == null || !Objects.equals(claim.caller.login(), turn.caller.login())) {
            return null;
        }
        requireNonNull(orphans.remove(request.claim())).cancel();
        keep(request, claim.kept, claim.release);
        return claim.kept;
    }

    /** Drops what the connections of an earlier run had claimed, since none outlives a restart. */
    public void dropLeftovers() {
        for (Entry entry : state.catalog.everything()) {
            Definition definition = entry.definition();
            if (definition instanceof Definition.Subscription subscription
                    ? !subscription.durable()
                    : Names.isTemporary(definition.name())
                            && (definition.kind() == Kind.QUEUE || definition.kind() == Kind.TOPIC)) {
                effects.dropNow(entry.database(), definition.kind(), definition.name());
            }
        }
    }

    private String open(Request.Claim<?> request) {
        callers.requireRoom();

        if (claims.containsKey(request.claim())) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "The claim " + request.claim() + " has been made already.");
        }
        String database = state.catalog.requireDatabase(request.database());
        access.requireAny(database);
        return database;
    }

    private void keep(Request.Claim<?> request, @Nullable String kept, Runnable release) {
        claims.put(request.claim(), new Claim(turn.caller, release, kept));
        callers.opened(request.claim());
    }

    public void disconnect() {
        for (Object thing : callers.takeAll()) {
            if (thing instanceof Transaction transaction) {
                transactions.rollback(new Request.Rollback(transaction.id, Request.Blame.INTERRUPTED));
            } else if (thing instanceof Branch branch) {
                branches.abandon(branch);
            } else {
                orphan((UUID) thing);
            }
        }
    }
}
