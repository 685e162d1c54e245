package io.parley.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Activation;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.broker.Fixtures;
import io.parley.broker.Served;
import io.parley.testkit.Loopback;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Internal activation in a plain program. */
class ProcedureTest {
    @ParameterizedTest
    @ValueSource(strings = {"file", "tcp"})
    void act7AProcedureRunsInTheDeliverysTransactionUpToTheQueuesLimit(String scheme, @TempDir Path directory)
            throws Exception {
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        CountDownLatch three = new CountDownLatch(3);
        try (Served served = new Served(directory, "&anonymous=on")) {
            served.broker.execute(
                    Fixtures.SHOP
                            + "ALTER QUEUE ShopQueue WITH POISON_MESSAGE_HANDLING (ACTION = PARK), ACTIVATION (STATUS = ON, PROCEDURE_NAME = Sell, MAX_QUEUE_READERS = 3)");
            JMSContext buyer = served.context(served.url(scheme), JMSContext.AUTO_ACKNOWLEDGE);
            IntStream.range(0, 10)
                    .forEach(key -> Fixtures.send(buyer, "service:Shop?from=Buyer", "key" + key, key + "a", key + "b"));
            ConnectionFactory factory = scheme.equals("file")
                    ? served.broker.connectionFactory()
                    : Parley.connectionFactory(served.url(scheme));

            try (Activation activation = Parley.activate(factory, "sell", (context, message) -> {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                three.countDown();
                three.await();
                context.createProducer().send(message.getJMSReplyTo(), message.getBody(String.class));
                running.decrementAndGet();
                if (!message.getJMSRedelivered()) {
                    throw new IOException("This failure is part of the test");
                }
            })) {
                List<String> replies = Fixtures.receive(buyer, "BuyerQueue", 20);
                IntStream.range(0, 10).forEach(key -> assertThat(replies).containsSubsequence(key + "a", key + "b"));
            }
            assertThat(most).hasValue(3);
            assertThat(Fixtures.drain(buyer, "BuyerQueue")).isEmpty();
            Fixtures.send(buyer, "service:Shop?from=Buyer", "key0", "after the close");
            assertThat(Fixtures.receive(buyer, "ShopQueue", 1)).containsExactly("after the close");
        }
    }

    @Test
    void aBrokerThatIsDownIsWaitedFor(@TempDir Path directory) throws Exception {
        int port = Loopback.freePort();
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        try (Activation activation = Parley.activate(
                Parley.connectionFactory("tcp://127.0.0.1:" + port),
                "p",
                (context, message) -> seen.add(message.getBody(String.class)))) {
            for (String queue : List.of("First", "Second")) {
                try (EmbeddedBroker broker =
                                EmbeddedBroker.open("file:" + directory + "?anonymous=on&listen=127.0.0.1:" + port);
                        JMSContext context = broker.connectionFactory().createContext()) {
                    broker.execute("CREATE QUEUE " + queue
                            + " WITH ACTIVATION (PROCEDURE_NAME = p, MAX_QUEUE_READERS = 1, EXECUTE AS SELF)");
                    Fixtures.send(context, queue, "key", queue);
                    await().atMost(Duration.ofSeconds(30))
                            .until(() -> Dialogs.of(context).browse(queue, 1).isEmpty());
                }
            }
        }
        assertThat(seen).containsExactly("First", "Second");
    }
}
