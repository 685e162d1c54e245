package io.parley.broker.scripts;

import static io.parley.broker.Fixtures.drain;
import static io.parley.broker.Fixtures.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.parley.api.Dialog;
import io.parley.api.Dialogs;
import io.parley.broker.Fixtures;
import io.parley.broker.Served;
import io.parley.jms.client.Client;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.Quoting;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.StreamMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An operator's statements on messages. */
@Tag("slow")
class OperationsTest {
    @TempDir
    private Path directory;

    private Served served;
    private Client client;
    private Scripted session;
    private JMSContext context;

    @BeforeEach
    void start() throws IOException {
        served = new Served(directory, "");
        client = Client.open(served.url("file"));
        session = new Scripted(client.port());
        context = served.context(served.url("file"), JMSContext.AUTO_ACKNOWLEDGE);
    }

    @AfterEach
    void stop() {
        client.close();
        served.close();
    }

    private List<String> run(String script) {
        return session.run(script);
    }

    private void define(String more) {
        served.broker.execute(Fixtures.SHOP + " CREATE QUEUE A CREATE QUEUE B " + more);
    }

    private List<String> column(String list, int index) {
        return run(list).stream().map(row -> row.split("\\|", -1)[index]).toList();
    }

    /** Receives one message and rolls back. */
    private void fail(String destination) {
        try (JMSContext failing = served.broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
            assertThat(failing.createConsumer(failing.createQueue(destination)).receiveNoWait())
                    .isNotNull();
            failing.rollback();
        }
    }

    @Test
    @DisplayName("OPS-1: each way of choosing takes those messages and no other")
    void chooses() {
        define("");
        for (int i = 0; i < 600; i++) {
            context.createProducer()
                    .setProperty("JMSXGroupID", "k" + i % 3)
                    .setProperty("n", i)
                    .send(context.createQueue("A"), "" + i);
        }
        assertThat(run("LIST MESSAGES FROM QUEUE A")).hasSize(100);
        assertThat(column("LIST MESSAGES FROM QUEUE A WITH KEY = 'k1', SELECTOR = 'n > 500', OFFSET = 1, LIMIT = 2", 8))
                .containsExactly("505", "508");
        String fourth = column("LIST MESSAGES FROM QUEUE A", 0).get(3);
        assertThat(run("PURGE MESSAGES FROM QUEUE A WITH MESSAGE = " + fourth)).containsExactly("1|0");
        String through = column("PURGE MESSAGES FROM QUEUE A WITH KEY = 'k1', PREVIEW = ON", 1)
                .get(0);
        send(context, "A", "k1", "after the count");
        assertThat(run("PURGE MESSAGES FROM QUEUE A WITH KEY = 'k1', THROUGH = " + through))
                .containsExactly("200|0");
        assertThat(run("MOVE MESSAGES FROM QUEUE A TO QUEUE B WITH SELECTOR = 'n >= 6'"))
                .containsExactly("396|0");
        assertThat(drain(context, "A")).containsExactly("0", "2", "5", "after the count");
        assertThat(drain(context, "B"))
                .containsExactlyElementsOf(IntStream.range(6, 600)
                        .filter(i -> i % 3 != 1)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "PURGE MESSAGES FROM QUEUE A WITH KYE = 'k'; 102",
                "DECLARE @k nvarchar(9) PURGE MESSAGES FROM QUEUE A WITH KEY = @k; 60006",
                "BEGIN TRAN PURGE MESSAGES FROM QUEUE A; 226",
                "PURGE MESSAGES FROM QUEUE A WITH SELECTOR = 'n >'; 60018",
                "MOVE MESSAGES FROM QUEUE A TO QUEUE Missing; 208",
                "MOVE MESSAGES FROM QUEUE A TO QUEUE a; 60007",
                "MOVE MESSAGES FROM QUEUE A TO QUEUE BuyerQueue; 60007",
                "PURGE MESSAGES FROM TRANSMISSION QUEUE WITH LIMIT = 1; 60006"
            })
    void refuses(String statement, int number) {
        define("");
        send(context, "A", "k", "kept");
        assertThat(run(statement)).containsExactly("!" + number);
        assertThat(drain(context, "A")).containsExactly("kept");
    }

