package io.parley.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.parley.protocol.Health;
import io.parley.protocol.Listing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows the latest sample of a broker's health as meters. Thread-safe. */
public final class BrokerMeters {
    /** Queues past this many are added up under one name, and so are temporary ones and subscriptions. */
    public static final int MAX_QUEUES = 200;

    private static final List<String> OTHERS = List.of("", "(others)");
    private static final Map<String, ToDoubleFunction<Health.Load>> GAUGES = Map.of(
            "messages",
            row -> row.load().messages(),
            "bytes",
            row -> row.load().bytes(),
            "readers",
            Health.Load::readers);
    private static final Map<String, ToDoubleFunction<Health.Load>> COUNTERS = Map.of(
            "enqueued",
            row -> row.load().added(),
            "dequeued",
            row -> row.load().removed(),
            "rollbacks",
            Health.Load::rollbacks);

    private final MeterRegistry registry;
    private final Map<MultiGauge, ToDoubleBiFunction<Health, Health.Outbox>> outboxGauges;
    private final Map<List<String>, List<Meter>> meters = new HashMap<>();
    private volatile Map<List<String>, List<Health.Load>> queues = Map.of();
    private volatile Health health;

    /** What each queue under "(others)" had counted at the last sample, and the counts of those that have gone. */
    private Map<List<String>, Health.Load> others = Map.of();

    private final Map<String, Double> departed = new ConcurrentHashMap<>();

    /** The registry keeps only a weak reference to it. */
    public BrokerMeters(MeterRegistry registry, Health first) {
        this.registry = registry;
        health = first;
        outboxGauges = Map.of(
                outboxGauge("messages"),
                (now, each) -> known(each.messages()),
                outboxGauge("held"),
                (now, each) -> known(each.held()),
                outboxGauge("oldest.seconds"),
                (now, each) -> each.messages() < 0 ? Double.NaN : ageOf(now, each.oldestMillis()),
                outboxGauge("bytes"),
                (now, each) -> known(each.tableBytes()),
                outboxGauge("relayed"),
                (now, each) -> each.relayed(),
                outboxGauge("running"),
                (now, each) -> each.state() == Health.RelayState.RUNNING ? 1 : 0,
                outboxGauge("last.error.timestamp.seconds"),
                (now, each) -> each.lastErrorMillis() / 1000.0);
        Map.<String, ToDoubleFunction<Health>>of(
                        "transmission.messages", Health::outbound,
                        "transmission.lag.seconds",
                                now -> now.waiting().stream()
                                        .mapToDouble(each -> ageOf(now, each.oldestMillis()))
                                        .max()
                                        .orElse(0),
                        "links.up",
                                now -> now.links().stream()
                                        .filter(Listing.LinkRow::up)
                                        .count(),
                        "links.down",
                                now -> now.links().stream()
                                        .filter(link -> !link.up())
                                        .count(),
                        "groups.parked",
                                now -> now.parked().stream()
                                        .filter(each -> each.group().parked())
                                        .count(),
                        "dialog.endpoints", Health::endpoints,
                        "disk.free.bytes", now -> now.disk().freeBytes())
                .forEach(this::gauge);
        gauge("groups.failing", now -> now.failingGroups());
        gauge("memory.used.bytes", now -> now.room().usedBytes());
        gauge("memory.limit.bytes", now -> now.room().limitBytes());
        counter("sends.refused", now -> now.room().refusedSends());
        counter("dead.letters", now -> now.room().deadLetters());
        counter("replies.dropped", now -> now.room().droppedReplies());
        gauge("serving", now -> now.nowMillis() == 0 ? 0 : 1);
        gauge("cluster.nodes", now -> now.nodes().size());
        gauge("cluster.spare.nodes", Health::spareNodes);
        gauge(
                "cluster.lag.entries",
                now -> now.nodes().stream().mapToLong(Health.Node::lag).max().orElse(0));
        FunctionTimer.builder(
                        "parley.sync",
                        this,
                        own -> own.health.disk().syncs(),
                        own -> own.health.disk().syncNanos(),
                        TimeUnit.NANOSECONDS)
                .register(registry);
    }

