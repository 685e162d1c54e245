package io.parley.engine;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Definition.Database;
import io.parley.engine.catalog.Definition.Route;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Names;
import io.parley.engine.catalog.Permission;
import io.parley.engine.catalog.Statement;
import io.parley.engine.log.Change;
import io.parley.engine.log.Operation;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks and stages CREATE, ALTER and DROP. One transaction at a time may have uncommitted definitions. */
final class Definer {
    static final int FIRST_OBJECT_ID = 65536;

    private static final Route AUTO_CREATED_LOCAL = new Route("AutoCreatedLocal", null, null, 0, 0, Route.LOCAL);

    /** The uncommitted definitions of the catalog lock's latest holder. */
    @Nullable
    Catalog layer;

    private final Core core;

    Definer(Core core) {
        this.core = core;
    }

    static @Nullable String serviceOn(Catalog catalog, String database, String queueKey) {
        return Stream.concat(
                        catalog.entries(database, Kind.SERVICE).stream(), BuiltIns.of(Kind.SERVICE).values().stream())
                .map(entry -> (Definition.Service) entry.definition())
                .filter(service -> Kind.QUEUE.key(service.queue()).equals(queueKey))
                .map(Definition.Service::name)
                .findFirst()
                .orElse(null);
    }

    void bootstrap() {
        if (core.state.instance.equals(State.NO_ID)) {
            core.emit(new Change.InstanceCreated(core.host.newId()));
            for (String name : BuiltIns.DATABASES) {
                Database database = new Database(name, core.host.newId(), true, false, null);
                core.emit(new Change.Defined(new Entry(Catalog.INSTANCE, nextId(), database, null)));
                core.emit(new Change.Defined(new Entry(name, FIRST_OBJECT_ID, AUTO_CREATED_LOCAL, null)));
            }
        }
    }

    /** A queue that a request names. One made on first use stays, whatever becomes of the transaction. */
    Definition.Queue queue(String name, boolean create, Call call) {
        if (create && !Names.isHidden(name) && call.catalog().queue(call.database(), name) == null) {
            if (layer != null && layer.mentions(call.database(), Kind.QUEUE, name)) {
                core.locks.acquire(core.locks.catalog, call.transaction(), call.waiter());
            } else if (core.state.catalog.database(call.database()) != null) {
                Definition.Queue queue = Definition.Queue.forJms(name);
                DefinitionRules.check(queue, call.catalog(), call.database());
                core.shares.requireDefinitionRoom();
                defineNow(call.database(), queue);
            }
        }
        return (Definition.Queue) call.catalog()
                .require(call.database(), Kind.QUEUE, name, Errors.OBJECT_NOT_FOUND)
                .definition();
    }

    /** Adds an object that a client's use calls for, outside any transaction. No dialog or reader can be waiting for it. */
    void defineNow(String database, Definition definition) {
        core.emit(new Change.Defined(new Entry(
                database, nextId(), core.formats.storable(definition), null, core.nowMillis, core.nowMillis)));
    }

    Request.Done define(Request.Define request, Call call) {
        core.access.requireDatabase(call.database());
        core.locks.acquire(core.locks.catalog, call.transaction(), call.waiter());
        run(request.statement(), request.alone(), false, call);
        return Request.Done.DONE;
    }

