package io.parley.engine.host;

/**
 * The engine's tunable times and sizes.
 *
 * @param idleMillis how long a keyed or implicit dialog rests before it retires
 * @param closedRetentionMillis how long a closed target endpoint is kept (DLG-16)
 * @param memoryBytes how much heap the index of messages, groups and dialogs may take before sends are refused
 */
public record EngineSettings(long idleMillis, long closedRetentionMillis, long memoryBytes) {
    public static final EngineSettings DEFAULTS = new EngineSettings(5 * 60_000, 30 * 60_000);

    public EngineSettings(long idleMillis, long closedRetentionMillis) {
        this(idleMillis, closedRetentionMillis, Long.MAX_VALUE);
    }
}
