package io.parley.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.console.diagnose.Finding;
import io.parley.console.json.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class JsonTest {
    @Test
    void membersKeepTheirOrderNullsAndDigits() {
        assertThat(Json.of(Json.object("z", null, "a", List.of(1L << 60, new BigDecimal("1.50"), 0.5, true))))
                .isEqualTo("{\"z\":null,\"a\":[1152921504606846976,1.50,0.5,true]}");
        assertThat(Json.of(null)).isEqualTo("null");
    }

    @Test
    void timesIdsAndLevelsAreText() {
        assertThat(Json.of(List.of(Instant.EPOCH, new UUID(0, 1), Finding.Level.ERROR)))
                .isEqualTo("[\"1970-01-01T00:00:00Z\",\"00000000-0000-0000-0000-000000000001\",\"ERROR\"]");
    }

    @Test
    void onlyWhatCannotBePrintedIsEscaped() {
        assertThat(Json.of("<é='😀'>&")).isEqualTo("\"<é='😀'>&\"");
        assertThat(Json.of("\"\\\n\u001b\u007f\u009b\ud800")).isEqualTo("\"\\\"\\\\\\n\\u001b\\u007f\\u009b\\ud800\"");
    }
}
