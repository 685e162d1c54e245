package io.parley.wire;

import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.ssl.NotSslRecordException;
import io.parley.wire.HandshakeFailure.Cause;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import javax.net.ssl.SSLException;

/** Turns network failures into a cause and a next step. */
final class Reasons {
    static final String STOPPING = "the instance is shutting down its transport.";

    private static final int MAX_QUOTED_CHARS = 500;

    private Reasons() {}

    static String ofConnect(Throwable failure) {
        if (failure instanceof UnknownHostException) {
            return "unknown host. Check the name in the route, and this machine's DNS.";
        }
        if (failure instanceof ConnectTimeoutException) {
            return "the connection timed out. Check the address, and that no firewall blocks the port.";
        }
        return root(failure) + ". Check that the instance there is running and has a started endpoint on that port.";
    }

    static HandshakeFailure ofHandshake(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Kerberos.Failure) {
                return new HandshakeFailure(Cause.NOT_AUTHENTICATED, printable(String.valueOf(cause.getMessage())));
            }
            // The JDK has no type or code for this alert.
            if (cause instanceof SSLException
                    && String.valueOf(cause.getMessage())
                            .matches("(?s).*(no_application_protocol|application layer protocol).*")) {
                return new HandshakeFailure(
                        Cause.NO_COMMON_METHOD,
                        "the two endpoints have no method of authentication in common. Give both the same AUTHENTICATION, and for WINDOWS a keytab.");
            }
            if (cause instanceof NotSslRecordException) {
                return notParley("");
            }
            if (cause instanceof SSLException) {
                return notParley("mutual TLS 1.3 failed (" + root(cause) + "), so it seems ");
            }
        }
        return new HandshakeFailure(
                Cause.NOT_AUTHENTICATED,
                "the connection broke during the handshake (" + root(failure)
                        + "). Check that the other side is a Parley instance, and read its log.");
    }

    static HandshakeFailure notParley(String lead) {
        return new HandshakeFailure(
                Cause.NOT_PARLEY,
                lead
                        + "it is not a Parley peer. Check that the address names the broker endpoint of a Parley instance.");
    }

    static String root(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String message = root.getMessage();
        return printable(message == null ? root.getClass().getSimpleName() : message);
    }

    /** Makes a peer's text safe to put in a log line. */
    static String printable(String text) {
        String cut = text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text;
        return cut.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }

    static String address(String host, int port) {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }

    static String address(SocketAddress address) {
        return address instanceof InetSocketAddress inet
                ? address(inet.getHostString(), inet.getPort())
                : "an unknown address";
    }
}
