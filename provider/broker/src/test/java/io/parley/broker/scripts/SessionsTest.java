package io.parley.broker.scripts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.api.ParleyException;
import io.parley.broker.Fixtures;
import io.parley.jms.client.Client;
import io.parley.protocol.Port;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSContext;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts beside JMS, and over the network. */
class SessionsTest {
    private final List<AutoCloseable> opened = new ArrayList<>();
    private String url;
    private EmbeddedBroker broker;
    private JMSContext context;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        int port = Loopback.freePort();
        url = "tcp://127.0.0.1:" + port;
        broker = keep(EmbeddedBroker.open("file:" + directory + "?anonymous=on&listen=127.0.0.1:" + port));
        context = keep(broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED));
        broker.execute(Fixtures.SHOP + "CREATE QUEUE Plain CREATE QUEUE Signs");
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    private <T extends AutoCloseable> T keep(T closeable) {
        opened.add(0, closeable);
        return closeable;
    }

    private Object value(String query) {
        return broker.execute(query).rows().get(0).get(0);
    }

    @Test
    void textCrossesBetweenScriptsAndJms() {
        broker.execute(
                "SEND TO QUEUE Plain ('é') SEND TO QUEUE Plain (N'日本') SEND TO QUEUE Plain (CAST('<a/>' AS xml))");
        assertThat(Fixtures.drain(context, "Plain")).containsExactly("é", "日本", "<a/>");

        Fixtures.send(context, "Plain", "k", "<a>日本</a>");
        context.commit();
        assertThat(broker.execute(
                                "RECEIVE [key], CAST(message_body AS nvarchar(max)), CAST(message_body AS xml) FROM Plain")
                        .rows())
                .containsExactly(List.of("k", "<a>日本</a>", "<a>日本</a>"));
    }

    @Test
    void aScriptJoinsItsJmsSessionsTransaction() {
        Dialogs.of(context).execute("SEND TO QUEUE Plain ('lost')");
        context.rollback();
        Dialogs.of(context).execute("BEGIN TRAN; SEND TO QUEUE Plain ('kept') COMMIT");
        assertThat(value("SELECT COUNT(*) FROM Plain")).isEqualTo(0L);
        context.commit();

        assertThat(Fixtures.drain(context, "Plain")).containsExactly("kept");
    }

    @Test
    void fromJavaTheFirstErrorEndsTheScript() {
        assertThatThrownBy(() -> broker.execute("PRINT 1 / 0 CREATE QUEUE Later"))
                .isInstanceOfSatisfying(
                        ParleyException.class,
                        error -> assertThat(error.number()).isEqualTo(8134));
        assertThat(value("SELECT OBJECT_ID('Later')")).isNull();
    }

    @Test
    void aLongResultArrivesWholeAndInOrder() {
        Scripted session = new Scripted(keep(Client.open(url)).port());
        assertThat(session.run("""
                DECLARE @i int = 0, @key varchar(9) BEGIN TRAN
                WHILE @i < 3000 BEGIN
                    SET @key = @i % 7; SEND TO QUEUE Plain WITH KEY = @key (CAST(@i AS char(500))) SET @i += 1
                END COMMIT
                SELECT CAST(message_body AS varchar(max)) FROM Plain""").stream().map(String::strip)).containsExactly(Fixtures.numbered(3000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"WAITFOR (RECEIVE * FROM Plain)", "WAITFOR DELAY '01:00'", "WHILE 1 = 1 SET NOCOUNT ON"})
    void aCancelEndsTheWaitAndKeepsTheSession(String wait) {
        Port port = keep(Client.open(url)).port();
        Scripted session = new Scripted(port);
        CompletableFuture<List<String>> lines =
                CompletableFuture.supplyAsync(() -> session.run("SEND TO QUEUE Signs ('started') BEGIN TRAN BEGIN TRY "
                        + wait + " END TRY BEGIN CATCH PRINT 'caught' END CATCH"));
        await().until(() -> value("SELECT COUNT(*) FROM Signs").equals(1L));
        port.cancel(session.id);

        assertThat(lines.join()).containsExactly("!60022");
        assertThat(session.run("PRINT 'again'")).containsExactly("again");
    }

    @Test
    void aSessionsLocksEndWithItsConnection() {
        broker.execute("SEND TO QUEUE Plain WITH KEY = 'k' ('held')");
        try (Client client = Client.open(url)) {
            Scripted session = new Scripted(client.port());
            assertThat(session.run("BEGIN TRAN; RECEIVE [key] FROM Plain")).containsExactly("k");
            assertThat(session.run("PRINT @@TRANCOUNT")).containsExactly("1");
            assertThat(Fixtures.drain(context, "Plain")).isEmpty();
        }
        assertThat(Fixtures.receive(context, "Plain", 1)).containsExactly("held");
    }

    @Test
    void aQuerySeesOnlyWhatItsLoginMay() {
        broker.execute("""
                CREATE LOGIN clerk WITH PASSWORD = 'secret' GRANT SELECT ON ShopQueue TO clerk
                DECLARE @h uniqueidentifier
                BEGIN DIALOG @h FROM SERVICE Buyer TO SERVICE 'Shop'; SEND ON CONVERSATION @h ('here')
                BEGIN DIALOG @h FROM SERVICE Buyer TO SERVICE 'Nowhere'; SEND ON CONVERSATION @h ('away')""");
        Scripted clerk = new Scripted(keep(Client.open(url, "clerk", "secret")).port());

        assertThat(clerk.run("""
                SELECT name FROM sys.service_queues WHERE is_ms_shipped = 0
                SELECT far_service FROM sys.conversation_endpoints
                SELECT CAST(message_body AS varchar) FROM ShopQueue
                SELECT COUNT(*) FROM sys.transmission_queue
                SELECT * FROM sys.transmission_queue
                SELECT DISTINCT login_name FROM sys.dm_exec_sessions""")).containsExactly("ShopQueue", "Buyer", "here", "0", "clerk");
        assertThat(List.of(
                        "SELECT * FROM BuyerQueue",
                        "SELECT COUNT(*) FROM BuyerQueue",
                        "RECEIVE * FROM ShopQueue",
                        "SELECT * FROM sys.dm_broker_connections",
                        "SELECT * FROM sys.dm_broker_queue_monitors",
                        "EXEC ('CREATE QUEUE Mine')",
                        "EXEC sp_script_definitions",
                        "BACKUP MASTER KEY TO FILE = 'k' ENCRYPTION BY PASSWORD = 'p'"))
                .allSatisfy(statement ->
                        assertThat(clerk.run(statement)).as(statement).containsExactly("!229"));

        broker.execute("GRANT SELECT TO public DENY SELECT ON ShopQueue TO clerk");
        assertThat(clerk.run("SELECT COUNT(*) FROM BuyerQueue SELECT COUNT(*) FROM ShopQueue"))
                .containsExactly("0", "!229");
    }

    @Test
    void aBranchInDoubtIsListedAndDecided() throws XAException {
        XAJMSContext xa = keep(((XAConnectionFactory) broker.connectionFactory()).createXAContext());
        Xid xid = new Fixtures.Id("g", "b");
        xa.getXAResource().start(xid, XAResource.TMNOFLAGS);
        Fixtures.send(xa, "Plain", "k", "doubted");
        xa.getXAResource().end(xid, XAResource.TMSUCCESS);
        xa.getXAResource().prepare(xid);

        assertThat(value("""
                DECLARE @xid nvarchar(300) = (SELECT xid FROM sys.dm_tran_in_doubt WHERE sent = 1)
                ALTER TRANSACTION @xid COMMIT SELECT state_desc FROM sys.dm_tran_in_doubt""")).isEqualTo("COMMITTED");
        assertThat(Fixtures.drain(context, "Plain")).containsExactly("doubted");
    }

    @Test
    void anActivatedReaderShowsInTheViews() {
        broker.execute(
                "ALTER QUEUE Plain WITH ACTIVATION (STATUS = ON, PROCEDURE_NAME = Slow, MAX_QUEUE_READERS = 1, EXECUTE AS OWNER)");
        CompletableFuture<Void> release = new CompletableFuture<>();
        keep(Parley.activate(broker.connectionFactory(), "Slow", (any, message) -> release.join()));
        broker.execute("SEND TO QUEUE Plain ('work')");
        try {
            await().untilAsserted(() -> assertThat(broker.execute("""
                    SELECT OBJECT_NAME(t.queue_id), procedure_name, m.state FROM sys.dm_broker_activated_tasks t
                    JOIN sys.dm_broker_queue_monitors m ON m.queue_id = t.queue_id AND m.database_id = DB_ID()
                    JOIN sys.dm_exec_sessions s ON s.session_id = t.spid""").rows())
                    .containsExactly(List.of("Plain", "[dbo].[Slow]", "RECEIVES_OCCURRING")));
        } finally {
            release.complete(null);
        }
    }
}
