package io.parley.engine.link;

import static java.util.Objects.requireNonNull;

import io.parley.engine.access.Access;
import io.parley.engine.host.Host;
import io.parley.engine.host.TransportSettings;
import io.parley.engine.host.TransportSettings.Trustee;
import io.parley.engine.state.State;
import io.parley.engine.state.Turn;
import io.parley.engine.table.Alarms;
import io.parley.engine.turn.RecordBuffer;
import io.parley.protocol.Profile;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Catalog;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Definition.Certificate;
import io.parley.protocol.catalog.Definition.Login;
import io.parley.protocol.catalog.Definition.MasterKey;
import io.parley.protocol.catalog.Definition.NetworkEndpoint;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Permission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The network endpoint and who may connect to it (TSE-1, TSE-3), and the expiry of certificates. */
public final class TransportCatalog {
    private static final long DAY_MILLIS = 86_400_000;
    private static final long WARNING_MILLIS = 30 * DAY_MILLIS;

    private final Host host;
    private final State state;
    private final Turn turn;

    private final RecordBuffer records;
    private final Access access;
    private final Alarms.Alarm daily;
    private final Set<String> warned = new HashSet<>();
    private TransportSettings settings = TransportSettings.NONE;

    public TransportCatalog(Host host, State state, Turn turn, Alarms alarms, RecordBuffer records, Access access) {
        this.host = host;
        this.state = state;
        this.turn = turn;

        this.records = records;
        this.access = access;
        this.daily = alarms.create(() -> {
            warned.clear();
            warnOfExpiry();
        });
    }

    public @Nullable NetworkEndpoint endpoint() {
        return settings.endpoint();
    }

    /** Why nothing can leave the instance, or null. */
    public @Nullable String obstacle() {
        NetworkEndpoint endpoint = endpoint();
        return endpoint == null || endpoint.state() == Definition.EndpointState.STARTED
                ? null
                : "This instance's endpoint is " + endpoint.state() + ". Start it with ALTER ENDPOINT ["
                        + endpoint.name() + "] STATE = STARTED.";
    }

    /** Catches up with the catalog. True if the transport has new settings. */
    public boolean refresh() {
        TransportSettings next = read();
        boolean changed = !next.equals(settings);
        if (changed) {
            settings = next;
            records.afterEverything(() -> host.configure(next));
        }
        warnOfExpiry();
        return changed;
    }

    public Profile profile(Request.GetProfile request) {
        access.requireServer();
        Catalog catalog = state.catalog;
        String database = catalog.requireDatabase(request.database());
        List<String> names = new ArrayList<>();
        Map.of(Kind.LOGIN, Catalog.INSTANCE, Kind.CERTIFICATE, BuiltIns.MASTER, Kind.ROUTE, database)
                .forEach((kind, home) ->
                        catalog.names(home, kind).forEach(name -> names.add(kind + " " + kind.key(name))));
        return new Profile(
                state.instance,
                requireNonNull(catalog.database(database)).broker(),
                masterKeyOf(BuiltIns.MASTER) != null,
                endpoint(),
                settings.certificate() == null ? null : settings.certificate().encoded(),
                catalog.all(database, Kind.SERVICE, Definition.Service.class).stream()
                        .filter(service -> !service.contracts().isEmpty())
                        .map(Definition.Service::name)
                        .toList(),
                names.stream().sorted().toList());
    }

