package io.parley.protocol.catalog;

/** What repeated rollbacks lead to. Format 1 ends at {@code PARK}. */
public enum PoisonAction {
    NONE,
    DISABLE,
    PARK,
    RETRY,
    /** {@code DISABLE} for the RECEIVE statement, and {@code RETRY} for every other reader. */
    DEFAULT,
    DEAD_LETTER
}
