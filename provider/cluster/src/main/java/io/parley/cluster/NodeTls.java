package io.parley.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.store.StoreException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.ECPrivateKeySpec;
import java.security.spec.ECPublicKeySpec;
import java.time.Instant;
import java.util.Date;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;

/**
 * Mutual TLS among nodes. A cluster key stands for a certificate authority: every node derives the same one from it, and
 * has it sign a certificate for this run.
 */
final class NodeTls {
    private static final String CURVE = "secp256r1";
    private static final int MIN_KEY_CHARS = 32;
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final X500Name AUTHORITY = new X500Name("CN=Parley cluster");

    private NodeTls() {}

    /** Null for a cluster that goes without. */
    static @Nullable GrpcTlsConfig of(Membership membership) throws IOException {
        Path key = membership.key();
        Path certificate = membership.certificate();
        if (key == null) {
            return null;
        }
        for (Path file : Stream.of(key, certificate, membership.trust())
                .filter(Objects::nonNull)
                .toList()) {
            if (!Files.isRegularFile(file) || !Files.isReadable(file) || Files.size(file) > MAX_FILE_BYTES) {
                throw new StoreException(file + " is not a readable file of up to 1 MiB. Check the path.");
            }
        }
        if (certificate != null) {
            return new GrpcTlsConfig(
                    key.toFile(),
                    certificate.toFile(),
                    requireNonNull(membership.trust()).toFile(),
                    true);
        }
        // Read so that it does not matter what an editor has made of its encoding and line ends.
        String secret = Files.readString(key, StandardCharsets.ISO_8859_1).replaceAll("[^!-~]", "");
        if (secret.length() < MIN_KEY_CHARS) {
            throw new StoreException("The cluster key " + key + " has fewer than " + MIN_KEY_CHARS
                    + " characters. Make one with openssl rand -hex 32.");
        }
        try {
            KeyPair authority = derive(secret);
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec(CURVE));
            KeyPair own = generator.generateKeyPair();
            return new GrpcTlsConfig(
                    own.getPrivate(),
                    sign(authority, own.getPublic(), membership.host().replaceAll("[\\[\\]]", "")),
                    sign(authority, authority.getPublic(), null),
                    true);
        } catch (GeneralSecurityException | OperatorCreationException e) {
            throw new IllegalStateException("every JDK has P-256", e);
        }
    }

    private static KeyPair derive(String secret) throws GeneralSecurityException {
        AlgorithmParameters parameters = AlgorithmParameters.getInstance("EC");
        parameters.init(new ECGenParameterSpec(CURVE));
        ECParameterSpec curve = parameters.getParameterSpec(ECParameterSpec.class);
        byte[] seed = MessageDigest.getInstance("SHA-512").digest(("parley cluster " + secret).getBytes(UTF_8));
        BigInteger scalar = new BigInteger(1, seed)
                .mod(curve.getOrder().subtract(BigInteger.ONE))
                .add(BigInteger.ONE);
        var point = ECNamedCurveTable.getByName(CURVE).getG().multiply(scalar).normalize();
        KeyFactory factory = KeyFactory.getInstance("EC");
        return new KeyPair(
                factory.generatePublic(new ECPublicKeySpec(
                        new ECPoint(
                                point.getAffineXCoord().toBigInteger(),
                                point.getAffineYCoord().toBigInteger()),
                        curve)),
                factory.generatePrivate(new ECPrivateKeySpec(scalar, curve)));
    }

    /** It is valid whatever the clocks say. Without a host it is the authority's own. */
    private static X509Certificate sign(KeyPair authority, PublicKey key, @Nullable String host)
            throws GeneralSecurityException, OperatorCreationException, IOException {
        var builder = new JcaX509v3CertificateBuilder(
                AUTHORITY,
                new BigInteger(120, new SecureRandom()).add(BigInteger.ONE),
                Date.from(Instant.EPOCH),
                Date.from(Instant.parse("9999-01-01T00:00:00Z")),
                host == null ? AUTHORITY : new X500Name("CN=Parley node"),
                key);
        builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(host == null));
        if (host != null) {
            builder.addExtension(
                    Extension.subjectAlternativeName,
                    false,
                    new GeneralNames(new GeneralName(
                            IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host)));
        }
        return new JcaX509CertificateConverter()
                .getCertificate(
                        builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(authority.getPrivate())));
    }
}
