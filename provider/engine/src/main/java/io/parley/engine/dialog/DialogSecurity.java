package io.parley.engine.dialog;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.host.Host;
import io.parley.engine.link.Admission;
import io.parley.engine.link.TransportCatalog;
import io.parley.engine.log.Change;
import io.parley.engine.log.EndpointInfo;
import io.parley.engine.log.Progress;
import io.parley.engine.state.Endpoint;
import io.parley.engine.state.Link;
import io.parley.engine.state.NextHop;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.turn.Recorder;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Definition.Binding;
import io.parley.protocol.catalog.Definition.Certificate;
import io.parley.protocol.catalog.Definition.MasterKey;
import io.parley.protocol.catalog.Definition.User;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Permission;
import io.parley.protocol.error.Errors;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Opening;
import io.parley.protocol.link.Packet;
import io.parley.protocol.link.Sealing;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dialog security: which dialogs are sealed, with whose certificates, and who may begin one (DSE-1 to DSE-5). */
public final class DialogSecurity {
    private final Host host;
    private final State state;
    private final Turn turn;
    private final Recorder recorder;
    private final Access access;
    private final TransportCatalog transportCatalog;
    private final Admission admission;
    private final DynamicRouting dynamicRouting;

    /** Each database's bindings by service, as of {@link #version} of the catalog. */
    private final Map<String, Map<String, Binding>> bindings = new HashMap<>();

    private long version = -1;

    public DialogSecurity(
            Host host,
            State state,
            Turn turn,
            Recorder recorder,
            Access access,
            TransportCatalog transportCatalog,
            Admission admission,
            DynamicRouting dynamicRouting) {
        this.host = host;
        this.state = state;
        this.turn = turn;
        this.recorder = recorder;
        this.access = access;
        this.transportCatalog = transportCatalog;
        this.admission = admission;
        this.dynamicRouting = dynamicRouting;
    }

    /** Why a new dialog cannot go to a database of this instance, or null. */
    public @Nullable String localObstacle(EndpointInfo info, String target) {
        if (target.equals(info.database()) || (!info.encrypted() && bindingOf(info) == null)) {
            return null;
        }
        return transportCatalog.masterKeyOf(info.database()) == null
                ? noMasterKey(info.database())
                : transportCatalog.masterKeyOf(target) == null ? noMasterKey(target) : null;
    }

    /** Gives a dialog that is about to leave the instance its secret, if it needs one. Returns why it cannot leave, or null. */
    public @Nullable String prepare(Endpoint endpoint) {
        EndpointInfo info = endpoint.info;
        Binding binding = bindingOf(info);
        // Once its first message has left in the clear, a new binding is too late for it.
        if (info.secret() == null && (info.farInstance() != null || (binding == null && !info.encrypted()))) {
            return null;
        }
        if (binding == null) {
            return dynamicRouting.holds(info.database(), info.farService(), DynamicRouting.MISSING_BINDING)
                    ? DynamicRouting.WAITING
                    : "The dialog is encrypted, and no remote service binding covers '" + info.farService()
                            + "'. Add one with CREATE REMOTE SERVICE BINDING, or begin dialogs without encryption.";
        } else if (transportCatalog.masterKeyOf(info.database()) == null) {
            return noMasterKey(info.database());
        } else if (best(info.database(), binding.user(), false) == null) {
            return noCertificate(info.database(), binding.user(), false);
        } else if (!binding.anonymous()
                && best(info.database(), ownerOf(info.database(), info.service()), true) == null) {
            return noCertificate(info.database(), ownerOf(info.database(), info.service()), true);
        } else if (info.secret() == null) {
            recorder.emit(new Change.EndpointPut(info.withSecret(host.newSecret())));
        }
        return null;
    }

    public @Nullable Sealing sealingOf(Endpoint endpoint) {
        EndpointInfo info = endpoint.info;
        Binding binding = info.secret() != null && info.initiator() && !endpoint.progress.has(Progress.FIRST_ACKED)
                ? bindingOf(info)
                : null;
        if (binding == null) {
            return Sealing.of(info.secret());
        }
        return new Sealing(
                requireNonNull(info.secret()),
                best(info.database(), binding.user(), false),
                binding.anonymous() ? null : best(info.database(), ownerOf(info.database(), info.service()), true),
                transportCatalog.masterKeyOf(info.database()));
    }

    public @Nullable Opening openingOf(Packet packet) {
        Endpoint endpoint =
                packet.frame() instanceof Frame.Addressed frame ? state.conversations.get(frame.to()) : null;
        if (endpoint != null) {
            return endpoint.info.secret() == null ? null : new Opening.Known(endpoint.info.secret());
        }
        return packet.frame() instanceof Frame.Transfer transfer
                        && admission.incoming(transfer) instanceof NextHop.Local local
                ? introduced(packet, local.database(), transfer.terms().toService())
                : null;
    }

