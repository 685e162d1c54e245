package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import org.junit.jupiter.api.Test;

class NamesTest extends Rules {
    @Test
    void nam1ServiceContractAndTypeNamesCompareExactly() {
        node.execute(
                "CREATE SERVICE t ON QUEUE IQ ([DEFAULT]) CREATE MESSAGE TYPE ask CREATE MESSAGE TYPE [\u00e9] CREATE MESSAGE TYPE [e\u0301]");
        node.run(tx -> tx.send(tx.dialog("I", "t"), "lower"));
        assertThat(node.browse("IQ")).containsExactly("lower");
        assertThat(node.browse("TQ")).isEmpty();
        assertThat(refused(8425, tx -> tx.dialog("I", "T", "c"))).endsWith("Did you mean 'C'?");
    }

    @Test
    void nam2QueueRouteAndPriorityNamesIgnoreCase() {
        open("m");
        assertThat(receive("tq")).containsExactly("m");
        refused(2714, "CREATE QUEUE tQ");
        refused(2714, "CREATE ROUTE AUTOCREATEDLOCAL WITH ADDRESS = 'LOCAL'");
        node.execute("CREATE BROKER PRIORITY High FOR CONVERSATION DROP BROKER PRIORITY HIGH");
        assertThat(definitions(Kind.PRIORITY, Definition.class)).isEmpty();
    }

    @Test
    void nam3NamesHaveLimitsAndAreUniquePerKindAndDatabase() {
        node.execute(
                "CREATE QUEUE " + "q".repeat(128) + " CREATE QUEUE T CREATE DATABASE other USE other CREATE QUEUE TQ");
        refused(103, "CREATE QUEUE " + "q".repeat(129));
        refused(2714, "CREATE SERVICE T ON QUEUE TQ");
        node.run(tx -> tx.dialog("I", "s".repeat(256)));
        refused(8412, tx -> tx.dialog("I", "s".repeat(257)));
    }

    @Test
    void nam4OnlyQueuesAndCollectionsHaveASchema() {
        node.execute("CREATE QUEUE sales.TQ CREATE SERVICE #sales ON QUEUE sales.TQ ([DEFAULT])");
        node.run(tx -> tx.send(tx.dialog("I", "#sales"), "m"));
        assertThat(node.browse("sales.TQ")).containsExactly("m");
        assertThat(node.browse("dbo.TQ")).isEmpty();
        refused(102, "CREATE QUEUE #temporary");
        refused(102, "CREATE SERVICE sales.S ON QUEUE TQ");
    }

    @Test
    void nam5OnlyTheRouteOfTheBuiltInObjectsCanChange() {
        refused(9663, "ALTER MESSAGE TYPE [DEFAULT] VALIDATION = EMPTY");
        refused(9663, "DROP CONTRACT [DEFAULT]");
        refused(9663, "DROP QUEUE ServiceBrokerQueue");
        node.execute("DROP ROUTE AutoCreatedLocal");
        assertThat(status(open("m"))).contains("No route");
    }

    @Test
    void aNearMissIsSuggested() {
        node.execute("CREATE SERVICE Billing ON QUEUE TQ ([DEFAULT])");
        assertThat(refused(8423, tx -> tx.dialog("Biling", "T"))).endsWith("Did you mean 'Billing'?");
        assertThat(refused(8428, tx -> tx.sendTyped(tx.dialog("I", "T", "C"), "Aks", "")))
                .endsWith("Did you mean 'Ask'?");
        assertThat(refused(208, tx -> tx.receive("TQQ"))).endsWith("Did you mean 'TQ'?");
        assertThat(refused(8423, tx -> tx.dialog("Warehouse", "T")))
                .contains("CREATE SERVICE")
                .doesNotContain("Did you mean");
        assertThat(status(node.get(tx -> tx.send(tx.dialog("I", "billing"), "m"))))
                .contains("Did you mean 'Billing'?");
    }
}
