package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.simulation.Tx;
import io.parley.protocol.DialogState;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.catalog.Statement;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerIdentityTest extends Rules {
    @BeforeEach
    void addADatabase() {
        node.execute("CREATE DATABASE other USE other CREATE QUEUE Q CREATE SERVICE Far ON QUEUE Q ([DEFAULT])");
    }

    private Definition.Database other() {
        return definitions(Kind.DATABASE, Definition.Database.class).get(3);
    }

    private UUID toFar(UUID broker, String text) {
        return node.get(
                tx -> tx.send(tx.dialog(new DialogSpec("I", "Far", broker, "DEFAULT", 600, false), null, null), text));
    }

    private List<String> farReceives() {
        Tx tx = node.begin("other");
        List<String> got = tx.receive("Q");
        tx.commit();
        return got;
    }

    @Test
    void bid1ADatabaseStartsEnabledAndKeepsItsId() {
        Definition.Database created = other();
        node.checkpoint();
        node.restart();
        assertThat(other()).isEqualTo(created);
        assertThat(node.endpoint(toFar(null, "m")).farBroker()).isEqualTo(created.broker());
        assertThat(farReceives()).containsExactly("m");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parley", "other"})
    void bid2MessagesWaitWhileEitherBrokerIsDisabled(String database) {
        UUID id = other().broker();
        node.execute("ALTER DATABASE " + database + " SET DISABLE_BROKER");
        assertThat(status(toFar(null, "m"))).contains("database '" + database + "' is disabled");
        assertThat(farReceives()).isEmpty();
        node.execute("ALTER DATABASE " + database + " SET ENABLE_BROKER");
        assertThat(farReceives()).containsExactly("m");
        assertThat(other().broker()).isEqualTo(id);
    }

    @Test
    void bid3ANewBrokerForgetsItsDialogsAndTellsNobody() {
        UUID old = other().broker();
        UUID dialog = toFar(old, "m");
        node.execute("ALTER DATABASE other SET NEW_BROKER");
        assertThat(other().broker()).isNotEqualTo(old);
        assertThat(node.endpoints("other")).isEmpty();
        assertThat(farReceives()).isEmpty();
        assertThat(state(dialog)).isEqualTo(DialogState.CONVERSING);
        assertThat(status(toFar(old, "stale"))).contains("No database of this instance has broker id " + old);
    }

    @Test
    void bid4ErroringABrokersDialogsTellsBothSides() {
        UUID id = other().broker();
        toFar(null, "m");
        node.execute("ALTER DATABASE other SET DISABLE_BROKER");
        node.execute("ALTER DATABASE other SET ERROR_BROKER_CONVERSATIONS");
        assertThat(other())
                .extracting(Definition.Database::broker, Definition.Database::enabled)
                .containsExactly(id, true);
        assertThat(farReceives()).containsExactly("ERROR -9719", "m");
        assertThat(receive("IQ")).containsExactly("ERROR -9720");
    }

    @Test
    void bid5NoTwoDatabasesShareAnIdEvenUnderOneName() {
        UUID dropped = other().broker();
        node.execute("DROP DATABASE other");
        addADatabase();
        assertThat(definitions(Kind.DATABASE, Definition.Database.class))
                .extracting(Definition.Database::broker)
                .hasSize(4)
                .doesNotHaveDuplicates()
                .doesNotContain(dropped);
    }

    @Test
    void aQueueCreatedWhileItsDatabaseIsBeingDroppedGoesToo() {
        Tx drop = node.begin();
        node.call(new Request.Define(drop.id(), "parley", new Statement.Drop(Kind.DATABASE, "other"), true));
        Tx late = node.begin("other");
        late.sendPlain("Late", null, "m");
        late.commit();
        drop.commit();
        node.execute("CREATE DATABASE other");
        assertThat(node.call(new Request.ListDefinitions(0, "other", Kind.QUEUE)))
                .isEmpty();
    }
}
