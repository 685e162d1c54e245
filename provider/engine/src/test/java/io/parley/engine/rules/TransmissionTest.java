package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.World;
import io.parley.protocol.DialogState;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.Errors;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Packet;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransmissionTest extends Networks {
    private static final String LARGE = "0123456789".repeat(600_000);
    private final Node far = farNode();

    @Test
    void xmt1OnlyWhatCannotBeDeliveredAtOnceWaits() {
        node.execute("DROP ROUTE Far");
        UUID dialog = open("1");
        assertThat(node.endpoint(dialog).untransmitted()).isZero();
        node.execute("ALTER QUEUE TQ WITH STATUS = OFF");
        send(dialog, "2", "3");
        assertThat(node.endpoint(dialog).untransmitted()).isEqualTo(2);
        node.execute("ALTER QUEUE TQ WITH STATUS = ON");
        assertThat(receive("TQ")).containsExactly("1", "2", "3");
        assertThat(world.dials).isEmpty();
    }

    @Test
    void xmt2And10ASendSucceedsAndItsStatusSaysWhyItWaits() {
        far.crash();
        UUID dialog = open("m");
        assertThat(status(dialog)).contains("TCP://b:4022", "refused");
        far.boot();
        far.execute("ALTER QUEUE TQ WITH STATUS = OFF");
        world.pass(1000);
        assertThat(status(dialog)).contains("Queue 'TQ' is disabled", "Next try");
        far.execute("ALTER QUEUE TQ WITH STATUS = ON");
        assertThat(status(dialog)).isEmpty();
    }

    @Test
    void xmt3AMessageIsAcknowledgedOnlyOnceItIsDurable() {
        UUID dialog = open("1");
        loseTransfers();
        send(dialog, "2");
        int acknowledgements = world.sent(Frame.Ack.class).size();
        world.replay(world.history.get(world.history.size() - 1));
        assertThat(world.sent(Frame.Ack.class)).hasSize(acknowledgements);
        far.restart();
        assertThat(far.browse("TQ")).containsExactly("1");

        loseNothing();
        world.pass(1000);
        assertThat(node.endpoint(dialog).untransmitted()).isZero();
        assertThat(far.browse("TQ")).containsExactly("1", "2");
    }

    @Test
    void xmt4OneAcknowledgementCoversManyAndRidesOnAReply() {
        UUID dialog = open("0");
        world.loses = packet -> packet.frame() instanceof Frame.Ack ack && ack.next() != 4;
        send(dialog, "1", "2", "3", "4");
        assertThat(node.endpoint(dialog).untransmitted()).isOne();
        far.run(tx -> tx.send(onlyHandle(far), "reply"));
        assertThat(node.endpoint(dialog).untransmitted()).isZero();
    }

    @Test
    void xmt5RetriesComeLaterEachTime() {
        List<Long> seconds = new ArrayList<>();
        world.loses = packet -> seconds.add((world.nowMillis - World.START_MILLIS) / 1000);
        open("m");
        world.pass(200_000);
        assertThat(seconds).containsExactly(0L, 4L, 12L, 28L, 60L, 124L, 188L);
    }

    @Test
    void xmt6ADuplicateIsAcknowledgedAgainAndDropped() {
        open("m");
        world.replay(world.sent(Frame.Transfer.class).get(0));
        world.settle();
        assertThat(world.sent(Frame.Ack.class)).hasSize(2);
        assertThat(drain(far, "TQ")).containsExactly("m");
    }

    @Test
    void xmt7ALargeMessageHoldsUpNoOtherDialog() {
        node.run(tx -> {
            tx.send(tx.dialog("I", "T"), LARGE, "behind");
            tx.send(tx.dialog("I", "T"), "small");
        });

        assertThat(transfers())
                .hasSize(25)
                .allMatch(transfer -> transfer.fragments() == 0 || transfer.fragments() == 23);
        assertThat(transfers().get(1).fragments()).isZero();
        assertThat(drain(far, "TQ").equals(List.of("small", LARGE, "behind"))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void xmt7FragmentsGoOnAfterACutAndStartAgainAfterARestart(boolean restart) {
        world.loses = packet -> packet.frame() instanceof Frame.Transfer transfer && transfer.fragment() >= 10;
        open(LARGE);
        assertThat(transfers()).as("within the window").hasSize(18);
        loseNothing();
        if (restart) {
            far.restart();
        } else {
            world.cutAll();
        }
        world.pass(10_000);

        assertThat(transfers().stream().filter(transfer -> transfer.fragment() == 5))
                .hasSize(restart ? 2 : 1);
        assertThat(drain(far, "TQ").equals(List.of(LARGE))).isTrue();
        assertThat(List.of(node.totals().bodies(), far.totals().bodies())).containsOnly(0);
    }

    @Test
    void xmt7ALargeMessageIsValidatedWhole() {
        openTyped("C", "Ask", "<a>" + LARGE + "</a>");
        openTyped("C", "Ask", "<a>" + LARGE);
        assertThat(far.rows("TQ")).hasSize(1);
        assertThat(receive("IQ")).containsExactly("ERROR -9615");
    }

    @Test
    void xmt9AConnectionOpensAtTheFirstSendIsSharedAndClosesWhenIdle() {
        UUID first = node.get(tx -> tx.dialog("I", "T"));
        assertThat(world.dials).isEmpty();
        send(first, "1");
        UUID second = open("2");
        assertThat(world.dials).hasSize(1);

        node.run(tx -> List.of(first, second).forEach(tx::cleanUp));
        world.pass(89_000);
        assertThat(world.connectionCount()).isOne();
        world.pass(2000);
        assertThat(world.connectionCount()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -8408 | ALTER SERVICE T (DROP CONTRACT C)
            -8425 | ALTER SERVICE T (DROP CONTRACT C) DROP CONTRACT C
            -8498 | ALTER SERVICE T (DROP CONTRACT C) DROP CONTRACT C CREATE CONTRACT C (Ping SENT BY ANY) ALTER SERVICE T (ADD CONTRACT C)
            -8430 | ALTER MESSAGE TYPE Ask VALIDATION = EMPTY
            -8494 | CREATE ENDPOINT e STATE = STARTED AS TCP (LISTENER_PORT = 4022) FOR SERVICE_BROKER
            """)
    void xmt11WhatTheReceiverRejectsComesBackAsAnError(int code, String difference) {
        far.execute(difference);
        UUID dialog = openTyped("C", "Ask", "<a/>");
        assertThat(receive("IQ")).containsExactly("ERROR " + code);
        assertThat(state(dialog)).isEqualTo(DialogState.ERROR);
        assertThat(far.endpoints()).isEmpty();
    }

    @Test
    void xmt11AMissingServiceIsFatalOnlyIfTheDialogNamesTheBroker() {
        far.execute("DROP SERVICE T");
        UUID waiting = open("m");
        openTo("T", brokerOf(far), "m");
        assertThat(receive("IQ")).containsExactly("ERROR -8490");
        assertThat(state(waiting)).isEqualTo(DialogState.CONVERSING);
    }

    @Test
    void aDialogSendsAWindowAheadAndNoMore() {
        UUID dialog = open("first");
        loseTransfers();
        send(dialog, numbered(1000));
        assertThat(transfers()).hasSize(1 + 256);
    }

    @Test
    void tse1OnlyLocalDeliveryWorksWhileTheEndpointIsStopped() {
        node.execute(ENDPOINT + "CREATE SERVICE Near ON QUEUE TQ ([DEFAULT]) ALTER ENDPOINT e STATE = STOPPED");
        refused(Errors.NAME_TAKEN, ENDPOINT.replace(" e ", " second "));
        openTo("Near", null, "local");
        assertThat(status(open("far"))).contains("ALTER ENDPOINT [e] STATE = STARTED");
        assertThat(receive("TQ")).containsExactly("local");

        node.execute("ALTER ENDPOINT e STATE = STARTED");
        assertThat(drain(far, "TQ")).containsExactly("far");
    }

    @Test
    void tse4ClearTextAndRc4AreAcceptedWithANoticeAndNtlmIsRefused() {
        node.execute(ENDPOINT + "(ENCRYPTION = DISABLED)");
        node.execute("ALTER ENDPOINT e FOR SERVICE_BROKER (ENCRYPTION = REQUIRED ALGORITHM RC4)");
        assertThat(node.warnings)
                .filteredOn(text -> text.contains("every link uses TLS"))
                .hasSize(2);
        refused(Errors.UNSUPPORTED, "ALTER ENDPOINT e FOR SERVICE_BROKER (AUTHENTICATION = WINDOWS NTLM)");
    }

    @Test
    void tse5ALinkGrantsNothingOnServices() {
        far.execute(ENDPOINT + "CREATE LOGIN a FROM WINDOWS GRANT CONNECT ON ENDPOINT::e TO a");
        open("refused");
        assertThat(receive("IQ")).containsExactly("ERROR -8494");
        far.execute("GRANT SEND ON SERVICE::T TO a");
        open("allowed");
        assertThat(drain(far, "TQ")).containsExactly("allowed");
    }

    @Test
    void anotherPeerCannotAcknowledgeAnswerOrEndADialog() {
        Node other = node("other");
        other.execute(route("A", "SERVICE_NAME = 'A', KEEP_CONNECTED = ON", "a")
                + route("B", "SERVICE_NAME = 'B', KEEP_CONNECTED = ON", "b"));
        UUID dialog = open("1");
        loseTransfers();
        send(dialog, "2");
        Frame.Transfer seen = transfers().get(1);
        assertThat(seen.to().conversation())
                .as("the id in frames is not the one that is shown")
                .isNotEqualTo(node.endpoint(dialog).conversation());

        for (Frame.Addressee to : List.of(seen.to(), seen.to().far())) {
            for (Frame frame : List.of(
                    new Frame.Ack(to, brokerOf(far), 2),
                    new Frame.Failure(to, new ErrorBody(1, "no"), 2),
                    new Frame.Transfer(
                            to,
                            brokerOf(far),
                            null,
                            seen.terms(),
                            to.initiator() ? 0 : 1,
                            BuiltIns.END_DIALOG,
                            true,
                            1,
                            2,
                            0,
                            0,
                            0,
                            0,
                            0,
                            null))) {
                world.inject(other, to.initiator() ? node : far, new Packet(frame, 0));
            }
        }
        world.settle();

        assertThat(node.endpoint(dialog).untransmitted()).isOne();
        assertThat(List.of(state(dialog), far.endpoints().get(0).state())).containsOnly(DialogState.CONVERSING);
        assertThat(List.of(receive("IQ"), drain(far, "TQ"))).containsExactly(List.of(), List.of("1"));
    }

    @Test
    void xmt5ASlowLinkIsNotFilledWithCopies() {
        UUID dialog = open("first");
        loseTransfers();
        send(dialog, "x".repeat(3 << 20));
        int sent = transfers().size();
        world.pass(200_000);
        assertThat(transfers()).hasSize(sent);

        world.pass(70_000);
        assertThat(transfers()).hasSize(sent + 1);
    }

    @Test
    void rte6AnOldRefusalDoesNotFreeADialogThatWasTakenSince() {
        far.execute("ALTER QUEUE TQ WITH STATUS = OFF");
        open("once");
        World.Flying refusal = world.sent(Frame.Refusal.class).get(0);
        world.loses = packet -> packet.frame() instanceof Frame.Ack;
        far.execute("ALTER QUEUE TQ WITH STATUS = ON");
        world.replay(refusal);
        Node other = node("other");
        node.execute("ALTER ROUTE Far WITH ADDRESS = 'TCP://other'");
        world.pass(10_000);

        assertThat(drain(far, "TQ")).containsExactly("once");
        assertThat(drain(other, "TQ")).isEmpty();
    }
}
