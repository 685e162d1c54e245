package io.parley.store;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers bodies into new files of bounded size, and points the index at each file once it is synced. */
final class BodyMover {
    /** A file closes with the body that takes it past either limit. The first also bounds a move's memory. */
    private static final long FILE_BYTES = 32 << 20;

    private static final int FILE_BODIES = 1 << 18;

    /** Writes the next body file. */
    interface Target {
        BodyFile write(List<BodyFile.Entry> entries) throws IOException;
    }

    private record Move(BodyFile.Entry entry, Object source) {}

    private final BodyIndex index;
    private final Target target;
    private final List<Move> pending = new ArrayList<>();
    private final Map<BodyFile, BitSet> written = new LinkedHashMap<>();
    private long pendingBytes;

    BodyMover(BodyIndex index, Target target) {
        this.index = index;
        this.target = target;
    }

    /** The source is what {@link BodyIndex#find} gave for this body. */
    void add(BodyFile.Entry entry, Object source) throws IOException {
        if (entry.bytes().length >= FILE_BYTES) {
            flush(); // Alone in its file, a huge body cannot push another's offset past an int.
        }
        pending.add(new Move(entry, source));
        pendingBytes += BodyFile.ENTRY_HEADER_BYTES + (long) entry.bytes().length;
        if (pendingBytes >= FILE_BYTES || pending.size() >= FILE_BODIES) {
            flush();
        }
    }

    /** Returns the new files, each with all of its slots. */
    Map<BodyFile, BitSet> finish() throws IOException {
        flush();
        return written;
    }

    private void flush() throws IOException {
        if (pending.isEmpty()) {
            return;
        }
        pending.sort(Comparator.comparingLong(move -> move.entry.id()));
        BodyFile file = target.write(pending.stream().map(Move::entry).toList());
        index.add(file);
        for (int slot = 0; slot < file.slots(); slot++) {
            index.move(file, slot, pending.get(slot).source);
        }
        BitSet all = new BitSet();
        all.set(0, file.slots());
        written.put(file, all);
        pending.clear();
        pendingBytes = 0;
    }
}
