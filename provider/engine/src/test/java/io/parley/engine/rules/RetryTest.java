package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Failing work is retried, and holds up nothing else. */
class RetryTest extends Rules {
    private static final Source CONSUMER = new Source("Plain", null, null, null, false, true);

    private String selector;

    private List<Request.FailingGroup> failing() {
        return node.call(new Request.ListFailingGroups("parley", 9999));
    }

    /** One JMS consumer that takes up to so many at a time, for a while. Returns what it committed, and counts its tries. */
    private List<String> work(String queue, int batch, long millis, Predicate<String> fails, AtomicInteger tries) {
        List<String> done = new ArrayList<>();
        for (long endMillis = world.nowMillis + millis; world.nowMillis < endMillis; ) {
            Tx tx = node.begin();
            List<String> got = new ArrayList<>();
            for (List<String> next = next(tx, queue);
                    !next.isEmpty();
                    next = got.size() < batch ? next(tx, queue) : List.of()) {
                got.addAll(next);
            }
            tries.addAndGet(got.isEmpty() ? 0 : 1);
            if (got.stream().anyMatch(fails)) {
                tx.rollback();
            } else {
                tx.commit();
                done.addAll(got);
            }
            world.pass(got.isEmpty() ? 50 : 1);
        }
        return done;
    }

    private List<String> work(String queue, int batch, long millis, Predicate<String> fails) {
        return work(queue, batch, millis, fails, new AtomicInteger());
    }

    private void sendEach(int count, IntFunction<String> key, String prefix) {
        node.run(tx -> IntStream.range(0, count).forEach(i -> tx.sendPlain("Plain", key.apply(i), prefix + i)));
    }

    @Test
    void psn5AnOutageOfAnHourHealsWithin30SecondsAndInOrder() {
        IntStream.range(0, 100)
                .forEach(i -> node.run(tx -> tx.sendKeyed(Tx.spec("I", "T"), "k" + i % 20, i % 20 + ":" + i)));
        AtomicInteger tries = new AtomicInteger();
        assertThat(work("TQ", 1, 3_600_000, any -> true, tries)).isEmpty();
        assertThat(tries.get()).isLessThan(2 * 3600);
        assertThat(node.warnings).hasSizeBetween(1, 61).allMatch(text -> text.contains("is retried"));
        List<String> done = work("TQ", 1, 30_000, any -> false);
        assertThat(done).hasSize(100);
        assertThat(done.stream().filter(text -> text.startsWith("7:")))
                .containsExactly("7:7", "7:27", "7:47", "7:67", "7:87");
        assertThat(failing()).isEmpty();
    }

    @ParameterizedTest(name = "PSN-6: {0}, keyed {1}")
    @CsvSource({"RETRY, true", "PARK, true", "DEAD_LETTER, true", "RETRY, false", "DEAD_LETTER, false"})
    void oneBadMessageInABatchHoldsUpNoOther(String action, boolean keyed) {
        node.execute("CREATE QUEUE Plain WITH POISON_MESSAGE_HANDLING (ACTION = " + action + ", MAX_ATTEMPTS = 4)");
        sendEach(10, i -> keyed ? "k" + i : null, "m");
        assertThat(work("Plain", 10, 20_000, "m6"::equals)).hasSize(9);
        assertThat(failing())
                .hasSize(action.equals("DEAD_LETTER") ? 0 : 1)
                .allMatch(group -> group.parked() == action.equals("PARK"));
        assertThat(node.browse(BuiltIns.DEAD_LETTERS))
                .isEqualTo(action.equals("DEAD_LETTER") ? List.of("m6") : List.of());
    }

    @Test
    void psn6AReaderThatWaitsIsToldToCommitOrElseGetsMoreInTheEnd() {
        sendEach(2, i -> "k" + i, "m");
        for (int i = 0; i < 3; i++) {
            Tx tx = node.begin();
            tx.consume("Plain");
            tx.consume("Plain");
            tx.rollback();
        }
        Tx tx = node.begin();
        assertThat(tx.consume("Plain")).containsExactly("m0");
        Answer<Request.Received> timed = node.start(tx.receiving(CONSUMER, 1, 60_000));
        world.pass(20);
        assertThat(timed.get()).isEqualTo(Request.Received.COMMIT_FIRST);
        Answer<Request.Received> patient = node.start(tx.receiving(CONSUMER, 1, Request.FOREVER));
        world.pass(9000);
        assertThat(patient.isDone()).isFalse();
        world.pass(1000);
        assertThat(labels(patient)).containsExactly("m1");
    }

    @Test
    void psn7AMessageThatEndsItsConsumerGoesBehindTheOthers() {
        sendEach(2, i -> "k" + i, "m");
        for (int i = 0; i < 3; i++) {
            Tx tx = node.begin();
            assertThat(tx.consume("Plain")).containsExactly("m0");
            node.call(new Request.Rollback(tx.id(), Request.Blame.INTERRUPTED));
            world.pass(120_000);
        }
        assertThat(failing()).singleElement().matches(group -> group.cause().contains("lost its connection"));
        assertThat(work("Plain", 1, 100, any -> false)).containsExactly("m1", "m0");
    }

