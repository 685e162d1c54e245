package io.parley.engine;

/**
 * The engine's tunable times.
 *
 * @param idleMillis how long a keyed or implicit dialog rests before it retires
 * @param closedRetentionMillis how long a closed target endpoint is kept (DLG-16)
 */
public record Settings(long idleMillis, long closedRetentionMillis) {
    public static final Settings DEFAULTS = new Settings(5 * 60_000, 30 * 60_000);
}
