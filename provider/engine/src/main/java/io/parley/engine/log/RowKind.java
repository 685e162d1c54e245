package io.parley.engine.log;

/** The kinds of row that a subqueue holds. The rows of each kind are kept in a table of their own. */
public enum RowKind {
    /** Whole and in order: receivable. */
    READY,
    TIMER,
    ERROR,
    /** Arrived before an earlier message (QUE-6). */
    EARLY,
    /** Received and kept (QUE-5). */
    RETAINED,
    /** Sent and kept (QUE-5). */
    SENT,
    /** The transmission queue. */
    OUTBOUND
}
