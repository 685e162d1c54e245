package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** An instance that was restored or cloned would reuse message numbers. */
class CopiesTest extends Networks {
    private final Node far = farNode();

    private Node replace(Node original, Node copy) {
        original.crash();
        world.point(original.name, copy);
        copy.boot();
        return copy;
    }

    @Test
    void aRestoredSenderIsStoppedUntilItsOperatorChooses() {
        UUID dialog = open("1");
        Node backup = node.copy();
        send(dialog, "2");
        Node restored = replace(node, backup);
        restored.run(tx -> tx.send(dialog, "would be dropped as a duplicate"));
        world.pass(5000);
        assertThat(restored.endpoint(dialog).transmissionStatus())
                .contains("restored or cloned", "NEW_BROKER", "ERROR_BROKER_CONVERSATIONS");

        restored.execute("ALTER DATABASE parley SET ERROR_BROKER_CONVERSATIONS");
        restored.run(tx -> tx.send(tx.dialog("I", "T"), "new"));
        world.pass(5000);
        assertThat(drain(restored, "IQ")).containsExactly("ERROR -9719");
        assertThat(drain(far, "TQ")).containsExactly("ERROR -9720", "1", "2", "new");
    }

    @Test
    void aRestoredReceiverIsStoppedAndTheSenderLearnsWhatWasLost() {
        UUID dialog = open("1");
        Node backup = far.copy();
        send(dialog, "2");
        Node restored = replace(far, backup);
        send(dialog, "3");
        world.pass(5000);
        assertThat(status(dialog)).contains("the far one", "restored or cloned");

        restored.execute("ALTER DATABASE parley SET ERROR_BROKER_CONVERSATIONS");
        world.pass(5000);
        assertThat(receive("IQ")).containsExactly("ERROR -9720");
    }

    @Test
    void aCloneGoesOnUnderANewNameAndItsOriginalIsUnharmed() {
        UUID dialog = open("1");
        Node clone = node.copy();
        send(dialog, "2");
        world.point("clone", clone);
        clone.boot();
        UUID own = clone.get(tx -> tx.send(tx.dialog("I", "T"), "held"));
        assertThat(clone.endpoint(own).transmissionStatus()).contains("restored or cloned");

        clone.execute("ALTER DATABASE parley SET NEW_BROKER");
        clone.run(tx -> tx.send(tx.dialog("I", "T"), "from the clone"));
        world.pass(5000);
        send(dialog, "3");
        assertThat(drain(far, "TQ")).containsExactly("1", "2", "3", "from the clone");
    }

    @Test
    void aCopyThatLostNothingOnlyMovesTheInstance() {
        UUID dialog = open("1");
        Node moved = replace(node, node.copy());
        moved.run(tx -> tx.send(dialog, "2"));
        assertThat(drain(far, "TQ")).containsExactly("1", "2");
    }

    @Test
    void aCloneThatReachesThePeerFirstDoesNotTakeItsOriginalsPlace() {
        UUID dialog = open("1");
        node.execute("ALTER DATABASE parley SET DISABLE_BROKER");
        Node clone = node.copy();
        node.crash();
        far.run(tx -> tx.send(onlyHandle(far), "for the original"));
        world.point("clone", clone);
        clone.boot();
        clone.execute("ALTER DATABASE parley SET NEW_BROKER");
        clone.run(tx -> tx.send(tx.dialog("I", "T"), "from the clone"));
        node.boot();
        node.execute("ALTER DATABASE parley SET ENABLE_BROKER");
        send(dialog, "2");
        world.pass(5000);

        assertThat(drain(far, "TQ")).containsExactly("1", "2", "from the clone");
        assertThat(receive("IQ")).containsExactly("for the original");
    }
}
