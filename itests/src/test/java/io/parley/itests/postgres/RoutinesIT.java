package io.parley.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.Activation;
import io.parley.api.Parley;
import io.parley.testkit.DatabaseServer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Routines that a queue activates. */
class RoutinesIT extends ShopFixture {
    private static final String LOG = "INSERT INTO public.log (entry) VALUES (m.body);";

    @BeforeEach
    void define() throws SQLException {
        broker.execute(source() + """
    CREATE QUEUE Items WITH ACTIVATION (PROCEDURE_NAME = Shop.[public].Apply_Item, MAX_QUEUE_READERS = 4, EXECUTE AS OWNER);
    CREATE SERVICE Items ON QUEUE Items ([DEFAULT]);
    CREATE QUEUE Answers CREATE SERVICE Asker ON QUEUE Answers CREATE QUEUE Plain""");
        sql("CREATE TABLE public.log (n serial, entry text)");
    }

    @Test
    @DisplayName("OBX-8: each message once, in order, and one transaction at a time for a group")
    void onceAndInOrder() throws SQLException {
        sql(
                "CREATE TABLE public.last (key text PRIMARY KEY, n integer)",
                "INSERT INTO last SELECT n::text, n - 10 FROM generate_series(0, 9) n");
        procedure(
                "UPDATE last SET n = m.body::integer WHERE key = m.key AND n = m.body::integer - 10; ASSERT FOUND AND m.delivery_count = 1;"
                        + LOG);
        sql("SELECT count(parley.send('service:Items', n::text, (n % 10)::text)) FROM generate_series(0, 999) n");
        eventually(() -> assertThat(sql("SELECT count(*) || ' ' || count(DISTINCT entry) FROM log"))
                .containsExactly("1000 1000"));
        awaitTexts("Items");
    }

    @Test
    void aFunctionSeesTheWholeMessage() throws Exception {
        sql(
                "CREATE FUNCTION public.apply_item(m parley.message) RETURNS integer LANGUAGE sql AS $$ INSERT INTO log (entry) VALUES (concat_ws('|', m.body, m.bytes, m.key, m.type, m.dialog IS NULL, m.properties, m.delivery_count, m.correlation_id, m.queue)) RETURNING 1 $$");
        try (JMSContext context = broker.connectionFactory().createContext()) {
            Queue items = context.createQueue("service:Items");
            context.createProducer()
                    .setProperty("JMSXGroupID", "k")
                    .setProperty("n", 7)
                    .setJMSCorrelationID("c")
                    .send(items, "é")
                    .send(items, new byte[] {0, 1})
                    .send(items, Map.of("a", 1.5));
        }
        String rest = "|k|DEFAULT|f|{\"n\": 7}|1|c|Items";
        awaitLog("é|\\xc3a9" + rest, "\\x0001" + rest, "{\"a\":1.5}|\\x7b2261223a312e357d" + rest);
    }

    @Test
    @DisplayName("OBX-8: replies, sends and the end of the dialog commit with the receive")
    void repliesAndEnds() throws SQLException {
        procedure(
                "PERFORM parley.reply(m, 're: ' || m.body, end_dialog => m.body = 'b'); PERFORM parley.send('Plain', m.body, 'k'); ASSERT m.delivery_count > 1;");
        broker.execute(
                "DECLARE @h uniqueidentifier; BEGIN DIALOG @h FROM SERVICE Asker TO SERVICE 'Items' WITH ENCRYPTION = OFF; SEND ON CONVERSATION @h (N'a'); SEND ON CONVERSATION @h (N'b')");
        awaitTexts("Plain", "a", "b");
        assertThat(texts("Answers")).startsWith("re: a", "re: b").hasSize(3);
        assertThat(column("SELECT message_type_name FROM Answers"))
                .last()
                .asString()
                .endsWith("EndDialog");
    }

    @Test
    void aRoutineMeetsNothingOfTheOneBefore() throws SQLException {
        broker.execute("ALTER QUEUE Items WITH ACTIVATION (MAX_QUEUE_READERS = 1)");
        sql("ALTER DATABASE " + database + " SET default_transaction_isolation = serializable");
        procedure("""
   INSERT INTO public.log (entry) SELECT concat_ws(' ', nullif(current_setting('app.tenant', true), ''), current_schema, current_setting('transaction_isolation'), count(*))
       FROM pg_locks WHERE locktype = 'advisory' AND objid = 7;
   SET app.tenant = 'acme'; SET search_path = pg_catalog; CREATE TEMP TABLE mine (n integer);
   PERFORM pg_advisory_lock(7);
   ASSERT m.body = 'a' OR m.delivery_count > 1;""");
        sql(send("a", "1"), send("b", "1"));
        awaitLog("parley read committed 0", "parley read committed 0");
    }

