package io.parley.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.protocol.Request;
import io.parley.protocol.Target;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockTest {
    private long wall = 1_800_000_000_000L;
    private long steady = -5;
    private final Clock clock = new Clock(() -> wall, () -> steady);

    private long pass(long millis) {
        long before = clock.nowMillis();
        for (long i = 0; i < millis; i++) {
            wall++;
            steady++;
            clock.nowMillis();
        }
        return clock.nowMillis() - before;
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void aJumpChangesItsPaceByATenthUntilItHasCaughtUp(int sign) {
        long before = clock.nowMillis();
        wall += sign * 3_600_000L;
        assertThat(clock.nowMillis()).isEqualTo(before);
        assertThat(pass(10_000)).isEqualTo(10_000 + sign * 1000);
        wall -= sign * 3_595_000L;
        pass(50_000);
        assertThat(clock.nowMillis()).isEqualTo(wall);
    }

    @Test
    void aSmallStepBackMakesItWait() {
        long before = clock.nowMillis();
        wall -= 300;
        assertThat(pass(200)).isZero();
        assertThat(clock.nowMillis()).isEqualTo(before);
        assertThat(pass(200)).isEqualTo(100);
    }

    @Test
    void whileItLagsAMessageIsNeitherEarlyNorExpiredByARestart() {
        Request.Send send = new Request.Send(
                1,
                "parley",
                new Target.ToQueue("Q", null, 4, true),
                "DEFAULT",
                new byte[0],
                List.of(),
                1000,
                60_000,
                false,
                false,
                false);
        clock.nowMillis();
        assertThat(clock.adjust(send)).isSameAs(send);
        wall += 3_600_000;
        assertThat(clock.nowMillis() + clock.adjust(send).liveMillis()).isEqualTo(wall + 60_000);
        assertThat(pass(1000)).isEqualTo(clock.adjust(send).delayMillis());
    }
}
