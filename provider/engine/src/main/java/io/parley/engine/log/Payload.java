package io.parley.engine.log;

/**
 * A message, without its position in a queue. Unset times are 0.
 *
 * @param body the id of its stored content, or of that content's first piece; 0 for none
 * @param dueAtMillis when it may first be received
 * @param nonPersistent whether its content is left out of the log, so that it is dropped at a restart
 */
public record Payload(
        long body, int lengthBytes, String type, long dueAtMillis, long expiresAtMillis, boolean nonPersistent) {
    public Payload(long body, int lengthBytes, String type) {
        this(body, lengthBytes, type, 0, 0, false);
    }

    /** With times that count from now; 0 for none. */
    public Payload timed(long nowMillis, long delayMillis, long liveMillis) {
        return new Payload(
                body,
                lengthBytes,
                type,
                after(nowMillis, Math.max(0, delayMillis)),
                after(nowMillis, liveMillis),
                nonPersistent);
    }

    public boolean isExpiredAt(long nowMillis) {
        return expiresAtMillis != 0 && expiresAtMillis <= nowMillis;
    }

    private static long after(long nowMillis, long millis) {
        return millis == 0 ? 0 : nowMillis + Math.max(1 - nowMillis, Math.min(millis, Long.MAX_VALUE / 2));
    }
}
