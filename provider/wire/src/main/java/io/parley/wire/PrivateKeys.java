package io.parley.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;

/** RSA and EC private keys as files, and signatures with them. */
public final class PrivateKeys {
    private static final int ITERATIONS = 600_000;

    private PrivateKeys() {}

    /** From PKCS #8. */
    public static PrivateKey decode(byte[] encoded) throws GeneralSecurityException {
        boolean elliptic = PrivateKeyInfo.getInstance(encoded)
                .getPrivateKeyAlgorithm()
                .getAlgorithm()
                .equals(X9ObjectIdentifiers.id_ecPublicKey);
        return KeyFactory.getInstance(elliptic ? "EC" : "RSA").generatePrivate(new PKCS8EncodedKeySpec(encoded));
    }

    /** The first key of a PEM file, in any of OpenSSL's forms and any common encoding. */
    public static PrivateKey parse(byte[] file, String password) throws GeneralSecurityException, IOException {
        String text = new String(file, StandardCharsets.ISO_8859_1)
                .replaceAll("[^ -~\r\n]", "")
                .lines()
                .map(String::strip)
                .collect(Collectors.joining("\n"));
        try (PEMParser parser = new PEMParser(new StringReader(text))) {
            for (Object part = parser.readObject(); part != null; part = parser.readObject()) {
                if (part instanceof PEMEncryptedKeyPair pair) {
                    part = pair.decryptKeyPair(new JcePEMDecryptorProviderBuilder()
                            .setProvider(new BouncyCastleProvider())
                            .build(password.toCharArray()));
                } else if (part instanceof PKCS8EncryptedPrivateKeyInfo key) {
                    part = key.decryptPrivateKeyInfo(new JceOpenSSLPKCS8DecryptorProviderBuilder()
                            .setProvider(new BouncyCastleProvider())
                            .build(password.toCharArray()));
                }
                if ((part instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : part) instanceof PrivateKeyInfo key) {
                    return decode(key.getEncoded());
                }
            }
        } catch (OperatorCreationException | PKCSException | RuntimeException e) {
            throw new GeneralSecurityException("its password is wrong, or it is damaged", e);
        }
        throw new GeneralSecurityException("it holds no private key in PEM form");
    }

    /** Encrypted PKCS #8, as OpenSSL reads it. */
    public static byte[] pem(PrivateKey key, String password) throws GeneralSecurityException, IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(new JcaPKCS8Generator(
                    key,
                    new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                            .setProvider(new BouncyCastleProvider())
                            .setPRF(PKCS8Generator.PRF_HMACSHA256)
                            .setIterationCount(ITERATIONS)
                            .setPassword(password.toCharArray())
                            .build()));
        } catch (OperatorCreationException e) {
            throw new GeneralSecurityException(e);
        }
        return text.toString().getBytes(UTF_8);
    }

    public static byte[] sign(PrivateKey key, byte[] text) throws GeneralSecurityException {
        Signature signature = signatureFor(key);
        signature.initSign(key);
        signature.update(text);
        return signature.sign();
    }

    public static boolean verify(PublicKey key, byte[] text, byte[] signed) throws GeneralSecurityException {
        Signature signature = signatureFor(key);
        signature.initVerify(key);
        signature.update(text);
        return signature.verify(signed);
    }

    private static Signature signatureFor(java.security.Key key) throws GeneralSecurityException {
        return Signature.getInstance(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    }
}
