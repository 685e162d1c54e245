package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Tx;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoisonTest extends Rules {
    private void park(String options) {
        node.execute("ALTER QUEUE TQ WITH POISON_MESSAGE_HANDLING (ACTION = PARK, " + options + ")");
    }

    private List<Request.FailingGroup> failing() {
        return node.call(new Request.ListFailingGroups("parley", 9));
    }

    @Test
    void psn1TheFifthRollbackDisablesEveryQueueThatWasRead() {
        send(targetOf(open("m")), "reply");
        for (int i = 0; i < 5; i++) {
            Tx tx = node.begin();
            assertThat(tx.receive("TQ")).containsExactly("m");
            assertThat(tx.receive("IQ")).containsExactly("reply");
            tx.rollback();
        }
        refused(9617, tx -> tx.receive("TQ"));
        refused(9617, tx -> tx.receive("IQ"));
    }

    @Test
    void psn2ACommitStatusOnOrARestartClearsTheCount() {
        open("1", "2");
        failReceiving("TQ", 4);
        node.run(tx -> tx.receive(Tx.queue("TQ"), 1));
        failReceiving("TQ", 4);
        node.execute("ALTER QUEUE TQ WITH STATUS = ON");
        failReceiving("TQ", 4);
        node.restart();
        failReceiving("TQ", 5);
        refused(9617, tx -> tx.receive("TQ"));
    }

    @Test
    void psn2SavepointsEmptyReceivesAndLostConnectionsDoNotCount() {
        open("m");
        for (int i = 0; i < 9; i++) {
            Tx lost = node.begin();
            lost.save("here");
            lost.receive("TQ");
            lost.rollbackTo("here");
            lost.receive("TQ");
            Tx empty = node.begin();
            assertThat(empty.receive("TQ")).isEmpty();
            empty.rollback();
            node.call(new Request.Rollback(lost.id(), Request.Blame.INTERRUPTED));
        }
        assertThat(receive("TQ")).containsExactly("m");
    }

    @Test
    void psn3OnlyDisablingByRollbacksIsReported() {
        node.execute("ALTER QUEUE IQ WITH STATUS = OFF");
        open("m");
        assertThat(node.warnings).isEmpty();
        failReceiving("TQ", 5);
        assertThat(node.warnings).singleElement().asString().contains("Queue 'TQ' is disabled", "ALTER QUEUE");
    }

    @Test
    void psn4TheMessageStaysAndOnlyAStatementEnablesTheQueue() {
        open("m");
        failReceiving("TQ", 5);
        node.restart();
        world.pass(3_600_000);
        refused(9617, tx -> tx.receive("TQ"));
        node.execute("ALTER QUEUE TQ WITH STATUS = ON, POISON_MESSAGE_HANDLING (STATUS = OFF)");
        failReceiving("TQ", 50);
        assertThat(receive("TQ")).containsExactly("m");
    }

    @Test
    void aFailingGroupBacksOffInOrderAndDelaysNoOther() {
        park("RETRY_DELAY = 1000");
        UUID dialog = open("bad", "next");
        failReceiving("TQ", 3);
        for (long delayMillis : new long[] {1000, 2000, 4000}) {
            send(dialog, "later");
            open("healthy");
            world.pass(delayMillis - 1);
            assertThat(receive("TQ")).containsExactly("healthy");
            assertThat(receive("TQ")).isEmpty();
            world.pass(1);
            failReceiving("TQ", 1);
        }
        world.pass(8000);
        assertThat(receive("TQ")).containsExactly("bad", "next", "later", "later", "later");
        assertThat(failing()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"RETRY, bad next, 0", "SKIP, next, 0", "DEAD_LETTER, next, 1"})
    void aParkedGroupWaitsForItsRemedy(Request.Remedy remedy, String left, int deadLetters) {
        park("MAX_ATTEMPTS = 2");
        UUID group = groupOf(targetOf(open("bad", "next")));
        failReceiving("TQ", 1);
        Tx last = node.begin();
        last.receive(Tx.queue("TQ"), 1);
        node.call(new Request.Explain(last.id(), "no such customer"));
        last.rollback();
        node.restart();
        world.pass(3_600_000);
        assertThat(receive("TQ")).isEmpty();
        assertThat(failing()).containsExactly(new Request.FailingGroup(group, "TQ", null, 2, true, "no such customer"));

        node.run(tx -> tx.mend(group, remedy));
        assertThat(receive("TQ")).containsExactly(left.split(" "));
        assertThat(node.rows(BuiltIns.DEAD_LETTERS))
                .hasSize(deadLetters)
                .allMatch(row -> row.deadLetterReason().contains("no such customer"));
    }

    @Test
    void skippingRemovesTheMessageThatFailedAndNoLaterOne() {
        park("MAX_ATTEMPTS = 2");
        UUID target = targetOf(open("bad"));
        node.run(tx -> tx.timer(target, 5000));
        failReceiving("TQ", 2);
        world.pass(5000);
        node.run(tx -> tx.mend(groupOf(target), Request.Remedy.SKIP));
        assertThat(node.browse("TQ")).containsExactly("TIMER");
    }

    @Test
    void aFailingMessageWithoutAKeyHoldsUpNoOther() {
        node.run(tx -> Stream.of("bad", "good").forEach(text -> tx.sendPlain("Plain", null, text)));
        failReceiving("Plain", 3);
        assertThat(receive("Plain")).containsExactly("good");
        world.pass(500);
        assertThat(receive("Plain")).containsExactly("bad");
    }
}
