package io.parley.broker;

import io.parley.wire.Identity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** A loopback proxy that ends TLS on both sides under a certificate of its own, as an inspecting firewall does. */
final class TlsRelay implements AutoCloseable {
    private final SSLContext tls = SSLContext.getInstance("TLSv1.3");
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocket server;

    TlsRelay(int target, String protocol) throws Exception {
        Identity identity = Identity.generate(
                "proxy", Instant.now().minusSeconds(60), Instant.now().plusSeconds(600));
        KeyStore keys = KeyStore.getInstance("PKCS12");
        keys.load(null, null);
        keys.setKeyEntry("own", identity.key(), new char[0], new X509Certificate[] {identity.certificate()});
        KeyManagerFactory own = KeyManagerFactory.getInstance("SunX509");
        own.init(keys, new char[0]);
        tls.init(own.getKeyManagers(), new TrustManager[] {new Trusting()}, null);
        server = tls.getServerSocketFactory().createServerSocket(0, 9, InetAddress.getLoopbackAddress());
        threads.submit(() -> {
            while (true) {
                SSLSocket client = (SSLSocket) server.accept();
                SSLSocket broker = dial(target);
                client.setNeedClientAuth(true);
                for (SSLSocket socket : List.of(client, broker)) {
                    SSLParameters parameters = socket.getSSLParameters();
                    parameters.setApplicationProtocols(new String[] {protocol});
                    socket.setSSLParameters(parameters);
                }
                copy(client, broker);
                copy(broker, client);
            }
        });
    }

    int port() {
        return server.getLocalPort();
    }

    /** A connection under the proxy's own certificate, which no broker knows. */
    SSLSocket dial(int port) throws IOException {
        return (SSLSocket) tls.getSocketFactory().createSocket("127.0.0.1", port);
    }

    private void copy(Socket from, Socket to) {
        threads.submit(() -> {
            try (to) {
                return from.getInputStream().transferTo(to.getOutputStream());
            }
        });
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
    }

    private static final class Trusting implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
