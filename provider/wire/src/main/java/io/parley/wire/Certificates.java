package io.parley.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Certificates as files and in messages. */
public final class Certificates {
    private static final String BEGIN = "-----BEGIN CERTIFICATE-----";
    private static final String END = "-----END CERTIFICATE-----";
    private static final Pattern BLOCK = Pattern.compile(BEGIN + "([^-]*+)" + END);

    private Certificates() {}

    /** Reads one or more certificates, as DER or as PEM in any common encoding. */
    public static List<Certificate> parse(byte[] file) throws CertificateException {
        CertificateFactory factory = CertificateFactory.getInstance("X.509");
        List<Certificate> found = new ArrayList<>();
        // PEM is ASCII, so dropping the zero bytes reads UTF-16 of either byte order.
        Matcher blocks = BLOCK.matcher(new String(file, ISO_8859_1).replace("\0", ""));
        try {
            while (blocks.find()) {
                byte[] der = Base64.getMimeDecoder().decode(blocks.group(1));
                found.add(factory.generateCertificate(new ByteArrayInputStream(der)));
            }
        } catch (IllegalArgumentException e) {
            throw new CertificateException("its Base64 text is broken", e);
        }
        if (found.isEmpty()) {
            found.addAll(factory.generateCertificates(new ByteArrayInputStream(file)));
        }
        if (found.isEmpty()) {
            throw new CertificateException("it holds no certificate");
        }
        return found;
    }

    static byte[] pem(Certificate certificate) throws CertificateException {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate.getEncoded());
        return (BEGIN + "\n" + text + "\n" + END + "\n").getBytes(ISO_8859_1);
    }

    /** In the form that keytool and openssl print. */
    public static String fingerprint(Certificate certificate) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(certificate.getEncoded());
            return HexFormat.ofDelimiter(":").withUpperCase().formatHex(digest);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM cannot take a certificate's SHA-256 digest", e);
        }
    }

    public static String describe(X509Certificate certificate) {
        return Reasons.printable(certificate.getSubjectX500Principal().getName()) + ", SHA-256 "
                + fingerprint(certificate);
    }
}
