package io.parley.engine.host;

/**
 * The engine's tunable times and sizes.
 *
 * @param idleMillis how long a keyed or implicit dialog rests before it retires
 * @param closedRetentionMillis how long a closed target endpoint is kept (DLG-16)
 * @param memoryBytes how much heap the index of messages, groups and dialogs may take before sends are refused
 * @param packMillis how long an endpoint is idle before it is packed; with 0, until the end of the turn
 */
public record EngineSettings(long idleMillis, long closedRetentionMillis, long memoryBytes, long packMillis) {
    public static final EngineSettings DEFAULTS = new EngineSettings(5 * 60_000, 30 * 60_000);

    public EngineSettings(long idleMillis, long closedRetentionMillis) {
        this(idleMillis, closedRetentionMillis, Long.MAX_VALUE);
    }

    public EngineSettings(long idleMillis, long closedRetentionMillis, long memoryBytes) {
        this(idleMillis, closedRetentionMillis, memoryBytes, 1000);
    }

    public EngineSettings withPackMillis(long millis) {
        return new EngineSettings(idleMillis, closedRetentionMillis, memoryBytes, millis);
    }
}
