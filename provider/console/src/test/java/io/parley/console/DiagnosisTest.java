package io.parley.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.console.diagnose.Diagnosis;
import io.parley.console.diagnose.Finding;
import io.parley.protocol.Listing;
import io.parley.protocol.Request;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class DiagnosisTest extends Pair {
    private static final Diagnosis.Path PATH = new Diagnosis.Path("parley", "Buyer", "Shop", "Ordering", false);

    private List<Finding> ofPath() {
        return new Diagnosis(a.port, b.port).checkPath(PATH).findings();
    }

    private static List<Finding> ofInstance(ConsoleNode node) {
        return new Diagnosis(node.port, null).checkInstance(Duration.ZERO).findings();
    }

    @Test
    void aHealthyPairHasNoFindings() {
        assertThat(ofPath()).isEmpty();
        secure();
        assertThat(ofPath()).isEmpty();
        assertFlows();
        await().untilAsserted(() -> assertThat(ofInstance(a)).isEmpty());
        assertThat(ofInstance(b)).isEmpty();
    }

    @ParameterizedTest(name = "{0}: {3}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            no-service | a | | DROP SERVICE Buyer CREATE SERVICE buyer ON QUEUE Receipts
            no-service | b | | DROP SERVICE Shop CREATE SERVICE Shops ON QUEUE Orders
            no-contract | a | | DROP CONTRACT Ordering
            no-contract | b | mends | ALTER SERVICE Shop (DROP CONTRACT Ordering) DROP CONTRACT Ordering DROP MESSAGE TYPE Ask
            contracts-differ | b | | ALTER SERVICE Shop (DROP CONTRACT Ordering) DROP CONTRACT Ordering CREATE CONTRACT Ordering (Ask SENT BY INITIATOR)
            contract-not-accepted | b | mends | ALTER SERVICE Shop (DROP CONTRACT Ordering)
            validation-differs | b | mends | ALTER MESSAGE TYPE Ask VALIDATION = EMPTY
            broker-disabled | a | mends | ALTER DATABASE parley SET DISABLE_BROKER
            broker-disabled | b | mends | ALTER DATABASE parley SET DISABLE_BROKER
            queue-disabled | a | mends | ALTER QUEUE Receipts WITH STATUS = OFF
            queue-disabled | b | mends | ALTER QUEUE Orders WITH STATUS = OFF
            no-route | a | mends | DROP ROUTE ToShop
            route-misspelt | a | mends | ALTER ROUTE ToShop WITH SERVICE_NAME = 'shop'
            route-expired | a | mends | ALTER ROUTE ToShop WITH LIFETIME = 1
            wrong-broker-id | a | mends | ALTER ROUTE ToShop WITH BROKER_INSTANCE = '00000000-0000-0000-0000-000000000001'
            wrong-port | a | mends | ALTER ROUTE ToShop WITH ADDRESS = 'TCP://127.0.0.1:$(UNUSED)'
            no-inbound-route | b | mends | USE msdb DROP ROUTE AutoCreatedLocal
            endpoint-stopped | a | mends | ALTER ENDPOINT Link STATE = STOPPED
            endpoint-stopped | b | mends | ALTER ENDPOINT Link STATE = DISABLED
            no-endpoint | b | | DROP ENDPOINT Link
            peer-unknown | a | mends | USE master DROP LOGIN B DROP CERTIFICATE B
            no-login | a | mends | DROP LOGIN B
            login-disabled | b | mends | ALTER LOGIN A DISABLE
            no-connect | b | mends | USE master REVOKE CONNECT ON ENDPOINT::Link FROM A
            no-send | b | mends | REVOKE SEND ON SERVICE::Shop FROM A
            send-denied | b | mends | DENY SEND ON SERVICE::Shop TO public
            no-target-certificate | a secured | | DROP CERTIFICATE Far
            no-own-certificate | a secured | | DROP CERTIFICATE Own
            wrong-target-certificate | b secured | | DROP CERTIFICATE Own
            signer-unknown | b secured | mends | DROP CERTIFICATE Far
            no-send | b secured | mends | REVOKE SEND ON SERVICE::Shop FROM Far
            """)
    void namesTheFaultAndItsStatementMendsIt(String code, String where, String mends, String fault) throws IOException {
        if (where.endsWith("secured")) {
            secure();
        }
        // Bound and not listening, so that nothing else can answer there.
        try (Socket unused = new Socket()) {
            unused.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            (where.startsWith("a") ? a : b).broker.execute(fault.replace("$(UNUSED)", "" + unused.getLocalPort()));
            List<Finding> findings = await().pollDelay(Duration.ZERO)
                    .until(
                            this::ofPath,
                            found -> found.stream().anyMatch(each -> each.code().equals(code)));

            assertThat(findings).extracting(Finding::code).containsExactly(code);
            Finding finding = findings.get(0);
            assertThat(finding.statement() != null).as(finding.toString()).isEqualTo(mends != null);
            if (mends != null) {
                (finding.side().equals("this") ? a : b).broker.execute(finding.statement());
                assertThat(ofPath()).isEmpty();
                assertFlows();
            }
        }
    }

    @Test
    void anInstanceShowsWhatIsStuckInIt() throws XAException {
        a.broker.execute("""
                CREATE QUEUE Fragile WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1), QUOTA (MAX_MESSAGES = 1),
                    ACTIVATION (STATUS = ON, PROCEDURE_NAME = Absent, MAX_QUEUE_READERS = 1, EXECUTE AS OWNER);
                SEND TO QUEUE Fragile WITH KEY = 'k' BEGIN TRAN; RECEIVE * FROM Fragile ROLLBACK
                DROP ROUTE ToShop ALTER QUEUE Receipts WITH STATUS = OFF
                DECLARE @sql nvarchar(max) = 'USE master CREATE CERTIFICATE Old WITH SUBJECT = ''Old'', EXPIRY_DATE = '''
                    + CONVERT(varchar, GETUTCDATE() + 5, 112) + '''' EXEC (@sql)
                """ + ORDER);
        try (XAJMSContext xa = ((XAConnectionFactory) a.broker.connectionFactory()).createXAContext()) {
            Xid xid = new Xid() {
                @Override
                public int getFormatId() {
                    return 1;
                }

                @Override
                public byte[] getGlobalTransactionId() {
                    return new byte[] {1};
                }

                @Override
                public byte[] getBranchQualifier() {
                    return new byte[] {2};
                }
            };
            xa.getXAResource().start(xid, XAResource.TMNOFLAGS);
            xa.createProducer().send(xa.createQueue("Other"), "text");
            xa.getXAResource().end(xid, XAResource.TMSUCCESS);
            xa.getXAResource().prepare(xid);

            List<Finding> findings = ofInstance(a);
            assertThat(findings)
                    .extracting(Finding::code)
                    .containsExactlyInAnyOrder(
                            "queue-disabled",
                            "queue-full",
                            "no-reader",
                            "group-parked",
                            "transmission-stuck",
                            "no-route",
                            "in-doubt",
                            "certificate-expiring");
            findings.stream().map(Finding::statement).filter(Objects::nonNull).forEach(a.broker::execute);
            xa.getXAResource().rollback(xid);
        }
        assertThat(ofInstance(a))
                .extracting(Finding::code)
                .containsExactlyInAnyOrder("no-reader", "transmission-stuck", "no-route", "certificate-expiring");
    }

    @Test
    void aWaitingDialogIsFoundBehindManyIdleOnes() {
        a.broker.execute("DECLARE @i int = 0 BEGIN TRAN WHILE @i < 600 BEGIN " + ORDER + " SET @i += 1 END COMMIT");
        await().atMost(Duration.ofSeconds(30))
                .until(() ->
                        a.value("SELECT COUNT(*) FROM sys.transmission_queue").equals(0L));
        b.broker.execute("ALTER ENDPOINT Link STATE = STOPPED");
        await().until(() ->
                a.port.call(new Request.GetHealth()).links().stream().noneMatch(Listing.LinkRow::up));
        a.broker.execute(ORDER);

        assertThat(ofInstance(a)).extracting(Finding::code).containsExactly("transmission-stuck", "link-down");
    }

    @Test
    void aRouteToAServiceOfASimilarNameIsLeftAlone() {
        b.broker.execute("CREATE SERVICE Shop2 ON QUEUE Orders (Ordering)");

        assertThat(new Diagnosis(a.port, b.port)
                        .checkPath(new Diagnosis.Path("parley", "Buyer", "Shop2", "Ordering", false))
                        .findings())
                .singleElement()
                .satisfies(finding -> assertThat(finding.statement()).contains("CREATE ROUTE"));
    }

    @Test
    void endpointsThatNobodyEndsAreFoundAndEnded() {
        b.broker.execute("""
                DECLARE @h uniqueidentifier, @i int = 0 BEGIN TRAN
                WHILE @i < 1000 BEGIN BEGIN DIALOG @h FROM SERVICE Shop TO SERVICE 'Shop'; SEND ON CONVERSATION @h END CONVERSATION @h SET @i += 1 END COMMIT""");
        assertThat(ofInstance(b))
                .extracting(Finding::code)
                .as("a backlog is no leak")
                .containsExactly("no-reader");
        b.broker.execute(
                "BEGIN TRAN DECLARE @n int = 0 WHILE @n < 1000 BEGIN RECEIVE message_sequence_number FROM Orders SET @n += 1 END COMMIT");
        b.broker.execute(ofInstance(b).stream()
                .filter(finding -> finding.code().equals("endpoints-leak"))
                .findFirst()
                .orElseThrow()
                .statement());

        assertThat(ofInstance(b)).isEmpty();
    }

    @Test
    void aDialogsStoryCoversBothSidesAndSaysWhyItWaits() {
        UUID handle = (UUID) a.value(ORDER + "SELECT @h");
        await().until(() ->
                a.value("SELECT COUNT(*) FROM sys.transmission_queue").equals(0L));
        b.broker.execute("ALTER QUEUE Orders WITH STATUS = OFF");
        a.broker.execute("SEND ON CONVERSATION '" + handle + "' MESSAGE TYPE Ask");
        Diagnosis diagnosis = new Diagnosis(a.port, b.port);

        assertThat(String.join("\n", diagnosis.checkDialog(handle)))
                .contains(
                        "Initiator 'Buyer'",
                        "message 1 of type 'Ask': waiting to go",
                        "Target 'Shop'",
                        "message 0 of type 'Ask': in queue");
        assertThat(diagnosis.findings()).extracting(Finding::code).contains("queue-disabled");
    }
}