    @Test
    @DisplayName("OPS-1, OPS-2: a message that is being delivered stays, and for a move its key's later ones too")
    void leavesWhatIsInUse() {
        define("");
        send(context, "A", "held", "1", "2", "3");
        send(context, "A", "free", "4");
        JMSContext reader = served.context(served.url("file"), JMSContext.SESSION_TRANSACTED);
        reader.createConsumer(reader.createQueue("A")).receiveNoWait();
        assertThat(column("LIST MESSAGES FROM QUEUE A", 1)).containsExactly("IN_USE", "READY", "READY", "READY");
        assertThat(run("MOVE MESSAGES FROM QUEUE A TO QUEUE B"))
                .contains("1|3")
                .anyMatch(line -> line.startsWith("3 messages stayed"));
        assertThat(run("PURGE MESSAGES FROM QUEUE A WITH OFFSET = 2")).containsExactly("1|0");
        reader.rollback();
        assertThat(run("MOVE MESSAGES FROM QUEUE A TO QUEUE B")).containsExactly("2|0");
        assertThat(drain(context, "B")).containsExactly("4", "1", "2");
    }

    @Test
    @DisplayName("OPS-1: a move stops at its destination's quota, and goes on later")
    void stopsAtAQuota() {
        define("ALTER QUEUE B WITH QUOTA (MAX_MESSAGES = 2)");
        send(context, "A", "k", "1", "2", "3");
        assertThat(run("MOVE MESSAGES FROM QUEUE A TO QUEUE B")).containsExactly("!60005");
        assertThat(drain(context, "B")).containsExactly("1", "2");
        assertThat(run("MOVE MESSAGES FROM QUEUE A TO QUEUE B")).containsExactly("1|0");
    }

    @Test
    @DisplayName("OPS-2: dead letters go back to their queue or subscription alone, in order, after a restart too")
    void replaysPlainMessages() throws IOException {
        define("ALTER QUEUE A WITH POISON_MESSAGE_HANDLING (ACTION = DEAD_LETTER, MAX_ATTEMPTS = 1)");
        send(context, "A", "k", "1", "2", "3");
        fail("A");
        run("MOVE MESSAGES FROM QUEUE A TO QUEUE ParleyDeadLetters WITH LIMIT = 1");
        fail("A");
        List.of("one", "two")
                .forEach(name -> context.createSharedDurableConsumer(context.createTopic("News"), name)
                        .close());
        context.createProducer().send(context.createTopic("News"), "news");
        run("MOVE MESSAGES FROM SUBSCRIPTION one ON TOPIC News TO QUEUE ParleyDeadLetters");
        stop();
        start();
        assertThat(column("LIST MESSAGES FROM QUEUE ParleyDeadLetters", 9))
                .containsExactly("queue 'A'", "queue 'A'", "queue 'A'", "subscription 'one' of topic 'News'");
        assertThat(run("REPLAY MESSAGES FOR QUEUE A; REPLAY MESSAGES")).containsExactly("3|0", "1|0");
        assertThat(drain(context, "A")).containsExactly("1", "2", "3");
        List.of("one", "two")
                .forEach(name -> assertThat(
                                drain(context.createSharedDurableConsumer(context.createTopic("News"), name)))
                        .containsExactly("news"));
    }

    @Test
    @DisplayName("OPS-2: a dead letter returns to its dialog while that lasts, and else takes a new one")
    void replaysOnDialogs() throws JMSException {
        define("");
        Dialogs dialogs = Dialogs.of(context);
        Dialog lasting = dialogs.begin("Buyer").to("Shop").contract("Ordering").open();
        lasting.send("Order", "<first/>");
        Dialog ending = dialogs.begin("Buyer").to("Shop").contract("Ordering").open();
        ending.send("Order", "<second/>");
        dialogs.from("ShopQueue").top(1).receive().get(0).dialog().send("Receipt", "early");
        lasting.send("Order", "<third/>");
        assertThat(run("MOVE MESSAGES FROM QUEUE ShopQueue TO QUEUE ParleyDeadLetters"))
                .containsExactly("2|0");
        ending.end();
        dialogs.from("ShopQueue").receive().get(0).dialog().end();
        assertThat(run("REPLAY MESSAGES")).containsExactly("2|0");
        Map<String, Dialog> got = new HashMap<>();
        await().until(() -> {
            dialogs.from("ShopQueue").receive().forEach(each -> got.put(each.type() + each.text(), each.dialog()));
            return got.size() == 2;
        });
        assertThat(got).containsOnlyKeys("Order<second/>", "Order<third/>");
        got.get("Order<third/>").send("Receipt", "late");
        assertThat(column("LIST MESSAGES FROM QUEUE BuyerQueue WITH CONVERSATION = '" + lasting.handle() + "'", 8))
                .containsExactly("early", "late");

        run("MOVE MESSAGES FROM QUEUE BuyerQueue TO QUEUE ParleyDeadLetters WITH LIMIT = 1");
        lasting.cleanUp();
        assertThat(run("REPLAY MESSAGES"))
                .contains("0|1")
                .anyMatch(line -> line.contains("It was a reply, and its dialog has ended"));
    }