    @ParameterizedTest(name = "PSN-8: keyed {0}")
    @ValueSource(booleans = {true, false})
    void aRunOfBadMessagesIsPacedAndHidesNoGoodOne(boolean keyed) {
        sendEach(20_000, i -> keyed ? "k" + i : null, "bad");
        long groups = node.totals().groups();
        AtomicInteger tries = new AtomicInteger();
        work("Plain", 1, 1_800_000, any -> true, tries);
        assertThat(tries.get()).isLessThan(12 * 1800);
        assertThat(node.totals().groups() - groups).isLessThanOrEqualTo(1000);
        sendEach(3, i -> keyed ? "good" + i : null, "good");
        assertThat(work("Plain", 1, 5000, text -> text.startsWith("bad"))).hasSize(3);
        assertThat(work("Plain", 1, 45_000, any -> false)).hasSize(20_000);
    }

    @ParameterizedTest(name = "PSN-8: keyed {0}, selector {1}")
    @CsvSource({"true,", "false,", "true, text <> ''", "false, text <> ''"})
    void goodMessagesBetweenBadOnesGetThrough(boolean keyed, String selector) {
        this.selector = selector;
        int bad = selector == null ? 1000 : 100;
        sendEach(bad, i -> keyed ? "a" + i : null, "bad");
        sendEach(200, i -> keyed ? "b" + i : null, "good");
        sendEach(200, i -> keyed ? "c" + i : null, "bad");
        assertThat(work("Plain", 1, 45_000, text -> text.startsWith("bad"))).hasSize(200);
    }

    private List<String> next(Tx tx, String queue) {
        Answer<Request.Received> answer =
                node.start(tx.receiving(new Source(queue, null, null, null, false, false, selector), 1, 0));
        world.settle();
        return labels(answer);
    }

    @Test
    void psn8EveryKeyThatFailsGetsItsTurn() {
        sendEach(100, i -> "k" + i, "m");
        work("Plain", 1, 600_000, any -> true);
        assertThat(work("Plain", 1, 35_000, text -> !text.equals("m99"))).containsExactly("m99");
    }

    @Test
    void psn5AParkedGroupGoesOnWhenItsQueueNoLongerParks() {
        node.execute("CREATE QUEUE Plain WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1)");
        sendEach(1, i -> "k", "m");
        work("Plain", 1, 100, any -> true);
        assertThat(failing()).singleElement().matches(Request.FailingGroup::parked);
        node.execute("ALTER QUEUE Plain WITH POISON_MESSAGE_HANDLING (ACTION = RETRY)");
        assertThat(work("Plain", 1, 100, any -> false)).containsExactly("m0");
    }

    @Test
    void psn5TheDefaultsOfFormat1BecomeTodaysAndChoicesStay() {
        world.readableFormat = 1;
        Node old = node("old");
        old.execute(
                "CREATE QUEUE D WITH POISON_MESSAGE_HANDLING (ACTION = DISABLE) CREATE QUEUE P WITH POISON_MESSAGE_HANDLING (ACTION = PARK) ALTER QUEUE TQ WITH RETENTION = ON");
        old.run(tx -> tx.sendPlain("Made", null, "m"));
        Supplier<List<String>> actions = () -> old.call(new Request.ListDefinitions(0, "parley", Kind.QUEUE)).stream()
                .map(each ->
                        each.name() + " " + ((Definition.Queue) each).poison().action())
                .toList();
        assertThat(actions.get())
                .containsExactlyInAnyOrder("IQ DISABLE", "TQ DISABLE", "D DISABLE", "P PARK", "Made PARK");
        refusedNow(
                Errors.OLD_NODE,
                () -> old.execute("ALTER QUEUE P WITH POISON_MESSAGE_HANDLING (ACTION = DEAD_LETTER)"));
        old.readableFormat = 2;
        old.restart();
        assertThat(actions.get())
                .containsExactlyInAnyOrder("IQ DEFAULT", "TQ DEFAULT", "D DISABLE", "P PARK", "Made RETRY");
    }

    @Test
    void psn9OnlyAReplyThatComesTooLateIsADeadLetter() {
        UUID target = targetOf(openFor(1, "order"));
        world.pass(2000);
        Target gone = new Target.ToQueue(Names.temporary(node.newId()), null, 4, true);
        refused(Errors.STATE_FORBIDS_SEND, tx -> tx.send(target, "no reply"));
        refused(Errors.OBJECT_NOT_FOUND, tx -> node.call(tx.sending(gone, BuiltIns.DEFAULT, "no reply")));
        Tx undone = node.begin();
        undone.reply(gone, "undone");
        undone.rollback();
        node.run(tx -> {
            tx.reply(new Target.ToDialogs(List.of(target)), "late");
            tx.reply(gone, "homeless");
        });
        assertThat(node.browse(BuiltIns.DEAD_LETTERS)).containsExactly("late", "homeless");
    }

    @Test
    void aRollbackWithNoCauseShowsItsLastRefusal() {
        sendEach(1, i -> "k", "m");
        Tx tx = node.begin();
        tx.consume("Plain");
        node.start(tx.sending(node.newId(), "m"));
        tx.rollback();
        assertThat(failing()).singleElement().matches(group -> group.cause().contains("No dialog has the handle"));
    }
}
