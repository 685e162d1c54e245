package io.parley.itests.benchmark;

import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** How long other keys wait while one is slow, fails, or is locked with a million messages behind it. */
public final class Isolation {
    private static final int KEYS = 1000;
    private static final int ROUNDS = 5;
    private static final int READERS = 4;
    private static final String SERVICE = "service:S";

    private enum Trouble {
        NONE,
        SLOW,
        FAILING,
        LOCKED_MILLION
    }

    private final Trouble trouble;
    private final List<Long> waitsNanos = Collections.synchronizedList(new ArrayList<>());

    private Isolation(Trouble trouble) {
        this.trouble = trouble;
    }

    public static void main(String[] arguments) throws Exception {
        System.out.print("(warm-up) ");
        new Isolation(Trouble.NONE).run();
        for (Trouble trouble : Trouble.values()) {
            new Isolation(trouble).run();
        }
    }

    private void run() throws Exception {
        try (Scratch scratch = Scratch.create();
                EmbeddedBroker broker = EmbeddedBroker.open(scratch.path());
                JMSContext sender = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED);
                JMSContext holder = sender.createContext(JMSContext.SESSION_TRANSACTED)) {
            broker.execute(
                    "CREATE QUEUE Q WITH POISON_MESSAGE_HANDLING (ACTION = PARK); CREATE SERVICE S ON QUEUE Q ([DEFAULT])");
            if (trouble == Trouble.LOCKED_MILLION) {
                for (int sent = 1; sent <= 1_000_000; sent++) {
                    send(sender, 0);
                    if (sent % 1000 == 0) {
                        sender.commit();
                    }
                }
                Dialogs.of(holder).from("Q").nextGroup().orElseThrow();
            }
            List<JMSContext> readers = Stream.generate(() -> sender.createContext(JMSContext.AUTO_ACKNOWLEDGE))
                    .limit(READERS)
                    .toList();
            readers.forEach(
                    reader -> reader.createConsumer(reader.createQueue(SERVICE)).setMessageListener(this::handle));
            for (int sent = 0; sent < ROUNDS * KEYS; sent++) {
                send(sender, sent % KEYS);
                sender.commit();
                LockSupport.parkNanos(500_000);
            }
            await().atMost(1, TimeUnit.MINUTES).until(() -> waitsNanos.size() == ROUNDS * (KEYS - 1));
            readers.forEach(JMSContext::close);
        }
        Collections.sort(waitsNanos);
        System.out.printf(
                "%s: other keys waited %.2f ms (median), %.2f ms (p99), %.2f ms (worst)%n",
                trouble, millisAt(0.5), millisAt(0.99), millisAt(1));
    }

    private double millisAt(double quantile) {
        return waitsNanos.get((int) (quantile * (waitsNanos.size() - 1))) / 1e6;
    }

    private static void send(JMSContext sender, int key) {
        sender.createProducer()
                .setProperty("JMSXGroupID", Integer.toString(key))
                .setProperty("sent", System.nanoTime())
                .send(sender.createQueue(SERVICE), new byte[100]);
    }

    private void handle(Message message) {
        try {
            if (!message.getStringProperty("JMSXGroupID").equals("0")) {
                waitsNanos.add(System.nanoTime() - message.getLongProperty("sent"));
            } else if (trouble == Trouble.SLOW) {
                Thread.sleep(3000);
            } else if (trouble == Trouble.FAILING) {
                throw new IllegalArgumentException("This key always fails.");
            }
        } catch (JMSException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