    @Test
    void aReplyMayComeLaterAndIsNotOvertaken() throws SQLException {
        sql("CREATE TABLE public.asked (request parley.message)");
        procedure(
                "IF m.body = 'a' THEN INSERT INTO asked VALUES (m); ELSE PERFORM pg_advisory_xact_lock(1); PERFORM parley.reply(m, 'second'); END IF;");
        try (Connection other = connect("parley")) {
            DatabaseServer.run(other, "SELECT pg_advisory_lock(1)");
            sql("SELECT parley.send('service:Items?from=Asker', letter, 'k') FROM unnest(ARRAY['a', 'b']) letter");
            eventually(
                    () -> assertThat(sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"))
                            .containsExactly("1"));
            sql("SELECT parley.reply(request, 'first') FROM asked", "SELECT parley.send('Plain', 'passes')");
            awaitTexts("Plain", "passes");
        }
        awaitTexts("Answers", "first", "second");
    }

    @ParameterizedTest(name = "OBX-9: {1}")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "RAISE 'no such item'; | no such item",
                "INSERT INTO once VALUES (1), (1); | duplicate key",
                "PERFORM parley.reply(m, 'x', 'Unknown'); | Unknown",
                "COMMIT; | invalid transaction termination",
                "RAISE 'far away' USING ERRCODE = '08006'; | far away",
                "PERFORM pg_terminate_backend(pg_backend_pid()); | keeps losing its connection"
            })
    void aFailureBacksOnlyItsGroupOff(String fault, String cause) throws SQLException {
        sql("CREATE TABLE public.once (n integer UNIQUE DEFERRABLE INITIALLY DEFERRED)");
        procedure(LOG + "IF m.body = 'bad' THEN " + fault + " END IF;");
        sql(send("bad", "1"), send("behind", "1"), send("other", "2"));
        eventually(() -> assertThat(
                        broker.execute("SELECT * FROM sys.failing_groups").rows())
                .singleElement()
                .asString()
                .contains(cause));
        awaitLog("other");
        procedure(LOG);
        awaitLog("other", "bad", "behind");
    }

    @Test
    @DisplayName("OBX-9: an outage or a missing routine counts against no message, and heals")
    void outages() throws Exception {
        broker.execute("ALTER QUEUE Items WITH POISON_MESSAGE_HANDLING (ACTION = DEAD_LETTER, MAX_ATTEMPTS = 1)");
        sql(send("a", "1"));
        eventually(() -> assertThat(diagnose()).contains("no procedure or function public.Apply_Item(parley.message)"));
        sql("CREATE PROCEDURE apply_item(m parley.message) LANGUAGE sql AS ''");
        eventually(() -> assertThat(outbox("last_error")).contains("There is one in schema parley"));
        sql("DROP PROCEDURE parley.apply_item");
        procedure("PERFORM pg_advisory_xact_lock(1);" + LOG);
        awaitLog("a");
        try (Connection other = connect("parley")) {
            DatabaseServer.run(other, "SELECT pg_advisory_lock(1)", send("b", "1"));
            eventually(
                    () -> assertThat(sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"))
                            .containsExactly("1"));
            server.kill();
        }
        awaitState("FAILING");
        server.start();
        awaitLog("a", "b");
        sql("DROP PROCEDURE apply_item", send("c", "1"));
        eventually(() -> assertThat(outbox("last_error")).contains("no procedure or function"));
        sql("CREATE FUNCTION public.apply_item(m parley.message) RETURNS void LANGUAGE sql AS $$" + LOG + "$$");
        awaitLog("a", "b", "c");
        assertThat(texts("ParleyDeadLetters")).isEmpty();
    }

    @Test
    void aMisspelledSourceIsNamed() throws Exception {
        broker.execute(
                "ALTER QUEUE Plain WITH ACTIVATION (STATUS = ON, PROCEDURE_NAME = Shpo.[public].x, MAX_QUEUE_READERS = 1) SEND TO QUEUE Plain ('a')");
        eventually(() -> assertThat(diagnose()).contains("No external data source is named 'Shpo'"));
    }

    @Test
    void theWholeNameIsKeptAndNoJavaProcedureGetsItsMessages() throws Exception {
        assertThat(column("SELECT activation_procedure FROM sys.service_queues WHERE name = 'Items'"))
                .containsExactly("[Shop].[public].[Apply_Item]");
        BlockingQueue<String> got = new LinkedBlockingQueue<>();
        broker.execute(
                "ALTER QUEUE Plain WITH ACTIVATION (STATUS = ON, PROCEDURE_NAME = Elsewhere.[public].Apply_Item, MAX_QUEUE_READERS = 1)");
        sql(send("a", "1"), "SELECT parley.send('Plain', 'b')");
        awaitDrained();
        try (Activation unused = Parley.activate(
                broker.connectionFactory(),
                "public.Apply_Item",
                (context, message) -> got.add(message.getBody(String.class)))) {
            assertThat(got.poll(1, TimeUnit.MINUTES)).isEqualTo("b");
            procedure(LOG);
            awaitLog("a");
        }
    }

    private void procedure(String body) throws SQLException {
        sql("CREATE OR REPLACE PROCEDURE public.apply_item(m parley.message) LANGUAGE plpgsql AS $$ BEGIN " + body
                + " END $$");
    }

    private void awaitLog(String... entries) {
        eventually(() -> assertThat(sql("SELECT entry FROM log ORDER BY n")).containsExactly(entries));
    }

    private static String send(String text, String key) {
        return "SELECT parley.send('service:Items', '" + text + "', '" + key + "')";
    }
}
