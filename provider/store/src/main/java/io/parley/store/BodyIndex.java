package io.parley.store;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Where each live body is: in the cache or in one file, never both. Thread-safe, and does no I/O. */
final class BodyIndex {
    /** The array's header and its share of the table, so that tiny bodies fill the cache too. */
    private static final int CACHE_OVERHEAD_BYTES = 48;

    /** A file, and which of its bodies were live at one moment. */
    record FilePin(BodyFile file, BitSet slots, long liveBytes, boolean mostlyDead, boolean unreadable) {}

    /**
     * A <i>pin</i>: all the bodies that were live at one moment, which a checkpoint keeps even if they are freed later.
     */
    record Pin(LongObjectHashMap<byte[]> cached, List<FilePin> files) {}

    private final LongObjectHashMap<byte[]> cache = new LongObjectHashMap<>();
    private final FiledBodies filed = new FiledBodies();
    private volatile long filedCount;
    private volatile long cachedBytes;
    private volatile long reclaimableBytes;

    static long weight(byte[] body) {
        return CACHE_OVERHEAD_BYTES + (long) body.length;
    }

    synchronized void put(long id, byte[] bytes) {
        free(id);
        cache.put(id, bytes);
        cachedBytes += weight(bytes);
    }

    synchronized void free(long id) {
        byte[] cached = cache.remove(id);
        if (cached != null) {
            cachedBytes -= weight(cached);
            return;
        }
        BodyFile file = filed.find(id);
        if (file != null) {
            setLive(file, file.slotOf(id), false);
        }
    }

    /** Returns the cached {@code byte[]}, the {@link BodyFile}, or null. */
    synchronized @Nullable Object find(long id) {
        byte[] cached = cache.get(id);
        return cached != null ? cached : filed.find(id);
    }

    synchronized void keepOnly(LongPredicate wanted) {
        for (long id : cache.keys().toArray()) {
            if (!wanted.test(id)) {
                free(id);
            }
        }
        for (BodyFile file : filed.files()) {
            file.copyLive().stream()
                    .filter(slot -> !wanted.test(file.id(slot)))
                    .forEach(slot -> setLive(file, slot, false));
        }
    }

    /** How many live bodies are in files. */
    long filedCount() {
        return filedCount;
    }

    synchronized void add(BodyFile file) {
        filed.add(file);
        reclaimableBytes += file.reclaimableBytes();
    }

    /** Points a body at its copy in {@code file}, unless it has left {@code source} since it was copied. */
    @SuppressWarnings("ReferenceEquality")
    synchronized void move(BodyFile file, int slot, @Nullable Object source) {
        long id = file.id(slot);
        if (find(id) == source) {
            free(id);

            setLive(file, slot, true);
        }
    }

    private synchronized void setLive(BodyFile file, int slot, boolean live) {
        long before = file.reclaimableBytes();
        file.setLive(slot, live);
        filedCount += live ? 1 : -1;
        reclaimableBytes += file.reclaimableBytes() - before;
    }

    synchronized void markUnreadable(BodyFile file) {
        long before = file.reclaimableBytes();
        file.markUnreadable();
        reclaimableBytes += file.reclaimableBytes() - before;
    }

    synchronized LongObjectHashMap<byte[]> copyCache() {
        return cache.clone();
    }

    /** Copies the cache's table and one bit for each body on disk. */
    synchronized Pin pin() {
        List<FilePin> pins = new ArrayList<>();
        for (BodyFile file : filed.files()) {
            if (file.liveBytes() > 0) {
                pins.add(new FilePin(
                        file, file.copyLive(), file.liveBytes(), file.reclaimableBytes() > 0, file.unreadable()));
            }
        }
        return new Pin(copyCache(), pins);
    }

    /** Forgets and returns the files that hold nothing live, except those to keep. */
    synchronized List<BodyFile> removeDead(Set<BodyFile> keep) {
        List<BodyFile> dead = filed.files().stream()
                .filter(file -> file.liveBytes() == 0 && !keep.contains(file))
                .toList();
        for (BodyFile file : dead) {
            filed.remove(file);
            reclaimableBytes -= file.reclaimableBytes();
        }
        return dead;
    }

    synchronized List<BodyFile> files() {
        return List.copyOf(filed.files());
    }

    long cachedBytes() {
        return cachedBytes;
    }

    long reclaimableBytes() {
        return reclaimableBytes;
    }
}