    @Test
    @DisplayName("OPS-2: a key's letters from an ended dialog are not overtaken by those from its present one")
    void replaysAKeyAcrossDialogs() throws JMSException {
        define("");
        for (String body : List.of("<a/>", "<b/>")) {
            context.createProducer()
                    .setJMSType("Order")
                    .setProperty("JMSXGroupID", "k")
                    .send(context.createQueue("service:Shop?contract=Ordering"), body);
            run("MOVE MESSAGES FROM QUEUE ShopQueue TO QUEUE ParleyDeadLetters");
            if (body.equals("<a/>")) {
                run("SELECT conversation_handle FROM sys.conversation_endpoints")
                        .forEach(handle -> run("END CONVERSATION '" + handle + "' WITH CLEANUP"));
            }
        }
        assertThat(run("REPLAY MESSAGES WITH KEY = 'k'")).containsExactly("2|0");
        assertThat(Fixtures.receive(context, "service:Shop", 2)).containsExactly("<a/>", "<b/>");
    }

    @Test
    @DisplayName("OPS-6: what has no route can be moved or purged, and an application that began the dialog is told")
    void emptiesTheTransmissionQueue() {
        define("");
        send(context, "service:Shpo", "k", "1", "2");
        Dialog own = Dialogs.of(context).begin("Buyer").to("Nowhere").open();
        own.send("DEFAULT", "3");
        assertThat(column("LIST MESSAGES FROM TRANSMISSION QUEUE", 10)).containsExactly("Shpo", "Shpo", "Nowhere");
        String through = column("PURGE MESSAGES FROM TRANSMISSION QUEUE WITH KEY = 'k', PREVIEW = ON", 1)
                .get(0);
        send(context, "service:Shpo", "k", "later");
        assertThat(run("PURGE MESSAGES FROM TRANSMISSION QUEUE WITH KEY = 'k', THROUGH = " + through))
                .contains("0|2");
        assertThat(run("MOVE MESSAGES FROM TRANSMISSION QUEUE TO SERVICE 'Shop' WITH KEY = 'k'"))
                .containsExactly("3|0");
        assertThat(drain(context, "service:Shop")).containsExactly("1", "2", "later");
        assertThat(run("PURGE MESSAGES FROM TRANSMISSION QUEUE; SELECT COUNT(*) FROM sys.transmission_queue"))
                .containsExactly("1|0", "0");
        assertThat(Dialogs.of(context).from("BuyerQueue").receive().get(0).text())
                .contains("-60022");
    }

