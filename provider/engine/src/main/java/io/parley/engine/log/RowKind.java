package io.parley.engine.log;

/** The places where rows of one dialog or plain group lie. */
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
