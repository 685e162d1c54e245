package io.parley.engine.host;

import org.jspecify.annotations.Nullable;

/**
 * The sender of a request.
 *
 * @param id names a network connection; 0 is the broker's own process
 * @param login null for full rights
 * @param loginId tells the login from a later one of the same name
 * @param host where it connects from
 */
public record Caller(long id, @Nullable String login, int loginId, String host) {
    public static final Caller LOCAL = new Caller(0, null, 0);

    public Caller(long id, @Nullable String login, int loginId) {
        this(id, login, loginId, "the broker's process");
    }

    public Caller from(String address) {
        return new Caller(id, login, loginId, address);
    }

    /** Whether the caller may use what belongs to this login. */
    public boolean actsFor(@Nullable String owner) {
        return login == null || login.equals(owner);
    }
}
