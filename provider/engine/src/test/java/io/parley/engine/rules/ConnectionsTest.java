package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.parley.engine.group.SpareGroups;
import io.parley.engine.host.Caller;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.queue.LeaseRecalls;
import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Delivery;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.Names;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the engine keeps for network clients: leases, receipts, claims and large bodies. */
class ConnectionsTest extends Rules {
    private static final Caller CLIENT = new Caller(1, null, 0);

    private Request.Received prefetch(Tx tx) {
        return node.call(new Request.Receive(tx.id(), "parley", List.of(Tx.queue("P")), 1, 0, false, 9, false, 0));
    }

    private void put(String key, String... texts) {
        node.run(tx -> Stream.of(texts).forEach(text -> tx.sendPlain("P", key, text)));
    }

    private String subscribe(String name) {
        return node.call(new Request.Subscribe(
                node.newId(), "parley", "News", true, null, name, name != null, true, null, null, null));
    }

    @Test
    void aLeaseHoldsOnlyWhatWouldHaveComeNext() {
        put("a", "a1", "a2", "a3");
        put("b", "b1");
        put("a", "a4");
        Tx first = node.begin();
        Request.Received got = prefetch(first);
        assertThat(got.leased()).extracting(node::label).containsExactly("a2", "a3", "b1", "a4");
        first.commit();
        node.run(tx -> node.call(new Request.TakeLeased(got.lease(), tx.id(), 0)));
        node.run(tx -> node.call(new Request.TakeLeased(got.lease(), tx.id(), 1)));
        assertThat(node.browse("P")).containsExactly("a4");
        put("b", "b2");
        assertThat(node.<List<String>>get(
                        tx -> tx.receive(groupIn("P", got.leased().get(2).subqueue()), 9)))
                .as("a group that the lease has finished with")
                .containsExactly("b2");
        node.run(tx -> node.call(new Request.TakeLeased(got.lease(), tx.id(), 0)));
        assertThat(node.browse("P")).isEmpty();
        node.call(new Request.Rollback(got.lease(), Request.Blame.UNSEEN));
        assertThat(node.totals().transactions()).isZero();
    }

    private Request.Received commitAndLease(Tx tx, String queue, long lease) {
        return node.call(new Request.CommitAndLease(tx.id(), null, "parley", Tx.queue(queue), 1, lease));
    }

    @Test
    void busyKeysKeepTheirGroupsForAMomentAndLeaveNothing() {
        int before = node.totals().groups();
        for (String end : List.of("time", "restart", "drop")) {
            for (int i = 0; i <= SpareGroups.BUSY + 1; i++) {
                put("key" + i % 2, "m");
                receive("P");
            }
            assertThat(node.totals().groups()).as(end).isGreaterThan(before);
            switch (end) {
                case "time" -> world.pass(SpareGroups.KEEP_MILLIS);
                case "restart" -> node.restart();
                default -> node.execute("DROP QUEUE P");
            }
            assertThat(node.totals().groups()).as(end).isEqualTo(before);
        }
    }

    @Test
    void aCommitFillsTheSameLeaseAgain() {
        put("a", "1", "2", "3");
        Tx first = node.begin();
        first.take(Tx.queue("P"), 1);
        Request.Received second = commitAndLease(first, "P", 0);
        Tx next = node.begin();
        node.call(new Request.TakeLeased(second.lease(), next.id(), 0));
        Request.Received third = commitAndLease(next, "P", second.lease());
        assertThat(third.lease()).isEqualTo(second.lease());
        assertThat(Stream.of(second, third)
                        .flatMap(got -> got.leased().stream())
                        .map(each -> each.queuingOrder()))
                .isSorted()
                .hasSize(2);
        assertThat(node.browse("P")).containsExactly("3");
    }

    @Test
    void aCommitStandsThoughItsLeaseIsRefused() {
        Tx tx = node.begin();
        tx.sendPlain("P", null, "kept");
        assertThat(commitAndLease(tx, "Nowhere", 0)).isEqualTo(Request.Received.NOTHING);
        assertThat(node.browse("P")).containsExactly("kept");
    }

