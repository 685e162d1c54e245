package io.parley.engine;

/**
 * The engine's tunable times and sizes.
 *
 * @param idleMillis how long a keyed or implicit dialog rests before it retires
 * @param closedRetentionMillis how long a closed target endpoint is kept (DLG-16)
 * @param memoryBytes how much heap the index of messages, groups and dialogs may take before sends are refused
 */
public record Settings(long idleMillis, long closedRetentionMillis, long memoryBytes) {
    public static final Settings DEFAULTS = new Settings(5 * 60_000, 30 * 60_000);

    public Settings(long idleMillis, long closedRetentionMillis) {
        this(idleMillis, closedRetentionMillis, Long.MAX_VALUE);
    }
}
