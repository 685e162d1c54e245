package io.parley.engine.log;

import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import org.jspecify.annotations.Nullable;

/**
 * What often changes about an endpoint. Unset times are 0.
 *
 * @param sent the number of its next message
 * @param received the number of the next message that it expects
 * @param settledStamp a stamp of the far instance after which it repeats no message of the dialog
 * @param failure what to answer to new messages in state ERROR
 */
public record Progress(
        DialogState state,
        long sent,
        long received,
        long timerAtMillis,
        long purgeAtMillis,
        long settledStamp,
        int flags,
        @Nullable ErrorBody failure) {
    /** The far broker has acknowledged message 0. */
    public static final int FIRST_ACKED = 1;

    /** An application has asked for this managed dialog to retire. */
    public static final int CLOSING = 2;

    /** Nothing more will be accepted from the far side of this managed dialog. */
    public static final int FAR_ENDED = 4;

    /** Message 0 came straight from this instance, so it cannot come again. */
    public static final long SETTLED_LOCALLY = -1;

    public static final Progress OUTBOUND = new Progress(DialogState.STARTED_OUTBOUND, 0, 0, 0, 0, 0, 0, null);

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    public Progress withFlag(int flag) {
        return new Progress(state, sent, received, timerAtMillis, purgeAtMillis, settledStamp, flags | flag, failure);
    }

    public Progress withState(DialogState next) {
        return new Progress(next, sent, received, timerAtMillis, purgeAtMillis, settledStamp, flags, failure);
    }

    public Progress withSequences(long nextSent, long nextReceived) {
        return new Progress(state, nextSent, nextReceived, timerAtMillis, purgeAtMillis, settledStamp, flags, failure);
    }

    public Progress withTimer(long atMillis) {
        return new Progress(state, sent, received, atMillis, purgeAtMillis, settledStamp, flags, failure);
    }

    public Progress withPurge(long atMillis, long stamp) {
        return new Progress(state, sent, received, timerAtMillis, atMillis, stamp, flags, failure);
    }

    public Progress withFailure(ErrorBody error) {
        return new Progress(state, sent, received, timerAtMillis, purgeAtMillis, settledStamp, flags, error);
    }
}
