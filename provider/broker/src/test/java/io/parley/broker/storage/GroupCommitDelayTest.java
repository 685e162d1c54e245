package io.parley.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GroupCommitDelayTest {
    private static final long FAST_NANOS = 100_000;
    private static final long SLOW_NANOS = 2_000_000;

    private final GroupCommitDelay linger = new GroupCommitDelay();

    @Test
    void aFastDiskIsNeverWaitedOnEvenAfterAStall() {
        sync(100, FAST_NANOS);
        assertThat(linger.allowedNanos()).isZero();
        sync(1, 1000 * SLOW_NANOS);
        assertThat(linger.allowedNanos()).isZero();
    }

    @Test
    void aSlowDiskAllowsHalfASyncUpToFiveMilliseconds() {
        sync(100, SLOW_NANOS);
        assertThat(linger.allowedNanos()).isBetween(990_000L, 1_000_000L);
        sync(100, 100 * SLOW_NANOS);
        assertThat(linger.allowedNanos()).isEqualTo(5_000_000);
    }

    @Test
    void callersWhoDoNotComeBackAreSeldomWaitedFor() {
        sync(100, SLOW_NANOS);
        assertThat(waitsIn(10_000, 4)).isBetween(10, 100);
    }

    @Test
    void waitingResumesOnceCallersComeBack() {
        sync(100, SLOW_NANOS);
        waitsIn(10_000, 0);
        waitsIn(256, 16);
        assertThat(waitsIn(100, 16)).isEqualTo(100);
    }

    private int waitsIn(int syncs, int returnedOfSixteen) {
        int waits = 0;
        for (int i = 0; i < syncs; i++) {
            linger.synced(SLOW_NANOS);
            if (linger.allowedNanos() > 0) {
                linger.waited(16, returnedOfSixteen);
                waits++;
            }
        }
        return waits;
    }

    private void sync(int times, long nanos) {
        for (int i = 0; i < times; i++) {
            linger.synced(nanos);
        }
    }
}
