package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.protocol.DialogState;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContractsTest extends Rules {
    @Test
    void con1AContractListsEachTypeOnceAndLetsTheInitiatorSend() {
        refused(8403, "CREATE CONTRACT K (Ask SENT BY INITIATOR, Ask SENT BY TARGET)");
        refused(8492, "CREATE CONTRACT K (Ask SENT BY TARGET)");
        refused(102, "ALTER CONTRACT C (Ask SENT BY ANY)");
    }

    @Test
    void con2OrderAndCountAreFreeAndSystemMessagesPass() {
        UUID dialog = openTyped("C", "Ping", "");
        UUID target = targetOf(dialog);
        node.run(tx -> tx.end(tx.sendTyped(tx.sendTyped(target, "Answer", "one"), "Answer", "two")));
        assertThat(receive("IQ")).containsExactly("one", "two", "END");
    }

    @Test
    void con3SendChecksTypeAndDirection() {
        UUID dialog = openTyped("C", "Ping", "");
        UUID target = targetOf(dialog);
        assertThat(refused(8431, tx -> tx.sendTyped(dialog, "Spare", ""))).contains("may send 'Ask', 'Ping'");
        assertThat(refused(8432, tx -> tx.sendTyped(dialog, "Answer", ""))).contains("SENT BY TARGET");
        assertThat(refused(8434, tx -> tx.sendTyped(target, "Ask", ""))).contains("SENT BY INITIATOR");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE SERVICE Far ON QUEUE Q | -8425
            CREATE CONTRACT C ([DEFAULT] SENT BY ANY) CREATE SERVICE Far ON QUEUE Q | -8408
            CREATE CONTRACT C ([DEFAULT] SENT BY ANY) CREATE SERVICE Far ON QUEUE Q (C) | -8428
            CREATE MESSAGE TYPE Ping CREATE CONTRACT C ([DEFAULT] SENT BY ANY) CREATE SERVICE Far ON QUEUE Q (C) | -8498
            CREATE MESSAGE TYPE Ping CREATE CONTRACT C ([DEFAULT] SENT BY ANY, Ping SENT BY TARGET) CREATE SERVICE Far ON QUEUE Q (C) | -8457
            """)
    void con3TheReceiverChecksItsOwnCopy(String definitions, int code) {
        node.execute("CREATE DATABASE other USE other CREATE QUEUE Q " + definitions);
        node.run(tx -> tx.sendTyped(tx.dialog("I", "Far", "C"), "Ping", ""));
        assertThat(receive("IQ")).containsExactly("ERROR " + code);
        assertThat(node.endpoints("other")).isEmpty();
    }

    @Test
    void con4DroppingAContractErrorsItsDialogs() {
        Node far = farNode();
        UUID dialog = openTyped("C", "Ping", "");
        refused(3716, "DROP CONTRACT C");
        node.execute(
                "ALTER SERVICE T (DROP CONTRACT C) CREATE BROKER PRIORITY P FOR CONVERSATION SET (CONTRACT_NAME = C)");
        refused(3716, "DROP CONTRACT C");
        node.execute("DROP BROKER PRIORITY P DROP CONTRACT C");
        assertThat(state(dialog)).isEqualTo(DialogState.ERROR);
        assertThat(far.browse("TQ")).contains("ERROR -8487");
    }
}
