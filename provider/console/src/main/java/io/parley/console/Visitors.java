package io.parley.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.Port;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Who has logged in. A page sends its token in a header, so no other site's request can carry it. Thread-safe. */
final class Visitors {
    private static final int MAX_VISITORS = 100;
    private static final long IDLE_NANOS = Duration.ofHours(8).toNanos();

    private final Port own;
    private final Map<String, Visit> visits = new LinkedHashMap<>();
    private final Semaphore checking = new Semaphore(1);
    private @Nullable String key;

    private record Visit(Port port, long lastNanos) {}

    Visitors(Port own) {
        this.own = own;
    }

    /** Good for one login, with full rights. */
    synchronized String newKey() {
        key = secret();
        return key;
    }

    synchronized String enter(String given) {
        if (key == null || !MessageDigest.isEqual(key.getBytes(UTF_8), given.getBytes(UTF_8))) {
            throw new BrokerException(
                    Errors.LOGIN_FAILED,
                    "This link has been used, or is from an earlier start. Log in with a name and password.");
        }
        key = null;
        return admit(own);
    }

    /** Guessing passwords may keep one core busy, and no more. */
    String enter(String user, String password) {
        if (!checking.tryAcquire()) {
            throw new BrokerException(Errors.LIMIT, "Another login is being checked. Try again.");
        }
        try {
            return admit(own.as(user, password));
        } finally {
            checking.release();
        }
    }

    synchronized Port portOf(String token) {
        Visit visit = visits.remove(token);
        if (visit == null || System.nanoTime() - visit.lastNanos > IDLE_NANOS) {
            throw new BrokerException(Errors.LOGIN_FAILED, "Log in first.");
        }
        visits.put(token, new Visit(visit.port, System.nanoTime()));
        return visit.port;
    }

    synchronized void leave(String token) {
        visits.remove(token);
    }

    private synchronized String admit(Port port) {
        if (visits.size() == MAX_VISITORS) {
            visits.remove(visits.keySet().iterator().next());
        }
        String token = secret();
        visits.put(token, new Visit(port, System.nanoTime()));
        return token;
    }

    private static String secret() {
        byte[] bytes = new byte[24];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
