package io.parley.broker.link;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.content.security.StoredKeys;
import io.parley.engine.host.TransportSettings;
import io.parley.engine.host.TransportSettings.Trustee;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.wire.Certificates;
import io.parley.wire.Credentials;
import io.parley.wire.Gate;
import io.parley.wire.Identity;
import io.parley.wire.Kerberos;
import io.parley.wire.Trust;
import io.parley.wire.Verdict;
import java.lang.reflect.Method;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Admits peers by the endpoint, certificates, logins and grants of the catalog (TSE-2, TSE-3). Immutable. */
final class CatalogGate implements Gate {
    private final TransportSettings settings;
    private final Definition.NetworkEndpoint endpoint;
    private final @Nullable Kerberos kerberos;
    private final List<Method> methods = new ArrayList<>();
    private SSLContext tls;

    /** Why it cannot dial with its certificate. */
    private @Nullable String keyFault;

    /** @param folder gives the certificate for a channel that Kerberos authenticates */
    CatalogGate(TransportSettings settings, Credentials folder, @Nullable Kerberos kerberos) {
        this.settings = settings;
        this.endpoint = requireNonNull(settings.endpoint());
        this.kerberos = kerberos;
        this.tls = folder.tls();
        Definition.Certificate own = settings.certificate();
        try {
            if (own != null) {
                tls = new Identity(
                                StoredKeys.privateKeyOf(own, requireNonNull(settings.masterKey()), folder.vault()),
                                List.of(StoredKeys.certificateOf(own)))
                        .tls();
            }
        } catch (GeneralSecurityException e) {
            keyFault = "The endpoint cannot use its certificate: " + e.getMessage();
        }
        for (Definition.Authentication wanted : endpoint.methods()) {
            if (wanted == Definition.Authentication.KERBEROS ? kerberos != null : keyFault == null) {
                methods.add(Method.valueOf(wanted.name()));
            }
        }
    }

    /** Why no connection can be made, or null. */
    @Nullable
    String obstacle() {
        if (endpoint.state() != Definition.EndpointState.STARTED) {
            return "This instance's endpoint is " + endpoint.state() + ".";
        }
        return !methods.isEmpty()
                ? null
                : requireNonNullElse(
                        keyFault,
                        "The endpoint has AUTHENTICATION = WINDOWS, and the broker has no keytab. Give it the options keytab and principal, or use a CERTIFICATE.");
    }

    @Override
    public SSLContext tls() {
        return tls;
    }

    @Override
    public List<Method> methods() {
        return methods;
    }

    @Override
    public @Nullable Kerberos kerberos() {
        return kerberos;
    }

    @Override
    public Verdict judge(X509Certificate certificate, @Nullable String principal) {
        if (endpoint.state() != Definition.EndpointState.STARTED) {
            return new Verdict(Trust.DISABLED, "this instance's endpoint is " + endpoint.state() + ".");
        }
        if (!methods.contains(principal == null ? Method.CERTIFICATE : Method.KERBEROS)) {
            return new Verdict(Trust.UNKNOWN, "this instance's endpoint does not take its method of authentication.");
        }
        if (principal != null) {
            return admit(
                    trusteeOf(Kind.LOGIN.key(principal)),
                    principal,
                    "its Kerberos principal has no login here. Run CREATE LOGIN [" + principal
                            + "] FROM WINDOWS, and grant it CONNECT.");
        }
        String fingerprint = Certificates.fingerprint(certificate);
        String subject = "its certificate (" + Certificates.describe(certificate) + ")";
        Instant now = Instant.now();
        if (now.isAfter(certificate.getNotAfter().toInstant())) {
            return new Verdict(
                    Trust.OUT_OF_DATE,
                    subject + " expired at " + certificate.getNotAfter().toInstant()
                            + ". Give that endpoint a new one, and install it here.");
        } else if (now.isBefore(certificate.getNotBefore().toInstant())) {
            return new Verdict(
                    Trust.OUT_OF_DATE,
                    subject + " is not valid until "
                            + certificate.getNotBefore().toInstant() + ". Check both clocks.");
        } else if (settings.certificate() != null
                && fingerprint.equals(settings.certificate().fingerprint())) {
            return new Verdict(Trust.TRUSTED, SELF);
        }
        return admit(
                settings.certificates().get(fingerprint),
                fingerprint,
                subject
                        + " is unknown here. Install it in master with CREATE CERTIFICATE ... FROM FILE, or run parley pair.");
    }

    @Override
    public String explain(Trust theirs) {
        Definition.Certificate own = requireNonNull(settings.certificate());
        String subject = "this instance's certificate '" + own.name() + "' (SHA-256 " + own.fingerprint() + ")";
        return theirs == Trust.OUT_OF_DATE
                ? "it finds " + subject + " expired or not yet valid: it runs from "
                        + Instant.ofEpochMilli(own.fromMillis()) + " to " + Instant.ofEpochMilli(own.untilMillis())
                        + ". Check both clocks, or give the endpoint a new one."
                : "it does not know " + subject
                        + ". Take it there with BACKUP CERTIFICATE and CREATE CERTIFICATE ... FROM FILE, or run parley pair.";
    }

    /** A login may be written {@code name@REALM} or, as on Windows, {@code DOMAIN\name}. */
    private @Nullable Trustee trusteeOf(String principal) {
        int at = principal.lastIndexOf('@');
        Trustee exact = settings.principals().get(principal);
        // The short form says too little to tell another realm from this one.
        return exact != null || at < 0 || !isOwnRealm(principal.substring(at))
                ? exact
                : settings.principals()
                        .get(principal.substring(at + 1).split("\\.", -1)[0] + "\\" + principal.substring(0, at));
    }

    private boolean isOwnRealm(String suffix) {
        return Kind.LOGIN.key(requireNonNull(kerberos).principal()).endsWith(suffix);
    }

    private Verdict admit(@Nullable Trustee trustee, String stranger, String unknown) {
        if (trustee == null) {
            return settings.open()
                    ? new Verdict(Trust.TRUSTED, "(public) " + stranger)
                    : new Verdict(Trust.UNKNOWN, unknown);
        }
        return trustee.refusal() == null
                ? new Verdict(Trust.TRUSTED, trustee.login())
                : new Verdict(Trust.NO_CONNECT, trustee.refusal());
    }
}
