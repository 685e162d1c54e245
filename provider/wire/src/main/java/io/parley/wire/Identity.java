package io.parley.wire;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A private key with its certificate, and their PKCS #12 form. */
public final class Identity {

    private final PrivateKey key;
    private final List<Certificate> chain;

    public Identity(PrivateKey key, List<Certificate> chain) {
        this.key = key;
        this.chain = chain;
    }

    static Identity generate(Instant from, Instant until) throws GeneralSecurityException {
        return generate("parley-" + HexFormat.of().toHexDigits(new SecureRandom().nextInt()), from, until);
    }

    /** A new P-256 key, and a certificate that it signs itself. */
    public static Identity generate(String subject, Instant from, Instant until) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair pair = generator.generateKeyPair();
        X500Name name = new X500Name(new RDN[] {new RDN(BCStyle.CN, new DERUTF8String(subject))});
        BigInteger serial = new BigInteger(120, new SecureRandom()).add(BigInteger.ONE);
        var builder = new JcaX509v3CertificateBuilder(
                name, serial, Date.from(from), Date.from(until), name, pair.getPublic());
        try {
            return new Identity(
                    pair.getPrivate(),
                    List.of(new JcaX509CertificateConverter()
                            .getCertificate(builder.build(
                                    new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate())))));
        } catch (OperatorCreationException e) {
            throw new GeneralSecurityException(e);
        }
    }

    public static Identity decode(byte[] pkcs12, String password) throws GeneralSecurityException, IOException {
        KeyStore keys = KeyStore.getInstance("PKCS12");
        keys.load(new ByteArrayInputStream(pkcs12), password.toCharArray());
        for (String alias : Collections.list(keys.aliases())) {
            if (keys.getCertificateChain(alias) != null
                    && keys.getKey(alias, password.toCharArray()) instanceof PrivateKey key) {
                return new Identity(key, List.of(keys.getCertificateChain(alias)));
            }
        }
        throw new KeyStoreException("it holds no private key");
    }

    public PrivateKey key() {
        return key;
    }

    public X509Certificate certificate() {
        return (X509Certificate) chain.get(0);
    }

    /** For TLS that leaves the peer's certificate to a {@link Gate}. */
    public SSLContext tls() throws GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(keyManagers(), new TrustManager[] {new DeferredTrust()}, null);
        return context;
    }

    byte[] encode(String password) throws GeneralSecurityException, IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        store(password).store(out, password.toCharArray());
        return out.toByteArray();
    }

    KeyManager[] keyManagers() throws GeneralSecurityException {
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store("in memory"), "in memory".toCharArray());
        return factory.getKeyManagers();
    }

    private KeyStore store(String password) throws GeneralSecurityException {
        KeyStore keys = KeyStore.getInstance("PKCS12");
        try {
            keys.load(null, null);
        } catch (IOException e) {
            throw new KeyStoreException(e);
        }
        keys.setKeyEntry("instance", key, password.toCharArray(), chain.toArray(Certificate[]::new));
        return keys;
    }
}
