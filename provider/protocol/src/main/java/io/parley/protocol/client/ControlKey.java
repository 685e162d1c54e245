package io.parley.protocol.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The port and secret of a running broker's control listener. Each side proves that it knows the secret, and never sends it. */
public record ControlKey(int port, String secret) {
    /** In the data directory, readable by its owner alone. */
    public static final String FILE = "control";

    private static final Pattern FORM = Pattern.compile("1 (\\d{1,5}) (\\p{XDigit}{64})\\s*");

    /** Null if the text is anything else. */
    public static @Nullable ControlKey parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches() ? new ControlKey(Integer.parseInt(parts.group(1)), parts.group(2)) : null;
    }

    public static boolean matches(String expected, @Nullable String given) {
        return given != null && MessageDigest.isEqual(expected.getBytes(UTF_8), given.getBytes(UTF_8));
    }

    public String text() {
        return "1 " + port + " " + secret + "\n";
    }

    public String clientProof(UUID client) {
        return proof("client " + client);
    }

    public String brokerProof(UUID client) {
        return proof("broker " + client);
    }

    @Override
    public String toString() {
        return "control port " + port;
    }

    private String proof(String claim) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
            return HexFormat.of().formatHex(mac.doFinal(claim.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has HmacSHA256", e);
        }
    }
}
