package io.parley.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A listening transport that records what its listener hears. */
final class Peer implements Transport.Listener, AutoCloseable {
    static final String HOST = "127.0.0.1";

    final BlockingQueue<PeerLink> ups = new LinkedBlockingQueue<>();
    final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
    final BlockingQueue<String> downs = new LinkedBlockingQueue<>();
    final BlockingQueue<String> failedDials = new LinkedBlockingQueue<>();
    final BlockingQueue<String> refusals = new LinkedBlockingQueue<>();
    final Credentials credentials;
    final Transport transport;
    final int port;
    volatile Consumer<byte[]> onFrame = frames::add;

    Peer(Path dir, WireLimits limits) throws IOException {
        credentials = Credentials.open(dir, null);
        transport = new Transport(credentials, this, limits, refusals::add);
        port = transport.listen(HOST, 0).getPort();
    }

    static <T> T next(BlockingQueue<T> events) throws InterruptedException {
        T event = events.poll(20, SECONDS);
        assertThat(event).as("the next event").isNotNull();
        return event;
    }

    void trust(Peer other) throws IOException {
        Files.copy(
                other.credentials.certificateFile(), credentials.trustedFolder().resolve("friend.pem"));
    }

    PeerLink linkTo(Peer other) throws InterruptedException {
        transport.dial(HOST, other.port, "route");
        return next(ups);
    }

    String failToDial(String host, int otherPort) throws InterruptedException {
        transport.dial(host, otherPort, "route");
        return next(failedDials);
    }

    /** Plain JDK TLS with this peer's key, for scripting the other side by hand. */
    SSLContext scripted(Peer other, boolean withKey) throws Exception {
        KeyStore anchors = KeyStore.getInstance("PKCS12");
        anchors.load(null, null);
        anchors.setCertificateEntry("other", other.credentials.certificate());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(anchors);
        SSLContext context = SSLContext.getInstance("TLS");
        Identity identity = credentials.identity();
        context.init(withKey ? identity.keyManagers() : null, trust.getTrustManagers(), null);
        return context;
    }

    /** A scripted connection that has read the other side's preamble and answered with {@code bytes}. */
    Socket say(Peer other, byte[] bytes) throws Exception {
        return say(new Socket(HOST, other.port), other, bytes);
    }

    Socket say(Socket plain, Peer other, byte[] bytes) throws Exception {
        Socket socket = scripted(other, true).getSocketFactory().createSocket(plain, HOST, other.port, true);
        socket.setSoTimeout(20_000);
        assertThat(socket.getInputStream().readNBytes(Preamble.BYTES)).startsWith("PRLY".getBytes(UTF_8));
        socket.getOutputStream().write(bytes);
        return socket;
    }

    @Override
    public void up(PeerLink link) {
        ups.add(link);
    }

    @Override
    public void received(PeerLink link, byte[] frame) {
        onFrame.accept(frame);
    }

    @Override
    public void down(PeerLink link, String reason) {
        downs.add(reason);
    }

    @Override
    public void dialFailed(String tag, String reason) {
        failedDials.add(tag + ": " + reason);
    }

    @Override
    public void close() {
        transport.close();
    }
}
