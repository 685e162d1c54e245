package io.parley.wire;

import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Who this instance is on a link, and whom it lets in. Thread-safe. */
public interface Gate {
    /** The name of a peer that holds this instance's own private key. */
    String SELF = "(self)";

    /** A way to authenticate, and its name in TLS's protocol negotiation. */
    enum Method {
        CERTIFICATE("parley-certificate"),
        KERBEROS("parley-kerberos");

        final String protocol;

        Method(String protocol) {
            this.protocol = protocol;
        }
    }

    SSLContext tls();

    /** Most wanted first. */
    default List<Method> methods() {
        return List.of(Method.CERTIFICATE);
    }

    /** Present if that is among the methods. */
    default @Nullable Kerberos kerberos() {
        return null;
    }

    /**
     * May block.
     *
     * @param principal present if Kerberos has proved it; the certificate then says nothing
     */
    Verdict judge(X509Certificate certificate, @Nullable String principal);

    /** The login for the name in a verdict. */
    default String loginOf(String name) {
        return name;
    }

    /** What to tell the operator when a peer finds this instance's certificate unknown or out of date. */
    String explain(Trust theirs);
}
