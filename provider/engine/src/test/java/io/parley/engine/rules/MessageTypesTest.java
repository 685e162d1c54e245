package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.protocol.DialogState;
import io.parley.protocol.EndpointView;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** MSG-1 is in the tests of the Java API; MSG-2 and MSG-3 are the validator's. */
class MessageTypesTest extends Rules {
    @Test
    void msg4TheReceivingDatabaseValidatesByItsOwnDefinition() {
        node.execute("""
                CREATE DATABASE other USE other
                CREATE MESSAGE TYPE Ask CREATE MESSAGE TYPE Ping VALIDATION = WELL_FORMED_XML
                CREATE CONTRACT C (Ask SENT BY INITIATOR, Ping SENT BY ANY)
                CREATE QUEUE Q CREATE SERVICE Lenient ON QUEUE Q (C)""");
        UUID dialog = node.get(
                tx -> tx.sendTyped(tx.sendTyped(tx.dialog("I", "Lenient", "C"), "Ask", "<open"), "Ping", "<a/>"));
        assertThat(node.begin("other").receive("Q")).containsExactly("<open", "<a/>");
        assertThat(state(dialog)).isEqualTo(DialogState.CONVERSING);
    }

    @Test
    void msg5AFailingFirstMessageLeavesNoTarget() {
        UUID invalid = openTyped("C", "Ask", "<open");
        assertThat(receive("IQ")).containsExactly("ERROR -9615");
        openTyped("C", "Ping", "a body");
        assertThat(receive("IQ")).containsExactly("ERROR -8430");
        assertThat(state(invalid)).isEqualTo(DialogState.ERROR);
        assertThat(node.endpoints()).hasSize(2).allMatch(EndpointView::initiator);
    }

    @Test
    void msg5AFailingLaterMessageErrorsBothSides() {
        UUID dialog = openTyped("C", "Ask", "<good/>");
        node.run(tx -> tx.sendTyped(tx.sendTyped(dialog, "Ask", "<bad"), "Ask", "<after/>"));
        assertThat(receive("IQ")).containsExactly("ERROR -9615");
        assertThat(receive("TQ")).containsExactly("ERROR -9616", "<good/>");
    }

    @Test
    void msg6AlterSparesQueuedMessagesAndUsedObjectsCannotBeDropped() {
        UUID dialog = openTyped("C", "Ask", "<old/>");
        node.execute("""
                CREATE XML SCHEMA COLLECTION X AS '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="new"/></schema>'
                ALTER MESSAGE TYPE Ask VALIDATION = VALID_XML WITH SCHEMA COLLECTION X""");
        node.run(tx -> tx.sendTyped(dialog, "Ask", "<new/>"));
        assertThat(receive("TQ")).containsExactly("<old/>", "<new/>");
        node.run(tx -> tx.sendTyped(dialog, "Ask", "<old/>"));
        assertThat(receive("IQ")).containsExactly("ERROR -9615");
        assertThat(refused(3716, "DROP MESSAGE TYPE Ask")).contains("contract 'C'");
        assertThat(refused(3716, "DROP XML SCHEMA COLLECTION X")).contains("message type 'Ask'");
    }

    @Test
    void aMessageThatWaitedIsValidatedByTheDefinitionOfItsArrival() {
        node.execute("ALTER QUEUE TQ WITH STATUS = OFF");
        openTyped("C", "Ask", "<a/>");
        node.restart();
        node.execute("ALTER MESSAGE TYPE Ask VALIDATION = EMPTY ALTER QUEUE TQ WITH STATUS = ON");
        assertThat(receive("IQ")).containsExactly("ERROR -8430");
    }
}
