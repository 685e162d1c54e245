package io.parley.engine;

import org.jspecify.annotations.Nullable;

/**
 * Who asks.
 *
 * @param id names a network connection; 0 is the broker's own process
 * @param login null for full rights
 * @param loginId tells the login from a later one of the same name
 */
public record Caller(long id, @Nullable String login, int loginId) {
    public static final Caller LOCAL = new Caller(0, null, 0);

    /** Whether it may touch what a login made. */
    boolean actsFor(@Nullable String owner) {
        return login == null || login.equals(owner);
    }
}
