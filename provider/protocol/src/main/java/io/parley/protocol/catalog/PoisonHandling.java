package io.parley.protocol.catalog;

/** A queue's answer to rollbacks. The attempts apply to {@code PARK} and {@code DEAD_LETTER}. */
public record PoisonHandling(PoisonAction action, int maxAttempts, int retryDelayMillis) {
    public static final PoisonHandling DEFAULT = new PoisonHandling(PoisonAction.DEFAULT, 10, 500);
    public static final PoisonHandling RETRY = DEFAULT.with(PoisonAction.RETRY);

    public PoisonHandling with(PoisonAction other) {
        return new PoisonHandling(other, maxAttempts, retryDelayMillis);
    }
}
