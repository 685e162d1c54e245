package io.parley.itests.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Mixed load on a broker that is being hurt. Numbered messages, some of them large, are sent in local and XA
 * transactions, moved to another queue in XA, and sent on to a second instance. No client looks for duplicates: each
 * believes what its commits say.
 */
final class Workout implements AutoCloseable {
    static final String NEAR = """
   CREATE QUEUE Inbox WITH POISON_MESSAGE_HANDLING (STATUS = OFF)
   CREATE QUEUE Replies WITH POISON_MESSAGE_HANDLING (STATUS = OFF)
   CREATE SERVICE Near ON QUEUE Replies ([DEFAULT])
   """;
    static final String FAR = """
   CREATE QUEUE Arrivals WITH POISON_MESSAGE_HANDLING (STATUS = OFF)
   CREATE SERVICE Far ON QUEUE Arrivals ([DEFAULT])
   """;

    private static final int KEYS = 6;
    private static final int MAX_BACKLOG = 600;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> senders = new ArrayList<>();
    private final List<Future<?>> others = new ArrayList<>();
    private final AtomicIntegerArray sent = new AtomicIntegerArray(KEYS);
    private final AtomicIntegerArray returned = new AtomicIntegerArray(KEYS);
    private final AtomicInteger moved = new AtomicInteger();
    private final AtomicInteger undone = new AtomicInteger();
    private final String nearUrl;
    private volatile boolean sending = true;
    private volatile boolean running = true;

