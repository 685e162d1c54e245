package io.parley.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RefusalLogTest {
    @Test
    void repeatsAndFloodsAreCountedInsteadOfLogged() {
        List<String> lines = new ArrayList<>();
        AtomicLong nanos = new AtomicLong();
        RefusalLog log = new RefusalLog(lines::add, nanos::get);

        log.refused("first", "why");
        log.refused("first", "why");
        assertThat(lines).hasSize(1);

        for (int i = 0; i < 100; i++) {
            log.refused("host " + i, "why");
        }
        assertThat(lines).hasSize(RefusalLog.LINES_PER_WINDOW);

        nanos.set(RefusalLog.WINDOW_NANOS);
        log.refused("first", "why");
        assertThat(lines).last().asString().contains("first", "81 earlier refusals");
    }
}
