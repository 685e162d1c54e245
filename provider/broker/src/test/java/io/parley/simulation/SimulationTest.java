package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Replay one seed with {@code -Dseed=N}, or run more with {@code -Dseeds=N}. */
class SimulationTest {
    static void forEachSeed(int usual, LongConsumer run) {
        Long only = Long.getLong("seed");
        for (long seed : only == null
                ? LongStream.rangeClosed(1, Integer.getInteger("seeds", usual)).toArray()
                : new long[] {only}) {
            try {
                run.accept(seed);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Replay this failure with -Dseed=" + seed + ": " + e.getMessage(), e);
            }
        }
    }

    @Test
    void messagesArriveOnceAndInOrderWithOneHolderPerGroup() {
        forEachSeed(40, NetworkSimulation::run);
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
}