    @Test
    @DisplayName("OPS-3: every kind of message comes back from its line as it was")
    void exportsAndImports() throws JMSException {
        define("");
        MapMessage map = context.createMapMessage();
        Map.of("c", 'é', "b", new byte[] {1, 2}, "f", Float.NaN, "l", Long.MIN_VALUE)
                .forEach((name, value) -> assertDoesNotThrow(() -> map.setObject(name, value)));
        StreamMessage stream = context.createStreamMessage();
        stream.writeShort((short) 7);
        stream.writeString(null);
        BytesMessage large = context.createBytesMessage();
        byte[] noise = new byte[5 << 20];
        new Random(1).nextBytes(noise);
        large.writeBytes(noise);
        for (Message message : List.of(
                context.createTextMessage("東京\n\u0085"),
                context.createTextMessage("half \uD800"),
                context.createTextMessage(),
                context.createMessage(),
                map,
                stream,
                large,
                context.createObjectMessage("object"))) {
            context.createProducer()
                    .setProperty("JMSXGroupID", "k")
                    .setProperty("small", (byte) 1)
                    .setProperty("half", 0.1f)
                    .setProperty("yes", true)
                    .setJMSType("Kind")
                    .setJMSCorrelationID("c")
                    .setJMSReplyTo(context.createTopic("Answers"))
                    .setPriority(7)
                    .send(context.createQueue("A"), message);
        }
        run(
                "SEND TO QUEUE A WITH KEY = 'k' ('Café') SEND TO QUEUE A WITH KEY = 'k' (N'€') SEND TO QUEUE A WITH KEY = 'k' (0x00FF) SEND TO QUEUE A WITH KEY = 'k'");
        String lines = export("A");
        assertThat(run("IMPORT MESSAGES (" + Quoting.text(lines) + ") TO QUEUE B"))
                .containsExactly("12|0");
        String origin = "\"message\":\\d+,\"arrived\":\"[^\"]+\"";
        assertThat(export("B").replaceAll(origin, "").equals(lines.replaceAll(origin, "")))
                .isTrue();
        JMSConsumer copies = context.createConsumer(context.createQueue("B"));
        Message first = copies.receiveNoWait();
        assertThat(List.of(
                        first.getBody(String.class),
                        first.getObjectProperty("small"),
                        first.getObjectProperty("half"),
                        first.getJMSType(),
                        first.getJMSPriority(),
                        first.getJMSReplyTo()))
                .containsExactly("東京\n\u0085", (byte) 1, 0.1f, "Kind", 7, context.createTopic("Answers"));
        assertThat(copies.receiveBodyNoWait(String.class)).isEqualTo("half \uD800");
        List<Message> rest = Stream.generate(copies::receiveNoWait)
                .takeWhile(Objects::nonNull)
                .toList();
        assertThat(((MapMessage) rest.get(2)).getObject("l")).isEqualTo(Long.MIN_VALUE);
        assertThat(Arrays.equals(rest.get(4).getBody(byte[].class), noise)).isTrue();
        assertThat(rest.get(6).getBody(String.class)).isEqualTo("Café");
    }

    private String export(String queue) {
        return run("EXPORT MESSAGES FROM QUEUE " + queue).stream()
                .map(row -> row.substring(0, row.length() - 2) + (row.endsWith("1") ? "\n" : ""))
                .collect(Collectors.joining());
    }

