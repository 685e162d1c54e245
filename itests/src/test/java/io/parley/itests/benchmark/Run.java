package io.parley.itests.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.itests.benchmark.Workload.Style;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** One workload on one contender, through plain JMS. It fails unless every key's messages arrive once and in order. */
final class Run {
    static final int KEYS = 1024;
    static final byte[] BODY = new byte[1024];

    /** Producers pause at this backlog, so that no broker is measured while it pages. */
    static final int MAX_BACKLOG = 20_000;

    private final Workload workload;
    private final Contender.Running broker;
    private final int copies;
    private final LongAdder sent = new LongAdder();
    private final LongAdder consumed = new LongAdder();
    private final Histogram micros = new ConcurrentHistogram(TimeUnit.MINUTES.toMicros(5), 2);
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private volatile boolean producing = true;
    private volatile boolean consuming = true;

    /** Messages a second from the first send to the last consumer's commit, and each one's time from send to receive. */
    record Result(double perSecond, Histogram micros) {}

    static {
        new Random(1).nextBytes(BODY);
    }

    private Run(Workload workload, Contender.Running broker) {
        this.workload = workload;
        this.broker = broker;
        this.copies = workload.style() == Style.TOPIC ? workload.consumers() : 1;
    }

    static Result of(Workload workload, Contender contender, long millis) throws Exception {
        System.gc();
        try (Scratch scratch = Scratch.create();
                Contender.Running broker = contender.start(scratch.path(), workload.shape())) {
            return new Run(workload, broker).run(millis);
        }
    }

    private Result run(long millis) throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        List<Unit> units = new ArrayList<>();
        try {
            List<Future<?>> consumers = new ArrayList<>();
            AtomicIntegerArray shared = new AtomicIntegerArray(KEYS);
            for (int i = 0; i < workload.consumers(); i++) {
                Unit unit = new Unit(broker.consumers().factory(), workload.style());
                units.add(unit);
                AtomicIntegerArray expected = copies > 1 ? new AtomicIntegerArray(KEYS) : shared;
                MessageConsumer consumer = unit.session.createConsumer(destination(unit, broker.consumers()));
                if (workload.style().listens()) {
                    consumer.setMessageListener(message -> guarded(() -> {
                        check(message, expected);
                        consumed.increment();
                        return null;
                    }));
                } else {
                    consumers.add(pool.submit(() -> guarded(() -> consume(unit, consumer, expected))));
                }
            }
            List<Callable<Void>> producers = new ArrayList<>();
            for (int i = 0; i < workload.producers(); i++) {
                Unit unit = new Unit(broker.producers().factory(), workload.style());
                units.add(unit);
                int number = i;
                producers.add(() -> produce(unit, number));
            }
            long startNanos = System.nanoTime();
            CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS).execute(() -> producing = false);
            for (Future<Void> producer : pool.invokeAll(producers)) {
                producer.get();
            }
            await().pollInterval(Duration.ofMillis(2))
                    .atMost(Duration.ofMinutes(2))
                    .until(() -> failure.isDone() || backlog() <= 0);
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            consuming = false;
            for (Future<?> consumer : consumers) {
                consumer.get();
            }
            failure.getNow(null);
            assertThat(consumed.sum()).isEqualTo(sent.sum() * copies);
            return new Result(sent.sum() / seconds, micros);
        } finally {
            for (Unit unit : units) {
                unit.close();
            }
            pool.shutdownNow();
        }
    }

    private long backlog() {
        return sent.sum() * copies - consumed.sum();
    }

    private Destination destination(Unit unit, Contender.Side side) throws JMSException {
        return workload.style() == Style.TOPIC
                ? unit.session.createTopic("news")
                : unit.session.createQueue(side.queue());
    }

    private Void produce(Unit unit, int number) throws Exception {
        MessageProducer producer = unit.session.createProducer(destination(unit, broker.producers()));
        boolean fleeting = workload.style() == Style.NON_PERSISTENT || workload.style() == Style.TOPIC;
        producer.setDeliveryMode(fleeting ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT);
        int ownKeys = KEYS / workload.producers();
        long stepNanos = workload.perSecond() == 0 ? 0 : 1_000_000_000L * workload.producers() / workload.perSecond();
        long dueNanos = System.nanoTime() + stepNanos * number / workload.producers();
        for (int count = 0; producing; sent.add(workload.batch())) {
            unit.begin(workload.style());
            for (int i = 0; i < workload.batch(); i++, count++, dueNanos += stepNanos) {
                while (System.nanoTime() < dueNanos || (count % 64 == 0 && producing && backlog() > MAX_BACKLOG)) {
                    LockSupport.parkNanos(stepNanos == 0 ? 1_000_000 : dueNanos - System.nanoTime());
                }
                BytesMessage message = unit.session.createBytesMessage();
                message.writeBytes(BODY);
                message.setStringProperty("JMSXGroupID", Integer.toString(number * ownKeys + count % ownKeys));
                message.setIntProperty("number", count / ownKeys);
                // A paced message counts from when it was due, or a stall would hide the waits that it causes.
                message.setLongProperty("sent", stepNanos == 0 ? System.nanoTime() : dueNanos);
                producer.send(message);
            }
            unit.commit();
        }
        return null;
    }

    private Void consume(Unit unit, MessageConsumer consumer, AtomicIntegerArray expected) throws Exception {
        int held = 0;
        while (consuming) {
            unit.begin(workload.style());
            Message message = consumer.receive(held == 0 ? 200 : 10);
            if (message != null) {
                check(message, expected);
                held++;
            }
            if (message == null || held == workload.batch()) {
                unit.commit();
                consumed.add(held);
                held = 0;
            }
        }
        return null;
    }

    private void check(Message message, AtomicIntegerArray expected) throws Exception {
        int key = Integer.parseInt(message.getStringProperty("JMSXGroupID"));
        int number = message.getIntProperty("number");
        if (expected.getAndIncrement(key) != number || message.getBody(byte[].class).length != BODY.length) {
            throw new IllegalStateException("Key " + key + " was lost, doubled or reordered.");
        }
        if (workload.style() != Style.SLOW_KEY || key != 0) {
            micros.recordValue(Math.max(0, System.nanoTime() - message.getLongProperty("sent")) / 1000);
        } else if (number == 0) {
            Thread.sleep(3000);
        }
    }

    private void guarded(Callable<Void> work) {
        try {
            work.call();
        } catch (Exception e) {
            failure.completeExceptionally(e);
        }
    }
}
