package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Answer;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Request;
import io.parley.protocol.error.Errors;
import io.parley.protocol.error.Limits;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupsTest extends Rules {
    private final UUID chosen = new UUID(7, 7);

    @Test
    void grp1AGroupAndItsStateLastWhileItHasAnEndpoint() {
        UUID first = open();
        UUID group = groupOf(first);
        UUID second = node.get(tx -> tx.dialog(Tx.spec("I", "T"), first, null));
        node.run(tx -> tx.setState(group, "kept"));
        node.run(tx -> tx.end(first));
        assertThat(node.<String>get(tx -> tx.state(group))).isEqualTo("kept");
        node.run(tx -> tx.end(second));
        refused(8436, tx -> tx.state(group));
        assertThat(node.totals()).isEqualTo(new Request.Totals(0, 0, 0, 0, 0));
    }

    @Test
    void grp2ARelatedDialogJoinsOrCreatesAGroupOfItsOwnService() {
        UUID first = node.get(tx -> tx.dialog(Tx.spec("I", "T"), null, chosen));
        UUID second = node.get(tx -> tx.dialog(Tx.spec("I", "T"), first, null));
        assertThat(List.of(groupOf(first), groupOf(second))).containsOnly(chosen);
        assertThat(groupOf(open())).isNotEqualTo(chosen);
        refused(8426, tx -> tx.dialog(Tx.spec("I", "T"), new UUID(1, 1), null));
        refused(9610, tx -> tx.dialog(Tx.spec("T", "T"), null, chosen));
    }

    @ParameterizedTest
    @ValueSource(strings = {"begin", "send", "receive", "get", "timer", "end", "move from", "move to"})
    void grp3EachStatementLocksItsGroupUntilTheTransactionEnds(String statement) {
        UUID dialog = open("m");
        UUID group = groupOf(dialog);
        UUID outside = open();
        send(targetOf(dialog), "reply");
        Tx holder = node.begin();
        switch (statement) {
            case "begin" -> holder.dialog(Tx.spec("I", "T"), dialog, null);
            case "send" -> holder.send(dialog, "m");
            case "receive" -> holder.receive("IQ");
            case "get" -> holder.getGroup("IQ");
            case "timer" -> holder.timer(dialog, 1000);
            case "end" -> holder.end(dialog);
            case "move from" -> holder.move(dialog, chosen);
            default -> holder.move(outside, group);
        }
        Answer<?> other = node.start(node.begin().sending(dialog, "m"));
        assertThat(other.isDone()).isFalse();
        holder.rollback();
        assertThat(other.get()).isNotNull();
    }

    @Test
    void grp4ALockStopsNeitherArrivalsNorTheFarSide() {
        UUID dialog = open("one");
        Tx holder = node.begin();
        holder.receive("TQ");
        send(dialog, "two");
        assertThat(holder.receive("TQ")).containsExactly("two");
    }

    @Test
    void grp5ReceiveSkipsHeldGroupsAndADeadlockAbortsOneTransaction() {
        UUID a = targetOf(open("a1", "a2"));
        UUID b = targetOf(open("b1"));
        Tx first = node.begin();
        Tx second = node.begin();
        assertThat(first.receive(Tx.queue("TQ"), 1)).containsExactly("a1");
        assertThat(second.receive("TQ")).containsExactly("b1");

        Answer<Request.Received> waiting = node.start(first.receiving(dialogIn("TQ", b), 1, 0));
        assertThat(waiting.isDone()).isFalse();
        refusedNow(1205, () -> second.send(a, "m"));
        assertThat(labels(waiting)).containsExactly("b1");
        refusedNow(Errors.ROLLED_BACK, second::commit);
    }

    @Test
    void grp6GetLocksTheNextGroupAndConsumesNothing() {
        UUID group = groupOf(targetOf(open("m")));
        Tx holder = node.begin();
        assertThat(holder.getGroup("TQ")).isEqualTo(group);
        assertThat(node.begin().getGroup("TQ")).isNull();
        holder.commit();
        assertThat(receive("TQ")).containsExactly("m");
    }

    @Test
    void grp7MoveTakesAnEndpointAndItsMessagesToAGroupOfItsService() {
        UUID dialog = open("a");
        UUID a = targetOf(dialog);
        UUID b = targetOf(open("b"));
        UUID emptied = groupOf(a);
        refused(8439, tx -> tx.move(a, groupOf(dialog)));
        node.run(tx -> tx.move(a, chosen));
        node.run(tx -> tx.move(b, chosen));
        refused(8436, tx -> tx.state(emptied));
        assertThat(receive("TQ")).containsExactly("a", "b");
        node.run(tx -> tx.end(a));
        refused(8438, tx -> tx.move(a, emptied));
    }

    @Test
    void groupStateCommitsWithTheReceive() {
        UUID group = groupOf(targetOf(open("one", "two")));
        node.run(tx -> tx.setState(group, tx.receive(Tx.queue("TQ"), 1).get(0)));
        Tx undone = node.begin();
        undone.setState(group, undone.receive("TQ").get(0));
        assertThat(undone.state(group)).isEqualTo("two");
        node.checkpoint();
        node.restart();
        assertThat(node.<String>get(tx -> tx.state(group))).isEqualTo("one");
        assertThat(node.browse("TQ")).containsExactly("two");
        assertThat(refused(Errors.LIMIT, tx -> tx.setState(group, "x".repeat(Limits.GROUP_STATE_BYTES + 1))))
                .contains("262144");
    }
}
