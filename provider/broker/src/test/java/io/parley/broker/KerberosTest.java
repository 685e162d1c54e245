package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.testkit.Loopback;
import io.parley.testkit.TlsRelay;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** AUTHENTICATION = WINDOWS against a real KDC. */
@Tag("slow")
class KerberosTest extends TwoSites {
    @TempDir
    static Path realm;

    private static SimpleKdcServer kdc;

    @BeforeAll
    static void startTheKdc() throws KrbException, IOException {
        kdc = new SimpleKdcServer();
        kdc.setWorkDir(realm.toFile());
        kdc.setKdcRealm("SHOP.TEST");
        kdc.setKdcHost("127.0.0.1");
        kdc.setKdcTcpPort(Loopback.freePort());
        kdc.setAllowUdp(false);
        kdc.init();
        kdc.start();
        kdc.createAndExportPrincipals(realm.resolve("a.keytab").toFile(), "buyer");
        kdc.createAndExportPrincipals(realm.resolve("b.keytab").toFile(), "parley/127.0.0.1");
    }

    @AfterAll
    static void stopTheKdc() throws KrbException {
        kdc.stop();
    }

    @Override
    String optionsOf(String name) {
        return "?keytab=" + realm.resolve(name + ".keytab") + "&principal="
                + (name.equals("a") ? "buyer" : "parley/127.0.0.1") + "@SHOP.TEST";
    }

    private static void admit(Site site, String login) {
        site.execute("CREATE LOGIN [" + login + "] FROM WINDOWS GRANT CONNECT ON ENDPOINT::link TO [" + login + "]");
    }

    @Test
    void tse2BothSidesProveTheirPrincipalsAndNeedLogins() {
        a.listen("WINDOWS");
        b.listen("WINDOWS KERBEROS");
        admit(a, "parley/127.0.0.1@SHOP.TEST");
        a.order("ticketed");
        a.awaitStatus("no login for this instance's Kerberos principal");

        admit(b, "SHOP\\buyer");
        assertThat(b.orders(1)).containsExactly("ticketed");
    }

    @Test
    void tse2TheAcceptingSidesOrderDecidesAndNothingInCommonFails() {
        connect();
        b.execute("ALTER ENDPOINT link FOR SERVICE_BROKER (AUTHENTICATION = WINDOWS)");
        a.order("waiting");
        a.awaitStatus("no method of authentication in common");

        a.execute("ALTER ENDPOINT link FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE own WINDOWS)");
        b.execute("ALTER ENDPOINT link FOR SERVICE_BROKER (AUTHENTICATION = WINDOWS CERTIFICATE own)");
        a.awaitStatus("Kerberos principal has no login here");

        b.execute("ALTER ENDPOINT link FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE own WINDOWS)");
        assertThat(b.orders(1)).containsExactly("waiting");
    }

    @Test
    void aProxyThatEndsTheTlsChannelCannotPassTheTicketOn() throws Exception {
        a.listen("WINDOWS");
        b.listen("WINDOWS");
        admit(a, "parley/127.0.0.1@SHOP.TEST");
        admit(b, "buyer@SHOP.TEST");
        try (TlsRelay proxy = Fixtures.inspecting(b.port, "parley-kerberos")) {
            a.execute("ALTER" + a.routeTo(proxy.port()));
            a.order("bound");
            a.awaitStatus("refused the ticket");
        }
        a.execute("ALTER" + a.routeTo(b.port));
        assertThat(b.orders(1)).containsExactly("bound");
    }
}
