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
import static io.parley.store.StoreFixtures.truncate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogTest {
    private static final byte[] A = bytes(1, 100);
    private static final byte[] B = bytes(2, 100);
    private static final byte[] C = bytes(3, 100);

    @TempDir
    Path dir;

    @TempDir
    Path copy;

    private Path crashAfter(byte[]... batches) throws IOException {
        try (Store store = recovered(dir)) {
            for (byte[] batch : batches) {
                store.append(batch);
            }
            await().until(() -> Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("parley-log-file")));
            return crash(dir, copy);
        }
    }

    @Test
    void batchesComeBackInOrderAcrossStarts() throws IOException {
        long epoch;
        try (Store store = recovered(dir)) {
            epoch = store.epoch();
            assertThat(List.of(store.append(A), store.append(new byte[0]))).containsExactly(2L, 3L);
        }
        try (Store store = recovered(dir)) {
            assertThat(store.epoch()).isNotEqualTo(epoch);
            assertThat(store.append(B)).isEqualTo(5);
        }
        assertThat(replay(dir)).containsExactly(A, new byte[0], B);
    }

    @Test
    void aCrashKeepsEveryAcknowledgedBatchHoweverBig() throws IOException {
        byte[][] batches = {A, bytes(4, 17 * MIB + 1), bytes(5, MIB), B};
        assertThat(replay(crashAfter(batches)).toArray(byte[][]::new)).isDeepEqualTo(batches);
        assertThat(copy.resolve("torn")).doesNotExist();
    }

    /** The offsets hit the journal's type and length, Parley's checksum and position, the payload and the trailer. */
    @ParameterizedTest
    @ValueSource(ints = {-60, -44, -40, -21, 50, 103})
    void damageBeforeTheLastBatchIsRefused(int offset) throws IOException {
        Path file = logFile(crashAfter(A, B, C), 1);
        flip(file, find(file, B) + offset);
        byte[] before = Files.readAllBytes(file);

        assertThatThrownBy(() -> replay(copy)).hasMessageContainingAll("hole from position 3", "backup");
        assertThat(file).hasBinaryContent(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {-60, 50, 103})
    void aTornTailIsSetAsideAndTheLogGoesOn(int offset) throws IOException {
        Path file = logFile(crashAfter(A, B), 1);
        flip(file, find(file, B) + offset);

        try (Store store = recovered(copy)) {
            store.append(C);
        }

        assertThat(replay(copy)).containsExactly(A, C);
        assertThat(files(copy.resolve("torn"))).singleElement().satisfies(torn -> find(torn, B));
    }

    @Test
    void aBigBatchWithABrokenPartIsDroppedWhole() throws IOException {
        flip(logFile(crashAfter(A, bytes(4, 10 * MIB)), 1), 3 * MIB);
        try (Store store = recovered(copy)) {
            store.append(B);
        }
        assertThat(replay(copy)).containsExactly(A, B);
    }

    @Test
    void recordsInsideATornBodyAreNotMistakenForTheLog(@TempDir Path other) throws IOException {
        try (Store store = recovered(other)) {
            for (int i = 0; i < 5; i++) {
                store.append(C);
            }
        }
        byte[] body = ByteBuffer.allocate(2000)
                .put(B)
                .put(Files.readAllBytes(logFile(other, 1)), 0, 1900)
                .array();
        Path file = logFile(crashAfter(A, body), 1);
        flip(file, find(file, B) - 60);

        assertThat(replay(copy)).containsExactly(A);
    }

    @Test
    void aDamagedLastBatchIsRefusedAfterACleanShutdown() throws IOException {
        crashAfter(A, B);
        flip(logFile(dir, 1), find(logFile(dir, 1), B));
        assertThatThrownBy(() -> replay(dir)).hasMessageContaining("reached position 3");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aDeletedLogFileIsRefusedEvenAfterACrash(int number) throws IOException {
        byte[] big = bytes(4, 6 * MIB);
        Files.delete(logFile(crashAfter(big, big, big, A), number));
        assertThatThrownBy(() -> replay(copy))
                .hasMessageMatching("(?s).*parley-\\d.log is (missing|damaged at offset).*");
    }

    @Test
    void aTruncatedOrRenumberedLogFileIsRefused() throws IOException {
        truncate(logFile(crashAfter(A), 1), 10);
        assertThatThrownBy(() -> replay(copy))
                .hasMessageContaining("parley-1.log is damaged at offset 10: it has 10 bytes");
        flip(logFile(dir, 1), 15);
        assertThatThrownBy(() -> replay(dir)).hasMessageContaining("parley-1.log is damaged at offset 0: its header");
    }

    @Test
    void aSnapshotFromADivergedCopyIsRefused() throws IOException {
        try (Store store = recovered(crashAfter(A))) {
            checkpoint(store, B);
        }
        try (Store store = recovered(dir)) {
            store.append(C);
        }
        Files.copy(copy.resolve("snapshot"), dir.resolve("snapshot"));
        assertThatThrownBy(() -> replay(dir)).hasMessageContaining("another copy of this directory");
    }

    @Test
    void aFailedWriteIsFinalAndLosesNothingAcknowledged() throws IOException {
        List<byte[]> acknowledged = new ArrayList<>();
        try (Store store = recovered(dir)) {
            Path obstacle = Files.createDirectory(dir.resolve("log/parley-3.log.tmp"));
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 30; i++) {
                            byte[] batch = bytes(i, MIB);
                            store.append(batch);
                            acknowledged.add(batch);
                        }
                    })
                    .hasMessageContainingAll("has stopped", "restart the broker");
            Files.delete(obstacle);
            assertThatThrownBy(() -> store.append(A)).hasMessageContaining("has stopped");
        }
        assertThat(acknowledged).isNotEmpty();
        assertThat(replay(dir).subList(0, acknowledged.size()).toArray(byte[][]::new))
                .isDeepEqualTo(acknowledged.toArray(byte[][]::new));
    }

    @Test
    void interruptsDoNotBreakAppends() throws Exception {
        try (Store store = recovered(dir)) {
            FutureTask<Void> appends = new FutureTask<>(() -> {
                for (int i = 0; i < 200; i++) {
                    store.append(new byte[100_000]);
                }
                return null;
            });
            Thread appender = new Thread(appends);
            appender.start();
            while (!appends.isDone()) {
                appender.interrupt();
                Thread.yield();
            }
            appends.get();
        }
        assertThat(replay(dir)).hasSize(200);
    }

    @Test
    void closingLeavesNoThreadsAndRefusesAppends() throws IOException {
        var before = Thread.getAllStackTraces().keySet();
        Store store = recovered(dir);
        store.append(new byte[9 * MIB]);
        store.close();

        assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(before);
        assertThatThrownBy(() -> store.append(A)).hasMessageContaining("is closed");
    }
}
