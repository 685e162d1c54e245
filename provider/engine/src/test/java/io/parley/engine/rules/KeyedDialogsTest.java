package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.EndpointView;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Dialogs that the brokers open and retire. */
class KeyedDialogsTest extends Rules {
    private UUID sendKeyed(String key, String text) {
        return node.get(tx -> tx.sendKeyed(Tx.spec("I", "T"), key, text));
    }

    private static List<String> consume(Node at, String queue) {
        return at.get(tx -> tx.consume(queue));
    }

    @Test
    void aKeyPicksADialogAndItsSendersTakeNoLock() {
        UUID dialog = sendKeyed("a", "1");
        Tx slow = node.begin();
        slow.sendKeyed(Tx.spec("I", "T"), "a", "3");
        assertThat(sendKeyed("a", "2")).isEqualTo(dialog);
        assertThat(sendKeyed("b", "other")).isNotEqualTo(dialog);
        slow.commit();
        assertThat(receive("TQ")).containsExactly("1", "2", "3");
    }

    @Test
    void anIdleDialogRetiresOnlyOnceAllIsConsumedAndItsKeyKeepsGroupAndState() {
        Node far = farNode();
        UUID first = sendKeyed("key", "1");
        world.pass(10 * IDLE_MILLIS);
        EndpointView target = far.endpoints().get(0);
        far.run(tx -> {
            tx.setState(target.group(), tx.consume("TQ").get(0));
            tx.send(target.handle(), "late reply");
        });
        world.pass(10 * IDLE_MILLIS);
        assertThat(consume(node, "IQ")).containsExactly("late reply");
        world.pass(2 * IDLE_MILLIS + RETENTION_MILLIS);
        assertThat(node.endpoints()).isEmpty();
        assertThat(far.endpoints()).isEmpty();

        assertThat(sendKeyed("key", "2")).isNotEqualTo(first);
        assertThat(far.rows("TQ").get(0).group()).isEqualTo(target.group());
        assertThat(far.<String>get(tx -> tx.state(target.group()))).isEqualTo("1");
    }

    @Test
    void aConsumerThatNeverEndsLeavesNoEndpoint() {
        node.run(tx -> tx.end(tx.send(tx.dialog("I", "T"), "m")));
        assertThat(consume(node, "TQ")).containsExactly("m");
        assertThat(consume(node, "TQ")).isEmpty();
        world.pass(RETENTION_MILLIS);
        assertThat(node.totals()).isEqualTo(new Request.Totals(0, 0, 0, 0, 0));
    }

    @Test
    void anErrorThatNobodyWouldReadIsADeadLetterAndTheKeyGoesOn() {
        DialogSpec spec = new DialogSpec(BuiltIns.CLIENT_SERVICE, "T", null, "C", 600, false);
        for (String text : List.of("<bad", "<good/>")) {
            node.run(tx -> node.call(tx.sending(new Target.ToService(spec, "key", ""), "Ask", text)));
        }
        assertThat(node.browse(BuiltIns.DEAD_LETTERS)).containsExactly("ERROR -9615", "<bad");
        assertThat(node.browse("TQ")).containsExactly("<good/>");
    }

    @Test
    void aTargetRetiresWhenItsInitiatorHasBeenRemoved() {
        UUID dialog = sendKeyed("key", "m");
        receive("TQ");
        node.run(tx -> tx.cleanUp(dialog));
        world.pass(2 * RETENTION_MILLIS);
        assertThat(node.totals()).isEqualTo(new Request.Totals(0, 0, 0, 0, 0));
    }

    @Test
    void noDialogCanTakeTheGroupIdOfAKey() {
        node.run(tx -> tx.sendPlain("Plain", "key", "m"));
        UUID group = node.get(tx -> tx.take(Tx.queue("Plain"), 1)).get(0).group();
        UUID dialog = open();
        refused(8414, tx -> tx.dialog(Tx.spec("I", "T"), null, group));
        refused(8414, tx -> tx.move(dialog, group));
    }
}
