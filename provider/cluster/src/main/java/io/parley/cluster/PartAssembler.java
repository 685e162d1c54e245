package io.parley.cluster;

import io.parley.store.Log;
import org.jspecify.annotations.Nullable;

/** Joins parts, and refuses any that does not follow on the last whole one of the present epoch. Not thread-safe. */
final class PartAssembler {
    private Log.Point last;
    private byte[] whole = new byte[0];
    private int filledBytes;
    private boolean gap;

    PartAssembler(Log.Point after) {
        last = after;
    }

    Log.Point last() {
        return last;
    }

    /** Entries were lost, so a salvage goes on with the next part that begins a batch. */
    void skipGap() {
        gap = true;
    }

    /** Returns the payload that the part completes, if any. */
    byte @Nullable [] accept(long index, BatchPart part) {
        if (gap && part.offset() == 0 && part.kind() != BatchPart.PROBE) {
            gap = false;
            filledBytes = 0;
            last = new Log.Point(part.epoch(), part.previous());
        }
        boolean follows = part.kind() != BatchPart.PROBE
                && part.epoch() == last.epoch()
                && part.previous() == last.position()
                && part.offset() == filledBytes;
        if (part.kind() != BatchPart.START && !follows) {
            return null;
        }
        if (part.offset() == 0) {
            whole = new byte[part.wholeBytes()];
        }
        filledBytes = part.offset() + part.payload().remaining();
        part.payload().get(0, whole, part.offset(), part.payload().remaining());
        if (filledBytes < whole.length) {
            return null;
        }
        filledBytes = 0;
        last = new Log.Point(part.epoch(), index);
        return whole;
    }
}
