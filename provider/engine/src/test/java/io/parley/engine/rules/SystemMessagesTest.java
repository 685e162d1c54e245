package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.parley.engine.simulation.Tx;
import io.parley.protocol.Delivery;
import io.parley.protocol.ErrorBody;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SystemMessagesTest extends Rules {
    @Test
    void sys1ATimerComesFirstThenAnErrorThenTheRest() {
        UUID dialog = open("m");
        UUID target = targetOf(dialog);
        node.run(tx -> tx.timer(target, 0));
        node.run(tx -> tx.endWithError(dialog, 7));
        assertThat(node.begin().take(Tx.queue("TQ"), 9))
                .extracting(Delivery::type, Delivery::sequence)
                .containsExactly(
                        tuple("http://schemas.microsoft.com/SQL/ServiceBroker/DialogTimer", -2L),
                        tuple("http://schemas.microsoft.com/SQL/ServiceBroker/Error", -1L),
                        tuple("DEFAULT", 0L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"DialogTimer", "Error", "EndDialog"})
    void sys1OnlyTheBrokerSendsThem(String type) {
        assertThat(refused(
                        8431,
                        tx -> tx.sendTyped(
                                tx.dialog("I", "T"), "http://schemas.microsoft.com/SQL/ServiceBroker/" + type, "")))
                .contains("Only the broker");
    }

    @Test
    void sys2TheErrorBodyIsUtf16Xml() {
        UUID target = targetOf(open("m"));
        node.run(tx -> tx.endWithError(target, 7));
        String rest =
                "<Error xmlns=\"http://schemas.microsoft.com/SQL/ServiceBroker/Error\"><Code>7</Code><Description>it &lt;failed&gt; &amp; more</Description></Error>";
        assertThat(node.content(node.rows("IQ").get(0)).body())
                .isEqualTo(("\uFEFF<?xml version=\"1.0\"?>" + rest).getBytes(StandardCharsets.UTF_16LE));
        assertThat(ErrorBody.parse(rest)).isEqualTo(new ErrorBody(7, "it <failed> & more"));
    }

    @Test
    void sys3ABrokersErrorNumberIsNegated() {
        openFor(1);
        world.pass(1000);
        assertThat(receive("IQ")).containsExactly("ERROR -8489");
        refused(8165, tx -> tx.endWithError(tx.dialog("I", "T"), -8489));
    }
}
