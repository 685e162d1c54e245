package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Selectors, delays and expiry. In these tests a selector sees a message's text as {@code text}. */
class SelectionTest extends Rules {
    private void put(String key, long delayMillis, long liveMillis, String... texts) {
        node.run(tx -> Stream.of(texts)
                .forEach(text -> node.call(new Request.Send(
                        tx.id(),
                        "parley",
                        new Target.ToQueue("P", key, 4, true),
                        "DEFAULT",
                        Tx.content(text),
                        List.of(),
                        delayMillis,
                        liveMillis))));
    }

    private List<String> select(Tx tx, String queue, String selector) {
        Answer<Request.Received> answer =
                node.start(tx.receiving(Tx.queue(queue).selecting(selector), 1, 0));
        world.settle();
        return labels(answer);
    }

    @Test
    void aSelectorSkipsWithinAGroupThatItThenHolds() {
        put("key", 0, 0, "a", "b", "c");
        Tx tx = node.begin();
        assertThat(select(tx, "P", "text = 'b'")).containsExactly("b");
        assertThat(select(node.begin(), "P", "text = 'c'")).isEmpty();
        tx.commit();
        assertThat(receive("P")).containsExactly("a", "c");
    }

    @Test
    void onAServiceASelectorSeesOnlyWhatADialogsMessagesShare() {
        open("explicit");
        node.run(tx -> tx.sendKeyed(Tx.spec("I", "T"), "wanted", "keyed"));
        assertThat(select(node.begin(), "TQ", "JMSXGroupID = 'wanted' AND JMS_ParleyService = 'T'"))
                .containsExactly("keyed");
        assertThat(refused(Errors.BAD_SELECTOR, tx -> select(tx, "TQ", "text = 'explicit'")))
                .contains("JMS_ParleyContract");
    }

    /** Against a list, with batches of judgement, rollbacks and other readers in between. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void aSelectiveReceiveGetsTheBestMatchThereIs(long seed) {
        Random random = new Random(seed);
        TreeSet<String> waiting = new TreeSet<>();
        List<String> taken = new ArrayList<>();
        Tx reader = node.begin();
        put(null, 0, 0, "never");
        for (int step = 0, sent = 0; step < 600; step++) {
            int dice = random.nextInt(20);
            if (dice < 2) {
                Tx sender = node.begin();
                for (int left = random.nextInt(10) == 0 ? 600 : 5; left > 0; left--) {
                    int priority = 5 + random.nextInt(2);
                    String text = "%d-%06d-%d".formatted(9 - priority, sent++, random.nextInt(200));
                    node.call(sender.sending(new Target.ToQueue("P", null, priority, true), "DEFAULT", text));
                    waiting.add(text);
                }
                sender.commit();
            } else if (dice < 5) {
                boolean commit = dice < 4;
                node.call(
                        commit
                                ? new Request.Commit(reader.id())
                                : new Request.Rollback(reader.id(), Request.Blame.UNSEEN));
                waiting.addAll(commit ? List.of() : taken);
                taken.clear();
                reader = node.begin();
            } else {
                String end = List.of("-7", "3", "-150").get(random.nextInt(3));
                List<String> best = waiting.stream()
                        .filter(text -> text.endsWith(end))
                        .limit(1)
                        .toList();
                assertThat(select(reader, "P", "text LIKE '%" + end + "'")).isEqualTo(best);
                best.forEach(waiting::remove);
                taken.addAll(best);
            }
        }
    }

    @Test
    void aDelayHoldsUpItsOwnKeyAndNothingElseEvenAcrossARestart() {
        put("key", 5000, 0, "delayed");
        put("key", 0, 0, "behind");
        put(null, 9000, 0, "alone");
        put(null, 0, 0, "free");
        node.checkpoint();
        node.restart();
        world.pass(4999);
        assertThat(receive("P")).containsExactly("free");
        assertThat(receive("P")).isEmpty();
        world.pass(1);
        assertThat(receive("P")).containsExactly("delayed", "behind");
        node.crash();
        world.pass(60_000);
        node.boot();
        assertThat(receive("P")).containsExactly("alone");
    }

    @Test
    void anExpiredMessageIsNeverReceivedAndGoesUnasked() {
        put(null, 0, 1000, "first");
        put(null, 0, 1001, "between sweeps");
        put(null, 0, 0, "lasting");
        put(null, 0, 9000, "unread");
        world.pass(1001);
        assertThat(node.<List<String>>get(tx -> tx.consume("P"))).containsExactly("lasting");
        world.pass(8000);
        assertThat(node.totals()).isEqualTo(new Request.Totals(0, 0, 0, 0, 0));
    }

    @Test
    void anExpiredDialogMessageTravelsAndIsADeadLetterAtItsTarget() {
        Node far = farNode();
        far.crash();
        UUID dialog = open();
        node.run(tx -> node.call(new Request.Send(
                tx.id(),
                "parley",
                new Target.ToDialogs(List.of(dialog)),
                "DEFAULT",
                Tx.content("stale"),
                List.of(),
                0,
                1000)));
        send(dialog, "fresh");
        world.pass(5000);
        far.boot();
        world.pass(1000);
        assertThat(far.browse("TQ")).containsExactly("fresh");
        assertThat(far.browse(BuiltIns.DEAD_LETTERS)).containsExactly("stale");
    }

    @Test
    void aWaitingSelectorIsWokenWhenAMatchBehindTheHeadFallsDue() {
        put("key", 0, 0, "head");
        put("key", 500, 0, "wanted");
        Answer<Request.Received> waiting =
                node.start(node.begin().receiving(Tx.queue("P").selecting("text = 'wanted'"), 1, Request.FOREVER));
        world.pass(499);
        assertThat(waiting.isDone()).isFalse();
        world.pass(1);
        assertThat(labels(waiting)).containsExactly("wanted");
    }
}
