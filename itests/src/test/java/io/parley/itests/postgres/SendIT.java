package io.parley.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.parley.api.EmbeddedBroker;
import io.parley.testkit.DatabaseServer;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code parley.send}. */
class SendIT extends ShopFixture {
    @BeforeEach
    void define() {
        broker.execute(
                source() + "CREATE QUEUE Plain CREATE QUEUE Items CREATE SERVICE Items ON QUEUE Items ([DEFAULT])");
    }

    @Test
    @DisplayName("OBX-1: what commits arrives, and what rolls back does not")
    void commitsAndRollbacks() throws SQLException {
        sql(
                "BEGIN",
                send("never"),
                "ROLLBACK",
                "BEGIN",
                "SAVEPOINT s",
                send("undone"),
                "ROLLBACK TO s",
                send("a"),
                "SAVEPOINT t",
                send("undone too"),
                "ROLLBACK TO t",
                "RESET ALL",
                send("b"),
                "COMMIT",
                "DO $$ BEGIN PERFORM parley.send('service:Items', 'caught'); RAISE 'no'; EXCEPTION WHEN OTHERS THEN NULL; END $$",
                "BEGIN",
                send("c"),
                "PREPARE TRANSACTION 'p'",
                "COMMIT PREPARED 'p'");
        sqlAs("sa", "SET session_replication_role = replica", send("d"));
        awaitTexts("Items", "a", "b", "c", "d");
        eventually(() -> assertThat(outbox("relayed_total")).isEqualTo("4"));
    }

    @ParameterizedTest(name = "OBX-2: the order is that of the commits, with {0} and {1}")
    @CsvSource({
        "SELECT 1, SELECT 1",
        "SET CONSTRAINTS ALL IMMEDIATE, SELECT 1",
        "SELECT 1, SET CONSTRAINTS ALL IMMEDIATE",
        "SET CONSTRAINTS ALL IMMEDIATE, SET CONSTRAINTS ALL IMMEDIATE",
        "SELECT 1, SAVEPOINT s; SET CONSTRAINTS ALL IMMEDIATE; ROLLBACK TO s"
    })
    void orderOfCommits(String before, String after) throws SQLException {
        broker.close();
        try (Connection slow = connect("parley")) {
            DatabaseServer.run(slow, "BEGIN", before, send("second"), after);
            sql(send("first"));
            DatabaseServer.run(slow, "COMMIT");
        }
        broker = EmbeddedBroker.open(directory.resolve("data"));
        awaitTexts("Items", "first", "second");
    }

    @Test
    void aMessageIsWhole() throws Exception {
        broker.execute("CREATE TOPIC News");
        try (JMSContext context = broker.connectionFactory().createContext()) {
            JMSConsumer news = context.createConsumer(context.createTopic("News"), "n = 7");
            sql(
                    "SELECT parley.send('topic:News', 'skipped', properties => '{\"n\": 6}')",
                    """
     SELECT parley.send('topic:News', '東京 😀', 'k', 'Greeting', '{"n": 7, "big": 3000000000, "part": 0.5, "on": true,
         "exact": 0.12345678901234567890123, "JMSCorrelationID": "c", "JMSReplyTo": "Plain"}')""",
                    "SELECT parley.send('Plain', decode(repeat('00ff', 3000000), 'hex'))",
                    "SELECT parley.send('Plain', jsonb_build_object('id', 7))");
            Message text = news.receive(PATIENCE.toMillis());
            assertThat(text.getBody(String.class)).isEqualTo("東京 😀");
            assertThat(Stream.of("JMSXGroupID", "n", "big", "part", "on", "exact")
                            .map(name -> assertDoesNotThrow(() -> text.getObjectProperty(name))))
                    .containsExactly("k", 7, 3_000_000_000L, 0.5, true, "0.12345678901234567890123");
            assertThat(List.of(
                            text.getJMSType(),
                            text.getJMSCorrelationID(),
                            text.getJMSReplyTo().toString()))
                    .containsExactly("Greeting", "c", "Plain");
            JMSConsumer plain = context.createConsumer(context.createQueue("Plain"));
            assertThat(plain.receiveBody(byte[].class, PATIENCE.toMillis()))
                    .hasSize(6_000_000)
                    .endsWith(0, -1);
            assertThat(plain.receiveBody(String.class, PATIENCE.toMillis())).isEqualTo("{\"id\": 7}");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "NULL, 'x' | needs a destination",
                "'Plain', NULL | null body",
                "'Plain', 'x', repeat('😀', 513) | over 1024",
                "'Plain', 'x', properties => '{\"order-id\": 1}' | property 'order-id'",
                "'Plain', 'x', properties => '{\"JMSPriority\": 1}' | property 'JMSPriority'",
                "'Plain', repeat('x', 16777217) | limit is 16777216",
                "'Plain', 'x', repeat('k', 1025) | over 1024",
                "'Plain', 'x', properties => '[]' | JSON object",
                "'Plain', 'x', properties => '{\"a\": {}}' | Property 'a'"
            })
    void whatCanBeSeenAtOnceFailsTheCall(String arguments, String error) {
        assertThatThrownBy(() -> sql("SELECT parley.send(" + arguments + ")")).hasMessageContaining(error);
    }