    /** The certificates for a dialog's first message in its target's database. */
    public Opening introduced(Packet packet, String database, String service) {
        Packet.Introduction introduction =
                packet.seal() == null ? null : packet.seal().introduction();
        MasterKey masterKey = transportCatalog.masterKeyOf(database);
        if (introduction == null || masterKey == null) {
            return new Opening.Impossible(
                    introduction == null
                            ? "The message is encrypted, and came without its key."
                            : noMasterKey(database));
        }
        String owner = ownerOf(database, service);
        Certificate recipient = find(database, introduction.recipient());
        Certificate signer = introduction.signer() == null ? null : find(database, introduction.signer());
        if (recipient == null
                || !isUsable(recipient, true)
                || !userOf(database, recipient).equals(owner)) {
            return new Opening.Impossible("The message is encrypted for the certificate with SHA-256 "
                    + introduction.recipient() + ". The owner of its service, '" + owner + "' in database '" + database
                    + "', needs that one, in date and with its private key.");
        } else if (introduction.signer() != null && (signer == null || !signer.isInDate(turn.nowMillis))) {
            return new Opening.Impossible("The message is signed by the certificate with SHA-256 "
                    + introduction.signer() + ", which is not in database '" + database
                    + "' or is out of date. Install it with CREATE CERTIFICATE ... AUTHORIZATION user FROM FILE.");
        }
        return new Opening.Introduced(recipient, masterKey, signer);
    }

    /**
     * Why a dialog from the network may not reach a service, or null. Without an endpoint, the folder of certificates
     * is all the permission that an unsealed dialog needs.
     */
    public @Nullable ErrorBody checkSend(String database, String service, Link link, @Nullable Opening opening) {
        if (opening == null && transportCatalog.endpoint() == null) {
            return null;
        }
        List<String> grantees = List.of(Definition.Grant.PUBLIC);
        String name = Definition.Grant.PUBLIC;
        if (opening instanceof Opening.Introduced introduced && introduced.signer() != null) {
            name = userOf(database, introduced.signer());
            if (name.equals(User.DBO) || name.equals(ownerOf(database, service))) {
                return null;
            }
            grantees = List.of(Definition.Grant.USER + name, Definition.Grant.PUBLIC);
        } else if (opening == null && link.carrier == null) {
            grantees = access.granteesOf(link.login, database);
        }
        return access.allows(grantees, Permission.SEND, database, Kind.SERVICE, service)
                ? null
                : new ErrorBody(
                        -Errors.NO_SEND_PERMISSION,
                        "'" + name + "' may not send to service '" + service
                                + "'. Allow it there with GRANT SEND ON SERVICE::[" + service + "] TO [" + name + "].");
    }

    private @Nullable Binding bindingOf(EndpointInfo info) {
        if (version != state.catalogVersion) {
            version = state.catalogVersion;
            bindings.clear();
        }
        return bindings.computeIfAbsent(
                        info.database(),
                        database -> state.catalog.all(database, Kind.BINDING, Binding.class).stream()
                                .collect(Collectors.toMap(Binding::service, each -> each, (first, second) -> first)))
                .get(info.farService());
    }

    /** Of a user's usable certificates that are active for dialogs, the one that expires last (DSE-3). */
    private @Nullable Certificate best(String database, String user, boolean withKey) {
        return certificates(database)
                .filter(each -> userOf(database, each).equals(Kind.USER.key(user))
                        && each.activeForDialogs()
                        && isUsable(each, withKey))
                .max(Comparator.comparingLong(Certificate::untilMillis))
                .orElse(null);
    }

    private boolean isUsable(Certificate certificate, boolean withKey) {
        return certificate.isInDate(turn.nowMillis)
                && (!withKey || (certificate.privateKey() != null && !certificate.byPassword()));
    }

    private @Nullable Certificate find(String database, String fingerprint) {
        return certificates(database)
                .filter(each -> each.fingerprint().equals(fingerprint))
                .findFirst()
                .orElse(null);
    }

    private Stream<Certificate> certificates(String database) {
        return state.catalog.all(database, Kind.CERTIFICATE, Certificate.class).stream();
    }

    private String userOf(String database, Certificate certificate) {
        if (certificate.owner() != null) {
            return Kind.USER.key(certificate.owner());
        }
        return state.catalog.all(database, Kind.USER, User.class).stream()
                .filter(user -> user.certificate() != null && user.certificate().equalsIgnoreCase(certificate.name()))
                .map(user -> Kind.USER.key(user.name()))
                .findFirst()
                .orElse(User.DBO);
    }

    private String ownerOf(String database, String name) {
        Definition.Service service = state.catalog.service(database, name);
        return service == null || service.owner() == null ? User.DBO : Kind.USER.key(service.owner());
    }

    private static String noMasterKey(String database) {
        return "The dialog is encrypted, and database '" + database
                + "' has no master key. Add one with CREATE MASTER KEY.";
    }

    private static String noCertificate(String database, String user, boolean withKey) {
        return "The dialog is encrypted, and user '" + user + "' in database '" + database
                + "' has no certificate that is in date" + (withKey ? ", has a private key under the master key," : "")
                + " and is active for BEGIN_DIALOG. Add one with CREATE CERTIFICATE.";
    }
}