    @Test
    void aReaderThatWaitsGetsALeaseOnlyOfASlowHolder() {
        put(null, "1", "2");
        long lease = prefetch(node.begin()).lease();
        Answer<?> recall = node.start(new Request.AwaitRecall(lease));
        Answer<Request.Received> other = node.start(node.begin().receiving(Tx.queue("P"), 1, Request.FOREVER));
        assertThat(recall.isDone()).isFalse();
        world.pass(LeaseRecalls.PATIENCE_MILLIS);
        assertThat(recall.isDone()).isTrue();
        node.call(new Request.Rollback(lease, Request.Blame.UNSEEN));
        assertThat(labels(other)).containsExactly("2");
    }

    @Test
    void aHigherPriorityRecallsALease() {
        put(null, "1", "2");
        Answer<?> recall =
                node.start(new Request.AwaitRecall(prefetch(node.begin()).lease()));
        for (int priority : List.of(4, 5)) {
            node.run(tx -> node.call(tx.sending(new Target.ToQueue("P", null, priority, true), "DEFAULT", "3")));
            assertThat(recall.isDone()).isEqualTo(priority == 5);
        }
    }

    @Test
    void takingMoreThanALeaseHasRollsBack() {
        put(null, "1", "2");
        Tx tx = node.begin();
        node.call(new Request.TakeLeased(prefetch(tx).lease(), tx.id(), 1));
        assertThat(refusedNow(Errors.ROLLED_BACK, tx::commit)).contains("prefetched");
    }

    @Test
    void anotherReaderRecallsALeaseAndWaitsForIt() {
        put(null, "1", "2");
        long lease = prefetch(node.begin()).lease();
        Answer<?> recall = node.start(new Request.AwaitRecall(lease));
        assertThat(recall.isDone()).isFalse();
        Answer<Request.Received> other = node.start(node.begin().receiving(Tx.queue("P"), 1, 0));
        assertThat(List.of(recall.isDone(), other.isDone())).containsExactly(true, false);
        node.call(new Request.Rollback(lease, Request.Blame.UNSEEN));
        assertThat(other.get().messages())
                .extracting(node::label, Delivery::deliveries)
                .containsExactly(tuple("2", 0));
    }

    @Test
    void aHolderThatHasLostItsLeaseCannotCommit() {
        put("key", "1", "2");
        Tx first = node.begin();
        long lease = prefetch(first).lease();
        first.commit();
        world.pass(6000);
        assertThat(receive("P")).containsExactly("2");
        Tx late = node.begin();
        late.sendPlain("Out", null, "result of 2");
        node.call(new Request.TakeLeased(lease, late.id(), 0));
        assertThat(refusedNow(Errors.ROLLED_BACK, late::commit)).contains("prefetched");
        assertThat(node.browse("Out")).isEmpty();
    }

    @Test
    void aReceiptOutlivesARestartAndAForgottenOneIsUnknown() {
        UUID slot = node.newId();
        Tx tx = node.begin();
        tx.sendPlain("P", null, "m");
        node.call(new Request.Commit(tx.id(), slot));
        node.checkpoint();
        node.restart();
        assertThat(node.call(new Request.Outcome(slot, tx.id(), 0))).isTrue();
        assertThat(node.call(new Request.Outcome(slot, tx.id() + 1, 0))).isFalse();

        for (int i = 0; i < 20_000; i++) {
            Tx other = node.begin();
            other.sendPlain("P", null, "m");
            node.call(new Request.Commit(other.id(), node.newId()));
        }
        refusedNow(Errors.OUTCOME_UNKNOWN, () -> node.call(new Request.Outcome(slot, tx.id(), 0)));
        assertThat(node.call(new Request.Outcome(slot, tx.id(), node.call(new Request.Use("parley")))))
                .isFalse();
    }

