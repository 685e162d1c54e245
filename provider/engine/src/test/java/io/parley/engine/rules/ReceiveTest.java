package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Delivery;
import io.parley.protocol.EndpointView;
import io.parley.protocol.Request;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReceiveTest extends Rules {
    @Test
    void rcv1OneReceiveTakesOneGroup() {
        UUID a = open("a1");
        open("b1");
        send(a, "a2");
        assertThat(receive("TQ")).containsExactly("a1", "a2");
        assertThat(receive("TQ")).containsExactly("b1");
    }

    @Test
    void rcv2TheHighestPriorityWinsThenTheOldestHeldOrNot() {
        UUID a = open("a1");
        open("b1");
        send(a, "a2");
        node.execute("CREATE BROKER PRIORITY P FOR CONVERSATION SET (PRIORITY_LEVEL = 6)");
        open("urgent");
        Tx tx = node.begin();
        assertThat(Stream.generate(() -> tx.receive(Tx.queue("TQ"), 1).get(0)).limit(4))
                .containsExactly("urgent", "a1", "b1", "a2");
    }

    @Test
    void rcv3RowsComeDialogByDialog() {
        UUID a = open("a1");
        UUID b = open("b1");
        node.execute("CREATE BROKER PRIORITY P FOR CONVERSATION SET (PRIORITY_LEVEL = 6)");
        UUID urgent = open("urgent");
        send(b, "b2");
        send(a, "a2");
        node.run(tx -> Stream.of(b, urgent).forEach(each -> tx.move(targetOf(each), groupOf(targetOf(a)))));
        assertThat(receive("TQ")).containsExactly("urgent", "a1", "a2", "b1", "b2");
    }

    @Test
    void rcv4TopCutsTheList() {
        open("1", "2", "3");
        assertThat(node.<List<String>>get(tx -> tx.receive(Tx.queue("TQ"), 2))).containsExactly("1", "2");
        assertThat(node.browse("TQ")).containsExactly("3");
    }

    @Test
    void rcv5WhereNamesADialogOrGroupOfThatQueue() {
        UUID first = open("a");
        UUID b = targetOf(open("b"));
        UUID c = groupOf(targetOf(open("c")));
        assertThat(node.begin().receive(groupIn("TQ", c), 9)).containsExactly("c");
        assertThat(node.begin().receive(dialogIn("TQ", b), 9)).containsExactly("b");
        refused(8426, tx -> tx.receive(dialogIn("TQ", first), 1));
        refused(8426, tx -> tx.receive(dialogIn("TQ", new UUID(1, 1)), 1));
        refused(8436, tx -> tx.receive(groupIn("TQ", groupOf(first)), 1));
        refused(8436, tx -> tx.receive(groupIn("TQ", new UUID(1, 1)), 1));
    }

    @Test
    void rcv6AWaitEndsWithItsTimeAnArrivalARollbackOrARelease() {
        Answer<Request.Received> timed = node.start(node.begin().receiving(Tx.queue("TQ"), 1, 500));
        world.pass(499);
        assertThat(timed.isDone()).isFalse();
        world.pass(1);
        assertThat(labels(timed)).isEmpty();

        List<Tx> readers = List.of(node.begin(), node.begin(), node.begin());
        List<Answer<Request.Received>> waits = readers.stream()
                .map(tx -> node.start(tx.receiving(Tx.queue("TQ"), 1, Request.FOREVER)))
                .toList();
        open("1", "2");
        assertThat(labels(waits.get(0))).containsExactly("1");
        assertThat(waits.get(1).isDone()).isFalse();
        readers.get(0).rollback();
        assertThat(labels(waits.get(1))).containsExactly("1");
        readers.get(1).commit();
        assertThat(labels(waits.get(2))).containsExactly("2");
    }

    @Test
    void rcv7ARowTellsItsDialogTypeAndPlace() {
        UUID target = targetOf(openTyped("C", "Ask", "<a/>"));
        Delivery row = node.begin().take(Tx.queue("TQ"), 1).get(0);
        assertThat(row)
                .extracting(
                        Delivery::status,
                        Delivery::priority,
                        Delivery::group,
                        Delivery::sequence,
                        Delivery::type,
                        Delivery::enqueuedAtMillis)
                .containsExactly(Delivery.Status.READY, 5, groupOf(target), 0L, "Ask", world.nowMillis);
        assertThat(row.dialog())
                .extracting(EndpointView::handle, EndpointView::service, EndpointView::contract)
                .containsExactly(target, "T", "C");
    }
}
