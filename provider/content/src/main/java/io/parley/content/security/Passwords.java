package io.parley.content.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.sql.definition.DefinitionScript;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Slow, salted password hashes. A password that has passed once is recognised quickly after that. Thread-safe. */
public final class Passwords implements DefinitionScript.Hasher {
    private static final String SCHEME = "pbkdf2-sha256";
    private static final int ITERATIONS = 600_000;

    private final UUID instance;
    private final String pepper = UUID.randomUUID().toString();

    /** By stored hash. It is only ever in memory. */
    private final Map<String, byte[]> passed = new ConcurrentHashMap<>();

    public Passwords(UUID instance) {
        this.instance = instance;
    }

    /** The salt comes from the instance's random id and the login, so no two logins anywhere share one. */
    @Override
    public String hash(String login, String password) {
        return hash(password, ITERATIONS, HexFormat.of().formatHex(digest(instance + Kind.LOGIN.key(login)), 0, 16));
    }

    public static BrokerException refusal(String user) {
        return new BrokerException(
                Errors.LOGIN_FAILED,
                "Login failed for user '" + user + "'. Check the name and password, and that the login is enabled.");
    }

    public boolean hasPassed(String stored, String password) {
        return MessageDigest.isEqual(passed.get(stored), digest(pepper + stored + password));
    }

    public boolean matches(String stored, String password) {
        if (stored.isEmpty()) {
            return hash("", password).isEmpty();
        }
        if (hasPassed(stored, password)) {
            return true;
        }
        String[] parts = stored.split("\\$", -1);
        boolean same = MessageDigest.isEqual(
                stored.getBytes(UTF_8),
                hash(password, Integer.parseInt(parts[1]), parts[2]).getBytes(UTF_8));
        if (same) {
            passed.put(stored, digest(pepper + stored + password));
        }
        return same;
    }

    private static String hash(String password, int iterations, String salt) {
        try {
            byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(
                            password.toCharArray(), HexFormat.of().parseHex(salt), iterations, 256))
                    .getEncoded();
            return SCHEME + "$" + iterations + "$" + salt + "$" + HexFormat.of().formatHex(key);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM cannot compute PBKDF2.", e);
        }
    }

    private static byte[] digest(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM cannot compute SHA-256.", e);
        }
    }
}
