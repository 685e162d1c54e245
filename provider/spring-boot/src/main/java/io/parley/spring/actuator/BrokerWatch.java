package io.parley.spring.actuator;

import io.parley.jms.Background;
import io.parley.jms.client.Client;
import io.parley.protocol.Health;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.spring.transaction.SharedClient;
import io.parley.spring.transaction.SpringTransactions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Looks at the broker every two seconds, so that no probe or scrape waits for it. Thread-safe. */
final class BrokerWatch implements AutoCloseable {
    private static final long PERIOD_MILLIS = 2000;
    private static final long ANSWER_SECONDS = 5;
    private static final long DOUBT_MILLIS = 10_000;
    private static final long DENIAL_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final SharedClient shared;
    private final SpringTransactions transactions;
    private final List<Consumer<Health>> listeners = new CopyOnWriteArrayList<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile Report report = new Report(false, Map.of());
    private long nextFiguresNanos = System.nanoTime();

    /** @param up whether the broker answers, and takes messages */
    record Report(boolean up, Map<String, Object> details) {}

    BrokerWatch(SharedClient shared, SpringTransactions transactions) {
        this.shared = shared;
        this.transactions = transactions;
    }

    void start() {
        look();
        Background.run(() -> {
            try {
                while (!closed.await(PERIOD_MILLIS, TimeUnit.MILLISECONDS)) {
                    look();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    Report report() {
        return report;
    }

    /** Has a listener given each sample, if the login may see the broker's state. */
    void onSample(Consumer<Health> listener) {
        listeners.add(listener);
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void look() {
        try {
            Client client = shared.get();
            Health health = System.nanoTime() - nextFiguresNanos >= 0 ? figures(client.port()) : null;
            Map<String, Object> details = new LinkedHashMap<>();
            details.put(
                    "inDoubt",
                    ask(client.port(), new JoinRequest.ListDuties(false)).pending().stream()
                            .filter(each -> each.ageMillis() > DOUBT_MILLIS)
                            .count());
            if (health == null) {
                details.put("figures", "The login needs VIEW SERVER STATE to see them.");
            } else {
                details.putAll(detailsOf(health));
                listeners.forEach(listener -> listener.accept(health));
            }
            String refusal = transactions.refusal();
            if (refusal != null) {
                details.put("error", refusal);
            }
            report = new Report(
                    refusal == null && (health == null || !health.disk().refusing()), details);
        } catch (RuntimeException e) {
            report = new Report(false, Map.of("error", String.valueOf(e.getMessage())));
        }
    }

    private @Nullable Health figures(Port port) {
        try {
            return ask(port, new Request.GetHealth());
        } catch (BrokerException e) {
            if (e.number() != Errors.PERMISSION_DENIED) {
                throw e;
            }
            nextFiguresNanos = System.nanoTime() + DENIAL_NANOS;
            return null;
        }
    }

    private static <R> R ask(Port port, Request<R> request) {
        try {
            return Port.join(port.submit(request).copy().orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS));
        } catch (CompletionException e) {
            throw new BrokerException(
                    Errors.UNAVAILABLE, "The broker has not answered for " + ANSWER_SECONDS + " s.", e);
        }
    }

    private static Map<String, Object> detailsOf(Health health) {
        Map<String, Object> details = new LinkedHashMap<>();
        details.put(
                "messages",
                health.queues().stream().mapToLong(row -> row.load().messages()).sum());
        details.put("failingGroups", health.failingGroups());
        details.put(
                "deadLetters",
                health.queues().stream()
                        .filter(row -> row.queue().name().equalsIgnoreCase(BuiltIns.DEAD_LETTERS))
                        .mapToLong(row -> row.load().messages())
                        .sum());
        details.put("transmissionMessages", health.outbound());
        List<String> warnings = new ArrayList<>(health.room().refusals());
        if (health.disk().refusing()) {
            warnings.add("The broker's disk is nearly full, so sends are refused.");
        }
        if (health.disk().fault() != null) {
            warnings.add(health.disk().fault());
        }
        if (!warnings.isEmpty()) {
            details.put("warnings", warnings);
        }
        return details;
    }
}
