package io.parley.engine;

import static java.util.Objects.requireNonNull;

import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Names;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Limits;
import io.parley.engine.port.Request;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a connection has for as long as it lasts: a client id, temporary destinations and active subscribers. */
final class Claims {
    /** How long a client has to dial again before it loses what is not durable. */
    private static final long GRACE_MILLIS = 30_000;

    private final Core core;
    private final Map<UUID, Alarms.Alarm> orphans = new HashMap<>();
    private final Map<UUID, Claim> claims = new HashMap<>();
    private final Set<List<String>> clientIds = new HashSet<>();
    private final Map<String, Caller> temporaries = new HashMap<>();

    /** @param kept what its maker was answered, if it outlasts a lost connection for a while */
    private record Claim(
            Caller caller, Runnable release, @Nullable String kept) {}

    Claims(Core core) {
        this.core = core;
    }

    void clientId(Request.ClaimClientId request) {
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

    void temporary(Request.CreateTemporary request) {
        if (adopt(request) != null) {
            return;
        }
        String database = open(request);
        String name = Names.temporary(request.claim());
        core.shares.requireDefinitionRoom();
        core.definer.defineNow(database, request.topic() ? new Definition.Topic(name) : Definition.Queue.forJms(name));
        temporaries.put(name, core.caller);
        keep(request, name, () -> {
            temporaries.remove(name);
            core.effects.dropNow(database, request.topic() ? Kind.TOPIC : Kind.QUEUE, name);
        });
    }

    String subscribe(Request.Subscribe request) {
        String kept = adopt(request);
        if (kept != null) {
            return kept;
        }
        String database = open(request);
        Subscriber subscriber = core.topics.attach(request, database);
        Caller consumer = core.caller;
        keep(
                request,
                request.durable() ? null : subscriber.definition.name(),
                () -> core.topics.detach(subscriber, consumer));
        return subscriber.definition.name();
    }

    void release(UUID id) {
        Claim claim = claims.get(id);
        if (claim != null && claim.caller.id() == core.caller.id()) {
            claims.remove(id);
            core.callers.closed(claim.caller.id(), id);
            claim.release.run();
        }
    }

    /** The claim's connection has been lost. */
    void orphan(UUID id) {
        Claim claim = requireNonNull(claims.get(id));
        if (claim.kept == null) {
            release(id);
            return;
        }
        Alarms.Alarm alarm = core.alarms.create(() -> {
            orphans.remove(id);
            claims.remove(id);
            claim.release.run();
        });
        alarm.ringBy(core.nowMillis + GRACE_MILLIS);
        orphans.put(id, alarm);
    }

    /** Gives an orphan back to its login, and returns its answer; or null. */
    private @Nullable String adopt(Request.Claim<?> request) {
        Claim claim = orphans.containsKey(request.claim()) ? claims.get(request.claim()) : null;
        if (claim == null || !Objects.equals(claim.caller.login(), core.caller.login())) {
            return null;
        }
        requireNonNull(orphans.remove(request.claim())).cancel();
        keep(request, claim.kept, claim.release);
        return claim.kept;
    }

    boolean isTemporary(String name) {
        return temporaries.containsKey(name);
    }

    boolean ownsTemporary(String name) {
        Caller owner = temporaries.get(name);
        return owner != null && core.caller.actsFor(owner.login());
    }

    /** No connection outlives a restart. */
    void dropLeftovers() {
        for (Entry entry : core.state.catalog.everything()) {
            Definition definition = entry.definition();
            if (definition instanceof Definition.Subscription subscription
                    ? !subscription.durable()
                    : Names.isTemporary(definition.name())
                            && (definition.kind() == Kind.QUEUE || definition.kind() == Kind.TOPIC)) {
                core.effects.dropNow(entry.database(), definition.kind(), definition.name());
            }
        }
    }

    private String open(Request.Claim<?> request) {
        core.callers.requireRoom();

        if (claims.containsKey(request.claim())) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "The claim " + request.claim() + " has been made already.");
        }
        String database = core.state.catalog.requireDatabase(request.database());
        core.access.requireAny(database);
        return database;
    }

    private void keep(Request.Claim<?> request, @Nullable String kept, Runnable release) {
        claims.put(request.claim(), new Claim(core.caller, release, kept));
        core.callers.opened(request.claim());
    }
}
