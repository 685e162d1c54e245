package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.Caller;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Health;
import io.parley.protocol.OpenWorkView;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Errors;
import java.util.List;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One client's growth stays its own, and what is drained is given back. */
class SharesTest extends Rules {
    private static final long LIMIT_BYTES = 4 << 20;

    private final Node small = world.node("small", new EngineSettings(300_000, RETENTION_MILLIS, LIMIT_BYTES));

    private static String fill(IntConsumer send) {
        return refusedNow(Errors.LIMIT, () -> IntStream.range(0, 100_000).forEach(send));
    }

    private Health.Room room() {
        return small.call(new Request.GetHealth()).room();
    }

    @Test
    void lim1AnAbandonedSubscriptionIsRefusedByNameAndOthersGoOn() {
        UUID claim = small.newId();
        small.call(new Request.Subscribe(claim, "parley", "News", true, null, "old", true, true, null, null, null));
        small.call(new Request.Release(claim));
        long before = room().usedBytes();
        assertThat(fill(i -> small.run(tx ->
                        small.call(tx.sending(new Target.ToTopic("News", "k" + i, 4, false, ""), "DEFAULT", "m")))))
                .contains("subscription 'old' of topic 'News'", "unsubscribe");
        assertThat(room().refusals()).singleElement().asString().contains("subscription 'old'");
        IntStream.range(0, 100).forEach(i -> small.run(tx -> tx.sendPlain("Other", "k" + i, "m")));
        small.restart();
        assertThat(room().refusals()).isNotEmpty();
        small.call(new Request.Unsubscribe("parley", null, "old"));
        IntStream.range(0, 100).forEach(i -> small.run(tx -> tx.consume("Other")));
        world.pass(5000);
        assertThat(room().refusals()).isEmpty();
        assertThat(room().usedBytes()).isLessThanOrEqualTo(before);
    }

    @Test
    void lim1ALoginOrDatabaseWithManyQueuesLeavesRoomForOthers() {
        small.execute("CREATE DATABASE bank CREATE LOGIN greedy WITH PASSWORD = 'long enough' GRANT CONTROL TO greedy");
        small.caller = small.login(1, "greedy");
        assertThat(fill(i -> small.run(tx -> tx.sendPlain("Q" + i % 50, "k" + i, "m"))))
                .contains("login 'greedy'");
        small.caller = Caller.LOCAL;
        assertThat(fill(i -> small.run(tx -> tx.sendPlain("R" + i % 5, "k" + i, "m"))))
                .contains("for database 'parley'");
        Tx other = small.begin("bank");
        IntStream.range(0, 20).forEach(i -> other.sendPlain("Payments", null, "m"));
        other.commit();
    }

    @Test
    void lim1TheQueueThatFillsTheDiskIsRefusedFirst() {
        node.run(tx -> tx.sendPlain("Large", null, "x".repeat(200_000)));
        node.freeDiskBytes = 10_000;
        assertThat(refused(Errors.DISK_FULL, tx -> tx.sendPlain("Large", null, "m")))
                .contains("queue 'Large'");
        node.run(tx -> tx.sendPlain("Other", null, "m"));
    }

    @Test
    void lim1OpenReceivesAreCountedAndRefuseNobodysSends() {
        IntStream.range(0, 40)
                .forEach(i -> small.run(tx -> IntStream.range(0, 500).forEach(j -> tx.sendPlain("Q", null, "m"))));
        Tx greedy = small.begin();
        assertThat(fill(i -> greedy.consume("Q"))).contains("Commit or acknowledge");
        small.run(tx -> assertThat(tx.consume("Q")).hasSize(1));
        small.run(tx -> tx.sendPlain("Q", null, "m"));
    }

