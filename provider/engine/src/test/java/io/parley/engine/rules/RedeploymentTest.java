package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.protocol.catalog.Definition;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.error.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A definitions file that is applied again. */
class RedeploymentTest extends Rules {
    private static final String FILE = """
            CREATE MESSAGE TYPE M
            CREATE CONTRACT K (M SENT BY ANY)
            CREATE QUEUE Q WITH RETENTION = OFF
            CREATE SERVICE S ON QUEUE Q (K)
            CREATE ROUTE R WITH SERVICE_NAME = 'far', ADDRESS = 'TCP://one'
            """;

    private Definition.Queue queue() {
        return definitions(Kind.QUEUE, Definition.Queue.class).get(2);
    }

    private String address() {
        return definitions(Kind.ROUTE, Definition.Route.class).get(1).address();
    }

    @BeforeEach
    void deployAndAlter() {
        node.deploy(FILE);
        node.execute("ALTER QUEUE Q WITH STATUS = OFF ALTER ROUTE R WITH ADDRESS = 'TCP://operator'");
        node.restart();
    }

    @Test
    void anUnchangedDefinitionKeepsWhatAnOperatorAltered() {
        node.deploy("-- now with a comment\n" + FILE.replace("CREATE", "create"));
        assertThat(queue().enabled()).isFalse();
        assertThat(address()).isEqualTo("TCP://operator:4022");
    }

    @Test
    void onlyTheOptionsThatChangedInTheFileAreApplied() {
        node.deploy(FILE.replace("RETENTION = OFF", "RETENTION = ON").replace("//one", "//two"));
        assertThat(queue().retention()).isTrue();
        assertThat(queue().enabled()).isFalse();
        assertThat(address()).isEqualTo("TCP://two:4022");
    }

    @Test
    void aChangeThatAlterCannotMakeFailsWithTheDifferenceAndAppliesNothing() {
        String changed = FILE.replace("BY ANY", "BY INITIATOR").replace("//one", "//two");
        assertThat(refusedNow(Errors.CANNOT_REDEPLOY, () -> node.deploy(changed)))
                .contains("adds [M] SENT BY INITIATOR", "removes [M] SENT BY ANY");
        assertThat(address()).isEqualTo("TCP://operator:4022");
    }

    @Test
    void anAlterOfAnotherObjectRunsOnce() {
        String file = FILE + "ALTER QUEUE TQ WITH STATUS = OFF";
        node.deploy(file);
        refused(9617, tx -> tx.receive("TQ"));
        node.execute("ALTER QUEUE TQ WITH STATUS = ON");
        node.deploy(file);
        assertThat(receive("TQ")).isEmpty();
    }
}
