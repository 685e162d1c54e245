package io.parley.broker;

import static io.parley.broker.Fixtures.drain;
import static io.parley.broker.Fixtures.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logins, permissions and TLS. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(60)
class SecurityTest {
    private Path directory;
    private Served served;

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException {
        directory = temporary;
        served = new Served(directory.resolve("data"), "&anonymous=on");
        served.broker.execute(Fixtures.SHOP + """
                CREATE QUEUE Orders CREATE QUEUE Secrets CREATE TOPIC News
                CREATE LOGIN Seller WITH PASSWORD = 'seller secret'
                CREATE LOGIN Guest WITH PASSWORD = 'guest secret'
                GRANT SEND ON Orders TO Seller
                GRANT SEND ON SERVICE::Shop TO Seller
                GRANT RECEIVE ON TOPIC::News TO public""");
    }

    @AfterAll
    void stop() {
        served.close();
    }

    private JMSContext as(String login) {
        return served.keep(Parley.connectionFactory(served.url("tcp"))
                .createContext(login, login.toLowerCase(Locale.ROOT) + " secret"));
    }

    private static void denied(String advice, Runnable work) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        JMSRuntimeException.class,
                        e -> assertThat(e.getErrorCode()).isEqualTo("229"))
                .hasMessageContaining(advice);
    }

    @ParameterizedTest
    @CsvSource({"Seller, wrong", "Seller,", "Nobody, seller secret"})
    void aWrongPasswordIsRefusedEvenWhereAnonymousClientsGetIn(String user, String password) {
        as("Seller");
        assertThatThrownBy(() -> Parley.connectionFactory(served.url("tcp")).createConnection(user, password))
                .isInstanceOf(JMSSecurityException.class)
                .hasMessageContaining("Login failed for user '" + user + "'");
        assertThatThrownBy(() -> served.broker.connectionFactory().createConnection(user, password))
                .isInstanceOf(JMSSecurityException.class);
    }

    @Test
    void aClientWithoutANameNeedsABrokerThatAllowsIt() throws IOException {
        try (Served strict = new Served(directory.resolve("strict"), "")) {
            assertThatThrownBy(() -> Parley.connectionFactory(strict.url("tcp")).createConnection())
                    .isInstanceOf(JMSSecurityException.class);
        }
        assertThatThrownBy(() -> EmbeddedBroker.open("mem:open?listen=0.0.0.0:0&anonymous=on"))
                .hasMessageContaining("Listen on 127.0.0.1");
    }

    @Test
    void eachOperationNeedsItsPermission() {
        JMSContext seller = as("Seller");
        send(seller, "Orders", null, "allowed");
        seller.createConsumer(seller.createTopic("News"));
        denied("GRANT SEND ON QUEUE::[Secrets] TO [seller]", () -> send(seller, "Secrets", null, "m"));
        denied("QUEUE::[Unheard]", () -> send(seller, "Unheard", null, "m"));
        denied("GRANT RECEIVE ON QUEUE::[Orders]", () -> seller.createConsumer(seller.createQueue("Orders")));
        denied("QUEUE::[Orders]", () -> seller.createBrowser(seller.createQueue("Orders")));
        denied("QUEUE::[Orders]", () -> Dialogs.of(seller).browse("Orders", 1));
        denied("GRANT SEND ON TOPIC::[News]", () -> seller.createProducer().send(seller.createTopic("News"), "m"));
        denied("GRANT RECEIVE ON TOPIC::[Other]", () -> seller.createConsumer(seller.createTopic("Other")));
        denied("QUEUE::[ShopQueue]", () -> seller.createConsumer(seller.createQueue("service:Shop")));
        denied("QUEUE::[BuyerQueue]", () -> send(seller, "service:Shop?from=Buyer", null, "m"));
        denied("GRANT CONTROL TO", () -> Dialogs.of(seller).execute("GRANT CONTROL TO Seller"));
        denied("GRANT CONTROL TO", () -> Dialogs.of(seller).endpoints(1));
    }

    @Test
    void aHandleOrGroupIdOpensNoDialogToOthers() {
        JMSContext seller = as("Seller");
        send(seller, "service:Shop", "key", "ask");
        DialogMessage ask = Dialogs.of(served.context(served.url("file"), JMSContext.AUTO_ACKNOWLEDGE))
                .from("ShopQueue")
                .receive()
                .get(0);
        Dialogs guest = Dialogs.of(as("Guest"));
        denied("ShopQueue", () -> guest.dialog(ask.dialog().handle()).send("DEFAULT", "forged"));
        denied("ShopQueue", () -> guest.dialog(ask.dialog().handle()).cleanUp());
        denied("ShopQueue", () -> guest.group(ask.group().id()).state());
    }

    @Test
    void aChangeOfRightsTakesEffectOnOpenConnections() {
        served.broker.execute("CREATE LOGIN Passing WITH PASSWORD = 'passing secret' GRANT CONTROL TO Passing");
        JMSContext passing = as("Passing");
        Dialogs.of(passing).execute("CREATE QUEUE Mine");
        denied("GRANT CONTROL SERVER", () -> Dialogs.of(passing).execute("GRANT CONTROL SERVER TO Passing"));
        served.broker.execute("REVOKE CONTROL FROM Passing GRANT RECEIVE ON Mine TO Passing");
        denied("Mine", () -> send(passing, "Mine", null, "m"));
        assertThat(drain(passing, "Mine")).isEmpty();

        served.broker.execute("ALTER LOGIN Passing DISABLE");
        assertThatThrownBy(() -> drain(passing, "Mine"))
                .isInstanceOf(JMSSecurityRuntimeException.class)
                .hasMessageContaining("disabled");
        served.broker.execute("DROP LOGIN Passing CREATE LOGIN Passing WITH PASSWORD = 'another'");
        assertThatThrownBy(() -> as("Passing")).isInstanceOf(JMSSecurityRuntimeException.class);
        served.broker.execute("GRANT RECEIVE ON Secrets TO Passing");
        assertThatThrownBy(() -> drain(passing, "Secrets")).hasMessageContaining("dropped");
        denied(
                "Mine",
                () -> drain(
                        served.keep(Parley.connectionFactory(served.url("tcp")).createContext("Passing", "another")),
                        "Mine"));
    }

    @Test
    void aBranchInDoubtBelongsToItsLogin() throws XAException {
        XAConnectionFactory factory = (XAConnectionFactory) Parley.connectionFactory(served.url("tcp"));
        Xid xid = new Fixtures.Id("global", "branch");
        try (XAJMSContext seller = factory.createXAContext("Seller", "seller secret");
                XAJMSContext guest = factory.createXAContext("Guest", "guest secret")) {
            seller.getXAResource().start(xid, XAResource.TMNOFLAGS);
            send(seller, "Orders", null, "m");
            seller.getXAResource().end(xid, XAResource.TMSUCCESS);
            seller.getXAResource().prepare(xid);
            assertThat(guest.getXAResource().recover(XAResource.TMSTARTRSCAN)).isEmpty();
            assertThat(catchThrowableOfType(
                                    XAException.class,
                                    () -> guest.getXAResource().rollback(xid))
                            .errorCode)
                    .isEqualTo(XAException.XAER_NOTA);
            assertThat(seller.getXAResource().recover(XAResource.TMSTARTRSCAN)).hasSize(1);
            seller.getXAResource().rollback(xid);
        }
    }

    @Test
    void noPasswordIsStoredAndARedeploymentKeepsAnOperatorsChange() throws IOException {
        Path data = directory.resolve("stored");
        Path file = Files.writeString(
                directory.resolve("logins.sql"), "CREATE LOGIN App WITH PASSWORD = 'from the file' GRANT SEND TO App");
        try (Served own = new Served(data, "")) {
            own.broker.deploy(file.toUri().toURL());
            own.broker.execute("ALTER LOGIN App WITH PASSWORD = 'from the operator'");
            own.broker.deploy(file.toUri().toURL());
            send(
                    own.keep(Parley.connectionFactory(own.url("tcp"), "app", "from the operator")
                            .createContext()),
                    "Anything",
                    null,
                    "m");
        }
        assertThat(new String(Files.readAllBytes(data.resolve("log/parley-1.log")), StandardCharsets.ISO_8859_1)
                        .replace("\0", ""))
                .contains("pbkdf2-sha256$600000$")
                .doesNotContain("from the");
    }

    @Test
    void tlsTrustsOnlyTheGivenCertificate() throws IOException {
        JMSContext context = served.context(
                served.url("tls") + "?trust=" + directory.resolve("data/certs/instance.pem"),
                JMSContext.AUTO_ACKNOWLEDGE);
        send(context, "OverTls", null, "m");
        assertThat(drain(context, "OverTls")).containsExactly("m");

        EmbeddedBroker.open(directory.resolve("other")).close();
        for (String trust : List.of("", "?trust=" + directory.resolve("other/certs/instance.pem"))) {
            assertThatThrownBy(() ->
                            Parley.connectionFactory(served.url("tls") + trust).createConnection())
                    .hasMessageContainingAll("TLS failed", "certs/instance.pem");
        }
    }
}
