package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.DialogState;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ServicesTest extends Rules {
    @Test
    void svc1ServicesMayShareAQueueOfTheirOwnDatabase() {
        node.execute("CREATE SERVICE U ON QUEUE TQ ([DEFAULT]) CREATE DATABASE other");
        open("to T");
        node.run(tx -> tx.send(tx.dialog("I", "U"), "to U"));
        assertThat(node.rows("TQ")).extracting(row -> row.dialog().service()).containsExactly("T", "U");
        refused(15151, "USE other CREATE SERVICE V ON QUEUE TQ");
    }

    @Test
    void svc2AServiceWithNoContractCanOnlyInitiate() {
        openTyped("C", "Ask", "<a/>");
        assertThat(receive("TQ")).containsExactly("<a/>");
        node.run(tx -> tx.send(tx.dialog("T", "I"), "m"));
        assertThat(receive("TQ")).containsExactly("ERROR -8408");
    }

    @Test
    void svc3MessagesMoveWithTheirService() {
        open("first");
        UUID quiet = targetOf(open("taken"));
        node.run(tx -> tx.receive(dialogIn("TQ", quiet), 1));
        Answer<?> waiting = node.start(node.begin().receiving(dialogIn("TQ", quiet), 1, Request.FOREVER));
        node.execute("CREATE QUEUE Other ALTER SERVICE T ON QUEUE Other");
        assertThat(waiting.error()).isEqualTo(8426);
        node.restart();
        assertThat(receive("TQ")).isEmpty();
        assertThat(receive("Other")).containsExactly("first");
    }

    @Test
    void svc4DroppingAServicesContractErrorsItsDialogs() {
        UUID other = open("kept");
        receive("TQ");
        openTyped("C", "Ask", "<a/>");
        node.execute("ALTER SERVICE T (DROP CONTRACT C)");
        assertThat(receive("IQ")).containsExactly("ERROR -8469");
        assertThat(receive("TQ")).containsExactly("ERROR -8468", "<a/>");
        assertThat(state(other)).isEqualTo(DialogState.CONVERSING);
        openTyped("C", "Ask", "<a/>");
        assertThat(receive("IQ")).containsExactly("ERROR -8408");
    }

    @Test
    void svc5DroppingAServiceDeletesItsMessagesAndTellsTheFarSide() {
        UUID target = targetOf(open("m"));
        node.execute("CREATE BROKER PRIORITY P FOR CONVERSATION SET (LOCAL_SERVICE_NAME = T)");
        refused(3716, "DROP SERVICE T");
        node.execute("DROP BROKER PRIORITY P DROP SERVICE T");
        assertThat(node.browse("TQ")).isEmpty();
        assertThat(state(target)).isEqualTo(DialogState.CLOSED);
        assertThat(receive("IQ")).containsExactly("ERROR -8470");
    }

    @Test
    void aSendThatCommitsAfterItsServiceIsDroppedIsADeadLetter() {
        Tx sender = node.begin();
        sender.send(sender.dialog("I", "T"), "late");
        node.execute("DROP SERVICE I");
        sender.commit();
        assertThat(node.browse(BuiltIns.DEAD_LETTERS)).containsExactly("late");
        assertThat(node.endpoints()).isEmpty();
    }
}