    private record Id(String name) implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return name.getBytes(UTF_8);
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {1};
        }
    }

    private interface Work {
        void run() throws JMSException;
    }

    private interface Completion {
        void run() throws XAException;
    }

    /** The far instance sends each message back, to the near one's service. */
    Workout(String nearUrl, String farUrl) {
        this.nearUrl = nearUrl;
        for (int key = 0; key < KEYS; key++) {
            int own = key;
            JMSContext context = open(nearUrl, key % 2 == 0);
            senders.add(threads.submit(() -> send(context, own)));
        }
        for (int i = 0; i < 3; i++) {
            pass(open(nearUrl, true), "Inbox", "service:Far", moved);
        }
        pass(open(farUrl, false), "service:Far", "service:Near", new AtomicInteger());
        JMSContext checker = open(nearUrl, false);
        JMSConsumer consumer = checker.createConsumer(checker.createQueue("service:Near"));
        others.add(threads.submit(() -> check(checker, consumer)));
    }

    /** Waits until messages make the whole round again. */
    void awaitProgress() {
        int before = sum(returned);
        int movedBefore = moved.get();
        awaitThat(() -> sum(returned) > before + 30 && moved.get() > movedBefore + 30);
    }

    /** Waits for the near broker alone. */
    void awaitMoves() {
        int before = moved.get();
        int sentBefore = sum(sent);
        awaitThat(() ->
                moved.get() > before + 30 || sum(sent) > sentBefore + 30 || sum(sent) - sum(returned) > MAX_BACKLOG);
    }

    /** Stops sending, and checks that everything has come back once, in order and whole. */
    void finish() throws Exception {
        sending = false;
        for (Future<?> sender : senders) {
            sender.get();
        }
        awaitThat(() -> sum(returned) >= sum(sent));
        running = false;
        for (Future<?> other : others) {
            other.get();
        }
        assertThat(returned.toString()).isEqualTo(sent.toString());
        assertThat(moved).hasValue(sum(sent));
        assertThat(undone).as("transactions that a fault undid").hasPositiveValue();
        try (JMSContext context = open(nearUrl, false)) {
            for (String queue : List.of("Inbox", "Replies", "ParleyDeadLetters")) {
                assertThat(Dialogs.of(context).browse(queue, 1)).as(queue).isEmpty();
            }
        }
        System.out.printf("%,d messages made the round, and faults undid %,d transactions.%n", sum(sent), undone.get());
    }

    @Override
    public void close() {
        sending = false;
        running = false;
        threads.shutdownNow();
    }

    private void awaitThat(BooleanSupplier condition) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(2))
                .until(() -> {
                    for (Future<?> thread : Stream.concat(senders.stream(), others.stream())
                            .filter(Future::isDone)
                            .toList()) {
                        thread.get();
                    }
                    return condition.getAsBoolean();
                });
    }

    private static JMSContext open(String url, boolean xa) {
        ConnectionFactory factory = Parley.connectionFactory(url + "?reconnectTimeout=3m");
        return xa
                ? ((XAConnectionFactory) factory).createXAContext()
                : factory.createContext(JMSContext.SESSION_TRANSACTED);
    }

    private static int sum(AtomicIntegerArray counts) {
        return IntStream.range(0, KEYS).map(counts::get).sum();
    }

    private static byte[] body(int key, int number) {
        byte[] body = new byte[number % 50 == 49 ? 1_500_000 : 200];
        new Random(31L * number + key).nextBytes(body);
        return body;
    }

    private void send(JMSContext context, int key) {
        try (context) {
            while (sending) {
                int number = sent.get(key);
                if (sum(sent) - sum(returned) > MAX_BACKLOG) {
                    LockSupport.parkNanos(1_000_000);
                } else if (commits(
                        context,
                        () -> context.createProducer()
                                .setProperty("JMSXGroupID", Integer.toString(key))
                                .setProperty("number", number)
                                .send(context.createQueue("Inbox"), body(key, number)))) {
                    sent.incrementAndGet(key);
                }
            }
        }
    }

    private void pass(JMSContext context, String from, String to, AtomicInteger count) {
        JMSConsumer consumer = context.createConsumer(context.createQueue(from));
        others.add(threads.submit(() -> {
            try (context) {
                while (running) {
                    List<Message> got = new ArrayList<>();
                    boolean committed = commits(context, () -> {
                        take(consumer, got);
                        for (Message message : got) {
                            context.createProducer()
                                    .setProperty("JMSXGroupID", message.getStringProperty("JMSXGroupID"))
                                    .setProperty("number", message.getIntProperty("number"))
                                    .send(context.createQueue(to), message.getBody(byte[].class));
                        }
                    });
                    count.addAndGet(committed ? got.size() : 0);
                }
            }
        }));
    }

    private Void check(JMSContext context, JMSConsumer consumer) throws JMSException {
        try (context) {
            while (running) {
                List<Message> got = new ArrayList<>();
                List<byte[]> bodies = new ArrayList<>();
                boolean committed = commits(context, () -> {
                    take(consumer, got);
                    for (Message message : got) {
                        bodies.add(message.getBody(byte[].class));
                    }
                });
                for (int i = 0; committed && i < got.size(); i++) {
                    int key = Integer.parseInt(got.get(i).getStringProperty("JMSXGroupID"));
                    assertThat(got.get(i).getIntProperty("number"))
                            .as("the next of key %d", key)
                            .isEqualTo(returned.get(key));
                    assertThat(Arrays.equals(bodies.get(i), body(key, returned.getAndIncrement(key))))
                            .as("its body is whole")
                            .isTrue();
                }
            }
        }
        return null;
    }

    private static void take(JMSConsumer consumer, List<Message> got) {
        Message message = consumer.receive(200);
        while (message != null && got.add(message) && got.size() < 4) {
            message = consumer.receiveNoWait();
        }
    }

    /** For XA, this is the transaction manager: it never forgets a decision. */
    private boolean commits(JMSContext context, Work work) {
        XAResource resource = context instanceof XAJMSContext xa ? xa.getXAResource() : null;
        Xid xid = new Id(UUID.randomUUID().toString());
        try {
            if (resource == null) {
                work.run();
                context.commit();
                return true;
            }
            resource.start(xid, XAResource.TMNOFLAGS);
            try {
                work.run();
            } finally {
                resource.end(xid, XAResource.TMSUCCESS);
            }
            if (resource.prepare(xid) == XAResource.XA_OK) {
                insist(() -> resource.commit(xid, false), false);
            }
            return true;
        } catch (JMSRuntimeException e) {
            assertThat(e.getErrorCode()).as(e.getMessage()).isIn("60001", "60003", "60017");
        } catch (JMSException e) {
            assertThat(e.getErrorCode()).as(e.getMessage()).isIn("60001", "60003", "60017");
        } catch (XAException e) {
            assertThat(e.errorCode).as(e.getMessage()).isNotIn(XAException.XAER_PROTO, XAException.XAER_RMERR);
        }
        if (resource == null) {
            context.rollback();
        } else {
            insist(() -> resource.rollback(xid), true);
        }
        undone.incrementAndGet();
        return false;
    }

    private void insist(Completion completion, boolean mayBeGone) {
        for (boolean tried = false; running; tried = true) {
            try {
                completion.run();
                return;
            } catch (XAException e) {
                if (e.errorCode != XAException.XAER_RMFAIL) {
                    assertThat(e.errorCode == XAException.XAER_NOTA && (tried || mayBeGone))
                            .as("%d: %s", e.errorCode, e.getMessage())
                            .isTrue();
                    return;
                }
            }
        }
    }
}
