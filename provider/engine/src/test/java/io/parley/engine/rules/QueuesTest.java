package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Delivery;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.PoisonHandling;
import io.parley.protocol.link.Frame;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class QueuesTest extends Rules {
    @Test
    void que1Defaults() {
        assertThat(definitions(Kind.QUEUE, Definition.Queue.class).get(0))
                .isEqualTo(new Definition.Queue("IQ", true, false, PoisonHandling.DEFAULT));
    }

    @Test
    void que2BrowsingNeitherConsumesNorLocks() {
        open("one", "two");
        assertThat(node.browse("TQ")).containsExactly("one", "two");
        assertThat(node.begin().receive(Tx.queue("TQ"), 1)).containsExactly("one");
        assertThat(node.browse("TQ")).containsExactly("one", "two");
    }

    @Test
    void que3ADisabledQueueRefusesReadersAndMakesSendersWait() {
        Answer<?> waiting = node.start(node.begin().receiving(Tx.queue("TQ"), 1, Request.FOREVER));
        node.execute("ALTER QUEUE TQ WITH STATUS = OFF");
        assertThat(waiting.error()).isEqualTo(9617);
        refused(9617, tx -> tx.getGroup("TQ"));

        UUID dialog = open("one", "two");
        assertThat(node.browse("TQ")).isEmpty();
        assertThat(status(dialog)).contains("Queue 'TQ' is disabled");
        node.execute("ALTER QUEUE TQ WITH STATUS = ON");
        assertThat(receive("TQ")).containsExactly("one", "two");
    }

    @Test
    void que4ADisabledQueuesServiceSendsUnlessItRetains() {
        node.execute("ALTER QUEUE IQ WITH STATUS = OFF");
        UUID dialog = open("m");
        assertThat(receive("TQ")).containsExactly("m");
        node.execute("ALTER QUEUE IQ WITH RETENTION = ON");
        refused(9618, tx -> tx.send(dialog, "m"));
    }

    @Test
    void que5RetentionKeepsReceivedAndSentRowsUntilTheEnd() {
        node.execute("ALTER QUEUE TQ WITH RETENTION = ON");
        UUID target = targetOf(open("in"));
        node.run(tx -> tx.send(target, tx.receive("TQ").get(0) + " and out"));
        assertThat(node.rows("TQ"))
                .extracting(node::label, Delivery::status)
                .containsExactly(tuple("in", Delivery.Status.RETAINED), tuple("in and out", Delivery.Status.SENT));
        assertThat(receive("TQ")).isEmpty();
        node.run(tx -> tx.end(target));
        assertThat(node.rows("TQ")).isEmpty();
    }

    @Test
    void que6AnEarlyMessageWaitsForThoseBeforeIt() {
        Node far = farNode();
        UUID dialog = open("0");
        world.loses = packet -> packet.frame() instanceof Frame.Transfer transfer && transfer.sequence() == 1;
        send(dialog, "1", "2");
        assertThat(far.rows("TQ"))
                .extracting(far::label, Delivery::status)
                .containsExactly(tuple("0", Delivery.Status.READY), tuple("2", Delivery.Status.EARLY));
        assertThat(far.<List<String>>get(tx -> tx.receive("TQ"))).containsExactly("0");
        world.loses = packet -> false;
        world.pass(4000);
        assertThat(far.<List<String>>get(tx -> tx.receive("TQ"))).containsExactly("1", "2");
    }

    @Test
    void que7OnlyAnUnusedQueueCanBeDroppedAndItsWaitersFail() {
        assertThat(refused(3716, "DROP QUEUE TQ")).contains("service 'T'");
        Answer<?> waiting = node.start(node.begin().receiving(Tx.queue("TQ"), 1, Request.FOREVER));
        node.execute("DROP SERVICE T DROP QUEUE TQ");
        assertThat(waiting.error()).isEqualTo(208);
    }
}
