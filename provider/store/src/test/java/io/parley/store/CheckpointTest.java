package io.parley.store;

import static io.parley.store.StoreFixtures.MIB;
import static io.parley.store.StoreFixtures.bytes;
import static io.parley.store.StoreFixtures.checkpoint;
import static io.parley.store.StoreFixtures.crash;
import static io.parley.store.StoreFixtures.files;
import static io.parley.store.StoreFixtures.find;
import static io.parley.store.StoreFixtures.flip;
import static io.parley.store.StoreFixtures.logFile;
import static io.parley.store.StoreFixtures.recovered;
import static io.parley.store.StoreFixtures.replay;
import static io.parley.store.StoreFixtures.size;
import static io.parley.store.StoreFixtures.truncate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointTest {
    private static final StoreSettings SMALL = new StoreSettings(64 << 10, 64 << 10, 0);
    private static final byte[] STATE = bytes(-1, 100);
    private static final byte[] BATCH = bytes(-2, 100);

    @TempDir
    Path dir;

    @TempDir
    Path copy;

    private static byte[] body(long id) {
        return bytes(id, 1000 + (int) (id % 50));
    }

    private static void put(Store store, long from, long to) {
        LongStream.range(from, to).forEach(id -> store.bodies().put(id, body(id)));
    }

    private static void assertHolds(Store store, LongStream ids) throws IOException {
        long[] expected = ids.toArray();
        assertThat(idsOf(store.bodies())).isEqualTo(expected);
        for (long id : expected) {
            assertThat(store.bodies().read(id)).isEqualTo(body(id));
        }
    }

    private Path checkpointedBodyFile() throws IOException {
        try (Store store = recovered(dir)) {
            put(store, 0, 10);
            store.append(new byte[9 * MIB]);
            store.append(BATCH);
            checkpoint(store, STATE);
        }
        return files(dir.resolve("bodies")).get(0);
    }

    @Test
    void recoveryFeedsTheSnapshotAndThenOnlyLaterBatches() throws IOException {
        try (Store store = recovered(dir)) {
            long position = store.append(bytes(1, 100));
            Checkpoint checkpoint = store.beginCheckpoint();
            store.append(BATCH);
            checkpoint.publish(position, List.of(STATE, new byte[0]).iterator());
            assertThat(replay(crash(dir, copy))).containsExactly(STATE, new byte[0], BATCH);
        }
    }

    @Test
    void bodiesFreedOrSpilledDuringACheckpointAreStillInIt() throws IOException {
        try (Store store = recovered(dir, SMALL)) {
            put(store, 0, 100);
            store.bodies().spill();
            Checkpoint checkpoint = store.beginCheckpoint();
            put(store, 100, 200);
            store.bodies().spill();
            LongStream.range(0, 90).forEach(store.bodies()::free);
            checkpoint.publish(store.position(), List.of(STATE).iterator());

            assertThat(store.bodies().read(0)).isNull();
            assertHolds(store, LongStream.range(90, 200));
        }
        try (Store store = recovered(dir)) {
            assertHolds(store, LongStream.range(0, 100));
        }
    }

    @Test
    void aSpillBetweenTheChunksOfTheStateHarmsNeither() throws IOException {
        try (Store store = recovered(dir, SMALL)) {
            put(store, 0, 100);
            Iterator<byte[]> state = LongStream.of(100, 200)
                    .mapToObj(from -> {
                        put(store, from, from + 100);
                        LongStream.range(from - 100, from - 50).forEach(store.bodies()::free);
                        assertThatNoException().isThrownBy(store.bodies()::spill);
                        assertThat(store.bodies().spillDue()).isFalse();
                        return STATE;
                    })
                    .iterator();
            store.beginCheckpoint().publish(store.position(), state);

            assertHolds(store, LongStream.concat(LongStream.range(50, 100), LongStream.range(150, 300)));
        }
        assertThat(replay(dir)).containsExactly(STATE, STATE);
        try (Store store = recovered(dir)) {
            assertHolds(store, LongStream.range(0, 100));
        }
    }

    @Test
    void spillingBoundsTheCache() throws IOException {
        try (Store store = recovered(dir, SMALL)) {
            put(store, 0, 50);
            assertThat(store.bodies().spillDue()).isFalse();
            put(store, 50, 100);
            assertThat(store.bodies().spillDue()).isTrue();
            assertThat(store.bodies().overfull()).isFalse();
            put(store, 100, 150);
            assertThat(store.bodies().overfull()).isTrue();

            store.bodies().spill();

            assertThat(store.bodies().spillDue()).isFalse();
            Thread.currentThread().interrupt();
            assertHolds(store, LongStream.range(0, 150));
            assertThat(Thread.interrupted()).isTrue();
        }
        replay(dir);
        assertThat(dir.resolve("bodies")).isEmptyDirectory();
    }

    @Test
    void diskIsReturned() throws IOException {
        try (Store store = recovered(dir, SMALL)) {
            put(store, 0, 2000);
            store.append(new byte[25 * MIB]);
            assertThat(store.checkpointDue()).isTrue();
            checkpoint(store, STATE);
            assertThat(store.checkpointDue()).isFalse();
            assertThat(size(dir.resolve("log"))).isLessThanOrEqualTo(16L * MIB);

            LongStream.range(0, 2000).filter(id -> id % 100 != 0).forEach(store.bodies()::free);
            assertThat(store.checkpointDue()).isTrue();
            checkpoint(store, STATE);
            assertThat(store.checkpointDue()).isFalse();
            assertThat(size(dir.resolve("bodies"))).isLessThan(25_000);
        }
        try (Store store = recovered(dir)) {
            assertHolds(store, LongStream.range(0, 20).map(i -> i * 100));
        }
    }

    @Test
    void smallFilesAreMerged() throws IOException {
        try (Store store = recovered(dir)) {
            for (long id = 0; id < 40; id++) {
                put(store, id, id + 1);
                checkpoint(store);
                assertHolds(store, LongStream.rangeClosed(0, id));
            }
            assertThat(files(dir.resolve("bodies"))).hasSizeLessThanOrEqualTo(17);
        }
    }

    @Test
    void aHugeBodyAndAnEmptyOneSurvive() throws IOException {
        byte[] huge = bytes(7, 33 * MIB);
        try (Store store = recovered(dir)) {
            store.bodies().put(1, new byte[0]);
            store.bodies().put(2, huge);
            checkpoint(store);
        }
        try (Store store = recovered(dir)) {
            assertThat(store.bodies().read(1)).isEmpty();
            assertThat(store.bodies().read(2)).isEqualTo(huge);
        }
    }

    @Test
    void aFailedCheckpointLeavesThePreviousOneGood() throws IOException {
        checkpointedBodyFile();
        try (Store store = recovered(dir)) {
            LongStream.range(0, 9).forEach(store.bodies()::free);
            long position = store.append(BATCH);
            Iterator<byte[]> failing = Stream.<byte[]>generate(() -> {
                        throw new IllegalStateException("no state");
                    })
                    .iterator();
            assertThatThrownBy(() -> store.beginCheckpoint().publish(position, failing))
                    .hasMessage("no state");

            assertThat(replay(crash(dir, copy))).containsExactly(STATE, BATCH);
            try (Store crashed = recovered(copy)) {
                assertHolds(crashed, LongStream.range(0, 10));
            }
            checkpoint(store);
            assertHolds(store, LongStream.of(9));
        }
    }

    @Test
    void aPositionThatWouldRepeatOrSkipBatchesIsRefused() throws IOException {
        try (Store store = recovered(dir)) {
            long position = store.append(BATCH);
            for (long wrong : new long[] {position - 1, position + 1}) {
                assertThatThrownBy(() -> store.beginCheckpoint()
                                .publish(wrong, List.of(STATE).iterator()))
                        .hasMessageContaining("Cannot checkpoint at position " + wrong);
            }
            Checkpoint first = store.beginCheckpoint();
            assertThatThrownBy(store::beginCheckpoint).hasMessageContaining("in progress");
            first.abandon();
            checkpoint(store, STATE);
        }
        assertThat(replay(dir)).containsExactly(STATE);
    }

    @Test
    void everyByteOfTheSnapshotIsChecked() throws IOException {
        checkpointedBodyFile();
        Path snapshot = dir.resolve("snapshot");
        for (long offset = 0; offset < Files.size(snapshot); offset++) {
            flip(snapshot, offset);
            assertThatThrownBy(() -> replay(dir)).hasMessageContaining(snapshot.toString());
            flip(snapshot, offset);
        }
        truncate(snapshot, Files.size(snapshot) - 9);
        assertThatThrownBy(() -> replay(dir)).hasMessageContaining("ends early");
    }

    @Test
    void aLostSnapshotIsRefusedAndItsBodiesAreKept() throws IOException {
        Path bodyFile = checkpointedBodyFile();
        Files.delete(dir.resolve("snapshot"));
        assertThatThrownBy(() -> replay(dir)).hasMessageContaining("hole from position 1");
        assertThat(bodyFile).exists();
    }

    @Test
    void aShortOrLostBodyFileIsRefused() throws IOException {
        Path file = checkpointedBodyFile();
        truncate(file, 100);
        assertThatThrownBy(() -> replay(dir))
                .hasMessageContaining(file + " is damaged at offset 100: it has 100 bytes");
        Files.delete(file);
        assertThatThrownBy(() -> replay(dir)).hasMessageContaining(file + " is missing");
    }

    @Test
    void damageToCoveredBatchesDoesNoHarm() throws IOException {
        checkpointedBodyFile();
        flip(logFile(dir, 2), 1000);
        assertThat(replay(dir)).containsExactly(STATE);
    }

    @Test
    void aDamagedBodyFailsAloneEvenAfterItMoves() throws IOException {
        Path file = checkpointedBodyFile();
        flip(file, find(file, body(8)));
        try (Store store = recovered(dir)) {
            LongStream.range(0, 8).forEach(store.bodies()::free);
            checkpoint(store);

            assertThat(file).doesNotExist();
            assertThatThrownBy(() -> store.bodies().read(8)).hasMessageContaining("checksum of body 8");
            assertThat(store.bodies().read(9)).isEqualTo(body(9));
        }
    }

    @Test
    void anUnreadableBodyFileDoesNotStopCheckpoints() throws IOException {
        Path file = checkpointedBodyFile();
        try (Store store = recovered(dir, new StoreSettings(1000, 1000, 0))) {
            truncate(file, 100);
            LongStream.range(0, 8).forEach(store.bodies()::free);
            checkpoint(store);
            assertThat(store.checkpointDue()).isFalse();

            LongStream.range(8, 10).forEach(store.bodies()::free);
            checkpoint(store);
            assertThat(file).doesNotExist();
        }
    }

    /** A batch is a body's id to put it, or the id negated to free it. */
    private static void apply(BodyStore bodies, long change) {
        if (change > 0) {
            bodies.put(change, body(change));
        } else {
            bodies.free(-change);
        }
    }

    @Test
    void checkpointsRunAlongsideAppendsFreesAndReads() throws Exception {
        Random random = new Random(42);
        List<Long> live = new ArrayList<>();
        AtomicBoolean running = new AtomicBoolean(true);
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try (Store store = recovered(dir, new StoreSettings(4096, 16 << 10, 0))) {
            BodyStore bodies = store.bodies();
            Future<?> reader = threads.submit(() -> {
                while (running.get()) {
                    for (long id : idsOf(bodies)) {
                        assertThat(bodies.read(id)).isIn(null, body(id));
                    }
                }
                return null;
            });
            Future<?> maintenance = CompletableFuture.completedFuture(null);
            for (long id = 1; id <= 1500; id++) {
                boolean put = live.isEmpty() || random.nextInt(100) < 55;
                long change = put ? id : -live.remove(random.nextInt(live.size()));
                if (put) {
                    live.add(id);
                }
                apply(bodies, change);
                long position =
                        store.append(ByteBuffer.allocate(8).putLong(change).array());
                if (id % 70 == 0) {
                    maintenance.get();
                    Checkpoint checkpoint = store.beginCheckpoint();
                    maintenance = threads.submit(() -> {
                        bodies.spill();
                        checkpoint.publish(position, List.<byte[]>of().iterator());
                        return null;
                    });
                }
            }
            maintenance.get();
            running.set(false);
            reader.get();
            crash(dir, copy);
        } finally {
            running.set(false);
            threads.shutdown();
        }
        try (Store store = Store.open(copy, SMALL)) {
            store.recover(batch -> apply(store.bodies(), ByteBuffer.wrap(batch).getLong()));
            assertHolds(store, live.stream().mapToLong(id -> id));
        }
    }

    private static long[] idsOf(BodyStore bodies) {
        TreeSet<Long> ids = new TreeSet<>();
        bodies.keepOnly(ids::add);
        return ids.stream().mapToLong(id -> id).toArray();
    }
}
