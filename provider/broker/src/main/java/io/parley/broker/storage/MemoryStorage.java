package io.parley.broker.storage;

import io.parley.engine.Engine;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps bodies on the heap and records nowhere. */
public final class MemoryStorage implements Storage {
    private final Map<Long, byte[]> bodies = new ConcurrentHashMap<>();

    @Override
    public void recover(Engine engine) {
        // A broker in memory always starts empty.
    }

    @Override
    public void start(Writer writer) {
        writer.syncInstantly();
    }

    @Override
    public void put(long body, byte[] content) {
        bodies.put(body, content);
    }

    @Override
    public void free(long body) {
        bodies.remove(body);
    }

    @Override
    public byte @Nullable [] read(long body) {
        return bodies.get(body);
    }

    @Override
    public boolean lowOnSpace() {
        return false;
    }

    @Override
    public boolean isBehind() {
        return false;
    }

    @Override
    public void close() {
        bodies.clear();
    }
}
