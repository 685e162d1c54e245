package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.engine.host.Caller;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one login or operator has done stays so, whatever another does. */
class LoginsApartTest extends Rules {
    private static final DialogSpec SHOP = Tx.spec(BuiltIns.CLIENT_SERVICE, "T");
    private static final String FILE =
            "CREATE LOGIN revoked WITH PASSWORD = 'x1' CREATE LOGIN dropped WITH PASSWORD = 'x2' CREATE LOGIN denied WITH PASSWORD = 'x3' CREATE QUEUE P CREATE QUEUE Gone GRANT SEND ON P TO revoked, dropped, denied GRANT SEND ON Gone TO denied ";

    private <T> T as(String login, Function<Tx, T> work) {
        node.caller = node.login(1, login);
        try {
            return node.get(work);
        } finally {
            node.caller = Caller.LOCAL;
        }
    }

    private boolean maySend(String login) {
        return !node.call(new Request.FindLogin(login)).isEmpty()
                && catchThrowable(() -> as(login, tx -> {
                            tx.sendPlain("P", null, "m");
                            return true;
                        }))
                        == null;
    }

    @Test
    void anUnchangedFileUndoesNothingAndAChangedOneTakesEffect() {
        node.deploy(FILE);
        assertThat(List.of("revoked", "dropped", "denied")).allMatch(this::maySend);
        node.execute("REVOKE SEND ON P FROM revoked DROP LOGIN dropped DENY SEND ON P TO denied DROP QUEUE Gone");
        node.checkpoint();
        node.restart();
        node.deploy(FILE + "CREATE QUEUE More");
        assertThat(List.of("revoked", "dropped", "denied")).noneMatch(this::maySend);
        refused(208, tx -> tx.receive("Gone"));

        node.deploy(FILE.replace("x2", "new") + "REVOKE SEND ON P FROM revoked");
        assertThat(List.of("revoked", "dropped", "denied"))
                .filteredOn(this::maySend)
                .containsExactly("dropped");
        node.deploy(FILE.replace("x2", "new"));
        assertThat(maySend("revoked")).isTrue();
    }

    @Test
    void dse9RepliesBelongToTheLoginThatAsked() {
        node.execute(
                "CREATE LOGIN alice WITH PASSWORD = 'x1' CREATE LOGIN bob WITH PASSWORD = 'x2' GRANT SEND, RECEIVE TO alice, bob");
        UUID alices = as("alice", tx -> tx.sendKeyed(SHOP, "k", "a1"));
        UUID bobs = as("bob", tx -> tx.sendKeyed(SHOP, "k", "b1"));
        as("alice", tx -> tx.sendKeyed(SHOP, "k", "a2"));
        assertThat(receive("TQ")).containsExactly("a1", "b1", "a2");
        send(targetOf(alices), "secret");
        node.restart();
        assertThat(this.<List<String>>as("bob", tx -> tx.receive(dialogIn(BuiltIns.CLIENT_QUEUE, bobs), 9)))
                .isEmpty();
        assertThat(this.<List<String>>as("bob", tx -> tx.receive(BuiltIns.CLIENT_QUEUE)))
                .isEmpty();
        refusedNow(229, () -> as("bob", tx -> tx.receive(dialogIn(BuiltIns.CLIENT_QUEUE, alices), 9)));
        refusedNow(229, () -> as("bob", tx -> node.browse(BuiltIns.CLIENT_QUEUE)));
        assertThat(this.<List<String>>as("alice", tx -> tx.receive(BuiltIns.CLIENT_QUEUE)))
                .containsExactly("secret");
    }

    @ParameterizedTest(name = "DSE-9: across a link, {0}")
    @ValueSource(booleans = {true, false})
    void aKeyKeepsItsOrderAcrossLoginsAfterAWait(boolean linked) {
        Node target = linked ? farNode() : node;
        target.execute("ALTER QUEUE TQ WITH STATUS = OFF GRANT SEND ON SERVICE::T TO public");
        node.execute(
                "CREATE LOGIN alice WITH PASSWORD = 'x1' CREATE LOGIN bob WITH PASSWORD = 'x2' GRANT SEND TO alice, bob");
        List<String> sent = List.of("alice 1", "alice 2", "bob 3", "alice 4", "bob 5", "bob 6", "alice 7");
        sent.forEach(text -> as(text.split(" ", -1)[0], tx -> tx.sendKeyed(SHOP, "k", text)));
        target.execute("ALTER QUEUE TQ WITH STATUS = ON");
        world.pass(120_000);
        assertThat(target.<List<String>>get(tx -> tx.receive("TQ"))).isEqualTo(sent);
    }

    @Test
    void anotherLetterCaseInTheFileIsNoChange() {
        node.deploy(FILE);
        node.execute("DENY SEND ON P TO denied");
        node.deploy(FILE.replace("ON P TO revoked, dropped, denied", "ON p TO revoked, dropped, DENIED"));
        assertThat(maySend("denied")).isFalse();
    }

    @Test
    void aFilesDenyGuardsAQueueThatAnOperatorMadeAgain() {
        String file = "CREATE LOGIN a WITH PASSWORD = 'x1' CREATE QUEUE P GRANT SEND TO a DENY SEND ON P TO a";
        node.deploy(file);
        node.execute("DROP QUEUE P CREATE QUEUE P");
        node.deploy(file);
        assertThat(maySend("a")).isFalse();
        node.execute("REVOKE SEND ON P FROM a");
        node.deploy(file);
        assertThat(maySend("a")).isTrue();
    }
}
