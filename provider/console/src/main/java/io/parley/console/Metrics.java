package io.parley.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.jmx.JmxConfig;
import io.micrometer.jmx.JmxMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.parley.console.diagnose.Finding;
import io.parley.metrics.BrokerMeters;
import io.parley.protocol.Health;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Publishes the latest sample of a broker's health, by JMX and for Prometheus. Thread-safe. */
final class Metrics implements AutoCloseable {
    private final PrometheusMeterRegistry prometheus = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final CompositeMeterRegistry registry = new CompositeMeterRegistry();
    private final MultiGauge problems = MultiGauge.builder("parley.problems").register(registry);
    private final BrokerMeters meters;

    /** @param domain of the MBeans */
    Metrics(Health first, String domain) {
        JmxConfig config = new JmxConfig() {
            @Override
            public @Nullable String get(String key) {
                return null;
            }

            @Override
            public String domain() {
                return domain;
            }
        };
        registry.add(prometheus)
                .add(new JmxMeterRegistry(
                        config,
                        Clock.SYSTEM,
                        (id, convention) -> id.getConventionName(convention)
                                + id.getTags().stream()
                                        .map(tag -> "." + tag.getKey() + "."
                                                + URLEncoder.encode(tag.getValue(), UTF_8)
                                                        .replace("*", "%2A")
                                                        .replace(".", "%2E"))
                                        .collect(Collectors.joining())));
        meters = new BrokerMeters(registry, first);
    }

    synchronized void update(Health next, List<Finding> findings) {
        problems.register(
                findings.stream()
                        .collect(Collectors.groupingBy(
                                each -> Tags.of(
                                        "code",
                                        each.code(),
                                        "level",
                                        each.level().name().toLowerCase(Locale.ROOT)),
                                Collectors.counting()))
                        .entrySet()
                        .stream()
                        .<MultiGauge.Row<?>>map(each -> MultiGauge.Row.of(each.getKey(), each.getValue()))
                        .toList(),
                true);
        meters.update(next);
    }

    synchronized String scrape() {
        return prometheus.scrape();
    }

    @Override
    public void close() {
        registry.close();
    }
}
