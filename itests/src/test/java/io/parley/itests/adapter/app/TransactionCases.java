package io.parley.itests.adapter.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.itests.adapter.app.Warehouse.Delivery;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Parley's work and the database's commit and roll back together. */
public interface TransactionCases {
    @Test
    default void aCommitKeepsTheRowAndDeliversTheMessage() throws Exception {
        Fixture it = Fixture.get();
        it.commit(() -> order("<first/>", "<second/>"));

        it.awaitRows("replies", "<first/>", "<second/>");
        assertThat(it.ledger().rows("shop")).containsExactly("<first/>", "<second/>");
        assertThat(it.ledger().rows("warehouse")).containsExactly("<first/>", "<second/>");
        assertThat(Warehouse.DELIVERIES)
                .containsExactly(new Delivery("<first/>", 1, false), new Delivery("<second/>", 1, false));
    }

    @Test
    default void aRollbackLeavesNoRowAndNoMessage() throws Exception {
        Fixture it = Fixture.get();
        it.rollBack(() -> order("<withdrawn/>"));
        // Nothing overtakes on a dialog, so once this one is through, the first can no longer come.
        it.commit(() -> order("<later/>"));

        it.awaitRows("replies", "<later/>");
        assertThat(it.ledger().rows("shop")).containsExactly("<later/>");
        assertThat(Warehouse.DELIVERIES).containsExactly(new Delivery("<later/>", 1, false));
    }

    @Test
    default void aFailedDeliveryIsUndoneAndRepeatedBeforeTheNextMessage() throws Exception {
        Fixture it = Fixture.get();
        it.commit(() -> order(Warehouse.FLAKY, "<next/>"));

        it.awaitRows("replies", Warehouse.FLAKY, "<next/>");
        assertThat(it.ledger().rows("warehouse")).containsExactly(Warehouse.FLAKY, "<next/>");
        assertThat(Warehouse.DELIVERIES)
                .containsExactly(
                        new Delivery(Warehouse.FLAKY, 1, false),
                        new Delivery(Warehouse.FLAKY, 2, true),
                        new Delivery(Warehouse.FLAKY, 3, true),
                        new Delivery("<next/>", 1, false));
    }

    @Test
    default void aDeliveryThatTimesOutLeavesNothingAndComesAgain() throws Exception {
        Fixture it = Fixture.get();
        it.commit(() -> it.send("Slow", "key", "slow", "next"));

        it.awaitRows("slow", "slow", "next");
        assertThat(Slow.timedOut).isTrue();
        Fixture.eventually(() -> assertThat(Dialogs.of(it.context()).browse("AfterSlow", 9))
                .extracting(DialogMessage::text)
                .containsExactly("slow false", "next true"));
    }

    @Test
    default void aBeanManagedReplyBorrowsTheDeliverysLock() {
        Fixture it = Fixture.get();
        it.send("service:SelfManaged?from=Shop", "key", "one", "two");

        it.awaitRows("replies", "own one", "own two");
    }

    @Test
    default void sixteenInstancesLoseNoUpdateWithoutDatabaseLocks() throws Exception {
        Fixture it = Fixture.get();
        Counter.together = new CountDownLatch(16);
        it.commit(() -> IntStream.range(0, 20 * 40).forEach(n -> it.send("service:Counter", "key" + n % 20, "1")));

        assertThat(Counter.together.await(50, TimeUnit.SECONDS))
                .as("sixteen at once")
                .isTrue();
        Fixture.eventually(() ->
                assertThat(Dialogs.of(it.context()).browse("CounterQueue", 1)).isEmpty());
        Fixture.eventually(() -> assertThat(it.ledger().totals()).hasSize(20).containsOnly("40"));
    }

    @Test
    default void aCommitWithRowsHasTakenEffectWhenItReturns() throws Exception {
        Fixture it = Fixture.get();
        it.commit(() -> {
            it.ledger().insert("prompt", "row");
            it.send("Prompt", "key", "message");
        });
        assertThat(it.drain("Prompt")).containsExactly("message");
    }

    private static void order(String... bodies) {
        Fixture it = Fixture.get();
        for (String body : bodies) {
            it.ledger().insert("shop", body);
            it.context()
                    .createProducer()
                    .setJMSType("Request")
                    .setProperty("JMSXGroupID", "customer-1")
                    .send(it.context().createQueue("service:Warehouse?from=Shop&contract=Ordering"), body);
        }
    }
}
