package io.parley.engine.simulation;

import io.parley.engine.Engine;
import io.parley.engine.log.Batches;
import io.parley.engine.log.Change;
import io.parley.store.Checkpoint;
import io.parley.store.Store;
import io.parley.store.StoreSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** The real store on a {@link FaultyDisk}. A call that the store does not survive throws {@link UncheckedIOException}. */
final class StoreMedium implements Medium, AutoCloseable {
    private static final StoreSettings TINY = new StoreSettings(1, 1024, 0);

    final FaultyDisk disk;

    private final Path dir;
    private final Random random;
    private Store store;
    private Checkpoint begun;
    private long begunPosition;
    private Iterator<Change> begunState;
    private byte[] unconfirmed;

    StoreMedium(Path dir, Random random, Set<String> struck) {
        this.dir = dir;
        this.random = random;
        this.disk = new FaultyDisk(dir, random, struck);
    }

    @Override
    public void recover(Engine engine) {
        recover().forEach(chunk -> engine.recover(Batches.decode(chunk)));
        store.bodies().keepOnly(engine::holdsBody);
    }

    @Override
    public void append(byte[] batch) {
        unconfirmed = batch;
        try {
            store.append(batch);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        unconfirmed = null;
    }

    /** Only begins it, so that commits go on before {@link #maintain} publishes it. */
    @Override
    public void checkpoint(Engine engine) {
        if (begun == null) {
            begun = store.beginCheckpoint();
            begunPosition = store.position();
            begunState = engine.snapshot();
        }
    }

    /** As in a broker, a failure here stops nothing. */
    void maintain() {
        Checkpoint due = begun;
        begun = null;
        try {
            if (due == null) {
                store.bodies().spill();
            } else {
                due.publish(begunPosition, Batches.chunks(begunState));
            }
        } catch (IOException e) {
            if (disk.isDead()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public boolean crash() {
        byte[] asked = unconfirmed;
        unconfirmed = null;
        List<byte[]> chunks = recover();
        return asked != null && Arrays.equals(asked, chunks.get(chunks.size() - 1));
    }

    @Override
    public void put(long body, byte[] content) {
        store.bodies().put(body, content);
    }

    @Override
    public void free(long body) {
        store.bodies().free(body);
    }

    @Override
    public byte[] read(long body) {
        try {
            return store.bodies().read(body);
        } catch (IOException e) {
            throw new AssertionError("a stored body is readable", e);
        }
    }

    @Override
    public void close() {
        if (store != null) {
            store.close();
        }
        store = null;
        begun = null;
    }

    /** Many attempts meet another fault. One that meets none must succeed. */
    private List<byte[]> recover() {
        while (true) {

            List<byte[]> chunks = new ArrayList<>();
            try {
                disk.die(random.nextInt(3) == 0);
                close();
                disk.revive();
                disk.arm("recovery", 60);
                store = Store.open(disk, dir, TINY, null);
                store.recover(chunks::add);
                // A start goes on if it cannot make the next log file, and fails at its first append.
                if (!disk.hasStruck()) {
                    disk.disarm();
                    return chunks;
                }
            } catch (IOException e) {
                if (!disk.hasStruck() || e.getMessage().matches("(?s).* is (damaged|missing).*")) {
                    throw new AssertionError("the store recovers: " + e.getMessage(), e);
                }
            }
        }
    }
}
