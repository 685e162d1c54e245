package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.engine.simulation.World;
import io.parley.protocol.Delivery;
import io.parley.protocol.DialogState;
import io.parley.protocol.EndpointView;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Errors;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Packet;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DialogsTest extends Rules {
    @Test
    void dlg1EachDirectionDeliversOnceAndInOrderThoughAcksAreLost() {
        Node far = farNode();
        world.loses = packet -> packet.frame() instanceof Frame.Ack;
        open("1", "2", "3");
        world.pass(20_000);
        world.loses = packet -> false;
        world.pass(64_000);
        far.run(tx -> {
            assertThat(tx.receive("TQ")).containsExactly("1", "2", "3");
            tx.send(far.endpoints().get(0).handle(), "a", "b");
        });
        assertThat(receive("IQ")).containsExactly("a", "b");
    }

    @Test
    void dlg2OnlyTheConversationIdIsShared() {
        node.execute("CREATE BROKER PRIORITY P FOR CONVERSATION SET (LOCAL_SERVICE_NAME = I, PRIORITY_LEVEL = 9)");
        UUID dialog = open("m");
        node.run(tx -> tx.timer(dialog, 1000));
        EndpointView near = node.endpoint(dialog);
        EndpointView far = node.endpoint(targetOf(dialog));
        assertThat(far.handle()).isNotEqualTo(near.handle());
        assertThat(far.group()).isNotEqualTo(near.group());
        assertThat(List.of(near.priority(), far.priority())).containsExactly(9, 5);
        assertThat(far.timerAtMillis()).isZero();
    }

    @Test
    void dlg3BeginChecksOnlyThisSideAndOpensNoConnection() {
        farNode();
        open();
        node.run(tx -> tx.dialog("I", "nowhere"));
        assertThat(node.endpoints())
                .extracting(EndpointView::state)
                .containsExactly(DialogState.STARTED_OUTBOUND, DialogState.STARTED_OUTBOUND);
        assertThat(world.history).isEmpty();
        refused(8423, tx -> tx.dialog("nobody", "T"));
        refused(8425, tx -> tx.dialog("I", "T", "nothing"));
    }

    @Test
    void dlg4TheFirstMessageCreatesTheTargetInANewGroup() {
        UUID first = open();
        UUID related = node.get(tx -> tx.dialog(Tx.spec("I", "T"), first, null));
        assertThat(node.endpoints()).hasSize(2);
        send(first, "m");
        send(related, "m");
        assertThat(groupOf(targetOf(first))).isNotEqualTo(groupOf(targetOf(related)));
    }

    @Test
    void dlg5NumbersRunFromZeroWithoutGaps() {
        UUID dialog = open("a");
        Tx undone = node.begin();
        undone.send(dialog, "never");
        undone.rollback();
        send(targetOf(dialog), "back");
        assertThat(node.rows("IQ")).extracting(Delivery::sequence).containsExactly(0L);
        node.run(tx -> tx.end(tx.send(dialog, "b")));
        assertThat(node.rows("TQ"))
                .extracting(node::label, Delivery::sequence)
                .containsExactly(tuple("a", 0L), tuple("b", 1L), tuple("END", 2L));
    }

    @Test
    void dlg6ASendOnSeveralDialogsIsAllOrNothing() {
        UUID first = open();
        UUID second = open();
        UUID other = node.get(tx -> tx.dialog("I", "T", "C"));
        node.run(tx -> {
            refusedNow(
                    8431, () -> node.call(tx.sending(new Target.ToDialogs(List.of(first, other)), "DEFAULT", "none")));
            refusedNow(
                    Errors.BAD_ARGUMENT,
                    () -> node.call(tx.sending(new Target.ToDialogs(List.of(first, first)), "DEFAULT", "none")));
            node.call(tx.sending(new Target.ToDialogs(List.of(first, second)), "DEFAULT", "both"));
        });
        assertThat(node.browse("TQ")).containsExactly("both", "both");
        assertThat(node.totals().bodies()).isOne();
    }

    @Test
    void dlg7ADialogThatSentNothingJustGoes() {
        UUID dialog = open();
        node.run(tx -> tx.endWithError(dialog, 1));
        assertThat(node.endpoints()).isEmpty();
        assertThat(node.browse("TQ")).isEmpty();
    }

    @Test
    void dlg7TheStatesOfAnOrderlyEnd() {
        UUID dialog = open("m");
        UUID target = targetOf(dialog);
        node.execute("ALTER QUEUE IQ WITH STATUS = OFF");
        node.run(tx -> tx.end(target));
        assertThat(state(target)).isEqualTo(DialogState.DISCONNECTED_OUTBOUND);
        assertThat(refused(8429, tx -> tx.send(target, "m"))).contains("ended on this side");
        refused(8427, tx -> tx.end(target));
        send(dialog, "discarded");
        assertThat(node.browse("TQ")).isEmpty();

        node.execute("ALTER QUEUE IQ WITH STATUS = ON");
        assertThat(List.of(state(dialog), state(target)))
                .containsExactly(DialogState.DISCONNECTED_INBOUND, DialogState.CLOSED);
        assertThat(refused(8429, tx -> tx.send(dialog, "m"))).contains("the far side has ended it");
        refused(8429, tx -> tx.send(target, "m"));
        refused(8427, tx -> tx.end(target));
    }

    @Test
    void dlg7AFailedDialogTakesNoSecondError() {
        UUID dialog = openFor(10, "m");
        UUID target = targetOf(dialog);
        node.run(tx -> tx.endWithError(target, 7));
        world.pass(11_000);
        assertThat(receive("IQ")).containsExactly("ERROR 7");
        assertThat(refused(8429, tx -> tx.send(dialog, "m"))).contains("it has failed");
    }

    @Test
    void dlg7CrossingEndsCloseBothSides() {
        Node far = farNode();
        UUID dialog = open("m");
        UUID target = far.endpoints().get(0).handle();
        world.loses = packet -> true;
        node.run(tx -> tx.end(dialog));
        far.run(tx -> tx.end(target));
        world.loses = packet -> false;
        world.pass(RETENTION_MILLIS + 70_000);
        assertThat(node.endpoints()).isEmpty();
        assertThat(far.endpoints()).isEmpty();
        assertThat(node.browse(BuiltIns.DEAD_LETTERS)).isEmpty();
    }

    @Test
    void dlg8TheFarBrokersAckClosesAnEndedDialog() {
        Node far = farNode();
        UUID dialog = open("m");
        world.loses = packet -> packet.frame() instanceof Frame.Ack;
        node.run(tx -> tx.end(dialog));
        assertThat(state(dialog)).isEqualTo(DialogState.DISCONNECTED_OUTBOUND);
        world.loses = packet -> false;
        world.pass(4000);
        assertThat(far.browse("TQ")).containsExactly("m", "END");
        refused(8426, tx -> tx.send(dialog, "m"));
    }

    @Test
    void dlg9QueuedMessagesOutliveTheFarEndAndEachSideMustEnd() {
        UUID dialog = open("m");
        UUID target = targetOf(dialog);
        node.run(tx -> tx.end(dialog));
        world.pass(10 * RETENTION_MILLIS);
        assertThat(receive("TQ")).containsExactly("m", "END");
        assertThat(state(target)).isEqualTo(DialogState.DISCONNECTED_INBOUND);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plain | queued,unsent,END | DISCONNECTED_INBOUND
            error | ERROR 7,queued | ERROR
            cleanup | queued | CONVERSING
            """)
    void dlg10WhatEachFormOfEndDoes(String form, String farQueue, DialogState farState) {
        UUID dialog = open("queued");
        UUID target = targetOf(dialog);
        send(target, "unread");
        node.execute("ALTER QUEUE TQ WITH STATUS = OFF");
        node.run(tx -> tx.timer(tx.send(dialog, "unsent"), 1000));
        node.run(tx -> node.call(new Request.End(
                tx.id(),
                tx.database(),
                dialog,
                form.equals("error") ? new ErrorBody(7, "") : null,
                form.equals("cleanup"))));
        world.pass(2000);
        assertThat(node.browse("IQ")).isEmpty();
        node.execute("ALTER QUEUE TQ WITH STATUS = ON");
        assertThat(receive("TQ")).containsExactly(farQueue.split(","));
        assertThat(state(target)).isEqualTo(farState);
    }

    @Test
    void dlg11EndAfterTheFarEndSendsNothing() {
        Node far = farNode();
        UUID dialog = open("m");
        refused(8165, tx -> tx.endWithError(dialog, 0));
        far.run(tx -> tx.end(far.endpoints().get(0).handle()));
        world.history.clear();
        node.run(tx -> tx.endWithError(dialog, 7));
        assertThat(world.history).noneMatch(packet -> packet.frame() instanceof Frame.Transfer);
        assertThat(node.endpoints()).isEmpty();
    }

    @Test
    void dlg11AnErrorForADialogNeverSeenCreatesNothing() {
        node.run(tx -> tx.endWithError(tx.send(tx.dialog("I", "T"), "dropped"), 7));
        assertThat(node.endpoints()).isEmpty();
        assertThat(node.browse("TQ")).isEmpty();
    }

    @Test
    void dlg12UnsentMessagesStayWithAStatusUntilTheLocalEnd() {
        UUID dialog = open("m");
        UUID target = targetOf(dialog);
        node.execute("ALTER QUEUE TQ WITH STATUS = OFF");
        send(dialog, "unsent");
        node.run(tx -> tx.end(target));
        node.execute("ALTER QUEUE TQ WITH STATUS = ON");
        assertThat(node.endpoint(dialog).untransmitted()).isOne();
        assertThat(status(dialog)).contains("will not be sent", "ended by the far side");
        node.run(tx -> tx.end(dialog));
        assertThat(node.totals().bodies()).isZero();
    }

    @Test
    void dlg13TheErrorOfAFireAndForgetDialogIsKeptAndCounted() {
        node.run(tx -> tx.end(tx.sendTyped(tx.dialog("I", "T", "C"), "Ask", "<bad")));
        assertThat(node.endpoints()).isEmpty();
        assertThat(node.browse(BuiltIns.DEAD_LETTERS)).containsExactly("ERROR -9615", "<bad");
        assertThat(node.totals().deadLetters()).isEqualTo(2);
    }

    @Test
    void dlg14AMessageAfterTheFarCleanupEarnsAnError() {
        UUID dialog = open("m");
        UUID target = targetOf(dialog);
        node.run(tx -> tx.cleanUp(target));
        send(dialog, "later");
        assertThat(receive("IQ")).containsExactly("ERROR -8462");
        assertThat(node.browse("TQ")).isEmpty();
    }

    @Test
    void dlg15BothSidesExpireAtTheLifetime() {
        Node far = farNode();
        UUID dialog = openFor(10, "m");
        world.loses = packet -> true;
        world.pass(9999);
        assertThat(state(dialog)).isEqualTo(DialogState.CONVERSING);
        world.pass(1);
        assertThat(receive("IQ")).containsExactly("ERROR -8489");
        assertThat(far.<List<String>>get(tx -> tx.receive("TQ"))).containsExactly("ERROR -8489", "m");
        refused(8411, tx -> openFor(0));
    }

    @Test
    void dlg16AClosedTargetGoesInBoundedTimeAndAReplayStaysADuplicate() {
        Node far = farNode();
        node.run(tx -> tx.end(tx.send(tx.dialog("I", "T"), "m")));
        assertThat(node.endpoints()).isEmpty();
        World.Flying first = world.history.stream()
                .filter(packet -> packet.frame() instanceof Frame.Transfer)
                .findFirst()
                .orElseThrow();
        far.run(tx -> tx.end(tx.take(Tx.queue("TQ"), 9).get(0).dialog().handle()));
        world.pass(RETENTION_MILLIS - 1);
        assertThat(far.endpoints()).extracting(EndpointView::state).containsExactly(DialogState.CLOSED);
        world.pass(1);
        assertThat(far.endpoints()).isEmpty();

        far.restart();
        open("another");
        world.replay(first);
        world.settle();
        assertThat(far.browse("TQ")).containsExactly("another");
    }

    @Test
    void dlg17AnEarlyMessageOfAnUnknownDialogStartsItsTarget() {
        Node far = farNode();
        world.loses = packet -> packet.frame() instanceof Frame.Transfer;
        open("0");
        World.Flying sent = world.history.get(world.history.size() - 1);
        Frame.Transfer zero = (Frame.Transfer) sent.frame();
        // Parley sends nothing more before the first ack, so the early message is made here.
        Frame one = new Frame.Transfer(
                zero.to(),
                zero.fromBroker(),
                null,
                zero.terms(),
                1,
                zero.type(),
                false,
                zero.stamp(),
                0,
                0,
                0,
                0,
                0,
                0,
                null);
        world.inject(node, far, new Packet(one, 0).with(Tx.content("1"), null));
        world.settle();
        EndpointView target = far.endpoints().get(0);
        assertThat(target.state()).isEqualTo(DialogState.STARTED_INBOUND);
        refusedNow(8429, () -> far.run(tx -> tx.send(target.handle(), "m")));
        world.replay(sent);
        assertThat(far.<List<String>>get(tx -> tx.receive("TQ"))).containsExactly("0", "1");
    }
}
