package io.parley.engine.table;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Records that never change, each with a time at which it is due and with <i>terms</i>, which equal records share. A
 * record is found by the ids in it: bit N of its first byte says whether it is in index N. A record's <i>slot</i> holds
 * only until the next removal.
 */
public final class PackedTable<T> {
    private static final int MIN_SLOTS = 16;

    private final IdIndex[] indexes;
    private final Map<T, Shared<T>> interned = new HashMap<>();

    private byte[][] records = new byte[MIN_SLOTS][];

    @SuppressWarnings("unchecked")
    private Shared<T>[] terms = (Shared<T>[]) new Shared<?>[MIN_SLOTS];

    /** A binary heap, soonest first: the time and slot at each position, and the position of each slot. */
    private long[] times = new long[MIN_SLOTS];

    private int[] slots = new int[MIN_SLOTS];
    private int[] positions = new int[MIN_SLOTS];

    private int size;
    private long recordBytes;

    private static final class Shared<T> {
        final T value;
        int users;
        boolean chosen;

        Shared(T value) {
            this.value = value;
        }
    }

    /** The records as they were at one moment. Any thread may read it. */
    public static final class Frozen<T> {
        private final byte[][] records;
        private final Shared<T>[] terms;

        private Frozen(byte[][] records, Shared<T>[] terms) {
            this.records = records;
            this.terms = terms;
        }

        public int size() {
            return records.length;
        }

        public byte[] record(int slot) {
            return records[slot];
        }

        public T terms(int slot) {
            return terms[slot].value;
        }
    }

    /** @param offsets for each index, where its id lies in a record. No two records in an index have the same id. */
    public PackedTable(int... offsets) {
        indexes = Arrays.stream(offsets)
                .mapToObj(offset -> new IdIndex(offset, this::record))
                .toArray(IdIndex[]::new);
    }

    public static long weightOf(byte[] record) {
        return Weights.PACKED + (record.length + 7L) / 8 * 8;
    }

    public int size() {
        return size;
    }

    public int size(int index) {
        return indexes[index].size();
    }

    public long estimateBytes() {
        return recordBytes + (long) Weights.TERMS * interned.size();
    }

    /** The slot of the record with this id, or -1. */
    public int find(int index, UUID id) {
        return indexes[index].find(id);
    }

    public byte[] record(int slot) {
        return records[slot];
    }

    public T terms(int slot) {
        return terms[slot].value;
    }

    public long dueMillis(int slot) {
        return times[positions[slot]];
    }

    public long nextMillis() {
        return size == 0 ? Alarms.NEVER : times[0];
    }

    /** The slot that is due at {@link #nextMillis}. */
    public int nextSlot() {
        return slots[0];
    }

    public Frozen<T> freeze() {
        return new Frozen<>(Arrays.copyOf(records, size), Arrays.copyOf(terms, size));
    }

    public void add(byte[] record, T itsTerms, long dueMillis) {
        if (size == records.length) {
            resize(size + size / 4);
        }
        Shared<T> shared = interned.computeIfAbsent(itsTerms, Shared::new);
        shared.users++;
        int slot = size++;
        records[slot] = record;
        terms[slot] = shared;
        recordBytes += weightOf(record);
        for (int i = 0; i < indexes.length; i++) {
            if (isIn(record, i)) {
                indexes[i].add(slot);
            }
        }
        sift(slot, slot, dueMillis);
    }

    /** Removes a record. The last one takes its slot, so that the arrays can shrink. */
    @SuppressWarnings("NullAway") // Slots past the size are never read.
    public void remove(int slot) {
        for (int i = 0; i < indexes.length; i++) {
            if (isIn(records[slot], i)) {
                indexes[i].remove(slot);
            }
        }
        recordBytes -= weightOf(records[slot]);
        if (--terms[slot].users == 0) {
            requireNonNull(interned.remove(terms(slot)));
        }
        int last = --size;
        if (positions[slot] != last) {
            sift(positions[slot], slots[last], times[last]);
        }
        if (slot != last) {
            for (int i = 0; i < indexes.length; i++) {
                if (isIn(records[last], i)) {
                    indexes[i].move(last, slot);
                }
            }
            records[slot] = records[last];
            terms[slot] = terms[last];
            positions[slot] = positions[last];
            slots[positions[slot]] = slot;
        }
        records[last] = null;
        terms[last] = null;
        if (size < records.length / 2 && records.length > MIN_SLOTS) {
            resize(Math.max(MIN_SLOTS, size + size / 4));
        }
    }

    public void setDue(int slot, long dueMillis) {
        sift(positions[slot], slot, dueMillis);
    }

    /** Makes the records whose terms pass a test due by a time. Returns whether there are any. */
    public boolean hasten(Predicate<T> test, long dueMillis) {
        boolean any = false;
        for (Shared<T> shared : interned.values()) {
            shared.chosen = test.test(shared.value);
            any |= shared.chosen;
        }
        for (int slot = 0; any && slot < size; slot++) {
            if (terms[slot].chosen && dueMillis < dueMillis(slot)) {
                setDue(slot, dueMillis);
            }
        }
        return any;
    }

    private static boolean isIn(byte[] record, int index) {
        return (record[0] & 1 << index) != 0;
    }

    /** Puts a slot in the heap, starting from a position that is free. */
    private void sift(int from, int slot, long dueMillis) {
        int at = from;
        while (at > 0 && times[(at - 1) / 2] > dueMillis) {
            int parent = (at - 1) / 2;
            place(at, slots[parent], times[parent]);
            at = parent;
        }
        for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
            if (child + 1 < size && times[child + 1] < times[child]) {
                child++;
            }
            if (times[child] >= dueMillis) {
                break;
            }
            place(at, slots[child], times[child]);
            at = child;
        }
        place(at, slot, dueMillis);
    }

    private void place(int position, int slot, long dueMillis) {
        times[position] = dueMillis;
        slots[position] = slot;
        positions[slot] = position;
    }

    private void resize(int length) {
        records = Arrays.copyOf(records, length);
        terms = Arrays.copyOf(terms, length);
        times = Arrays.copyOf(times, length);
        slots = Arrays.copyOf(slots, length);
        positions = Arrays.copyOf(positions, length);
    }
}
