package io.parley.broker.jms;

import static io.parley.broker.Fixtures.drain;
import static io.parley.broker.Fixtures.numbered;
import static io.parley.broker.Fixtures.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialog;
import io.parley.api.DialogMessage;
import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.broker.Fixtures;
import io.parley.broker.Served;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.Queue;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The parts of Jakarta Messaging that the Joram suite does not reach, in process and over TCP. */
@ParameterizedClass
@ValueSource(strings = {"file", "tcp"})
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MessagingTest {
    private final String scheme;
    private Served served;
    private JMSContext context;

    record Order(String article) implements Serializable {}

    MessagingTest(String scheme) {
        this.scheme = scheme;
    }

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        served = new Served(directory, "&anonymous=on");
        context = open(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @AfterEach
    void stop() {
        served.close();
    }

    private JMSContext open(int mode) {
        return served.context(served.url(scheme), mode);
    }

    private JMSContext named(String clientId) {
        JMSContext named = open(JMSContext.AUTO_ACKNOWLEDGE);
        named.setClientID(clientId);
        return named;
    }

    private Message roundTrip(Message message) {
        context.createProducer().send(context.createQueue("Q"), message);
        try (JMSConsumer consumer = context.createConsumer(context.createQueue("Q"))) {
            return consumer.receiveNoWait();
        }
    }

    @Test
    void aDurableSubscriptionKeepsWhatMatchesWhileItsConsumerIsAway() {
        Topic topic = context.createTopic("News");
        JMSContext subscriber = named("reader");
        subscriber.createDurableConsumer(topic, "sport", "kind = 'sport'", true).close();
        assertThatThrownBy(() -> named("reader")).isInstanceOf(InvalidClientIDRuntimeException.class);
        subscriber.createProducer().setProperty("kind", "sport").send(topic, "its own");
        subscriber.close();
        context.createProducer()
                .setProperty("kind", "sport")
                .send(topic, "kept")
                .setProperty("kind", "art")
                .send(topic, "skipped");

        JMSContext back = named("reader");
        JMSConsumer consumer = back.createDurableConsumer(topic, "sport", "kind = 'sport'", true);
        assertThat(drain(consumer)).containsExactly("kept");
        assertThatThrownBy(() -> back.unsubscribe("sport")).hasMessageContaining("has a consumer");
        consumer.close();
        back.unsubscribe("sport");
        assertThatThrownBy(() -> back.unsubscribe("sport")).isInstanceOf(InvalidDestinationRuntimeException.class);
    }

    @Test
    void aSharedSubscriptionGivesEachMessageToOneConsumerAndKeepsKeysApart() {
        Topic topic = context.createTopic("News");
        JMSConsumer first = open(JMSContext.SESSION_TRANSACTED).createSharedConsumer(topic, "workers");
        JMSConsumer second = open(JMSContext.SESSION_TRANSACTED).createSharedConsumer(topic, "workers");
        assertThatThrownBy(() -> context.createSharedConsumer(topic, "workers", "a = 1"))
                .hasMessageContaining("another topic or selector");
        Stream.of("a1", "a2", "b1")
                .forEach(text -> context.createProducer()
                        .setProperty("JMSXGroupID", text.substring(0, 1))
                        .send(topic, text));
        assertThat(first.receiveBodyNoWait(String.class)).isEqualTo("a1");
        assertThat(drain(second)).containsExactly("b1");
        assertThat(drain(first)).containsExactly("a2");
    }

    @Test
    void aTemporaryQueueTakesRepliesAndGoesWithItsConnection() throws JMSException {
        JMSContext asker = open(JMSContext.AUTO_ACKNOWLEDGE);
        TemporaryQueue replies = asker.createTemporaryQueue();
        asker.createProducer().setJMSReplyTo(replies).send(asker.createQueue("Q"), "ask");
        Destination replyTo =
                context.createConsumer(context.createQueue("Q")).receiveNoWait().getJMSReplyTo();
        assertThatThrownBy(() -> context.createConsumer(replyTo))
                .isInstanceOf(InvalidDestinationRuntimeException.class);
        context.createProducer().send(replyTo, "answer");
        assertThat(drain(asker.createConsumer(replies))).containsExactly("answer");
        asker.close();
        context.createProducer().send(replyTo, "late");
        assertThat(drain(context, "ParleyDeadLetters")).containsExactly("late");
        assertThatThrownBy(() -> context.createProducer().send(replies, "no reply"))
                .isInstanceOf(InvalidDestinationRuntimeException.class)
                .hasMessageContaining("has been deleted");
    }

    @Test
    void anObjectMessageDeserialisesOnlyWhatIsAllowed() throws JMSException {
        assertThat(roundTrip(context.createObjectMessage(new ArrayList<>(List.of(LocalDate.EPOCH, 1L))))
                        .getBody(List.class))
                .isEqualTo(List.of(LocalDate.EPOCH, 1L));
        Message order = roundTrip(context.createObjectMessage(new Order("tea")));
        assertThatThrownBy(() -> order.getBody(Order.class))
                .isInstanceOf(MessageFormatException.class)
                .hasMessageContainingAll("MessagingTest$Order", "allowClasses");

        context.createProducer().send(context.createQueue("Q"), order);
        ConnectionFactory trusting =
                Parley.connectionFactory(served.url("tcp") + "?allowClasses=io.parley.broker.jms.*");
        JMSContext reader = served.keep(trusting.createContext());
        assertThat(reader.createConsumer(reader.createQueue("Q")).receiveBodyNoWait(Order.class))
                .isEqualTo(new Order("tea"));
    }

    @Test
    void largeBodiesOfEachKindArriveWhole() throws JMSException {
        byte[] bytes = new byte[9_000_001];
        new Random(1).nextBytes(bytes);
        BytesMessage message = context.createBytesMessage();
        for (int at = 0; at < bytes.length; at += 70_001) {
            message.writeBytes(bytes, at, Math.min(70_001, bytes.length - at));
        }
        assertThat(Arrays.equals(roundTrip(roundTrip(message)).getBody(byte[].class), bytes))
                .isTrue();
        String text = "é€".repeat(300_000);
        assertThat(roundTrip(context.createTextMessage(text))
                        .getBody(String.class)
                        .equals(text))
                .isTrue();

        Dialogs.of(context).execute(Fixtures.SHOP);
        Dialog dialog = Dialogs.of(context)
                .begin("Buyer")
                .to("Shop")
                .contract("Ordering")
                .open();
        dialog.send("Order", "<a>" + text + "</a>");
        assertThat(Fixtures.receive(context, "service:Shop", 1).get(0)).hasSize(text.length() + 7);
        dialog.send("Order", "<a>" + text);
        assertThat(dialog.receive(Duration.ofSeconds(30))
                        .orElseThrow()
                        .failure()
                        .orElseThrow()
                        .code())
                .isEqualTo(-9615);
    }

    @Test
    void asynchronousSendsCompleteInOrderAndNothingOvertakesThem() {
        Dialogs.of(context).execute("CREATE QUEUE Shut WITH STATUS = OFF");
        List<Object> outcomes = new CopyOnWriteArrayList<>();
        JMSContext sender = open(JMSContext.AUTO_ACKNOWLEDGE);
        JMSProducer producer = sender.createProducer().setAsync(new CompletionListener() {
            @Override
            public void onCompletion(Message message) {
                outcomes.add(message);
            }

            @Override
            public void onException(Message message, Exception failure) {
                outcomes.add(((JMSException) failure).getErrorCode());
                outcomes.add(catchThrowable(sender::close).getClass());
            }
        });
        List<Object> expected = new ArrayList<>();
        for (String text : numbered(1000)) {
            expected.add(sender.createTextMessage(text));
            producer.send(sender.createQueue("Q"), (Message) expected.get(expected.size() - 1));
        }
        producer.send(sender.createQueue("Shut"), "refused");
        send(sender, "Q", null, "1000");
        sender.close();
        expected.addAll(List.of("9617", IllegalStateRuntimeException.class));
        assertThat(outcomes).isEqualTo(expected);
        assertThat(drain(context, "Q")).containsExactly(numbered(1001));
    }

    @Test
    void aBrowserPagesThroughMatchesAndHidesWhatIsNotDue() throws JMSException {
        JMSContext sender = open(JMSContext.SESSION_TRANSACTED);
        Queue queue = context.createQueue("Q");
        sender.createProducer().setDeliveryDelay(3_600_000).setProperty("n", 1).send(queue, "later");
        IntStream.range(0, 700)
                .forEach(n -> sender.createProducer().setProperty("n", n).send(queue, "m" + n));
        sender.commit();
        List<String> seen = new ArrayList<>();
        for (Object message : Collections.list((Enumeration<?>)
                context.createBrowser(queue, "n = 1 OR n > 697").getEnumeration())) {
            seen.add(((Message) message).getBody(String.class));
        }
        assertThat(seen).containsExactly("m1", "m698", "m699");
        assertThat(drain(context.createConsumer(queue, "n = 650"))).containsExactly("m650");
    }

    @Test
    void whatWasFetchedAheadKeepsItsOrderAndIsNoConsumersAlone() {
        send(context, "Q", null, numbered(6));
        JMSContext first = open(JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = first.createConsumer(first.createQueue("Q"));
        assertThat(Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                        .limit(2))
                .containsExactly("0", "1");
        first.rollback();
        assertThat(Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                        .limit(3))
                .containsExactly("0", "1", "2");
        assertThat(drain(context, "Q")).containsExactly("3", "4", "5");
    }

    @Test
    void aListenerUsesItsGroupThroughAnotherConnection() {
        send(context, "Q", "key", numbered(50));
        JMSContext other = open(JMSContext.AUTO_ACKNOWLEDGE);
        List<String> states = new CopyOnWriteArrayList<>();
        context.createConsumer(context.createQueue("Q")).setMessageListener(message -> {
            DialogMessage read = Dialogs.of(other).read(message);
            read.group().setState(read.text());
            states.add(read.group().state().orElseThrow());
        });
        await().untilAsserted(() -> assertThat(states).containsExactly(numbered(50)));
    }

    @Test
    void aConnectionConsumerFeedsAPoolAndKeepsEachKeysOrder() throws Exception {
        send(context, "Q", "key", numbered(40));
        List<String> seen = new CopyOnWriteArrayList<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        ConnectionFactory factory =
                scheme.equals("tcp") ? Parley.connectionFactory(served.url(scheme)) : served.broker.connectionFactory();
        try (jakarta.jms.Connection connection = factory.createConnection()) {
            ServerSessionPool pool = () -> {
                Session session = connection.createSession();
                session.setMessageListener(
                        message -> seen.add(Dialogs.of(context).read(message).text()));
                return new ServerSession() {
                    @Override
                    public Session getSession() {
                        return session;
                    }

                    @Override
                    public void start() {
                        threads.execute(session);
                    }
                };
            };
            connection.createConnectionConsumer(context.createQueue("Q"), null, pool, 10);
            connection.start();
            await().untilAsserted(() -> assertThat(seen).containsExactly(numbered(40)));
            threads.shutdown();
            assertThat(threads.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
        }
        assertThat(drain(context, "Q")).isEmpty();
    }

    @Test
    void aBranchIsFinishedAfterItsConnectionWasClosed() throws XAException {
        Xid xid = new Fixtures.Id("global", "branch");
        XAConnectionFactory factory = (XAConnectionFactory)
                (scheme.equals("tcp")
                        ? Parley.connectionFactory(served.url(scheme))
                        : served.broker.connectionFactory());
        XAJMSContext sender = factory.createXAContext();
        XAResource resource = sender.getXAResource();
        resource.start(xid, XAResource.TMNOFLAGS);
        send(sender, "Q", null, "m");
        sender.close();
        resource.end(xid, XAResource.TMSUCCESS);
        resource.prepare(xid);
        resource.commit(xid, false);
        assertThat(drain(context, "Q")).containsExactly("m");
    }

    @Test
    void aSelectorSeesTheDeliveryCount() {
        send(context, "Q", null, "m");
        JMSConsumer retries = context.createConsumer(context.createQueue("Q"), "JMSXDeliveryCount > 1");
        assertThat(drain(retries)).isEmpty();
        JMSContext failing = open(JMSContext.SESSION_TRANSACTED);
        drain(failing, "Q");
        failing.rollback();
        assertThat(drain(retries)).containsExactly("m");
    }
}
