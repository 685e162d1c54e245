package io.parley.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.api.ParleyFactory;
import io.parley.broker.Fixtures;
import io.parley.broker.Served;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What a session acknowledges, recovers and forwards, in the broker's process and over the network. */
@Timeout(60)
@ParameterizedClass
@ValueSource(strings = {"file", "tcp"})
class SessionAnswersTest {
    private final String scheme;
    private Served served;

    SessionAnswersTest(String scheme) {
        this.scheme = scheme;
    }

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        served = new Served(directory, "&anonymous=on&control=off");
    }

    @AfterEach
    void stop() {
        served.close();
    }

    private JMSContext open(int mode) {
        return served.context(served.url(scheme), mode);
    }

    @Test
    void aWorkersAcknowledgementCoversOnlyWhatTheListenerHasHad() throws Exception {
        JMSContext sender = open(JMSContext.SESSION_TRANSACTED);
        Fixtures.send(sender, "Q", null, Fixtures.numbered(1000));
        sender.commit();
        ExecutorService worker = Executors.newSingleThreadExecutor();
        List<Future<?>> acknowledgements = new CopyOnWriteArrayList<>();
        JMSContext context = open(JMSContext.CLIENT_ACKNOWLEDGE);
        context.createConsumer(context.createQueue("Q"))
                .setMessageListener(message -> acknowledgements.add(worker.submit(() -> {
                    message.acknowledge();
                    return null;
                })));
        await().atMost(Duration.ofSeconds(50)).until(() -> acknowledgements.size() == 1000);
        for (Future<?> each : acknowledgements) {
            each.get();
        }
        worker.shutdown();
        assertThat(Dialogs.of(sender).browse("Q", 1)).isEmpty();
    }

    @Test
    void nothingOvertakesAfterRecover() {
        JMSContext context = open(JMSContext.CLIENT_ACKNOWLEDGE);
        Fixtures.send(context, "Q", null, "1", "2");
        JMSConsumer consumer = context.createConsumer(context.createQueue("Q"));
        for (int i = 0; i < 3; i++) {
            assertThat(consumer.receiveBody(String.class)).isEqualTo("1");
            context.recover();
        }
        assertThat(Dialogs.of(context).failingGroups(9)).hasSize(1);
        assertThat(consumer.receiveBody(String.class)).isEqualTo("1");
        context.acknowledge();
        assertThat(consumer.receiveBody(String.class)).isEqualTo("2");
    }

    @Test
    void aForwardedRequestCanStillBeAnswered() throws JMSException {
        served.broker.execute(Fixtures.SHOP);
        JMSContext context = open(JMSContext.AUTO_ACKNOWLEDGE);
        Fixtures.send(context, "service:Shop?from=Buyer", "k", "ask");
        context.createProducer()
                .send(
                        context.createQueue("Work"),
                        context.createConsumer(context.createQueue("service:Shop"))
                                .receive());
        context.createProducer()
                .send(
                        context.createConsumer(context.createQueue("Work"))
                                .receive()
                                .getJMSReplyTo(),
                        "answer");
        assertThat(Fixtures.receive(context, "service:Buyer", 1)).containsExactly("answer");
    }

    @Test
    void aLoginHasItsOwnRightsAndNoMore() throws JMSException {
        served.broker.execute(
                "CREATE QUEUE Own CREATE QUEUE Other CREATE LOGIN clerk WITH PASSWORD = 'long enough' GRANT SEND ON Own TO clerk");
        try (ParleyFactory factory = Parley.connectionFactory(served.url(scheme), "clerk", "long enough");
                XAJMSContext context = ((XAConnectionFactory) factory).createXAContext()) {
            Fixtures.send(context, "Own", null, "m");
            assertThatThrownBy(() -> Fixtures.send(context, "Other", null, "m"))
                    .isInstanceOf(JMSSecurityRuntimeException.class);
            assertThatThrownBy(() -> Dialogs.of(context).execute("DROP QUEUE Other"))
                    .hasMessageContaining("may not");
            assertThat(context.getSessionMode()).isEqualTo(JMSContext.SESSION_TRANSACTED);
        }
    }
}
