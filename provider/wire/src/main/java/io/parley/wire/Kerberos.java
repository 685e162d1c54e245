package io.parley.wire;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.kerberos.KeyTab;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.ietf.jgss.ChannelBinding;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSCredential;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;
import org.jspecify.annotations.Nullable;

/** An instance's Kerberos identity. It dials as its principal, and asks for {@code parley/HOST}. Every call may block. */
public record Kerberos(Path keytab, String principal) {
    private static final String MECHANISM = "1.2.840.113554.1.2.2";

    /** A step that failed, with the cause and the next step. */
    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        Failure(String why, @Nullable Throwable cause) {
            super(
                    "Kerberos failed: " + why
                            + ". Check the keytab, the KDC and the clocks, and that the accepting side has the key of parley/HOST for the host in the route.",
                    cause);
        }
    }

    /** One side of one exchange. */
    record Session(Subject subject, GSSContext context) {
        /** Takes the far side's token, and returns the one to send; no bytes if there is none. */
        byte[] step(byte[] token) {
            return as(
                    subject,
                    () -> requireNonNullElse(
                            context.isInitiator()
                                    ? context.initSecContext(token, 0, token.length)
                                    : context.acceptSecContext(token, 0, token.length),
                            new byte[0]));
        }

        String farPrincipal() {
            if (!context.isEstablished() || !context.getMutualAuthState()) {
                throw new Failure("the two sides did not both prove who they are", null);
            }
            if (!as(subject, context::isInitiator)) {
                return as(subject, () -> context.getSrcName().toString());
            }
            // The name that was asked for has no realm, and the ticket's has.
            return subject.getPrivateCredentials(KerberosTicket.class).stream()
                    .map(ticket -> ticket.getServer().getName())
                    .filter(name -> !name.startsWith("krbtgt/"))
                    .findFirst()
                    .orElseGet(() -> as(subject, () -> context.getTargName().toString()));
        }
    }

    /**
     * @param host what was dialled; null on the accepting side
     * @param binding what ties the exchange to one TLS channel
     */
    Session begin(@Nullable String host, byte[] binding) {
        Subject subject = host == null
                ? new Subject(true, Set.of(), Set.of(), Set.of(KeyTab.getUnboundInstance(keytab.toFile())))
                : logIn();
        return new Session(subject, as(subject, () -> {
            GSSManager manager = GSSManager.getInstance();
            Oid mechanism = new Oid(MECHANISM);
            GSSContext context = host == null
                    ? manager.createContext(manager.createCredential(
                            null, GSSCredential.INDEFINITE_LIFETIME, mechanism, GSSCredential.ACCEPT_ONLY))
                    : manager.createContext(
                            manager.createName("parley/" + host, GSSName.NT_USER_NAME)
                                    .canonicalize(mechanism),
                            mechanism,
                            null,
                            GSSContext.DEFAULT_LIFETIME);
            context.requestMutualAuth(true);
            context.setChannelBinding(new ChannelBinding(binding));
            return context;
        }));
    }

    private Subject logIn() {
        Map<String, String> options =
                Map.of("useKeyTab", "true", "keyTab", keytab.toString(), "principal", principal, "doNotPrompt", "true");
        try {
            LoginContext login = new LoginContext("parley", null, null, new Configuration() {
                @Override
                public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                    return new AppConfigurationEntry[] {
                        new AppConfigurationEntry(
                                "com.sun.security.auth.module.Krb5LoginModule",
                                AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
                                options)
                    };
                }
            });
            login.login();
            return login.getSubject();
        } catch (LoginException e) {
            throw new Failure(
                    principal + " cannot log in with " + keytab + " ("
                            + String.valueOf(e.getMessage()).strip() + ")",
                    e);
        }
    }

    @SuppressWarnings("removal") // its successor came after Java 17
    private static <T> T as(Subject subject, PrivilegedExceptionAction<T> action) {
        try {
            return Subject.doAs(subject, action);
        } catch (PrivilegedActionException e) {
            throw new Failure(String.valueOf(e.getException().getMessage()), e.getException());
        }
    }
}
