package io.parley.engine;

import io.parley.engine.Requests.Call;
import io.parley.engine.catalog.BuiltIns;
import io.parley.engine.catalog.Catalog;
import io.parley.engine.catalog.Definition;
import io.parley.engine.catalog.Entry;
import io.parley.engine.catalog.Kind;
import io.parley.engine.catalog.Statement;
import io.parley.engine.log.Operation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what definitions files have said and what operators have dropped since, so that an unchanged file undoes
 * nothing. Each memory is a deployed step, whose entry holds the definition that it is about.
 */
final class Deployments {
    private final Core core;

    Deployments(Core core) {
        this.core = core;
    }

    /** An operator drops an object. */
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

    /** Whether an operator has dropped what the file still gives in the same words. If not, that is forgotten. */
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
            core.staging.stage(
                    call.transaction(), new Operation.Drop(homeOf(home), Kind.DEPLOYED_STEP, nameOf(wanted)));
        } else if (call.catalog().find(home, wanted.kind(), wanted.name()) == null) {
            core.host.warn(
                    "A definitions file has the " + wanted.kind().label() + " '" + wanted.name()
                            + "', which has been dropped since, and stays so. Remove it from the file, or create it again yourself.");
        }
        return same;
    }

    /** Whether a file's word on a permission is new, or is about something that the same deployment has made. */
    boolean isNew(Statement.DeployPermit permit, Call call) {
        Definition.Grant grant = permit.grant();
        String name = State.derive("permit", grant.name()).toString();
        Definition word = permit.granted() ? grant : null;
        Entry memory = call.catalog().entry(call.database(), Kind.DEPLOYED_STEP, name);
        if (memory == null || !Objects.equals(memory.deployed(), word)) {
            remember(call.database(), name, word, call);
            return true;
        }
        String home = grant.on().isOfInstance() ? Catalog.INSTANCE : call.database();
        return exists(grant, home, call)
                && (isMade(Catalog.INSTANCE, Kind.LOGIN, grant.login(), call)
                        || isMade(call.database(), Kind.USER, grant.login(), call)
                        || isMade(home, grant.on(), grant.object(), call));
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
        Entry before = core.state.catalog.entry(home, kind, name);
        return now != null && (before == null || before.id() != now.id());
    }

    private void remember(String database, String name, @Nullable Definition about, Call call) {
        core.staging.stage(
                call.transaction(),
                new Operation.Define(
                        new Entry(database, Definer.FIRST_OBJECT_ID, new Definition.DeployedStep(name), about)));
    }

    private static String homeOf(String home) {
        return home.equals(Catalog.INSTANCE) ? BuiltIns.MASTER : home;
    }

    private static String nameOf(Definition object) {
        return State.derive("dropped", object.kind(), object.kind().key(object.name()))
                .toString();
    }
}
