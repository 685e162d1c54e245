package io.parley.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** A {@link Relay} that ends TLS on both sides under a certificate of its own, as an inspecting firewall does. */
public final class TlsRelay implements AutoCloseable {
    private final SSLContext tls = SSLContext.getInstance("TLSv1.3");
    private final Relay relay;

    public TlsRelay(int target, String protocol, PrivateKey key, X509Certificate certificate)
            throws IOException, GeneralSecurityException {
        KeyStore keys = KeyStore.getInstance("PKCS12");
        keys.load(null, null);
        keys.setKeyEntry("own", key, new char[0], new X509Certificate[] {certificate});
        KeyManagerFactory own = KeyManagerFactory.getInstance("SunX509");
        own.init(keys, new char[0]);
        tls.init(own.getKeyManagers(), new TrustManager[] {new Trusting()}, null);
        relay = new Relay(
                tls.getServerSocketFactory().createServerSocket(0, 9, InetAddress.getLoopbackAddress()), accepted -> {
                    SSLSocket client = (SSLSocket) accepted;
                    SSLSocket broker = dial(target);
                    client.setNeedClientAuth(true);
                    for (SSLSocket socket : List.of(client, broker)) {
                        SSLParameters parameters = socket.getSSLParameters();
                        parameters.setApplicationProtocols(new String[] {protocol});
                        socket.setSSLParameters(parameters);
                    }
                    return broker;
                });
    }

    public int port() {
        return relay.port();
    }

    /** A connection under the proxy's own certificate, which no broker knows. */
    public SSLSocket dial(int port) throws IOException {
        return (SSLSocket) tls.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port);
    }

    @Override
    public void close() throws IOException {
        relay.close();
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
