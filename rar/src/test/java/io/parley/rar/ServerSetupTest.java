package io.parley.rar;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ServerSetupTest {
    private static final String DEFINITION =
            "<connection-definition class-name=\"io.parley.rar.ParleyManagedConnectionFactory\"";
    private static final String RECOVERED =
            DEFINITION + "><recovery><recover-credential user-name=\"(adapter)\"/></recovery></connection-definition>";
    private static final String POOL =
            "<connector-connection-pool resource-adapter-name=\"%s\" connection-definition-name=\"jakarta.jms.ConnectionFactory\"/>";
    private static final String ON = "<config name=\"%s\"><transaction-service automatic-recovery=\"true\"/></config>";

    @Test
    void aNodeIdentifierThatOnlyTheFileGivesIsShared() {
        assertThat(ServerSetup.hasDefaultNodeId("<core-environment node-identifier=\"${jboss.tx.node.id:1}\"/>"))
                .isTrue();
        assertThat(ServerSetup.hasDefaultNodeId("<core-environment node-identifier=\"${jboss.tx.node.id:5c1f}\"/>"))
                .isTrue();
        assertThat(ServerSetup.hasDefaultNodeId("<core-environment node-identifier=\"${env.POD}\"/>"))
                .isFalse();
    }

    @Test
    void wildFlyNeedsARecoveryLogin() {
        assertThat(ServerSetup.ofWildFly(RECOVERED)).isEmpty();
        assertThat(ServerSetup.ofWildFly(DEFINITION + "/>" + RECOVERED.replace("io.parley", "other")))
                .singleElement()
                .asString()
                .contains("recovery-username");
    }

    @Test
    void payaraNeedsAutomaticRecoveryAndAPool() {
        assertThat(ServerSetup.ofPayara(POOL.formatted("parley") + ON.formatted("server-config")))
                .isEmpty();
        assertThat(ServerSetup.ofPayara(POOL.formatted("jmsra") + ON.formatted("default-config")))
                .hasSize(2);
    }
}
