package io.parley.engine.table;

import com.carrotsearch.hppc.LongIntHashMap;
import com.carrotsearch.hppc.LongLongHashMap;

/** Counts the references to each id. Nearly all ids have just one and lie close together, and take about a bit each. */
public final class References {
    private final LongLongHashMap words = new LongLongHashMap();
    private final LongIntHashMap further = new LongIntHashMap();
    private int size;

    public void add(long id) {
        long word = words.get(id >> 6);
        if ((word & 1L << id) != 0) {
            further.addTo(id, 1);
        } else {
            words.put(id >> 6, word | 1L << id);
            size++;
        }
    }

    /** Returns whether that was its last reference. */
    boolean remove(long id) {
        if (!further.isEmpty() && further.containsKey(id)) {
            if (further.addTo(id, -1) == 0) {
                further.remove(id);
            }
            return false;
        }
        if (!has(id)) {
            throw new IllegalStateException("body " + id + " was released too often");
        }
        if (words.addTo(id >> 6, -(1L << id)) == 0) {
            words.remove(id >> 6);
        }
        size--;
        return true;
    }

    public boolean has(long id) {
        return (words.get(id >> 6) & 1L << id) != 0;
    }

    /** How many ids have at least one reference. */
    int size() {
        return size;
    }

    long estimateBytes() {
        return 32L * words.size() + 24L * further.size();
    }
}