    @ParameterizedTest(name = "OPS-3: {0}")
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "{\"text\": \"cut\"; It ends inside",
                "{\"text\": \"a\"} {}; not one JSON object",
                "[1]; not one JSON object",
                "{\"txet\": \"a\"}; no field 'txet'",
                "{\"text\": \"a\", \"bytes\": \"AA==\"}; Give one body",
                "{\"bytes\": \"*\"}; not Base64",
                "{\"properties\": {\"n\": {\"byte\": 300}}}; is out of its type",
                "{\"properties\": {\"a b\": 1}}; Java identifier",
                "{\"due\": \"2030-01-01\"}; with its zone",
                "{\"type\": \"Receipt\"}; accepts no contract"
            })
    void namesABadLineAndSendsNothing(String line, String reason) {
        define("");
        assertThat(run("IMPORT MESSAGES (" + Quoting.text("\uFEFF{\"text\": \"good\"}\r\n\r\n" + line)
                        + ") TO QUEUE ShopQueue"))
                .containsExactly("!60006");
        assertThat(session.failures.get(0).message()).contains("line 3", reason);
        assertThat(drain(context, "service:Shop")).isEmpty();
    }

    @Test
    @DisplayName("OPS-4: a paused queue delivers nothing, through a restart, and its reader then goes on")
    void pauses() throws Exception {
        define("ALTER QUEUE A PAUSE");
        send(context, "A", "k", "1");
        stop();
        start();
        assertThat(drain(context, "A")).isEmpty();
        CompletableFuture<List<String>> waiting =
                CompletableFuture.supplyAsync(() -> Fixtures.receive(context, "A", 1));
        await().untilAsserted(
                        () -> assertThat(run("SELECT queue_name, login_name, is_waiting FROM sys.dm_broker_consumers"))
                                .containsExactly("A|sa|1"));
        run("ALTER QUEUE A RESUME");
        assertThat(waiting.get()).containsExactly("1");
        assertThat(
                        run(
                                "ALTER QUEUE A PAUSE DROP QUEUE A CREATE QUEUE A SELECT is_paused FROM sys.dm_broker_queue_stats WHERE name = 'A'"))
                .containsExactly("0");
    }

    @ParameterizedTest
    @CsvSource({"RETRY, 1 2 3, 0", "SKIP, 3, 0", "DEAD_LETTER, 3, 2"})
    void mendsAllFailingGroups(String remedy, String left, int dead) {
        define("ALTER QUEUE A WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1)");
        send(context, "A", "x", "1");
        send(context, "A", "y", "2", "3");
        fail("A");
        fail("A");
        assertThat(column("LIST MESSAGES FROM QUEUE A", 1)).containsExactly("PARKED", "PARKED", "BLOCKED");
        assertThat(run("ALTER QUEUE A " + remedy + " FAILING GROUPS")).containsExactly("2");
        assertThat(drain(context, "A")).containsExactly(left.split(" "));
        assertThat(drain(context, "ParleyDeadLetters")).hasSize(dead);
    }

    @Test
    void mendsNoMoreGroupsThanItsLimitAndChoosesByDestination() {
        define("ALTER QUEUE A WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 1)");
        for (String key : List.of("counted", "since")) {
            send(context, "A", key, key);
            fail("A");
        }
        assertThat(run("ALTER QUEUE A DEAD_LETTER FAILING GROUPS WITH LIMIT = 1"))
                .containsExactly("1");
        assertThat(column("LIST MESSAGES FROM QUEUE ParleyDeadLetters WITH DESTINATION = 'a'", 8))
                .containsExactly("counted");
        assertThat(run("REPLAY MESSAGES WITH DESTINATION = 'B'")).containsExactly("0|0");
        send(context, "service:Shpo", "k", "mistyped");
        send(context, "service:Far", "k", "waiting");
        run("ALTER QUEUE B PAUSE; MOVE MESSAGES FROM TRANSMISSION QUEUE TO QUEUE B WITH DESTINATION = 'Shpo'");
        assertThat(run("LIST MESSAGES FROM QUEUE B")).singleElement().asString().contains("PAUSED", "mistyped");
    }

    @Test
    @DisplayName("OPS-5: each operation needs its permission, and is recorded with the login")
    void checksAndRecords() {
        define("CREATE LOGIN clerk WITH PASSWORD = 'p' GRANT SELECT ON A TO clerk");
        send(context, "A", "k", "1", "2");
        Scripted clerk = new Scripted(client.port().as("clerk", "p"));
        assertThat(clerk.run("LIST MESSAGES FROM QUEUE A")).hasSize(2);
        for (String denied : List.of(
                "PURGE MESSAGES FROM QUEUE A",
                "LIST MESSAGES FROM QUEUE B",
                "LIST MESSAGES FROM TRANSMISSION QUEUE",
                "ALTER QUEUE A PAUSE",
                "ALTER QUEUE A SKIP FAILING GROUPS",
                "REPLAY MESSAGES",
                "IMPORT MESSAGES ('{}') TO QUEUE A")) {
            assertThat(clerk.run(denied)).as(denied).containsExactly("!229");
        }
        run("GRANT RECEIVE ON A TO clerk GRANT RECEIVE ON ParleyDeadLetters TO clerk");
        assertThat(clerk.run("MOVE MESSAGES FROM QUEUE A TO QUEUE B")).containsExactly("!229");
        run("MOVE MESSAGES FROM QUEUE A TO QUEUE ParleyDeadLetters WITH LIMIT = 1");
        assertThat(clerk.run("REPLAY MESSAGES")).contains("0|1");
        assertThat(clerk.run("PURGE MESSAGES FROM QUEUE A WITH KEY = 'k'")).containsExactly("1|0");
        assertThat(client.port().call(new Request.Trace(0, false)))
                .last()
                .satisfies(event -> assertThat(event.text())
                        .contains("Login 'clerk'", "purged 1 message from queue 'A', with key 'k'"));
    }
}
