package io.parley.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The service key, which encrypts every other key that the instance stores. Encrypted keys are Base64 text. Thread-safe. */
public final class Vault {
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int SALT_BYTES = 16;
    private static final int ITERATIONS = 600_000;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] key;

    private Vault(byte[] key) {
        this.key = key;
    }

    public static Vault inMemory() {
        return new Vault(random(KEY_BYTES));
    }

    /** Creates the file if there is none. */
    static Vault open(Path file) throws IOException {
        if (!Files.exists(file)) {
            Credentials.write(file, (HexFormat.of().formatHex(random(KEY_BYTES)) + "\n").getBytes(UTF_8), "rw-------");
        }
        try (InputStream in = new FileInputStream(file.toFile())) {
            // Whatever an editor has made of its encoding and line ends.
            String text = new String(in.readNBytes(1024), StandardCharsets.ISO_8859_1).replaceAll("[^!-~]", "");
            if (!text.matches("\\p{XDigit}{64}")) {
                throw new IOException("the service key " + file + " is not 64 hexadecimal digits");
            }
            return new Vault(HexFormat.of().parseHex(text));
        }
    }

    public static byte[] random(int bytes) {
        byte[] made = new byte[bytes];
        RANDOM.nextBytes(made);
        return made;
    }

    /** A new key, encrypted. */
    public String newKey() {
        return lock(random(KEY_BYTES));
    }

    /** The same key always gives the same text, so that texts can be compared. */
    public String lock(byte[] other) {
        try {
            return Base64.getEncoder().encodeToString(wrap(Cipher.ENCRYPT_MODE, key, other));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK can wrap a key with AES", e);
        }
    }

    /** Fails if the text was made under another service key. */
    public byte[] unlock(String text) throws GeneralSecurityException {
        return wrap(Cipher.DECRYPT_MODE, key, Base64.getDecoder().decode(text));
    }

    /** AES key wrap, in the given mode of {@link Cipher}. */
    public static byte[] wrap(int mode, byte[] under, byte[] input) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/KW/NoPadding");
        cipher.init(mode, new SecretKeySpec(under, "AES"));
        return cipher.doFinal(input);
    }

    public static byte[] hmac(byte[] under, byte[] input) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(under, "HmacSHA256"));
        return mac.doFinal(input);
    }

    /** AES-GCM, in the given mode of {@link Cipher}. */
    public static byte[] gcm(int mode, byte[] under, byte[] nonce, byte[] header, byte[] input)
            throws GeneralSecurityException {
        if (nonce.length != NONCE_BYTES) {
            throw new GeneralSecurityException("a nonce has " + nonce.length + " bytes");
        }
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(under, "AES"), new GCMParameterSpec(128, nonce));
        cipher.updateAAD(header);
        return cipher.doFinal(input);
    }

    public static byte[] nonce() {
        return random(NONCE_BYTES);
    }

    public static String encrypt(byte[] under, byte[] secret) throws GeneralSecurityException {
        byte[] nonce = nonce();
        return encode(nonce) + "." + encode(gcm(Cipher.ENCRYPT_MODE, under, nonce, new byte[0], secret));
    }

    public static byte[] decrypt(byte[] under, String text) throws GeneralSecurityException {
        String[] parts = text.split("\\.", -1);
        return gcm(
                Cipher.DECRYPT_MODE,
                under,
                Base64.getDecoder().decode(parts[0]),
                new byte[0],
                Base64.getDecoder().decode(parts[1]));
    }

    public static String encrypt(String password, byte[] secret) throws GeneralSecurityException {
        byte[] salt = random(SALT_BYTES);
        return ITERATIONS + "$" + encode(salt) + "$" + encrypt(stretch(password, salt, ITERATIONS), secret);
    }

    public static byte[] decrypt(String password, String text) throws GeneralSecurityException {
        String[] parts = text.split("\\$", -1);
        return decrypt(stretch(password, Base64.getDecoder().decode(parts[1]), Integer.parseInt(parts[0])), parts[2]);
    }

    /** For a file format that wants one. */
    String password() throws GeneralSecurityException {
        return HexFormat.of().formatHex(hmac(key, "password".getBytes(UTF_8)));
    }

    private static byte[] stretch(String password, byte[] salt, int iterations) throws GeneralSecurityException {
        return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, 8 * KEY_BYTES))
                .getEncoded();
    }

    private static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
