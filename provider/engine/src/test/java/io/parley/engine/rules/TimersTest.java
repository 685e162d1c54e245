package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Tx;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class TimersTest extends Rules {
    @Test
    void tmr1TheLatestTimerFiresOnceOnItsOwnQueue() {
        UUID dialog = open("m");
        node.run(tx -> tx.timer(dialog, 1000));
        node.run(tx -> tx.timer(dialog, 5000));
        world.pass(4999);
        assertThat(node.browse("IQ")).isEmpty();
        world.pass(60_000);
        assertThat(node.browse("IQ")).containsExactly("TIMER");
        assertThat(node.browse("TQ")).containsExactly("m");
    }

    @Test
    void tmr2ATimerNeedsALiveDialogAndCannotOutlastIt() {
        UUID dialog = openFor(10, "m");
        UUID target = targetOf(dialog);
        refused(8410, tx -> tx.timer(dialog, 10_001));
        node.run(tx -> tx.end(target));
        node.run(tx -> tx.timer(dialog, 10_000));
        refused(8458, tx -> tx.timer(target, 1));
        world.pass(10_000);
        refused(8458, tx -> tx.timer(dialog, 0));
    }

    @Test
    void tmr3ATimerIsTransactionalDurableAndFiresWhenItCan() {
        UUID dialog = open();
        node.run(tx -> tx.timer(dialog, 5000));
        Tx undone = node.begin();
        undone.timer(dialog, 1);
        world.pass(1000);
        undone.rollback();
        assertThat(node.browse("IQ")).isEmpty();

        node.execute("ALTER QUEUE IQ WITH STATUS = OFF");
        node.crash();
        world.pass(60_000);
        node.boot();
        assertThat(node.browse("IQ")).isEmpty();
        node.execute("ALTER QUEUE IQ WITH STATUS = ON");
        assertThat(receive("IQ")).containsExactly("TIMER");
    }
}