    @Test
    void aLostConnectionGivesUpEverythingButItsBranchesInDoubt() {
        Stream.of("local", "branch", "in doubt").forEach(key -> put(key, key));
        node.caller = CLIENT;
        node.begin().receive("P");
        node.beginXa("open").receive("P");
        Tx prepared = node.beginXa("prepared");
        prepared.receive("P");
        prepared.prepare();
        node.call(new Request.ClaimClientId(node.newId(), "parley", "id"));
        String subscription = subscribe(null);
        node.call(new Request.Disconnect());

        node.caller = Caller.LOCAL;
        assertThat(Stream.generate(() -> receive("P")).limit(3).flatMap(List::stream))
                .containsExactly("local", "branch");
        assertThat(receive(subscription)).isEmpty();
        world.pass(30_000);
        refused(208, tx -> tx.receive(subscription));
        node.call(new Request.ClaimClientId(node.newId(), "parley", "id"));
        assertThat(node.call(new Request.XaRecover())).containsExactly(prepared.branch());
    }

    @Test
    void subscriptionsShareOneBodyAndOnlyDurableOnesOutliveARestart() {
        String durable = subscribe("kept");
        String passing = subscribe(null);
        node.run(tx -> node.call(tx.sending(new Target.ToTopic("News", null, 4, false, ""), "DEFAULT", "m")));
        assertThat(node.browse(passing)).containsExactly("m");
        assertThat(node.totals().bodies()).isOne();
        node.restart();
        refused(208, tx -> tx.receive(passing));
        assertThat(node.browse(durable)).containsExactly("m");
        node.execute("DROP TOPIC News");
        assertThat(node.totals()).isEqualTo(new Request.Totals(0, 0, 0, 0, 0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLargeBodysPiecesLiveExactlyAsLongAsItsMessage(boolean checkpoint) {
        String text = "x".repeat(3 * Limits.PIECE_BYTES);
        Tx prepared = node.beginXa("x");
        prepared.sendPlain("P", null, text);
        prepared.prepare();
        node.begin().sendPlain("P", null, text);
        if (checkpoint) {
            node.checkpoint();
        }
        put(null, "forces a write");
        node.restart();
        prepared.commit();
        assertThat(node.totals().bodies()).isEqualTo(5);
        assertThat(receive("P")).containsExactly("forces a write", text);
        assertThat(node.totals().bodies()).isZero();
    }

    @Test
    void aFullIndexRefusesSendsUntilSomethingIsReceived() {
        Node small = world.node("small", new EngineSettings(1, 1, 20_000));
        assertThat(refusedNow(
                        Errors.LIMIT,
                        () -> IntStream.range(0, 999).forEach(i -> small.run(tx -> tx.sendPlain("P", null, "m")))))
                .contains("more heap");
        assertThat(Stream.generate(() -> small.<List<String>>get(tx -> tx.receive("P")))
                        .takeWhile(got -> !got.isEmpty())
                        .flatMap(List::stream))
                .hasSizeBetween(150, 300);
        small.run(tx -> tx.sendPlain("P", null, "m"));
    }

    @Test
    void aSubscriptionWithNewTermsGetsNothingThatWasSentUnderTheOld() {
        UUID claim = node.newId();
        node.call(new Request.Subscribe(claim, "parley", "Old", true, "id", "kept", true, false, null, null, null));
        Tx sender = node.begin();
        node.call(sender.sending(new Target.ToTopic("Old", null, 4, false, ""), "DEFAULT", "old"));
        node.call(new Request.Release(claim));
        String queue = node.call(
                new Request.Subscribe(claim, "parley", "New", true, "id", "kept", true, false, null, null, null));
        sender.commit();
        assertThat(node.browse(queue)).isEmpty();
    }

    @Test
    void aLoginGetsAroundNoPermissionWithAnUnusualRequest() {
        node.execute(
                "CREATE TOPIC News CREATE LOGIN owner WITH PASSWORD = 'p' CREATE LOGIN other WITH PASSWORD = 'p' CREATE LOGIN stranger WITH PASSWORD = 'p' GRANT RECEIVE ON TOPIC::News TO owner, other GRANT RECEIVE ON TQ TO other");
        UUID first = targetOf(open("1"));
        UUID otherGroup = groupOf(targetOf(open("2")));
        UUID claim = node.newId();
        Request.Subscribe subscribe =
                new Request.Subscribe(claim, "parley", "News", false, "id", "kept", true, false, null, null, null);
        node.caller = node.login(1, "owner");
        String queue = node.call(subscribe);
        node.call(new Request.Release(claim));

        node.caller = node.login(2, "other");
        refused(229, tx -> tx.receive(queue));
        refusedNow(229, () -> node.call(subscribe));
        refusedNow(229, () -> node.call(new Request.Unsubscribe("parley", "id", "kept")));
        refused(208, tx -> tx.receive(new Source("Made", null, null, otherGroup, false, true), 1));
        refused(Errors.BAD_ARGUMENT, tx -> tx.receive(new Source(null, null, first, otherGroup, false, false), 1));

        node.caller = node.login(3, "stranger");
        refusedNow(229, () -> node.call(new Request.CreateTemporary(claim, "parley", false)));
        refused(
                Errors.BAD_ARGUMENT,
                tx -> node.call(
                        new Request.Upload(tx.id(), "parley", new Target.ToDialogs(List.of()), new byte[1], false)));
        refused(
                208,
                tx -> node.call(new Request.Upload(
                        tx.id(),
                        "parley",
                        new Target.ToQueue(Names.temporary(claim), null, 4, true),
                        new byte[1],
                        false)));
    }

    @Test
    void subscriptionsCountTowardsTheMemoryLimit() {
        Node small = world.node("small", new EngineSettings(1, 1, 20_000));
        refusedNow(
                Errors.LIMIT,
                () -> IntStream.range(0, 20)
                        .forEach(i -> small.call(new Request.Subscribe(
                                small.newId(), "parley", "News", true, null, "s" + i, true, true, null, null, null))));
    }

    private static Request.Send sending(Tx tx, String queue, String text, boolean nonPersistent, boolean ahead) {
        return new Request.Send(
                tx.id(),
                "parley",
                new Target.ToQueue(queue, "key", 4, false),
                "DEFAULT",
                Tx.content(text),
                List.of(),
                0,
                0,
                nonPersistent,
                ahead,
                false);
    }

    @Test
    void aNonPersistentMessageWaitsForNoSyncAndGoesWithARestart() {
        put("key", "kept");
        Tx tx = node.begin();
        node.submit(sending(tx, "P", "fleeting", true, false), any -> {});
        assertThat(node.submit(new Request.Commit(tx.id()), any -> {}).isDone()).isTrue();
        put("key", "kept too");
        assertThat(node.browse("P")).containsExactly("kept", "fleeting", "kept too");
        node.restart();
        assertThat(node.browse("P")).containsExactly("kept", "kept too");
    }

    @Test
    void aRefusalThatItsSenderDidNotWaitForFailsTheCommit() {
        put("key", "before");
        Tx tx = node.begin();
        node.start(sending(tx, "P", "accepted", false, true));
        node.start(sending(tx, "Missing", "refused", false, true));
        assertThat(refusedNow(Errors.ROLLED_BACK, tx::commit)).contains("Missing");
        assertThat(node.browse("P")).containsExactly("before");
    }

    @Test
    void aSubscriptionIsRenamedWithItsBacklogOnce() {
        UUID claim = node.newId();
        node.call(new Request.Subscribe(claim, "parley", "News", true, null, "old", true, true, null, null, null));
        node.call(new Request.Release(claim));
        node.run(tx -> node.call(tx.sending(new Target.ToTopic("News", null, 4, false, ""), "DEFAULT", "kept")));
        Function<String, List<String>> read = name -> node.browse(node.call(new Request.Subscribe(
                node.newId(), "parley", "News", true, null, name, true, true, null, null, "old")));
        assertThat(read.apply("first")).containsExactly("kept");
        node.restart();
        assertThat(read.apply("first")).containsExactly("kept");
        assertThat(read.apply("second")).isEmpty();
        assertThat(read.apply("old")).isEmpty();
    }
}
