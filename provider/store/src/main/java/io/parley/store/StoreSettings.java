package io.parley.store;

/**
 * The sizes that bound a store.
 *
 * @param checkpointLogBytes how much log makes a checkpoint due
 * @param bodyCacheBytes how much memory bodies may take before they spill to files
 * @param reserveBytes the free disk space below which the store reports that it is low
 */
public record StoreSettings(long checkpointLogBytes, long bodyCacheBytes, long reserveBytes) {
    private static final long MIB = 1 << 20;

    public StoreSettings {
        requireAtLeast("checkpointLogBytes", checkpointLogBytes, 1);
        requireAtLeast("bodyCacheBytes", bodyCacheBytes, 1);
        requireAtLeast("reserveBytes", reserveBytes, 0);
    }

    public static StoreSettings defaults() {
        return forHeap(Long.MAX_VALUE);
    }

    /** The cache may reach twice its size, and a checkpoint may pin as much again. */
    public static StoreSettings forHeap(long heapBytes) {
        return new StoreSettings(64 * MIB, Math.min(64 * MIB, heapBytes / 16), 256 * MIB);
    }

    private static void requireAtLeast(String name, long value, long least) {
        if (value < least) {
            throw new IllegalArgumentException(name + " is " + value + ". Set it to " + least + " or more.");
        }
    }
}
