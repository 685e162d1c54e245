package io.parley.engine.simulation;

import io.parley.engine.Engine;
import io.parley.engine.log.Batches;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps only encoded bytes, and never fails. */
final class MemoryMedium implements Medium {
    private final List<byte[]> chunks = new ArrayList<>();
    private Map<Long, byte[]> checkpointed = Map.of();
    private Map<Long, byte[]> bodies = new HashMap<>();

    MemoryMedium copy() {
        MemoryMedium copy = new MemoryMedium();
        copy.chunks.addAll(chunks);
        copy.checkpointed = checkpointed;
        return copy;
    }

    @Override
    public void recover(Engine engine) {
        bodies = new HashMap<>(checkpointed);
        chunks.forEach(chunk -> engine.recover(Batches.decode(chunk)));
        bodies.keySet().removeIf(body -> !engine.holdsBody(body));
    }

    @Override
    public void append(byte[] batch) {
        chunks.add(batch);
    }

    @Override
    public void checkpoint(Engine engine) {
        chunks.clear();
        Batches.chunks(engine.snapshot()).forEachRemaining(chunks::add);
        checkpointed = new HashMap<>(bodies);
    }

    @Override
    public boolean crash() {
        return false;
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
    public byte[] read(long body) {
        return bodies.get(body);
    }
}