    @Test
    @DisplayName("OBX-3: a transaction arrives together, and a larger one in order")
    void togetherAndInParts() throws Exception {
        broker.close();
        sql(series("Plain", 1, 7000), series("Plain", 7001, 14_000), series("Plain", 14_001, 45_000));
        broker = EmbeddedBroker.open(directory.resolve("data"));
        Set<Long> depths = new HashSet<>();
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(1)).until(() -> {
            depths.add(Long.valueOf(column("SELECT messages FROM sys.dm_broker_queue_stats WHERE name = 'Plain'")
                    .get(0)));
            return depths.contains(45_000L);
        });
        assertThat(depths).isSubsetOf(0L, 7000L, 14_000L, 24_000L, 34_000L, 44_000L, 45_000L);
        assertThat(drain("Plain", 45_000)).isSorted().doesNotHaveDuplicates();
    }

    @Test
    @DisplayName("OBX-4: what cannot arrive is a dead letter, and harms no other message")
    void deadLetters() throws SQLException {
        broker.execute(
                "CREATE MESSAGE TYPE Doc VALIDATION = WELL_FORMED_XML CREATE CONTRACT Docs (Doc SENT BY INITIATOR) ALTER SERVICE Items (ADD CONTRACT Docs)");
        String docs = "SELECT parley.send('service:Items?contract=Docs', '%s', 'k', 'Doc')";
        sql(
                "BEGIN",
                docs.formatted("<a/>"),
                docs.formatted("<b>"),
                docs.formatted("<c/>"),
                "SELECT parley.send('service:Itmes', '1')",
                "SELECT parley.send('Nowhere', '2')",
                "SELECT parley.send('service:Items', '3', type => 'Doc')",
                "SELECT parley.send('Plain', '4', properties => '{\"a→b\": 1}')",
                "SELECT parley.send('dialog:none', '5')",
                "COMMIT");
        awaitTexts("Items", "<a/>", "<c/>");
        assertThat(texts("ParleyDeadLetters")).containsExactly("<b>", "1", "2", "3", "4", "5");
        assertThat(column("SELECT dead_letter_reason FROM ParleyDeadLetters"))
                .zipSatisfy(
                        List.of(
                                "WELL_FORMED_XML",
                                "'Itmes' does not exist",
                                "Nowhere",
                                "not in the receiver's contract",
                                "'a→b'",
                                "not a GUID"),
                        (reason, part) -> assertThat(reason).contains("Data source 'Shop'", part));
    }

    @Test
    @DisplayName("OBX-5: a full queue holds back only its own messages, whole transactions and in order")
    void aFullQueue() throws Exception {
        broker.execute("ALTER QUEUE Plain WITH QUOTA (MAX_MESSAGES = 5)");
        sql(
                series("Plain", 1, 3),
                series("plain", 4, 7),
                series("Plain", 8, 8),
                series("Plain", 9, 40),
                send("passes"));
        awaitTexts("Items", "passes");
        eventually(() -> assertThat(outbox("held_messages")).isEqualTo("37"));
        assertThat(texts("Plain")).containsExactly("1", "2", "3");
        eventually(() -> assertThat(diagnose()).contains("holds back", "quota"));
        restart(directory.resolve("data"));
        sql(series("Plain", 41, 41));
        assertThat(drain("Plain", 41))
                .isEqualTo(IntStream.rangeClosed(1, 41).boxed().toList());
        eventually(() -> assertThat(outbox("messages")).isEqualTo("0"));
        assertThat(diagnose()).doesNotContain("holds back");
    }

    @Test
    @DisplayName("OBX-6: another role sends only where it is allowed to")
    void permissions() throws SQLException {
        assertThatThrownBy(() -> sqlAs("app", send("no"))).hasMessageContaining("permission denied");
        assertThatThrownBy(() -> sql("SELECT parley.allow('public', 'Plain')")).hasMessageContaining("PUBLIC cannot");
        sql("SELECT parley.allow('app', 'Plain')");
        for (String forbidden : List.of(
                "SELECT parley.allow('app', 'service:Items')",
                "SELECT * FROM parley.outbox",
                "SELECT parley.hand_over(gen_random_uuid())",
                "INSERT INTO parley.outbox (first, reply, ends, destination, body, sender) VALUES (true, false, false, 'service:Items', '', 'parley')")) {
            assertThatThrownBy(() -> sqlAs("app", forbidden)).hasMessageContaining("permission denied");
        }
        sqlAs("app", send("refused"), "SELECT parley.send('Plain', 'allowed')");
        awaitTexts("Plain", "allowed");
        assertThat(column("SELECT dead_letter_reason FROM ParleyDeadLetters"))
                .singleElement()
                .asString()
                .contains("parley.allow('app', 'service:Items')");
        sql("SELECT parley.allow('app', 'service:*')");
        sqlAs("app", send("now"));
        awaitTexts("Items", "now");
        sql("SELECT parley.disallow('app', 'service:*')", "SELECT parley.disallow('app', 'Plain')");
        assertThatThrownBy(() -> sqlAs("app", send("no"))).hasMessageContaining("permission denied");
    }

    @Test
    void aDatabaseThatDoesNotAnswerIsNotShownAsWell() throws Exception {
        try (Connection other = connect("parley")) {
            DatabaseServer.run(other, "BEGIN", "LOCK parley.commits");
            awaitState("FAILING");
            assertThat(List.of(outbox("messages"), outbox("last_error")))
                    .asString()
                    .contains("null", "has not answered");
        }
        awaitState("RUNNING");
    }

    @Test
    void theOutboxIsClearedWithoutAutovacuum() throws SQLException {
        sql(
                "ALTER TABLE parley.outbox SET (autovacuum_enabled = false)",
                "SELECT count(parley.send('Plain', repeat('x', 1000))) FROM generate_series(1, 20000)");
        awaitDrained();
        eventually(() ->
                assertThat(sql("SELECT pg_relation_size('parley.outbox')")).containsExactly("0"));
    }

    private List<Integer> drain(String queue, int count) {
        List<Integer> numbers = new ArrayList<>();
        try (JMSContext context = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = context.createConsumer(context.createQueue(queue));
            while (numbers.size() < count) {
                numbers.add(Integer.valueOf(consumer.receiveBody(String.class, PATIENCE.toMillis())));
                if (count < 1000 || numbers.size() % 1000 == 0) {
                    context.commit();
                }
            }
        }
        return numbers;
    }

    private static String send(String text) {
        return "SELECT parley.send('service:Items', '" + text + "', key => 'k')";
    }

    private static String series(String queue, int from, int to) {
        return "SELECT count(parley.send('" + queue + "', n::text, 'k')) FROM generate_series(" + from + ", " + to
                + ") n";
    }
}
