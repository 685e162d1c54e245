package io.parley.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Who has logged in. A page sends its token in a header, so no other site's request can carry it. Thread-safe. */
final class Visitors {
    private static final int MAX_VISITORS = 100;
    private static final long IDLE_NANOS = Duration.ofHours(8).toNanos();

    private final Port own;
    private final Consumer<String> keyed;
    private final Map<String, Visit> visits = new LinkedHashMap<>();
    private final Semaphore checking = new Semaphore(1);
    private @Nullable String key;

    /** @param login as it was defined when its password was checked; empty for the link's visitor */
    private record Visit(Port port, List<Object> login, long lastNanos) {}

    /** @param keyed hears of each new key */
    Visitors(Port own, Consumer<String> keyed) {
        this.own = own;
        this.keyed = keyed;
    }

    /** Good for one login, with full rights. */
    synchronized String newKey() {
        key = secret();
        keyed.accept(key);
        return key;
    }

    synchronized String enter(String given, String host) {
        if (key == null || !MessageDigest.isEqual(key.getBytes(UTF_8), given.getBytes(UTF_8))) {
            throw new BrokerException(
                    Errors.LOGIN_FAILED,
                    "This link has been used, or is from an earlier start. Log in with a name and password, or get a new link with parley console --data DIR.");
        }
        newKey();
        return admit(own.from(host), List.of());
    }

    /** Guessing passwords may keep one core busy, and no more. */
    String enter(String user, String password, String host) {
        if (!checking.tryAcquire()) {
            throw new BrokerException(Errors.LIMIT, "Another login is being checked. Try again.");
        }
        try {
            // Read first, so that a change of password during the check ends the visit too.
            List<Object> login = loginOf(user);
            return admit(own.as(user, password).from(host), login);
        } finally {
            checking.release();
        }
    }
    /** A visit ends when its login is disabled or dropped, or gets another password. */
    Port portOf(String token) {
        Visit visit = touch(token);
        if (!visit.login.isEmpty() && !visit.login.equals(loginOf((String) visit.login.get(0)))) {
            leave(token);
            throw new BrokerException(
                    Errors.LOGIN_FAILED,
                    "Your login has been disabled or dropped, or has a new password. Log in again.");
        }
        return visit.port;
    }

    private synchronized Visit touch(String token) {
        Visit visit = visits.remove(token);
        if (visit == null || System.nanoTime() - visit.lastNanos > IDLE_NANOS) {
            throw new BrokerException(
                    Errors.LOGIN_FAILED, "Your visit has ended, or the broker has started again. Log in.");
        }
        visits.put(token, new Visit(visit.port, visit.login, System.nanoTime()));
        return visit;
    }

    private List<Object> loginOf(String user) {
        return own.call(new Request.FindLogin(user)).stream()
                .filter(entry -> ((Definition.Login) entry.definition()).enabled())
                .map(entry -> List.<Object>of(user, entry.id(), ((Definition.Login) entry.definition()).passwordHash()))
                .findFirst()
                .orElse(List.of(user));
    }

    synchronized void leave(String token) {
        visits.remove(token);
    }

    private synchronized String admit(Port port, List<Object> login) {
        if (visits.size() == MAX_VISITORS) {
            visits.remove(visits.keySet().iterator().next());
        }
        String token = secret();
        visits.put(token, new Visit(port, login, System.nanoTime()));
        return token;
    }

    private static String secret() {
        byte[] bytes = new byte[24];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
