package io.parley.jms.remote;

import io.parley.protocol.catalog.Address;
import io.parley.protocol.client.Locator;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** Opens a socket to one of a URL's addresses, and gets as far as the preamble. */
final class Dialler {
    static final int HANDSHAKE_MILLIS = 10_000;

    private static final int LISTED_MILLIS = 2000;
    private static final int DEFAULT_PORT = 4020;
    private static final int MAGIC = 0x50524c43;
    private static final int VERSION = 2;
    private static final int TLS_REQUIRED = 2;

    private final List<Address> addresses = new ArrayList<>();
    private final @Nullable SSLContext tls;
    private final boolean pinned;

    /** A socket, and the plain one beneath it, whose close never waits for a writer. */
    record Line(Socket socket, Socket plain, String peer) {}

    Dialler(Locator url) {
        for (String text : url.name().substring("tcp://".length()).split(",", -1)) {
            Address address = Address.parse(text, DEFAULT_PORT);
            if (address == null || address.port() == 0) {
                throw new BrokerException(Errors.BAD_ARGUMENT, "In the provider URL, '" + text + "' is not HOST:PORT.");
            }
            addresses.add(address);
        }
        String trust = url.options().get("trust");
        pinned = trust != null;
        tls = url.name().regionMatches(true, 0, "tls", 0, 3) ? contextFor(trust) : null;
        if (tls == null && pinned) {
            throw new BrokerException(Errors.BAD_ARGUMENT, "The option trust needs a tls:// URL.");
        }
    }

    List<Address> addresses() {
        return addresses;
    }

    Line dial(Address address) throws IOException {
        Socket plain = new Socket();
        try {
            InetSocketAddress far = new InetSocketAddress(InetAddress.getByName(address.host()), address.port());
            if (tls == null && !far.getAddress().isLoopbackAddress()) {
                throw new IOException(
                        "tcp:// is for loopback only, since it would send the password in the clear. Use tls://.");
            }
            // With several addresses, one that does not answer must not delay the others for long.
            int patienceMillis = addresses.size() > 1 ? LISTED_MILLIS : HANDSHAKE_MILLIS;
            plain.connect(far, patienceMillis);
            plain.setTcpNoDelay(true);
            plain.setSoTimeout(patienceMillis);
            Socket socket = tls == null ? plain : secure(tls, plain, address);
            greet(socket);
            plain.setSoTimeout(HANDSHAKE_MILLIS);
            return new Line(socket, plain, address.host() + ":" + address.port());
        } catch (IOException | RuntimeException e) {
            plain.close();
            throw e;
        }
    }

    private Socket secure(SSLContext context, Socket plain, Address address) throws IOException {
        SSLSocket socket =
                (SSLSocket) context.getSocketFactory().createSocket(plain, address.host(), address.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setProtocols(new String[] {"TLSv1.3"});
        parameters.setEndpointIdentificationAlgorithm(pinned ? null : "HTTPS");
        socket.setSSLParameters(parameters);
        try {
            socket.startHandshake();
        } catch (SSLException e) {
            throw new IOException(
                    "TLS failed (" + e.getMessage()
                            + "). To trust the broker's own certificate, add ?trust=FILE with a copy of its certs/instance.pem.",
                    e);
        }
        return socket;
    }

    private static void greet(Socket socket) throws IOException {
        socket.getOutputStream()
                .write(ByteBuffer.allocate(8)
                        .putInt(MAGIC)
                        .putShort((short) VERSION)
                        .array());
        ByteBuffer answer = ByteBuffer.wrap(socket.getInputStream().readNBytes(8));
        if (answer.remaining() < 8 || answer.getInt() != MAGIC) {
            throw new IOException("it is not the client port of a Parley broker, or is too busy to answer.");
        }
        int version = answer.getShort();
        if (version != VERSION) {
            throw new IOException("it speaks protocol version " + version + ", and this client version " + VERSION
                    + ". Upgrade the older one.");
        }
        if (answer.getShort() == TLS_REQUIRED) {
            throw new IOException("it requires TLS. Use tls://.");
        }
    }

    /** With a file, exactly its certificates are trusted, whatever the host's name. Without, the JVM's authorities. */
    private static SSLContext contextFor(@Nullable String file) {
        try {
            if (file == null) {
                return SSLContext.getDefault();
            }
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(null, new TrustManager[] {new PinnedTrust(Path.of(file))}, null);
            return context;
        } catch (IOException | GeneralSecurityException | InvalidPathException e) {
            throw new BrokerException(
                    Errors.BAD_ARGUMENT,
                    "The certificate file " + file + " cannot be used: " + e
                            + ". Copy the broker's certs/instance.pem.",
                    e);
        }
    }
}
