package io.parley.engine.definition;

import io.parley.engine.group.Staging;
import io.parley.engine.host.Host;
import io.parley.engine.log.Operation;
import io.parley.engine.state.Call;
import io.parley.engine.state.State;
import io.parley.engine.table.Ids;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Statement;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what definitions files have said and what operators have dropped since, so that deploying an unchanged file
 * undoes no operator's work. Each fact, or <i>memory</i>, is a {@code DeployedStep} in the catalog, whose entry holds
 * the definition that it is about.
 */
public final class DeploymentMemory {
    private final Host host;
    private final State state;
    private final Staging staging;

    public DeploymentMemory(Host host, State state, Staging staging) {
        this.host = host;
        this.state = state;
        this.staging = staging;
    }

    /** Remembers that an operator has dropped an object that a file made. */
    void dropped(Entry entry, Call call) {
        // A certificate that a file makes is different each time.
        Definition made = entry.definition() instanceof Definition.Certificate ? entry.definition() : entry.deployed();
        if (made != null) {
            remember(
                    homeOf(entry.database()),
                    nameOf(made),
                    made instanceof Definition.Certificate certificate
                            ? certificate.withKey(certificate.privateKey() == null ? null : "*", false)
                            : made,
                    call);
        }
    }

    /**
     * Whether an operator has dropped an object that the file still defines in the same way. If the file has changed
     * it, the drop is forgotten.
     */
    boolean wasDropped(Definition wanted, String home, Call call) {
        Entry memory = call.catalog().entry(homeOf(home), Kind.DEPLOYED_STEP, nameOf(wanted));
        if (memory == null) {
            return false;
        }
        boolean same = (wanted instanceof Definition.Certificate next
                        && memory.deployed() instanceof Definition.Certificate last)
                ? next.fingerprint().equals(last.fingerprint())
                        || (next.privateKey() != null && last.privateKey() != null)
                : wanted.equals(memory.deployed());
        if (!same) {
            staging.stage(call.transaction(), new Operation.Drop(homeOf(home), Kind.DEPLOYED_STEP, nameOf(wanted)));
        } else if (call.catalog().find(home, wanted.kind(), wanted.name()) == null) {
            host.warn(
                    "A definitions file has the " + wanted.kind().label() + " '" + wanted.name()
                            + "', which has been dropped since, and stays so. Remove it from the file, or create it again yourself, with its grants.");
        }
        return same;
    }

    /** Whether a file's GRANT, DENY or REVOKE must run: it has changed, or concerns something this deployment made. */
    boolean isNew(Statement.DeployPermit permit, Call call) {
        Definition.Grant grant = permit.grant();
        String name = Ids.derive("permit", grant.name()).toString();
        Definition word = permit.granted() ? grant : null;
        Entry memory = call.catalog().entry(call.database(), Kind.DEPLOYED_STEP, name);
        if (memory == null || !saysTheSame(memory.deployed(), word) || isDenialLost(grant, word, memory, call)) {
            remember(call.database(), name, word, call);
            return true;
        }
        String home = grant.on().isOfInstance() ? Catalog.INSTANCE : call.database();
        return exists(grant, home, call)
                && (isMade(Catalog.INSTANCE, Kind.LOGIN, grant.login(), call)
                        || isMade(call.database(), Kind.USER, grant.login(), call)
                        || isMade(home, grant.on(), grant.object(), call));
    }

    /**
     * Compares two statements on one permission. The memory's name already identifies the permission, ignoring case.
     */
    private static boolean saysTheSame(@Nullable Definition last, @Nullable Definition word) {
        return (last instanceof Definition.Grant was && word instanceof Definition.Grant now)
                ? was.denied() == now.denied()
                : last == word;
    }

    /**
     * Whether a file's DENY was dropped with its object or grantee, which has since been created again. It must then be
     * applied again, unless an operator has granted or denied that permission in the meantime.
     */
    private static boolean isDenialLost(Definition.Grant grant, @Nullable Definition word, Entry memory, Call call) {
        Catalog catalog = call.catalog();
        String home = grant.on().isOfInstance() ? Catalog.INSTANCE : call.database();
        Definition.Grant ofUser = new Definition.Grant(
                Definition.Grant.USER + grant.login(), grant.permission(), grant.on(), grant.object());
        return word != null
                && grant.denied()
                && exists(grant, home, call)
                && Stream.of(grant, ofUser)
                        .allMatch(each -> catalog.find(call.database(), Kind.GRANT, each.name()) == null)
                && Stream.of(
                                catalog.entry(home, grant.on(), grant.object()),
                                catalog.entry(Catalog.INSTANCE, Kind.LOGIN, grant.login()),
                                catalog.entry(call.database(), Kind.USER, grant.login()))
                        .anyMatch(entry -> entry != null && entry.id() > memory.id());
    }

    private static boolean exists(Definition.Grant grant, String home, Call call) {
        return (Kind.LOGIN.key(grant.login()).equals(Definition.Grant.PUBLIC)
                        || call.catalog().find(Catalog.INSTANCE, Kind.LOGIN, grant.login()) != null
                        || call.catalog().find(call.database(), Kind.USER, grant.login()) != null)
                && (grant.on() == Kind.SERVICE
                        || grant.on() == Kind.DATABASE
                        || call.catalog().find(home, grant.on(), grant.object()) != null);
    }

    private boolean isMade(String home, Kind kind, String name, Call call) {
        Entry now = call.catalog().entry(home, kind, name);
        Entry before = state.catalog.entry(home, kind, name);
        return now != null && (before == null || before.id() != now.id());
    }

    /** Stages a memory. It takes the id of the newest object, so a higher id shows that an object was made later. */
    private void remember(String database, String name, @Nullable Definition about, Call call) {
        staging.stage(
                call.transaction(),
                new Operation.Define(
                        new Entry(database, state.lastObjectId, new Definition.DeployedStep(name), about)));
    }

    private static String homeOf(String home) {
        return home.equals(Catalog.INSTANCE) ? BuiltIns.MASTER : home;
    }

    private static String nameOf(Definition object) {
        return Ids.derive("dropped", object.kind(), object.kind().key(object.name()))
                .toString();
    }
}
