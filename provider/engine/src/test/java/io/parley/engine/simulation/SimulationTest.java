package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import io.parley.testkit.FileTrees;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replay one seed with {@code -Dseed=N}, or run more with {@code -Dseeds=N}. */
class SimulationTest {
    static void forEachSeed(int usual, LongConsumer run) {
        Long only = Long.getLong("seed");
        for (long seed : only == null
                ? LongStream.rangeClosed(1, Integer.getInteger("seeds", usual)).toArray()
                : new long[] {only}) {
            replayably(seed, run);
        }
    }

    private static void replayably(long seed, LongConsumer run) {
        try {
            run.accept(seed);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("Replay this failure with -Dseed=" + seed + ": " + e.getMessage(), e);
        }
    }

    @Test
    void messagesArriveOnceAndInOrderWithOneHolderPerGroup() {
        forEachSeed(40, NetworkSimulation::run);
    }

    @Test
    void rowsAndMessagesCommitAsOneThroughCrashesOfEither() {
        forEachSeed(40, JoinedSimulation::run);
    }

    @Test
    void aSeedReplaysTheSameRun() {
        assertThat(NetworkSimulation.run(7)).isEqualTo(NetworkSimulation.run(7)).isNotEqualTo(NetworkSimulation.run(8));
    }

    @Test
    void everyStatementAgreesWithTheModel() {
        Set<String> seen = new TreeSet<>();
        forEachSeed(60, seed -> seen.addAll(ModelSimulation.run(seed)));
        if (Long.getLong("seed") == null) {
            assertThat(seen)
                    .contains(
                            "BeginDialog",
                            "Send",
                            "Receive",
                            "End",
                            "Move",
                            "StartTimer",
                            "GetGroupState",
                            "SetGroupState",
                            "savepoint",
                            "deadlock",
                            "woken",
                            "poisoned",
                            "mended",
                            "restart in doubt",
                            "TIMER",
                            "END",
                            "ERROR 7",
                            "ERROR -8489",
                            "ERROR -8462",
                            "DISCONNECTED_INBOUND",
                            "DISCONNECTED_OUTBOUND",
                            "CLOSED",
                            "error 8410",
                            "error 8427",
                            "error 8429",
                            "error 8438",
                            "error 8458",
                            "error 9617",
                            "error 9618");
        }
    }

    /** {@code -Dminutes=N} runs new seeds for that long. */
    @Test
    void theRealStoreKeepsThosePromisesOnAFaultyDisk(@TempDir Path directory) {
        NetworkSimulation.Tally tally = new NetworkSimulation.Tally();
        LongConsumer run = seed -> {
            NetworkSimulation.run(seed, directory.resolve("run"), tally);
            FileTrees.delete(directory.resolve("run"));
        };
        long endNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(Long.getLong("minutes", 0));
        long before = openFiles();
        forEachSeed(8, run);
        // Few calls are syncs of a body file, so it may take more seeds to strike one.
        for (long seed = 9;
                seed < 40 && Long.getLong("seed") == null && !tally.struck.contains("sync N.bodies");
                seed++) {
            replayably(seed, run);
        }
        for (long seed = System.currentTimeMillis(); System.nanoTime() < endNanos; seed++) {
            replayably(seed, run);
        }
        System.out.printf(
                "%,d transactions committed, through %,d crashes on a faulty disk.%n",
                tally.transactions, tally.crashes);
        assertThat(openFiles()).as("open files").isLessThan(before + 20);
        if (Long.getLong("seed") == null) {
            for (String phase : List.of("commit", "checkpoint", "recovery")) {
                assertThat(tally.struck)
                        .containsAll(Stream.of(FaultyDisk.Fault.values())
                                .map(fault -> fault + " in " + phase)
                                .toList());
            }
            assertThat(tally.struck)
                    .contains(
                            "sync parley-N.log",
                            "sync N.bodies",
                            "rename snapshot.tmp",
                            "rename manifest.tmp",
                            "delete parley-N.log",
                            "delete N.bodies");
        }
    }

    private static long openFiles() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getOpenFileDescriptorCount()
                : 0;
    }
}