    public synchronized void update(Health next) {
        outboxGauges.forEach((gauge, value) -> gauge.register(
                next.outboxes().stream()
                        .<MultiGauge.Row<?>>map(each -> MultiGauge.Row.of(
                                Tags.of("database", each.database(), "source", each.source()),
                                value.applyAsDouble(next, each)))
                        .toList(),
                true));
        Set<List<String>> present =
                next.queues().stream().map(BrokerMeters::keyOf).collect(Collectors.toSet());
        for (List<String> key : List.copyOf(meters.keySet())) {
            if (!present.contains(key) && !key.equals(OTHERS)) {
                requireNonNull(meters.remove(key)).forEach(registry::remove);
            }
        }
        Map<List<String>, List<Health.Load>> rows = new HashMap<>();
        for (Health.Load row : next.queues()) {
            List<String> key = row.queue().name().startsWith("#")
                            || (meters.size() >= MAX_QUEUES && !meters.containsKey(keyOf(row)))
                    ? OTHERS
                    : keyOf(row);
            meters.computeIfAbsent(key, this::register);
            rows.computeIfAbsent(key, any -> new ArrayList<>()).add(row);
        }
        Map<List<String>, Health.Load> now = rows.getOrDefault(OTHERS, List.of()).stream()
                .collect(Collectors.toMap(BrokerMeters::keyOf, row -> row));
        others.forEach((key, last) -> COUNTERS.forEach((name, value) -> {
            if (!now.containsKey(key) || value.applyAsDouble(now.get(key)) < value.applyAsDouble(last)) {
                departed.merge(name, value.applyAsDouble(last), Double::sum);
            }
        }));
        others = now;
        queues = rows;
        health = next;
    }

    private static double known(long count) {
        return count < 0 ? Double.NaN : count;
    }

    private MultiGauge outboxGauge(String name) {
        return MultiGauge.builder("parley.outbox." + name).register(registry);
    }

    private void gauge(String name, ToDoubleFunction<Health> value) {
        Gauge.builder("parley." + name, this, own -> value.applyAsDouble(own.health))
                .register(registry);
    }

    private void counter(String name, ToDoubleFunction<Health> value) {
        FunctionCounter.builder("parley." + name, this, own -> value.applyAsDouble(own.health))
                .register(registry);
    }

    private List<Meter> register(List<String> key) {
        Tags tags = Tags.of("database", key.get(0), "queue", key.get(1));
        List<Meter> made = new ArrayList<>();
        GAUGES.forEach((name, value) -> made.add(Gauge.builder(
                        "parley.queue." + name,
                        this,
                        own -> own.rowsOf(key).mapToDouble(value).sum())
                .tags(tags)
                .register(registry)));
        COUNTERS.forEach((name, value) -> made.add(FunctionCounter.builder(
                        "parley.queue." + name,
                        this,
                        own -> own.rowsOf(key).mapToDouble(value).sum()
                                + (key.equals(OTHERS) ? own.departed.getOrDefault(name, 0.0) : 0))
                .tags(tags)
                .register(registry)));
        made.add(Gauge.builder(
                        "parley.queue.oldest.seconds",
                        this,
                        own -> own.rowsOf(key)
                                .mapToDouble(row -> ageOf(own.health, row.oldestMillis()))
                                .max()
                                .orElse(0))
                .tags(tags)
                .register(registry));
        return made;
    }

    private Stream<Health.Load> rowsOf(List<String> key) {
        return queues.getOrDefault(key, List.of()).stream();
    }

    public static List<String> keyOf(Health.Load row) {
        return List.of(row.database(), row.queue().name());
    }

    private static double ageOf(Health now, long sinceMillis) {
        return sinceMillis == 0 ? 0 : (now.nowMillis() - sinceMillis) / 1000.0;
    }
}
