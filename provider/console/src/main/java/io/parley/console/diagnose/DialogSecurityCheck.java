package io.parley.console.diagnose;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Permission;
import io.parley.protocol.catalog.Quoting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bindings, master keys, the two sides' certificates, and the permission to send. */
final class DialogSecurityCheck {
    private final Side near;
    private final String database;
    private final Diagnosis.Path path;
    private final Definition.@Nullable Binding binding;

    DialogSecurityCheck(Side near, String database, Diagnosis.Path path) {
        this.near = near;
        this.database = database;
        this.path = path;
        this.binding = near.catalog.all(database, Kind.BINDING, Definition.Binding.class).stream()
                .filter(each -> each.service().equals(path.to()))
                .findFirst()
                .orElse(null);
    }

    void checkLocal(String target) {
        if (!target.equals(database) && (path.encrypted() || binding != null)) {
            checkMasterKey(near, database);
            checkMasterKey(near, target);
        }
    }

    void checkInitiator() {
        if (binding == null) {
            if (path.encrypted()) {
                near.error(
                        "no-binding",
                        "The dialog is encrypted, and no remote service binding covers '" + path.to()
                                + "'. Create one, or begin dialogs WITH ENCRYPTION = OFF.");
            }
            return;
        }
        checkMasterKey(near, database);
        if (best(near, database, binding.user(), false).isEmpty()) {
            near.error(
                    "no-target-certificate",
                    "User '" + binding.user() + "' of binding '" + binding.name()
                            + "' has no certificate that is in date and active. Give it the target's.");
        }
        String owner = ownerOf(near, database, path.from());
        if (!binding.anonymous() && best(near, database, owner, true).isEmpty()) {
            near.error(
                    "no-own-certificate",
                    "User '" + owner + "', who owns service '" + path.from()
                            + "', has no certificate in date with a private key. Create one, or make the binding ANONYMOUS.");
        }
    }

    /** False if the dialog is not secured. */
    boolean checkTarget(Side far, String home) {
        if (binding == null) {
            return false;
        }
        checkMasterKey(far, home);
        String owner = ownerOf(far, home, path.to());
        best(near, database, binding.user(), false)
                .filter(wanted -> far.copyOf(wanted, home)
                        .filter(copy -> copy.privateKey() != null
                                && userOf(far, home, copy).equalsIgnoreCase(owner))
                        .isEmpty())
                .ifPresent(wanted -> near.error(
                        "wrong-target-certificate",
                        "The binding encrypts for certificate '" + wanted.name() + "', and the target service's owner '"
                                + owner
                                + "' does not hold its private key. Install that owner's certificate instead."));
        Definition.Certificate own =
                best(near, database, ownerOf(near, database, path.from()), true).orElse(null);
        String signer = own == null
                ? null
                : far.copyOf(own, home).map(copy -> userOf(far, home, copy)).orElse(null);
        if (binding.anonymous()) {
            checkSend(far, home, Definition.Grant.PUBLIC);
        } else if (own != null && signer == null) {
            String user = "peer_" + own.fingerprint().replace(":", "").substring(0, 12);
            far.error(
                    "signer-unknown",
                    "Database '" + home + "' lacks the certificate that the initiator signs with.",
                    home,
                    "CREATE USER " + Quoting.name(user) + " WITHOUT LOGIN; " + Side.create(user, user, own) + "; "
                            + grant(user));
        } else if (signer != null && !signer.equalsIgnoreCase(owner) && !signer.equals(Definition.User.DBO)) {
            checkSend(far, home, signer);
        }
        return true;
    }

    /** @param sender a login, a user or public */
    void checkSend(Side far, String home, String sender) {
        List<String> grantees = new ArrayList<>(List.of(sender, Definition.Grant.USER + sender));
        far.catalog.all(home, Kind.USER, Definition.User.class).stream()
                .filter(user -> sender.equalsIgnoreCase(user.login()))
                .forEach(user -> grantees.add(Definition.Grant.USER + user.name()));
        List<Definition.Grant> grants = far.grants(home, grantees, Permission.SEND, Kind.SERVICE, path.to())
                .toList();
        Definition.Grant denial =
                grants.stream().filter(Definition.Grant::denied).findFirst().orElse(null);
        if (denial != null) {
            far.error(
                    "send-denied",
                    "'" + sender + "' is denied SEND on service '" + path.to() + "'.",
                    home,
                    "REVOKE " + denial.permission().words()
                            + (denial.on() == Kind.SERVICE ? " ON SERVICE::" + Quoting.name(path.to()) : "") + " FROM "
                            + Quoting.name(denial.login().replace(Definition.Grant.USER, "")) + "; " + grant(sender));
        } else if (grants.isEmpty()) {
            far.error("no-send", "'" + sender + "' may not send to service '" + path.to() + "'.", home, grant(sender));
        }
    }

    private String grant(String grantee) {
        return "GRANT SEND ON SERVICE::" + Quoting.name(path.to()) + " TO " + Quoting.name(grantee);
    }

    private static void checkMasterKey(Side side, String home) {
        if (side.catalog.find(home, Kind.MASTER_KEY, Definition.MasterKey.NAME) == null) {
            side.error(
                    "no-master-key",
                    "The dialog is encrypted, and database '" + home + "' has no master key.",
                    home,
                    "CREATE MASTER KEY");
        }
    }

    private static Optional<Definition.Certificate> best(Side side, String home, String user, boolean withKey) {
        return side.certificates(home)
                .filter(each -> userOf(side, home, each).equalsIgnoreCase(user)
                        && each.activeForDialogs()
                        && each.isInDate(side.health.nowMillis())
                        && (!withKey || (each.privateKey() != null && !each.byPassword())))
                .max(Comparator.comparingLong(Definition.Certificate::untilMillis));
    }

    private static String userOf(Side side, String home, Definition.Certificate certificate) {
        return certificate.owner() != null
                ? certificate.owner()
                : side.catalog.all(home, Kind.USER, Definition.User.class).stream()
                        .filter(user -> certificate.name().equalsIgnoreCase(user.certificate()))
                        .map(Definition.User::name)
                        .findFirst()
                        .orElse(Definition.User.DBO);
    }

    private static String ownerOf(Side side, String home, String service) {
        return requireNonNullElse(
                requireNonNull(side.catalog.service(home, service)).owner(), Definition.User.DBO);
    }
}
