package io.parley.wire;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Who this instance is, and whom it trusts. The folder holds {@code instance.p12}, the private key; {@code
 * instance.pem}, the certificate to give to peers; and {@code trusted/}, the certificates of peers.
 */
public final class Credentials {
    private static final Logger LOG = LoggerFactory.getLogger(Credentials.class);

    /** A peer whose clock is behind must not find a new certificate too early. */
    private static final Duration BACKDATING = Duration.ofDays(2);

    private static final Duration LIFETIME = Duration.ofDays(20 * 365);

    private final Path keyFile;
    private final Path certificateFile;
    private final X509Certificate certificate;
    private final TrustedPeers trusted;
    private final SSLContext tls;

    private Credentials(Path dir) throws IOException, GeneralSecurityException {
        keyFile = dir.resolve("instance.p12");
        certificateFile = dir.resolve("instance.pem");
        trusted = new TrustedPeers(Files.createDirectories(dir.resolve("trusted")));
        Identity identity = Files.exists(keyFile) ? load(keyFile) : create(keyFile, certificateFile);
        certificate = identity.certificate();
        byte[] pem = Certificates.pem(certificate);
        if (!Files.exists(certificateFile) || !Arrays.equals(pem, Files.readAllBytes(certificateFile))) {
            write(certificateFile, pem, "rw-r--r--");
        }
        tls = SSLContext.getInstance("TLSv1.3");
        tls.init(identity.keyManagers(), new TrustManager[] {new DeferredTrust()}, null);
    }

    /** Creates a self-signed identity on first use. One process at a time may use the folder. */
    public static Credentials open(Path certsDir) throws IOException {
        try {
            return new Credentials(certsDir.toAbsolutePath());
        } catch (IOException | GeneralSecurityException e) {
            throw new IOException(
                    "Cannot use the credentials in " + certsDir + ": " + e + ". Check the folder's permissions. If"
                            + " instance.p12 is damaged, restore it, or delete it and give peers the new instance.pem.",
                    e);
        }
    }

    private static Identity load(Path keyFile) throws IOException, GeneralSecurityException {
        return Identity.decode(Files.readAllBytes(keyFile));
    }

    private static Identity create(Path keyFile, Path certificateFile) throws IOException, GeneralSecurityException {
        if (Files.exists(certificateFile)) {
            LOG.warn("{} is missing, so this instance has a new identity. Give peers {}.", keyFile, certificateFile);
        }
        Instant now = Instant.now();
        Identity identity = Identity.generate(now.minus(BACKDATING), now.plus(LIFETIME));
        write(keyFile, identity.encode(), "rw-------");
        return identity;
    }

    /** Atomic and durable. The file has its mode before it has any content. */
    private static void write(Path file, byte[] content, String mode) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".tmp");
        Files.deleteIfExists(draft);
        boolean posix = file.getFileSystem().supportedFileAttributeViews().contains("posix");
        if (posix) {
            Files.createFile(draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode)));
        }
        try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
            out.write(content);
            out.getFD().sync();
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        if (posix) {
            try (var folder = AsynchronousFileChannel.open(file.resolveSibling("."), StandardOpenOption.READ)) {
                folder.force(true);
            }
        }
    }

    /** The public certificate, which a peer needs in its {@code trusted} folder. */
    public Path certificateFile() {
        return certificateFile;
    }

    /** The folder of peers' certificates. It is read at each handshake. */
    public Path trustedFolder() {
        return trusted.folder();
    }

    /** The SHA-256 fingerprint of this instance's certificate. */
    public String fingerprint() {
        return Certificates.fingerprint(certificate);
    }

    Path keyFile() {
        return keyFile;
    }

    X509Certificate certificate() {
        return certificate;
    }

    TrustedPeers trusted() {
        return trusted;
    }

    SSLEngine newEngine(boolean dialling) {
        SSLEngine engine = tls.createSSLEngine();
        engine.setUseClientMode(dialling);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(new String[] {"TLSv1.3"});
        return engine;
    }

    /** Clients show no certificate: they log in. */
    SSLEngine newEngineForClients() {
        SSLEngine engine = newEngine(false);
        engine.setNeedClientAuth(false);
        return engine;
    }
}
