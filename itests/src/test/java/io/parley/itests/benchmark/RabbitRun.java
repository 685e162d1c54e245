package io.parley.itests.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * What {@link Run} does, on a fresh quorum queue of RabbitMQ. A publisher waits for each confirm, which comes once a
 * majority has synced the message, so it has the guarantee of a commit.
 *
 * <p>Consumers have less. An acknowledgement gets no answer, so a consumer never learns that it is durable, and a crash
 * can bring the message back. The queue has no groups, so several consumers work on one key at once. The check thus
 * demands that each message arrives once, as it must where nothing fails, and that each consumer sees a key's numbers
 * rise. It cannot demand a key's order across consumers.
 */
final class RabbitRun {
    private final Workload workload;
    private final RabbitCluster cluster;
    private final String queue = "orders-" + UUID.randomUUID();
    private final List<Connection> connections = new ArrayList<>();
    private final LongAdder sent = new LongAdder();
    private final LongAdder consumed = new LongAdder();
    private final Set<Long> seen = ConcurrentHashMap.newKeySet();
    private final Histogram micros = new ConcurrentHistogram(TimeUnit.MINUTES.toMicros(5), 2);
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private volatile boolean producing = true;

    /**
     * RabbitMQ as a row of the table.
     *
     * @param prefetch with 1, a consumer's next message waits for its acknowledgement, which is closest to a commit
     */
    record Rabbit(RabbitCluster cluster, int prefetch) implements Entrant {
        @Override
        public Run.Result run(Workload workload, long millis) throws Exception {
            System.gc();
            return new RabbitRun(workload, cluster).run(prefetch, millis);
        }

        @Override
        public String toString() {
            return "RabbitMQ, prefetch " + prefetch;
        }
    }

    private RabbitRun(Workload workload, RabbitCluster cluster) {
        this.workload = workload;
        this.cluster = cluster;
    }

    private Run.Result run(int prefetch, long millis) throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        try {
            // The node that declares the queue leads it, so its clients need no further hop.
            ConnectionFactory leader = cluster.nodes.get(0);
            Channel admin = open(leader);
            admin.queueDeclare(
                    queue, true, false, false, Map.of("x-queue-type", "quorum", "x-quorum-initial-group-size", 3));
            for (ConnectionFactory node : cluster.nodes) {
                // This fails on a node that has formed a cluster of its own.
                open(node).queueDeclarePassive(queue);
            }
            for (int i = 0; i < workload.consumers(); i++) {
                consume(open(leader), prefetch);
            }
            List<Callable<Void>> producers = new ArrayList<>();
            for (int i = 0; i < workload.producers(); i++) {
                Channel channel = open(leader);
                channel.confirmSelect();
                int number = i;
                producers.add(() -> produce(channel, number));
            }
            long startNanos = System.nanoTime();
            CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS).execute(() -> producing = false);
            for (Future<Void> producer : pool.invokeAll(producers)) {
                producer.get();
            }
            await().pollInterval(Duration.ofMillis(2))
                    .atMost(Duration.ofMinutes(2))
                    .until(() -> failure.isDone() || consumed.sum() >= sent.sum());
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            failure.getNow(null);
            assertThat(consumed.sum()).isEqualTo(sent.sum());
            admin.queueDelete(queue);
            return new Run.Result(sent.sum() / seconds, micros);
        } finally {
            connections.forEach(Connection::abort);
            pool.shutdownNow();
        }
    }

    private Channel open(ConnectionFactory node) throws IOException, TimeoutException {
        Connection connection = node.newConnection();
        connections.add(connection);
        return connection.createChannel();
    }

    private Void produce(Channel channel, int number) throws Exception {
        int ownKeys = Run.KEYS / workload.producers();
        for (int count = 0; producing; count++, sent.increment()) {
            while (count % 64 == 0 && producing && sent.sum() - consumed.sum() > Run.MAX_BACKLOG) {
                LockSupport.parkNanos(1_000_000);
            }
            Map<String, Object> headers = Map.of(
                    "key", number * ownKeys + count % ownKeys, "number", count / ownKeys, "sent", System.nanoTime());
            channel.basicPublish(
                    "",
                    queue,
                    new AMQP.BasicProperties.Builder()
                            .deliveryMode(2)
                            .headers(headers)
                            .build(),
                    Run.BODY);
            channel.waitForConfirmsOrDie(TimeUnit.MINUTES.toMillis(1));
        }
        return null;
    }

    private void consume(Channel channel, int prefetch) throws IOException {
        int[] lowest = new int[Run.KEYS];
        channel.basicQos(prefetch);
        channel.basicConsume(
                queue,
                false,
                (tag, delivery) -> {
                    check(delivery, lowest);
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                    consumed.increment();
                },
                tag -> {});
    }

    private void check(Delivery delivery, int[] lowest) {
        Map<String, Object> headers = delivery.getProperties().getHeaders();
        int key = (Integer) headers.get("key");
        int number = (Integer) headers.get("number");
        if (!seen.add((long) number * Run.KEYS + key)
                || number < lowest[key]
                || delivery.getBody().length != Run.BODY.length) {
            failure.completeExceptionally(new IllegalStateException("Key " + key + " was doubled or reordered."));
        }
        lowest[key] = number + 1;
        micros.recordValue(Math.max(0, System.nanoTime() - (Long) headers.get("sent")) / 1000);
    }
}
