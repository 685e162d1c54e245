package io.parley.engine.table;

import java.util.NoSuchElementException;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/** The positions of an array, by ascending value. It sorts as it goes, so a reader that stops early pays little. */
public final class Ascending implements PrimitiveIterator.OfInt {
    private final long[] values;
    private final int[] heap;
    private int size;

    public Ascending(long[] values) {
        this.values = values;
        size = values.length;
        heap = IntStream.range(0, size).toArray();
        for (int at = size / 2 - 1; at >= 0; at--) {
            sink(at, heap[at]);
        }
    }

    @Override
    public boolean hasNext() {
        return size > 0;
    }

    @Override
    public int nextInt() {
        if (size == 0) {
            throw new NoSuchElementException();
        }
        int first = heap[0];
        size--;
        sink(0, heap[size]);
        return first;
    }

    private void sink(int from, int position) {
        int at = from;
        for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
            if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
                child++;
            }
            if (!precedes(heap[child], position)) {
                break;
            }
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = position;
    }

    private boolean precedes(int one, int other) {
        return values[one] != values[other] ? values[one] < values[other] : one < other;
    }
}
