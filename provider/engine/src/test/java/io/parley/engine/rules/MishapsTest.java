package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Delivery;
import io.parley.protocol.DialogState;
import io.parley.protocol.Listing;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A wrong clock, a flipped bit and a crash cost no more than they must. */
class MishapsTest extends Rules {
    private static final long WEEK_MILLIS = 7 * 86_400_000L;

    private void startAt(long millis) {
        node.crash();
        world.nowMillis = millis;
        node.boot();
    }

    private List<Integer> deliveries() {
        return node.rows("Plain").stream().map(Delivery::deliveries).toList();
    }

    @Test
    void txn8WhatExpiresOverAStartIsKept() {
        node.run(tx -> node.call(new Request.Send(
                tx.id(),
                "parley",
                new Target.ToQueue("Plain", null, 4, true),
                "DEFAULT",
                Tx.content("pay"),
                List.of(),
                0,
                WEEK_MILLIS)));
        UUID dialog = openFor((int) (WEEK_MILLIS / 1000), "order");
        long rightMillis = world.nowMillis;
        startAt(rightMillis + 52 * WEEK_MILLIS);
        world.pass(60_000);
        startAt(rightMillis);
        assertThat(node.browse("Plain")).containsExactly("pay");
        assertThat(state(dialog)).isEqualTo(DialogState.CONVERSING);

        startAt(rightMillis + 52 * WEEK_MILLIS);
        node.restart();
        world.pass(300_000);
        assertThat(node.browse("Plain")).isEmpty();
        assertThat(node.browse(BuiltIns.DEAD_LETTERS)).containsExactly("pay");
        assertThat(state(dialog)).isEqualTo(DialogState.ERROR);
    }

    @ParameterizedTest(name = "TXN-6: linked {0}, still at its sender {1}")
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aDamagedMessageOfAKeyCostsItselfAndBothSidesAreTold(boolean linked, boolean waiting) {
        Node target = linked ? farNode() : node;
        target.execute("GRANT SEND ON SERVICE::T TO public ALTER QUEUE TQ WITH STATUS = " + (waiting ? "OFF" : "ON"));
        node.run(tx -> Stream.of("1", "2", "3").forEach(text -> tx.sendKeyed(Tx.spec("I", "T"), "k", text)));
        world.pass(1000);
        Node holder = waiting ? node : target;
        holder.damage(holder.call(new Request.Inspect<>(new Listing.Messages(0, "parley", waiting ? null : "TQ")))
                .rows()
                .get(1));
        target.execute("ALTER QUEUE TQ WITH STATUS = ON");
        world.pass(50_000);
        assertThat(target.<List<String>>get(tx -> tx.receive("TQ"))).containsExactly("1", "3");
        assertThat(List.of(node, target))
                .allSatisfy(side -> assertThat(side.rows(BuiltIns.DEAD_LETTERS))
                        .isNotEmpty()
                        .allMatch(row -> row.deadLetterReason().contains("lost")));
    }

    @Test
    void txn6AnExplicitDialogFailsOnBothSidesAndKeepsItsOtherMessages() {
        open("1", "2", "3");
        node.damage(node.rows("TQ").get(1));
        assertThat(receive("TQ")).containsExactly("ERROR -60016", "1", "3");
        assertThat(receive("IQ")).containsExactly("ERROR -60016");
    }

    @Test
    void txn7ACrashMarksWhatWasOutAndNothingElse() {
        node.run(tx -> Stream.of("a", "b", "c").forEach(text -> tx.sendPlain("Plain", text, text)));
        node.run(tx -> tx.consume("Plain"));
        world.pass(2000);
        node.restart();
        assertThat(deliveries()).containsExactly(0, 0);
        node.begin().consume("Plain");
        node.checkpoint();
        node.restart();
        assertThat(deliveries()).containsExactly(1, 0);
    }

    @Test
    void txn7EveryMessageOfAFastReaderIsMarked() {
        node.run(tx -> IntStream.range(0, 2000).forEach(i -> tx.sendPlain("Plain", null, "m")));
        Tx reader = node.begin();
        IntStream.range(0, 500).forEach(i -> reader.consume("Plain"));
        node.restart();
        node.restart();
        assertThat(deliveries().subList(0, 500)).doesNotContain(0);
        assertThat(deliveries().subList(1500, 2000)).containsOnly(0);
    }

    @Test
    void psn7AMessageThatEndsTheBrokersProcessBacksOff() {
        node.run(tx -> Stream.of("fatal", "harmless").forEach(text -> tx.sendPlain("Plain", text, text)));
        for (int i = 0; i < 3; i++) {
            assertThat(node.begin().consume("Plain")).containsExactly("fatal");
            node.restart();
        }
        assertThat(node.begin().consume("Plain")).containsExactly("harmless");
    }
}
