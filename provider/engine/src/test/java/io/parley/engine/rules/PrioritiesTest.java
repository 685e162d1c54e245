package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrioritiesTest extends Rules {
    private void rule(String name, String criteria) {
        node.execute("CREATE BROKER PRIORITY " + name + " FOR CONVERSATION SET (" + criteria + ")");
    }

    private int level(UUID handle) {
        return node.endpoint(handle).priority();
    }

    @Test
    void pri1LevelsRunFromOneToTen() {
        assertThat(level(open())).isEqualTo(5);
        refusedNow(33302, () -> rule("P", "PRIORITY_LEVEL = 0"));
        refusedNow(33302, () -> rule("P", "PRIORITY_LEVEL = 11"));
    }

    @Test
    void pri2AnEndpointGetsItsLevelOnceByItsOwnSide() {
        rule("P", "LOCAL_SERVICE_NAME = T, REMOTE_SERVICE_NAME = 'I', PRIORITY_LEVEL = 8");
        UUID dialog = open("m");
        node.execute("ALTER BROKER PRIORITY P FOR CONVERSATION SET (PRIORITY_LEVEL = 2)");
        assertThat(List.of(level(dialog), level(targetOf(dialog)), level(targetOf(open("m")))))
                .containsExactly(5, 8, 2);
    }

    @Test
    void pri3TheMostSpecificRuleWinsWhateverItsLevel() {
        for (int rule = 0; rule < 8; rule++) {
            rule(
                    "P" + rule,
                    "CONTRACT_NAME = %s, LOCAL_SERVICE_NAME = %s, REMOTE_SERVICE_NAME = %s, PRIORITY_LEVEL = %d"
                            .formatted(
                                    (rule & 4) == 0 ? "ANY" : "C",
                                    (rule & 2) == 0 ? "ANY" : "I",
                                    (rule & 1) == 0 ? "ANY" : "'T'",
                                    10 - rule));
            assertThat(level(node.get(tx -> tx.dialog("I", "T", "C")))).isEqualTo(10 - rule);
        }
        assertThat(level(open())).isEqualTo(7);
    }

    @Test
    void pri4AGroupRanksByTheDialogsThatHaveMessagesNow() {
        open("middle");
        rule("P", "PRIORITY_LEVEL = 1");
        UUID low = targetOf(open("low"));
        node.execute("ALTER BROKER PRIORITY P FOR CONVERSATION SET (PRIORITY_LEVEL = 9)");
        UUID high = targetOf(open("high"));
        node.run(tx -> tx.move(high, groupOf(low)));
        assertThat(Stream.generate(() -> node.<String>get(
                                tx -> tx.receive(Tx.queue("TQ"), 1).get(0)))
                        .limit(3))
                .containsExactly("high", "middle", "low");
    }

    @Test
    void pri5ALowLevelWaitsHoweverLong() {
        open("low");
        world.pass(24 * 3_600_000);
        rule("P", "PRIORITY_LEVEL = 6");
        UUID high = targetOf(open("high"));
        assertThat(node.<UUID>get(tx -> tx.getGroup("TQ"))).isEqualTo(groupOf(high));
        assertThat(receive("TQ")).containsExactly("high");
    }

    @ParameterizedTest
    @CsvSource({"OFF, low, high", "ON, high, low"})
    void pri6TransmissionHonoursLevelsOnlyWhenAsked(String honor, String first, String second) {
        Node far = farNode();
        far.crash();
        node.execute("ALTER DATABASE parley SET HONOR_BROKER_PRIORITY " + honor);
        open("low");
        rule("P", "PRIORITY_LEVEL = 9");
        open("high");
        far.boot();
        world.pass(1000);
        assertThat(far.browse("TQ")).containsExactly(first, second);
    }

    @Test
    void pri7LocalDeliveryIgnoresLevels() {
        node.execute("ALTER DATABASE parley SET HONOR_BROKER_PRIORITY ON");
        UUID low = open();
        rule("P", "LOCAL_SERVICE_NAME = I, PRIORITY_LEVEL = 9");
        UUID high = open();
        node.run(tx -> {
            tx.send(low, "low");
            tx.send(high, "high");
        });
        assertThat(node.browse("TQ")).containsExactly("low", "high");
    }
}
