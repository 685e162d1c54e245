package io.parley.engine.table;

import com.carrotsearch.hppc.BitMixer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.function.IntFunction;

/** Finds the slots of a {@link PackedTable} by an id in their records, with open addressing. It holds no ids itself. */
final class IdIndex {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int MIN_CELLS = 16;

    private final int offset;
    private final IntFunction<byte[]> records;

    /** Each is a slot plus one, or 0. */
    private int[] cells = new int[MIN_CELLS];

    private int size;

    IdIndex(int offset, IntFunction<byte[]> records) {
        this.offset = offset;
        this.records = records;
    }

    int size() {
        return size;
    }

    int find(UUID id) {
        if (size == 0) {
            return -1;
        }
        long high = id.getMostSignificantBits();
        long low = id.getLeastSignificantBits();
        for (int at = home(high, low); cells[at] != 0; at = after(at)) {
            byte[] record = records.apply(cells[at] - 1);
            if ((long) LONGS.get(record, offset) == high && (long) LONGS.get(record, offset + 8) == low) {
                return cells[at] - 1;
            }
        }
        return -1;
    }

    void add(int slot) {
        if (++size > cells.length / 8 * 5) {
            resize(2 * cells.length);
        }
        cells[seek(slot, 0)] = slot + 1;
    }

    void move(int from, int to) {
        cells[seek(from, from + 1)] = to + 1;
    }

    void remove(int slot) {
        int gap = seek(slot, slot + 1);
        int mask = cells.length - 1;
        // Close the gap with later cells whose search passes through it.
        for (int at = after(gap); cells[at] != 0; at = after(at)) {
            if ((at - homeOf(cells[at] - 1) & mask) >= (at - gap & mask)) {
                cells[gap] = cells[at];
                gap = at;
            }
        }
        cells[gap] = 0;
        if (--size < cells.length / 6 && cells.length > MIN_CELLS) {
            resize(cells.length / 2);
        }
    }

    /** The first cell with this content on a slot's search path. */
    private int seek(int slot, int content) {
        int at = homeOf(slot);
        while (cells[at] != content) {
            Invariant.check(cells[at] != 0, "a packed record is in its indexes");
            at = after(at);
        }
        return at;
    }

    private void resize(int length) {
        int[] old = cells;
        cells = new int[length];
        for (int cell : old) {
            if (cell != 0) {
                cells[seek(cell - 1, 0)] = cell;
            }
        }
    }

    private int homeOf(int slot) {
        byte[] record = records.apply(slot);
        return home((long) LONGS.get(record, offset), (long) LONGS.get(record, offset + 8));
    }

    private int home(long high, long low) {
        return (int) BitMixer.mix64(BitMixer.mix64(high) + low) & cells.length - 1;
    }

    private int after(int at) {
        return at + 1 & cells.length - 1;
    }
}