    private void run(Statement statement, boolean alone, boolean ofFile, Call first) {
        // Each of several statements sees what the one before has staged.
        Call call = new Call(
                first.transaction(), first.database(), first.transaction().catalog(core.state), first.waiter());
        if (statement instanceof Statement.Create create) {
            create(
                    core.formats.storable(create.definition()),
                    null,
                    homeOf(create.definition().kind(), alone, call),
                    call);
        } else if (statement instanceof Statement.Deploy deploy) {
            deploy(
                    core.formats.storable(deploy.definition()),
                    homeOf(deploy.definition().kind(), alone, call),
                    call);
        } else if (statement instanceof Statement.Alter alter) {
            String home = homeOf(alter.kind(), alone, call);
            Entry entry = changeable(home, alter.kind(), alter.name(), Errors.ALTER_NOT_FOUND, call);
            Definition next = alter.change().apply(entry.definition());
            boolean stored = next instanceof Definition.Queue queue
                    && queue.poison().equals(((Definition.Queue) entry.definition()).poison());
            put(entry.with(stored ? next : core.formats.storable(next)), call);
        } else if (statement instanceof Statement.Drop drop) {
            drop(drop, homeOf(drop.kind(), alone, call), ofFile, call);
        } else if (statement instanceof Statement.DropIfExists maybe) {
            String home = homeOf(maybe.drop().kind(), alone, call);
            if (call.catalog().find(home, maybe.drop().kind(), maybe.drop().name()) != null) {
                drop(maybe.drop(), home, ofFile, call);
            }
        } else if (statement instanceof Statement.ResetBroker reset) {
            reset(reset, homeOf(Kind.DATABASE, alone, call), call);
        } else if (statement instanceof Statement.Several several) {
            int staged = call.transaction().operations.size();
            try {
                several.statements().forEach(each -> run(each, alone, ofFile, call));
            } catch (BrokerException e) {
                call.transaction().unstage(staged);
                throw e;
            }
        } else if (statement instanceof Statement.Permit permit) {
            permit.grants().forEach(grant -> permit(grant, permit.granted(), call));
        } else if (statement instanceof Statement.DeployPermit permit) {
            if (core.deployments.isNew(permit, call)) {
                permit(permit.grant(), permit.granted(), call);
            }
        } else if (statement instanceof Statement.Once once
                && call.catalog().find(call.database(), Kind.DEPLOYED_STEP, once.digest()) == null) {
            run(once.statement(), alone, true, call);
            stage(new Entry(call.database(), nextId(), new Definition.DeployedStep(once.digest()), null), call);
        }
    }

    /** A service may be in another instance, so a grant on one is by name alone. */
    private void permit(Definition.Grant named, boolean granted, Call call) {
        boolean ofServer = named.on() == Kind.ENDPOINT || named.permission() == Permission.VIEW_SERVER_STATE;
        if (ofServer) {
            core.access.requireServer();
        } else if (Kind.USER.key(named.login()).equals(Definition.User.DBO)) {
            return;
        }
        boolean user = !ofServer && call.catalog().find(call.database(), Kind.USER, named.login()) != null;
        Definition.Grant grant = user
                ? new Definition.Grant(
                        Definition.Grant.USER + named.login(),
                        named.permission(),
                        named.on(),
                        named.object(),
                        named.denied())
                : named;
        if (!user && !Kind.LOGIN.key(grant.login()).equals(Definition.Grant.PUBLIC)) {
            call.catalog().require(Catalog.INSTANCE, Kind.LOGIN, grant.login(), Errors.ALTER_NOT_FOUND);
        }
        if (grant.on() != Kind.SERVICE && grant.on() != Kind.DATABASE) {
            call.catalog().require(homeOf(grant.on(), true, call), grant.on(), grant.object(), Errors.ALTER_NOT_FOUND);
        }
        Definition.Grant has = (Definition.Grant) call.catalog().find(call.database(), Kind.GRANT, grant.name());
        if (granted && (has == null || has.denied() != grant.denied())) {
            stage(new Entry(call.database(), nextId(), grant, null), call);
        } else if (has != null && !granted) {
            core.staging.stage(call.transaction(), new Operation.Drop(call.database(), Kind.GRANT, grant.name()));
        }
    }

    private String homeOf(Kind kind, boolean alone, Call call) {
        // A JDBC URL can make the broker connect anywhere.
        if (kind.isOfInstance() || kind == Kind.DATA_SOURCE) {
            core.access.requireServer();
        }
        if (kind == Kind.DATA_SOURCE) {
            core.formats.require("An external data source");
        }
        if (kind == Kind.DATABASE && !alone) {
            throw new BrokerException(
                    Errors.NOT_IN_TRANSACTION,
                    "CREATE, ALTER and DROP DATABASE cannot run in a transaction. Use a session that is not transacted.");
        }
        return kind.isOfInstance() ? Catalog.INSTANCE : call.database();
    }

    private void create(Definition definition, @Nullable Definition deployed, String home, Call call) {
        if (call.catalog().find(home, definition.kind(), definition.name()) != null) {
            throw new BrokerException(
                    Errors.NAME_TAKEN,
                    "The " + definition.kind().label() + " '" + definition.name()
                            + "' already exists. Alter it, drop it first, or choose another name.");
        }
        if (definition instanceof Database wanted) {
            Database database = wanted.with(core.host.newId(), wanted.enabled());
            put(new Entry(home, nextId(), database, deployed), call);
            stage(new Entry(Kind.DATABASE.key(wanted.name()), FIRST_OBJECT_ID, AUTO_CREATED_LOCAL, null), call);
        } else {
            put(new Entry(home, nextId(), definition, deployed), call);
        }
    }