    private TransportSettings read() {
        Catalog catalog = state.catalog;
        List<NetworkEndpoint> endpoints = catalog.all(Catalog.INSTANCE, Kind.ENDPOINT, NetworkEndpoint.class);
        if (endpoints.isEmpty()) {
            return TransportSettings.NONE;
        }
        NetworkEndpoint endpoint = endpoints.get(0);
        Map<String, Login> byCertificate = new HashMap<>();
        Map<String, Trustee> principals = new HashMap<>();
        for (Login login : catalog.all(Catalog.INSTANCE, Kind.LOGIN, Login.class)) {
            if (login.certificate() != null) {
                byCertificate.put(Kind.CERTIFICATE.key(login.certificate()), login);
            } else if (login.passwordHash().isEmpty()) {
                principals.put(Kind.LOGIN.key(login.name()), trusteeOf(login, endpoint));
            }
        }
        Map<String, Trustee> certificates = new HashMap<>();
        for (Certificate certificate : catalog.all(BuiltIns.MASTER, Kind.CERTIFICATE, Certificate.class)) {
            Login login = byCertificate.getOrDefault(Kind.CERTIFICATE.key(certificate.name()), ownerOf(certificate));
            certificates.put(
                    certificate.fingerprint(),
                    login != null
                            ? trusteeOf(login, endpoint)
                            : new Trustee(
                                    certificate.name(),
                                    mayConnect(List.of(Definition.Grant.PUBLIC), endpoint)
                                            ? null
                                            : "certificate '" + certificate.name()
                                                    + "' has no login. Make one with CREATE LOGIN ... FROM CERTIFICATE, and grant it CONNECT."));
        }
        Certificate own = endpoint.certificate() == null
                ? null
                : (Certificate) catalog.find(BuiltIns.MASTER, Kind.CERTIFICATE, endpoint.certificate());
        return new TransportSettings(
                endpoint,
                own,
                masterKeyOf(BuiltIns.MASTER),
                certificates,
                principals,
                mayConnect(List.of(Definition.Grant.PUBLIC), endpoint));
    }

    private @Nullable Login ownerOf(Certificate certificate) {
        Catalog catalog = state.catalog;
        return certificate.owner() != null
                        && catalog.find(BuiltIns.MASTER, Kind.USER, certificate.owner()) instanceof Definition.User user
                        && user.login() != null
                ? (Login) catalog.find(Catalog.INSTANCE, Kind.LOGIN, user.login())
                : null;
    }

    private Trustee trusteeOf(Login login, NetworkEndpoint endpoint) {
        String key = Kind.LOGIN.key(login.name());
        if (!login.enabled()) {
            return new Trustee(key, "login '" + login.name() + "' is disabled. Enable it with ALTER LOGIN.");
        }
        return new Trustee(
                key,
                login.controlsServer() || mayConnect(List.of(key, Definition.Grant.PUBLIC), endpoint)
                        ? null
                        : "login '" + login.name() + "' may not connect. Allow it with GRANT CONNECT ON ENDPOINT::["
                                + endpoint.name() + "] TO [" + login.name() + "].");
    }

    private boolean mayConnect(List<String> grantees, NetworkEndpoint endpoint) {
        return access.allows(grantees, Permission.CONNECT, BuiltIns.MASTER, Kind.ENDPOINT, endpoint.name());
    }

    /** Warns once a day of each certificate that expires within thirty days. */
    private void warnOfExpiry() {
        for (Entry entry : state.catalog.everywhere(Kind.CERTIFICATE)) {
            Certificate certificate = (Certificate) entry.definition();
            long leftMillis = certificate.untilMillis() - turn.nowMillis;
            if (leftMillis <= WARNING_MILLIS && warned.add(entry.database() + " " + certificate.fingerprint())) {
                host.warn("Certificate '" + certificate.name() + "' in database '" + entry.database() + "' "
                        + (leftMillis > 0 ? "expires" : "expired") + " at "
                        + Instant.ofEpochMilli(certificate.untilMillis()) + ". Replace it, and then drop it.");
            }
            daily.ringBy(turn.nowMillis + (leftMillis > WARNING_MILLIS ? leftMillis - WARNING_MILLIS : DAY_MILLIS));
        }
    }

    public @Nullable MasterKey masterKeyOf(String database) {
        return (MasterKey) state.catalog.find(database, Kind.MASTER_KEY, MasterKey.NAME);
    }
}
