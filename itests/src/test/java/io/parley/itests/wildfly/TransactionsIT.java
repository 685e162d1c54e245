package io.parley.itests.wildfly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.itests.wildfly.Warehouse.Delivery;
import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.transaction.UserTransaction;
import java.io.File;
import java.net.URISyntaxException;
import java.sql.SQLException;
import java.time.Duration;
import javax.naming.InitialContext;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.hamcrest.Matcher;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs inside WildFly: Parley and a database share the server's transactions. */
@ExtendWith(ArquillianExtension.class)
class TransactionsIT {
    @Inject
    @JMSConnectionFactory("java:/parley/ConnectionFactory")
    private JMSContext context;

    @Inject
    private Ledger ledger;

    @Resource
    private UserTransaction transaction;

    @Deployment
    static WebArchive application() throws URISyntaxException {
        return ShrinkWrap.create(WebArchive.class, "orders.war")
                .addClasses(Ledger.class, Shop.class, Warehouse.class)
                .addAsResource("wildfly/orders.sql", "META-INF/parley.sql")
                .addAsWebInfResource(new StringAsset("<beans bean-discovery-mode=\"all\"/>"), "beans.xml")
                // WildFly loads the class of an administered object through the application.
                .setManifest(new StringAsset("Manifest-Version: 1.0\nDependencies: deployment.parley.rar\n"))
                .addAsLibraries(jarOf(Assertions.class), jarOf(Awaitility.class), jarOf(Matcher.class));
    }

    @BeforeEach
    void forgetEarlierTests() throws SQLException {
        ledger.reset();
        Warehouse.DELIVERIES.clear();
    }

    @Test
    void aCommitKeepsTheRowAndDeliversTheMessage() throws Exception {
        transaction.begin();
        order("<first/>");
        order("<second/>");
        transaction.commit();

        awaitReplies("<first/>", "<second/>");
        assertThat(ledger.rows("shop")).containsExactly("<first/>", "<second/>");
        assertThat(ledger.rows("warehouse")).containsExactly("<first/>", "<second/>");
        assertThat(Warehouse.DELIVERIES)
                .containsExactly(new Delivery("<first/>", 1, false), new Delivery("<second/>", 1, false));
    }

    @Test
    void aRollbackLeavesNoRowAndNoMessage() throws Exception {
        transaction.begin();
        order("<withdrawn/>");
        transaction.rollback();

        // Nothing overtakes on a dialog, so once this one is through, the first can no longer come.
        transaction.begin();
        order("<later/>");
        transaction.commit();

        awaitReplies("<later/>");
        assertThat(ledger.rows("shop")).containsExactly("<later/>");
        assertThat(Warehouse.DELIVERIES).containsExactly(new Delivery("<later/>", 1, false));
    }

    @Test
    void aFailedDeliveryIsUndoneAndRepeatedBeforeTheNextMessage() throws Exception {
        transaction.begin();
        order(Warehouse.FLAKY);
        order("<next/>");
        transaction.commit();

        awaitReplies(Warehouse.FLAKY, "<next/>");
        assertThat(ledger.rows("warehouse")).containsExactly(Warehouse.FLAKY, "<next/>");
        assertThat(Warehouse.DELIVERIES)
                .containsExactly(
                        new Delivery(Warehouse.FLAKY, 1, false),
                        new Delivery(Warehouse.FLAKY, 2, true),
                        new Delivery(Warehouse.FLAKY, 3, true),
                        new Delivery("<next/>", 1, false));
    }

    @Test
    void administeredDestinationsAreFoundByJndi() throws Exception {
        Queue warehouse = InitialContext.doLookup(Shop.WAREHOUSE);
        transaction.begin();
        context.createProducer().setJMSType("Request").send(warehouse, "<looked-up/>");
        transaction.commit();

        awaitReplies("<looked-up/>");
        assertThat(InitialContext.<Object>doLookup("java:/parley/DeadLetters")).isInstanceOf(Queue.class);
    }

    private void order(String body) throws SQLException {
        ledger.insert("shop", body);
        context.createProducer()
                .setJMSType("Request")
                .setProperty("JMSXGroupID", "customer-1")
                .send(context.createQueue("service:Warehouse?from=Shop&contract=Ordering"), body);
    }

    private void awaitReplies(String... bodies) {
        await().pollInSameThread()
                .atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(ledger.rows("replies")).containsExactly(bodies));
    }

    private static File jarOf(Class<?> type) throws URISyntaxException {
        return new File(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
