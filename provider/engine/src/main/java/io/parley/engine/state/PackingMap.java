package io.parley.engine.state;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A map of which some entries are packed; see {@link PackedDialogs}. Getting such an entry unpacks it. */
public final class PackingMap<K, V> {
    private static final int SMALL = 1024;

    private final ToIntFunction<K> slotOf;
    private final IntConsumer unpack;
    private final IntSupplier packedCount;
    private Map<K, V> objects = new LinkedHashMap<>();
    private int peak;

    PackingMap(ToIntFunction<K> slotOf, IntConsumer unpack, IntSupplier packedCount) {
        this.slotOf = slotOf;
        this.unpack = unpack;
        this.packedCount = packedCount;
    }

    public @Nullable V get(K key) {
        V value = objects.get(key);
        int slot = value == null ? slotOf.applyAsInt(key) : -1;
        if (slot < 0) {
            return value;
        }
        unpack.accept(slot);
        return objects.get(key);
    }

    public @Nullable V ifUnpacked(K key) {
        return objects.get(key);
    }

    public boolean containsKey(K key) {
        return objects.containsKey(key) || slotOf.applyAsInt(key) >= 0;
    }

    /** The key must not be that of a packed entry. */
    public void put(K key, V value) {
        objects.put(key, value);
        peak = Math.max(peak, objects.size());
    }

    public void remove(K key) {
        objects.remove(key);
    }

    public void remove(K key, V value) {
        objects.remove(key, value);
    }

    public int size() {
        return objects.size() + packedCount.getAsInt();
    }

    /** The entries that are objects, which include all that have rows. A look-up may add to them. */
    public Collection<V> unpacked() {
        return objects.values();
    }

    /** Gives back the room of a past burst, which a hash map would keep. */
    void trim() {
        if (peak > SMALL && objects.size() < peak / 8) {
            objects = new LinkedHashMap<>(objects);
            peak = objects.size();
        }
    }
}
