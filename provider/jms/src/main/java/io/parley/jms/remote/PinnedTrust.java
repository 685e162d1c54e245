package io.parley.jms.remote;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Collection;
import javax.net.ssl.X509TrustManager;

/** Trusts a broker that shows one of a file's certificates, if that is in date. */
final class PinnedTrust implements X509TrustManager {
    private static final int MAX_FILE_BYTES = 1 << 20;

    private final Path file;
    private final Collection<?> certificates;

    PinnedTrust(Path file) throws IOException, CertificateException {
        this.file = file;
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES);
            // PEM is ASCII, so this reads it whatever an editor has made of its encoding.
            String text = new String(bytes, StandardCharsets.ISO_8859_1).replaceAll("[^ -~\r\n]", "");
            byte[] source = text.contains("-----BEGIN") ? text.getBytes(StandardCharsets.ISO_8859_1) : bytes;
            certificates =
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(source));
        }
        if (certificates.isEmpty()) {
            throw new CertificateException("it holds no certificate");
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        if (!certificates.contains(chain[0])) {
            throw new CertificateException("its certificate is not in " + file);
        }
        chain[0].checkValidity();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("a client accepts no connections");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
