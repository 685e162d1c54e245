package io.parley.content.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.protocol.error.BrokerException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorTest {
    private static final Map<String, Object> FIELDS = Map.of(
            "n", 5, "big", Long.MIN_VALUE, "price", 2.5f, "ok", true, "name", "it's 5%_é", "größe", 3, "xpath", 1);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            n = 5 and ok | true
            n BETWEEN 1 AND 9 AND NOT n BETWEEN 6 AND 9 | true
            NOT n = 4 | true
            NOT n = 5 OR ok | true
            NOT NOT (n + 1) * 2 = 12 | true
            NOT missing = 4 | false
            missing <> 4 | false
            missing IS NULL AND n IS NOT NULL | true
            n = 0x5 AND n = 05 AND n = 5L AND price = 2.5f AND n < 6d AND price > .1E1 | true
            big = -9223372036854775808 | true
            n--5 = 10 | true
            größe = 3 AND xpath = 1 | true
            name IN ('a', 'it''s 5%_é') AND name NOT IN ('b') | true
            name LIKE 'it''s _!%!_%' ESCAPE '!' | true
            name NOT LIKE '%5' | true
            missing NOT LIKE 'a' | false
            n LIKE '5' | false
            n = '5' | false
            name + 1 > n / 0 | false
            """)
    void followsTheSpecification(String selector, boolean matches) {
        assertThat(new JmsSelector(selector).matches(FIELDS::get)).isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "XPATH '//a'",
                "n % 2 = 1",
                "\"n\" = 5",
                "n = 5 /* note */",
                "convert_string_expressions:n = '5'",
                "n =",
                "(n = 5",
                "n = 5)",
                "5",
                "name LIKE 5",
                "name = 'open",
                "NULL = 0",
                "TRUE = 0",
                "0 <> FALSE",
                "name LIKE 'a' ESCAPE 'ab'"
            })
    void refusesAllElse(String selector) {
        assertThatThrownBy(() -> new JmsSelector(selector))
                .isInstanceOf(BrokerException.class)
                .hasMessageContaining("is not valid");
    }

    @Test
    void sizeAndDepthAreLimited() {
        assertThat(new JmsSelector("n" + "+1".repeat(998) + "=1003").matches(FIELDS::get))
                .isTrue();
        assertThatThrownBy(() -> new JmsSelector("n" + "+1".repeat(1000) + "=1"))
                .hasMessageContaining("operators");
        assertThatThrownBy(() -> new JmsSelector("(".repeat(999))).hasMessageContaining("levels");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aPatternOfManyWildcardsEnds() {
        assertThat(new JmsSelector("s LIKE '" + "%a".repeat(40) + "b'").matches(name -> "a".repeat(5000)))
                .isFalse();
    }
}
