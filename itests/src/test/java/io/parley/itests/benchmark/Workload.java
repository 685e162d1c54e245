package io.parley.itests.benchmark;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * 16 producers and 16 consumers, each with its own connection; 1 KiB persistent messages over 1,024 keys, one in each
 * transaction. It fails unless every key's messages arrive once and in order.
 */
final class Workload {
    private static final int THREADS = 16;
    private static final int KEYS = 1024;
    private static final byte[] BODY = new byte[1024];

    private final ConnectionFactory factory;
    private final String destination;
    private final int messages;
    private final AtomicIntegerArray expected = new AtomicIntegerArray(KEYS);
    private final CountDownLatch consumed;
    private final CyclicBarrier start = new CyclicBarrier(2 * THREADS + 1);

    private Workload(ConnectionFactory factory, String destination, int messages) {
        this.factory = factory;
        this.destination = destination;
        this.messages = messages;
        this.consumed = new CountDownLatch(messages);
    }

    /** Messages a second, from the first send to the last consumer's commit. The count is a multiple of 1,024. */
    static double run(ConnectionFactory factory, String destination, int messages) throws Exception {
        return new Workload(factory, destination, messages).run();
    }

    private double run() throws Exception {
        new Random(1).nextBytes(BODY);
        ExecutorService pool = Executors.newFixedThreadPool(2 * THREADS);
        try {
            List<Future<?>> tasks = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                int producer = i;
                tasks.add(pool.submit(() -> produce(producer)));
                tasks.add(pool.submit(this::consume));
            }
            start.await(1, TimeUnit.MINUTES);
            long startNanos = System.nanoTime();
            while (!consumed.await(1, TimeUnit.SECONDS)) {
                for (Future<?> task : tasks) {
                    if (task.isDone()) {
                        task.get();
                    }
                }
            }
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            for (Future<?> task : tasks) {
                task.get();
            }
            return messages / seconds;
        } finally {
            pool.shutdownNow();
        }
    }

    private Void produce(int producer) throws Exception {
        try (Connection connection = factory.createConnection()) {
            Session session = connection.createSession(Session.SESSION_TRANSACTED);
            MessageProducer sender = session.createProducer(session.createQueue(destination));
            start.await();
            for (int i = 0; i < messages / THREADS; i++) {
                BytesMessage message = session.createBytesMessage();
                message.writeBytes(BODY);
                message.setStringProperty("JMSXGroupID", Integer.toString(producer + THREADS * (i % (KEYS / THREADS))));
                message.setIntProperty("number", i / (KEYS / THREADS));
                sender.send(message);
                session.commit();
            }
        }
        return null;
    }

    private Void consume() throws Exception {
        try (Connection connection = factory.createConnection()) {
            Session session = connection.createSession(Session.SESSION_TRANSACTED);
            MessageConsumer receiver = session.createConsumer(session.createQueue(destination));
            connection.start();
            start.await();
            while (consumed.getCount() > 0) {
                Message message = receiver.receive(200);
                if (message != null) {
                    int key = Integer.parseInt(message.getStringProperty("JMSXGroupID"));
                    if (expected.getAndIncrement(key) != message.getIntProperty("number")
                            || message.getBody(byte[].class).length != BODY.length) {
                        throw new IllegalStateException("Key " + key + " was lost, doubled or reordered.");
                    }
                    session.commit();
                    consumed.countDown();
                }
            }
        }
        return null;
    }
}
