package io.parley.console;

import io.parley.console.diagnose.Diagnosis;
import io.parley.console.diagnose.Finding;
import io.parley.metrics.BrokerMeters;
import io.parley.protocol.Health;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Looks at a broker every two seconds, for the metrics and for ten minutes of charts. Thread-safe. */
final class Sampler implements Runnable {
    static final long PERIOD_MILLIS = 2000;
    private static final int KEPT = 300;

    final Metrics metrics;
    private final Port port;
    private volatile List<Finding> findings = List.of();
    private final Map<List<String>, ArrayDeque<List<Long>>> history = new HashMap<>();

    Sampler(Port port, Metrics metrics) {
        this.port = port;
        this.metrics = metrics;
    }

    @Override
    public void run() {
        try {
            Health health = sample(port);
            findings = diagnose(health);
            metrics.update(health, findings);
            keep(health);
        } catch (RuntimeException e) {
            // Thrown on, it would end the sampling for good.
            LoggerFactory.getLogger(Sampler.class).error("The metrics could not be updated.", e);
        }
    }

    /** What was wrong at the last look. */
    List<Finding> findings() {
        return findings;
    }

    private List<Finding> diagnose(Health health) {
        try {
            return health.nowMillis() == 0 ? List.of() : Diagnosis.ofFlow(port, health);
        } catch (BrokerException e) {
            LoggerFactory.getLogger(Sampler.class).debug("The broker has just stopped serving.", e);
            return List.of();
        }
    }

    /** Rows of time, depth, and the counts of messages that came and went. */
    synchronized List<List<Long>> historyOf(String database, String queue) {
        return List.copyOf(history.getOrDefault(List.of(database, queue), new ArrayDeque<>()));
    }

    /** Of the deepest queues. */
    private synchronized void keep(Health health) {
        List<Health.Load> deepest = health.queues().stream()
                .sorted(Comparator.comparingLong(row -> -row.load().messages()))
                .limit(BrokerMeters.MAX_QUEUES)
                .toList();
        history.keySet().retainAll(deepest.stream().map(BrokerMeters::keyOf).collect(Collectors.toSet()));
        for (Health.Load row : deepest) {
            ArrayDeque<List<Long>> samples =
                    history.computeIfAbsent(BrokerMeters.keyOf(row), any -> new ArrayDeque<>());
            samples.add(List.of(
                    health.nowMillis(),
                    row.load().messages(),
                    row.load().added(),
                    row.load().removed()));
            if (samples.size() > KEPT) {
                samples.remove();
            }
        }
    }

    /** A follower, or a broker that is recovering, has nothing to show. */
    static Health sample(Port port) {
        try {
            return port.call(new Request.GetHealth());
        } catch (BrokerException e) {
            LoggerFactory.getLogger(Sampler.class).debug("The broker cannot be sampled just now.", e);
            return Health.IDLE;
        }
    }
}