    private void deploy(Definition wanted, String home, Call call) {
        if (core.deployments.wasDropped(wanted, home, call)) {
            return;
        }
        if (call.catalog().find(home, wanted.kind(), wanted.name()) == null) {
            create(wanted, wanted instanceof Definition.Certificate ? null : wanted, home, call);
            return;
        }
        Entry entry = changeable(home, wanted.kind(), wanted.name(), Errors.ALTER_NOT_FOUND, call);
        if (!wanted.equals(entry.deployed())) {
            Definition before = entry.deployed() == null ? entry.definition() : entry.deployed();
            put(new Entry(home, entry.id(), Redeployment.merge(before, wanted, entry.definition()), wanted), call);
        }
    }

    private void drop(Statement.Drop drop, String home, boolean ofFile, Call call) {
        Entry dropped = changeable(home, drop.kind(), drop.name(), Errors.DROP_NOT_FOUND, call);
        Definition definition = dropped.definition();
        DefinitionRules.checkUnused(definition, call.catalog(), home);
        SecurityRules.checkUnused(definition, call.catalog(), home);
        if (definition instanceof Definition.DataSource) {
            core.joins.checkUnused(home, definition.name());
        }
        if (definition instanceof Database) {
            String database = Kind.DATABASE.key(definition.name());
            core.joins.checkUnused(database, null);
            core.staging.stage(call.transaction(), new Operation.ResetDialogs(database, true, false));
            for (Kind kind : Kind.values()) {
                for (Entry entry : call.catalog().entries(database, kind)) {
                    core.staging.stage(
                            call.transaction(),
                            new Operation.Drop(
                                    database, kind, entry.definition().name()));
                }
            }
        }
        core.staging.stage(call.transaction(), new Operation.Drop(home, drop.kind(), definition.name()));
        if (!ofFile) {
            core.deployments.dropped(dropped, call);
        }
    }

    private void reset(Statement.ResetBroker reset, String home, Call call) {
        Entry entry = call.catalog().require(home, Kind.DATABASE, reset.database(), Errors.DATABASE_NOT_FOUND);
        Database before = (Database) entry.definition();
        UUID broker = reset.newBroker() ? core.host.newId() : before.broker();
        core.staging.stage(
                call.transaction(),
                new Operation.ResetDialogs(Kind.DATABASE.key(before.name()), reset.newBroker(), true));
        stage(entry.with(before.with(broker, true)), call);
    }

    private static Entry changeable(String home, Kind kind, String name, int notFound, Call call) {
        Entry entry =
                call.catalog().require(home, kind, name, kind == Kind.DATABASE ? Errors.DATABASE_NOT_FOUND : notFound);
        if (BuiltIns.of(kind).containsKey(kind.key(name))) {
            throw new BrokerException(
                    Errors.BUILT_IN,
                    "The " + kind.label() + " '" + name + "' is built in, and cannot be changed or dropped.");
        }
        return entry;
    }

    private void put(Entry entry, Call call) {
        DefinitionRules.check(entry.definition(), call.catalog(), entry.database());
        SecurityRules.check(entry.definition(), call.catalog(), entry.database(), core.nowMillis);
        if (entry.definition() instanceof Definition.Subscription subscription && subscription.selector() != null) {
            core.host.compile(subscription.selector());
        }
        if (entry.definition() instanceof Route route && route.lifetimeSeconds() > 0 && route.expiresAtMillis() == 0) {
            long expiresAtMillis = core.nowMillis + 1000L * route.lifetimeSeconds();
            stage(
                    entry.with(new Route(
                            route.name(),
                            route.service(),
                            route.broker(),
                            route.lifetimeSeconds(),
                            expiresAtMillis,
                            route.address(),
                            route.mirror(),
                            route.keepConnected())),
                    call);
        } else {
            stage(entry, call);
        }
    }

    private void stage(Entry entry, Call call) {
        core.staging.stage(call.transaction(), new Operation.Define(entry));
    }

    private int nextId() {
        return ++core.state.lastObjectId;
    }
}
