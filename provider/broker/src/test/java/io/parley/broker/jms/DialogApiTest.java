package io.parley.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.api.ConversationGroup;
import io.parley.api.Dialog;
import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.api.FailingGroup;
import io.parley.api.ParleyException;
import io.parley.broker.Fixtures;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code io.parley.api} on a real broker. */
@Timeout(60)
class DialogApiTest {
    private final EmbeddedBroker broker = EmbeddedBroker.inMemory();
    private final JMSContext buying = broker.connectionFactory().createContext();
    private final JMSContext selling = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED);
    private final Dialogs buyer = Dialogs.of(buying);
    private final Dialogs shop = Dialogs.of(selling);

    @BeforeEach
    void define() {
        broker.execute(Fixtures.SHOP);
    }

    @AfterEach
    void close() {
        buying.close();
        selling.close();
        broker.close();
    }

    private Dialog open(String... texts) {
        Dialog dialog = buyer.begin("Buyer").to("Shop").open();
        Stream.of(texts).forEach(text -> dialog.send("DEFAULT", text));
        return dialog;
    }

    private static List<String> texts(List<DialogMessage> messages) {
        return messages.stream().map(DialogMessage::text).toList();
    }

    private static void refused(int number, String advice, Runnable work) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        ParleyException.class, e -> assertThat(e.number()).isEqualTo(number))
                .hasMessageContaining(advice);
    }

    @Test
    void msg1BodiesAreOpaqueAndMayBeAbsentButNotNull() {
        Dialog dialog = open("caf\u00e9 \ud83d");
        dialog.send("DEFAULT", new byte[] {0, -1});
        dialog.send("DEFAULT");
        refused(8433, "send(messageType)", () -> dialog.send("DEFAULT", (String) null));
        List<DialogMessage> got = shop.from("ShopQueue").receive();
        assertThat(got.get(0).text()).isEqualTo("caf\u00e9 \ud83d");
        assertThat(got.get(1).bytes()).containsExactly(0, -1);
        assertThat(got.get(2).bytes()).isEmpty();
    }

    @Test
    void eachMistakeHasItsOwnError() {
        refused(
                8423,
                "Did you mean 'Buyer'?",
                () -> buyer.begin("buyer").to("Shop").open());
        refused(
                8425,
                "Did you mean 'Ordering'?",
                () -> buyer.begin("Buyer").to("Shop").contract("Orderin").open());
        Dialog order = buyer.begin("Buyer").to("Shop").contract("Ordering").open();
        refused(8428, "Did you mean 'Order'?", () -> order.send("order", "<a/>"));
        refused(8432, "SENT BY TARGET", () -> order.send("Receipt"));
        order.send("Order", "<a>");
        assertThat(order.receive(Duration.ZERO)
                        .orElseThrow()
                        .failure()
                        .orElseThrow()
                        .code())
                .isEqualTo(-9615);
        refused(8429, "it has failed", () -> order.send("Order", "<a/>"));
        order.end();
        refused(8426, "It has ended", () -> order.send("Order", "<a/>"));
    }

    @Test
    void workJoinsTheSessionsTransaction() throws JMSException {
        Dialog dialog = open("one", "two");
        Message first =
                selling.createConsumer(selling.createQueue("service:Shop")).receiveNoWait();
        shop.dialogOf(first).send("DEFAULT", "undone");
        shop.read(first).group().setState("undone");
        selling.rollback();

        DialogMessage again = shop.from("ShopQueue").top(1).receive().get(0);
        assertThat(again.jms().getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
        assertThat(again.group().state()).isEmpty();
        again.dialog().send("DEFAULT", "kept");
        shop.savepoint("replied");
        again.dialog().endWithError(7, "undone");
        shop.rollbackTo("replied");
        assertThat(dialog.receive(Duration.ZERO)).isEmpty();
        selling.commit();
        assertThat(texts(buyer.from("BuyerQueue").receive())).containsExactly("kept");
        assertThat(texts(buyer.browse("ShopQueue", 9))).containsExactly("two");
    }

    @Test
    void dialogsAreRelatedMovedAndSentOnTogether() {
        Dialog first = open();
        Dialog second = buyer.begin("Buyer").to("Shop").relatedTo(first).open();
        assertThat(second.group()).isEqualTo(first.group());
        buyer.send(List.of(first, second), "DEFAULT", buying.createTextMessage("both"));

        ConversationGroup group = shop.from("ShopQueue").nextGroup().orElseThrow();
        shop.browse("ShopQueue", 9).get(1).dialog().moveTo(group.id());
        assertThat(texts(shop.from("ShopQueue").where(group).receive())).containsExactly("both", "both");
    }

    @Test
    void aWaitingReceiveWakesForATimer() {
        Dialog dialog = open();
        dialog.startTimer(Duration.ofMillis(50));
        assertThat(buyer.from("BuyerQueue").waitUpTo(Duration.ofSeconds(30)).receive())
                .extracting(DialogMessage::type)
                .containsExactly(DialogMessage.TIMER);
    }

    @Test
    void aDialogCrossesDatabases() {
        broker.execute("CREATE DATABASE stock USE stock CREATE QUEUE Q CREATE SERVICE Stock ON QUEUE Q ([DEFAULT])");
        Dialog dialog = buyer.begin("Buyer").to("Stock").open();
        dialog.send("DEFAULT", "any left?");
        try (JMSContext stock = broker.connectionFactory("stock").createContext()) {
            Dialogs.of(stock).from("Q").receive().get(0).dialog().endWithError(3, "none <left>");
        }
        assertThat(dialog.receive(Duration.ZERO).orElseThrow().failure())
                .contains(new DialogMessage.Failure(3, "none <left>"));
    }

    @Test
    void aListenerThatKeepsThrowingParksOnlyItsKey() {
        broker.execute("ALTER QUEUE ShopQueue WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 2)");
        Fixtures.send(buying, "service:Shop", "failing", "bad", "behind");
        Fixtures.send(buying, "service:Shop", "healthy", "good");
        List<String> done = new CopyOnWriteArrayList<>();
        try (JMSContext listening = broker.connectionFactory().createContext()) {
            Dialogs reader = Dialogs.of(listening);
            listening.createConsumer(listening.createQueue("service:Shop")).setMessageListener(message -> {
                if (reader.read(message).text().equals("bad")) {
                    throw new IllegalArgumentException("no such article");
                }
                done.add(reader.read(message).text());
            });
            await().until(() -> done.equals(List.of("good")));
            FailingGroup failing = buyer.failingGroups(9).get(0);
            assertThat(failing.key()).contains("failing");
            assertThat(failing.cause()).contains("no such article");

            failing.group().deadLetter();
            await().until(() -> done.equals(List.of("good", "behind")));
        }
        assertThat(Fixtures.drain(buying, "ParleyDeadLetters")).containsExactly("bad");
    }

    @Test
    void aDialogTakesItsBrokerLifetimeAndGroupAndTheGroupTakesBytes() throws JMSException {
        UUID group = UUID.randomUUID();
        UUID own = (UUID) broker.execute("SELECT service_broker_guid FROM sys.databases WHERE name = 'parley'")
                .rows()
                .get(0)
                .get(0);
        try (Connection connection = broker.connectionFactory().createConnection()) {
            Dialog dialog = Dialogs.of(connection.createSession())
                    .begin("Buyer")
                    .to("Shop")
                    .broker(own)
                    .lifetime(Duration.ofHours(1))
                    .inGroup(group)
                    .open();
            dialog.send("DEFAULT", "order");
            assertThat(List.of(
                            dialog.info().groupId(), dialog.info().farBrokerId().orElseThrow()))
                    .containsExactly(group, own);
            assertThat(dialog.info().expires())
                    .isBetween(Instant.now().plusSeconds(3000), Instant.now().plusSeconds(3601));
            assertThat(shop.browse("ShopQueue", 9))
                    .extracting(DialogMessage::status)
                    .containsExactly(DialogMessage.Status.READY);
            dialog.group().setState(new byte[] {1, 2});
            assertThat(dialog.group().stateBytes().orElseThrow()).containsExactly(1, 2);
            dialog.group().clearState();
            assertThat(dialog.group().stateBytes()).isEmpty();
        }
    }
}
