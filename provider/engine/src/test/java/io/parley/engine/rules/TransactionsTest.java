package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Delivery;
import io.parley.protocol.EndpointView;
import io.parley.protocol.error.Errors;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TransactionsTest extends Rules {
    @Test
    void txn1DefinitionsJoinTheTransactionExceptThoseOfDatabases() {
        Tx tx = node.begin();
        tx.execute("CREATE QUEUE Q CREATE SERVICE S ON QUEUE Q ([DEFAULT])");
        tx.send(tx.dialog("S", "S"), "m");
        refused(208, other -> other.receive("Q"));
        refusedNow(226, () -> tx.execute("ALTER DATABASE parley SET DISABLE_BROKER"));
        tx.commit();
        assertThat(node.browse("Q")).containsExactly("m");

        Tx undone = node.begin();
        undone.execute("DROP SERVICE S DROP QUEUE Q");
        undone.rollback();
        assertThat(receive("Q")).containsExactly("m");
    }

    @Test
    void txn2ASendIsSeenOnlyAfterItsCommitEvenByItself() {
        Tx tx = node.begin();
        tx.send(tx.dialog("I", "T"), "m");
        assertThat(tx.receive("TQ")).isEmpty();
        assertThat(node.endpoints()).isEmpty();
        tx.commit();
        assertThat(receive("TQ")).containsExactly("m");
    }

    @Test
    void txn3RollbackUndoesEverything() {
        UUID a = targetOf(open("a1", "a2"));
        UUID b = targetOf(open("b1"));
        List<EndpointView> endpoints = node.endpoints();
        List<Long> orders = node.rows("TQ").stream().map(Delivery::queuingOrder).toList();
        Tx tx = node.begin();
        tx.receive("TQ");
        tx.move(b, groupOf(a));
        tx.timer(b, 1);
        tx.end(tx.send(a, "reply"));
        tx.send(tx.dialog("I", "T"), "new");
        tx.rollback();
        world.pass(1000);
        assertThat(node.endpoints()).isEqualTo(endpoints);
        assertThat(node.rows("TQ")).extracting(Delivery::queuingOrder).isEqualTo(orders);
        assertThat(receive("TQ")).containsExactly("a1", "a2");
        assertThat(node.browse("IQ")).isEmpty();
    }

    @Test
    void txn4ASavepointUndoesLaterWorkAndKeepsTheLocks() {
        UUID dialog = open();
        open("m");
        Tx tx = node.begin();
        tx.save("here");
        tx.send(dialog, "kept");
        tx.save("here");
        tx.send(dialog, "undone");
        tx.receive("TQ");
        tx.rollbackTo("here");
        assertThat(receive("TQ")).isEmpty();
        assertThat(refusedNow(6401, () -> tx.rollbackTo("Here"))).contains("Did you mean 'here'?");
        tx.commit();
        assertThat(node.browse("TQ")).containsExactly("m", "kept");
        refusedNow(627, () -> node.beginXa("x").save("here"));
    }

    @Test
    void txn5WhatCommittedSurvivesACrash() {
        Node far = farNode();
        far.crash();
        UUID dialog = open("committed");
        node.begin().send(dialog, "open");
        node.restart();
        far.boot();
        world.pass(1000);
        far.restart();
        assertThat(far.browse("TQ")).containsExactly("committed");
    }

    @Test
    void sendsKeepTheOrderOfTheirPreparesWhateverTheSecondPhasesDo() {
        List<Tx> prepared = Stream.of("first", "undone", "third")
                .map(text -> {
                    Tx tx = node.beginXa(text);
                    tx.sendKeyed(Tx.spec("I", "T"), "key", text);
                    return tx.prepare();
                })
                .toList();
        prepared.get(2).commit();
        prepared.get(1).rollback();
        node.restart();
        assertThat(node.browse("TQ")).isEmpty();
        prepared.get(0).commit();
        assertThat(node.rows("TQ"))
                .extracting(node::label, Delivery::sequence)
                .containsExactly(tuple("first", 0L), tuple("third", 1L));
    }

    @Test
    void aFullDiskRefusesSendsAndLetsReceivesGoOn() {
        UUID dialog = open("m");
        node.diskFull = true;
        refused(Errors.DISK_FULL, tx -> tx.send(dialog, "more"));
        assertThat(receive("TQ")).containsExactly("m");
    }
}