    @Test
    void lim1AFullServiceIsStillAnsweredAndDrained() {
        small.execute("CREATE QUEUE TQ CREATE SERVICE T ON QUEUE TQ ([DEFAULT])");
        assertThat(fill(i -> order("k" + i))).contains("service 'T'");
        int answered = 0;
        while (answer()) {
            answered++;
        }
        assertThat(answered).isGreaterThan(500);
        world.pass(5000);
        assertThat(small.totals().endpoints()).isLessThan(answered);
        order("new");
    }

    @Test
    void lim2RepliesThatNobodyReadsNeitherStopOrdersNorKeepDialogs() {
        small.execute("CREATE QUEUE TQ CREATE SERVICE T ON QUEUE TQ ([DEFAULT])");
        for (int i = 0; i < 5000; i++) {
            order("k" + i);
            assertThat(answer()).isTrue();
            world.pass(5);
        }
        world.pass(3_600_000);
        assertThat(small.totals().endpoints()).isZero();
        assertThat(small.rows(BuiltIns.DEAD_LETTERS))
                .hasSize(5000)
                .allMatch(row -> row.deadLetterReason().contains("nobody received"));
    }

    @Test
    void lim2OneServicesBacklogDoesNotHurryAnothersDialogs() {
        small.execute(
                "CREATE QUEUE TQ CREATE SERVICE T ON QUEUE TQ ([DEFAULT]) CREATE QUEUE BQ CREATE SERVICE B ON QUEUE BQ ([DEFAULT])");
        fill(i -> order("k" + i));
        small.run(tx -> tx.sendKeyed(Tx.spec(BuiltIns.CLIENT_SERVICE, "B"), "k", "bill"));
        UUID request =
                small.get(tx -> tx.take(Tx.queue("BQ"), 1).get(0).dialog().handle());
        world.pass(20_000);
        small.run(tx -> tx.send(request, "paid"));
        world.pass(20_000);
        assertThat(small.browse(BuiltIns.CLIENT_QUEUE)).containsExactly("paid");
    }

    @Test
    void lim2RepliesStayWhileAReaderWorksThroughThem() {
        small.execute("CREATE QUEUE TQ CREATE SERVICE T ON QUEUE TQ ([DEFAULT])");
        for (int i = 0; i < 10; i++) {
            order("k" + i);
            answer();
        }
        for (int i = 0; i < 10; i++) {
            world.pass(240_000);
            small.run(tx -> assertThat(tx.consume(BuiltIns.CLIENT_QUEUE)).containsExactly("receipt"));
        }
    }

    @Test
    void lim3AStuckConsumerIsNamedAndCanBeEnded() {
        node.execute("CREATE LOGIN clerk WITH PASSWORD = 'long enough' GRANT CONTROL TO clerk");
        node.run(tx -> Stream.of("1", "2").forEach(text -> tx.sendPlain("Plain", "account 7", text)));
        node.caller = node.login(1, "clerk").from("10.0.0.7:5000");
        Tx stuck = node.begin();
        world.pass(1000);
        stuck.consume("Plain");
        node.caller = Caller.LOCAL;
        OpenWorkView holder = node.call(new OperatorRequest.ListTransactions()).get(0);
        assertThat(holder)
                .isEqualTo(new OpenWorkView(
                        holder.number(),
                        "clerk",
                        "10.0.0.7:5000",
                        world.nowMillis,
                        1,
                        0,
                        List.of("key 'account 7' on queue 'Plain'"),
                        true));
        node.call(new OperatorRequest.EndTransaction(holder.number()));
        assertThat(receive("Plain")).containsExactly("1", "2");
        assertThat(refusedNow(Errors.ROLLED_BACK, stuck::commit)).contains("an operator ended it");
    }

    private void order(String key) {
        small.run(tx -> tx.sendKeyed(Tx.spec(BuiltIns.CLIENT_SERVICE, "T"), key, "order"));
    }

    private boolean answer() {
        return small.get(tx -> tx.take(new Source("TQ", null, null, null, false, false), 1).stream()
                .map(order -> tx.send(order.dialog().handle(), "receipt"))
                .findAny()
                .isPresent());
    }
}
