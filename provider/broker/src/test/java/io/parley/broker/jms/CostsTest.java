package io.parley.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.parley.broker.Served;
import io.parley.jms.client.Client;
import io.parley.protocol.Delivery;
import io.parley.protocol.Request;
import io.parley.protocol.client.ClientCodec;
import io.parley.protocol.client.ClientFrame;
import io.parley.testkit.Relay;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a message costs over TCP, counted and not timed: the requests that a client waits for, all its requests, and records. */
@Tag("slow")
class CostsTest {
    private static final int MESSAGES = 600;
    private static final int KEYS = 50;

    private final AtomicLong roundTrips = new AtomicLong();
    private final AtomicLong turns = new AtomicLong();
    private Served served;
    private Relay relay;
    private Client probe;

    /** For each message. */
    private record Cost(double roundTrips, double turns, double records, double syncs) {}

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        served = new Served(directory, "&anonymous=on");
        served.broker.execute("CREATE QUEUE Plain CREATE QUEUE Served CREATE SERVICE Shop ON QUEUE Served ([DEFAULT])");
        relay = new Relay(served.port, Counter::new);
        probe = Client.open(served.url("file"));
    }

    @AfterEach
    void stop() throws IOException {
        probe.close();
        served.close();
        relay.close();
    }

    @ParameterizedTest(name = "{0}, {1} to a transaction")
    @CsvSource({
        "Plain, 1, 1.1, 3.2, 3.1",
        "Plain, 100, 0.05, 0.1, 1.2",
        "service:Shop, 1, 1.1, 3.2, 2.1",
        "service:Shop, 100, 0.05, 0.1, 1.1"
    })
    void aReceiveAndItsCommitShareARoundTrip(String name, int batch, double trips, double requests, double records) {
        JMSContext sender = served.context(served.url("file"), JMSContext.SESSION_TRANSACTED);
        send(sender, name, MESSAGES, DeliveryMode.PERSISTENT);
        JMSContext client = served.context(relay.url(), JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = client.createConsumer(client.createQueue(name));
        List<Integer> got = new ArrayList<>();
        Cost cost = measure(() -> {
            while (got.size() < MESSAGES) {
                got.add(Integer.valueOf(consumer.receiveBodyNoWait(String.class)));
                if (got.size() % batch == 0) {
                    client.commit();
                }
            }
        });
        assertThat(got.stream()
                        .collect(Collectors.groupingBy(number -> number % KEYS))
                        .values())
                .allSatisfy(key -> assertThat(key).isSorted().doesNotHaveDuplicates());
        assertThat(cost.roundTrips).as("%s", cost).isLessThan(trips);
        assertThat(cost.turns).as("%s", cost).isLessThan(requests);
        assertThat(cost.records).as("%s", cost).isLessThan(records);
    }

    @ParameterizedTest(name = "{0}, {1} to a transaction")
    @CsvSource({"Plain, 1, 1.1", "Plain, 100, 0.05", "service:Shop, 1, 1.1", "service:Shop, 100, 0.05"})
    void aSendTravelsWithItsCommit(String name, int batch, double trips) {
        JMSContext client = served.context(relay.url(), JMSContext.SESSION_TRANSACTED);
        assertThat(measure(() -> send(client, name, batch, DeliveryMode.PERSISTENT)).roundTrips)
                .isLessThan(trips);
    }

    @Test
    void aSendThatWentAheadStillNamesItsDialog() throws JMSException {
        JMSContext client = served.context(relay.url(), JMSContext.SESSION_TRANSACTED);
        List<Message> messages = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            messages.add(client.createMessage());
            client.createProducer()
                    .setProperty("JMSXGroupID", "k")
                    .send(client.createQueue("service:Shop"), messages.get(i));
        }
        String handle = messages.get(0).getStringProperty(Delivery.DIALOG);
        assertThat(handle).isNotNull();
        assertThat(messages.get(1).getStringProperty(Delivery.DIALOG)).isEqualTo(handle);
        client.commit();
        assertThat(messages.get(2).getObjectProperty(Delivery.DIALOG)).isEqualTo(handle);
    }

    @Test
    void aSubscriberAcknowledgesARunAtOnce() {
        JMSContext client = served.context(relay.url(), JMSContext.AUTO_ACKNOWLEDGE);
        JMSConsumer consumer = client.createConsumer(client.createTopic("news"));
        publish();
        Cost cost = measure(() -> assertThat(Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                        .takeWhile(Objects::nonNull))
                .hasSize(MESSAGES)
                .doesNotHaveDuplicates());
        assertThat(cost.turns).as("%s", cost).isLessThan(0.1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "tcp"})
    void aSubscriberThatFailsOrStopsWithinARunGetsOnlyThatMessageAgain(String scheme) {
        JMSContext client = served.context(served.url(scheme), JMSContext.AUTO_ACKNOWLEDGE);
        JMSConsumer consumer = client.createConsumer(client.createTopic("news"));
        publish();
        Map<String, Integer> calls = new ConcurrentHashMap<>();
        consumer.setMessageListener(message -> {
            String body = assertDoesNotThrow(() -> message.getBody(String.class));
            if (calls.merge(body, 1, Integer::sum) == 1 && body.endsWith("77")) {
                throw new IllegalStateException("once");
            }
        });
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(() -> {
            client.stop();
            client.start();
            return calls.values().stream().mapToInt(count -> count).sum() >= MESSAGES + MESSAGES / 100;
        });
        await().until(() -> probe.port().call(new Request.Count()).bodies() == 0);
        assertThat(calls)
                .hasSize(MESSAGES)
                .allSatisfy((body, count) -> assertThat(count).as(body).isEqualTo(body.endsWith("77") ? 2 : 1));
    }

    @Test
    void aSubscriberThatLosesItsConnectionGetsNothingAcknowledgedAgain() throws IOException {
        JMSContext client = served.context(relay.url(), JMSContext.AUTO_ACKNOWLEDGE);
        JMSConsumer consumer = client.createConsumer(client.createTopic("news"));
        publish();
        List<String> got = new ArrayList<>();
        while (got.size() < MESSAGES) {
            got.add(consumer.receiveBody(String.class, 30_000));
            if (got.size() % 100 == 0) {
                relay.cut();
            }
        }
        assertThat(got).doesNotContainNull().doesNotHaveDuplicates();
    }

    @Test
    void aRefusedSendAheadShowsInItsDialogAndLaterOnesFailAtOnce() {
        served.broker.execute("ALTER DATABASE parley SET TRANSMISSION QUOTA (MAX_MESSAGES = 1)");
        JMSContext client = served.context(relay.url(), JMSContext.SESSION_TRANSACTED);
        Message message = client.createMessage();
        Runnable send = () -> client.createProducer().send(client.createQueue("service:Nowhere"), message);
        send.run();
        client.commit();
        assertThatThrownBy(() -> {
                    send.run();
                    message.getStringProperty(Delivery.DIALOG);
                })
                .hasMessageContaining("quota");
        catchThrowable(client::commit);
        for (int i = 0; i < 3; i++) {
            assertThatThrownBy(send::run).hasMessageContaining("quota");
            client.commit();
        }
    }

    private void publish() {
        JMSContext context = served.context(served.url("file"), JMSContext.SESSION_TRANSACTED);
        for (int i = 0; i < MESSAGES; i++) {
            context.createProducer()
                    .setProperty("JMSXGroupID", "k" + i % KEYS)
                    .send(context.createTopic("news"), "" + i);
        }
        context.commit();
    }

    @Test
    void aNonPersistentSendWaitsForNoSync() {
        JMSContext client = served.context(relay.url(), JMSContext.SESSION_TRANSACTED);
        assertThat(measure(() -> send(client, "Plain", 1, DeliveryMode.NON_PERSISTENT)).syncs)
                .isLessThan(0.02);
    }

    @Test
    void aSlowConsumerKeepsNothingFromTheOthers() {
        send(
                served.context(served.url("file"), JMSContext.SESSION_TRANSACTED),
                "service:Shop",
                MESSAGES,
                DeliveryMode.PERSISTENT);
        JMSContext slow = served.context(relay.url(), JMSContext.SESSION_TRANSACTED);
        JMSConsumer first = slow.createConsumer(slow.createQueue("service:Shop"));
        IntStream.range(0, 50).forEach(any -> first.receiveNoWait());
        slow.commit();
        JMSContext other = served.context(served.url("tcp"), JMSContext.SESSION_TRANSACTED);
        JMSConsumer second = other.createConsumer(other.createQueue("service:Shop"));
        assertThat(Stream.generate(second::receiveNoWait).takeWhile(Objects::nonNull))
                .hasSize(MESSAGES - 50);
    }

    private static void send(JMSContext context, String name, int batch, int mode) {
        for (int i = 0; i < MESSAGES; i++) {
            context.createProducer()
                    .setDeliveryMode(mode)
                    .setProperty("JMSXGroupID", "k" + i % KEYS)
                    .send(context.createQueue(name), "" + i);
            if ((i + 1) % batch == 0) {
                context.commit();
            }
        }
    }

    private Cost measure(Runnable work) {
        long[] before = counts();
        work.run();
        long[] after = counts();
        double[] each = IntStream.range(0, before.length)
                .mapToDouble(i -> (after[i] - before[i]) / (double) MESSAGES)
                .toArray();
        return new Cost(each[0], each[1], each[2], each[3]);
    }

    private long[] counts() {
        return new long[] {
            roundTrips.get(),
            turns.get(),
            probe.port().call(new Request.Use("parley")),
            probe.port().call(new Request.GetHealth()).disk().syncs()
        };
    }

    /** Reads one connection's requests as they pass. */
    private final class Counter implements Relay.Tap {
        private static final int PREAMBLE_BYTES = 8;
        private static final int HEAD_BYTES = 5;

        private final ByteBuffer seen = ByteBuffer.allocate(4 << 20);
        private int next = PREAMBLE_BYTES;

        @Override
        public boolean passes(boolean request, byte[] bytes, int count) {
            if (request) {
                seen.put(bytes, 0, count);
                while (next + HEAD_BYTES <= seen.position()
                        && next + HEAD_BYTES + seen.getInt(next + 1) <= seen.position()) {
                    byte[] frame = Arrays.copyOfRange(
                            seen.array(), next + HEAD_BYTES, next + HEAD_BYTES + seen.getInt(next + 1));
                    next += HEAD_BYTES + frame.length;
                    if (frame.length > 0 && ClientCodec.decode(frame) instanceof ClientFrame.Ask ask) {
                        turns.incrementAndGet();
                        boolean waits = ask.id() != 0
                                && !(ask.request() instanceof Request.AwaitRecall)
                                && !(ask.request() instanceof Request.Send send && send.ahead());
                        roundTrips.addAndGet(waits ? 1 : 0);
                    }
                }
            }
            return true;
        }
    }
}
