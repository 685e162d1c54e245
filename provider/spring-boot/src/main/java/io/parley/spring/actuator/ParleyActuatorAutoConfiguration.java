package io.parley.spring.actuator;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.parley.metrics.BrokerMeters;
import io.parley.spring.transaction.SharedClient;
import io.parley.spring.transaction.SpringTransactions;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Adds the health indicator {@code parley}, and the broker's meters. */
@AutoConfiguration(afterName = "io.parley.spring.ParleyAutoConfiguration")
@ConditionalOnBean(SharedClient.class)
public class ParleyActuatorAutoConfiguration {
    private static final String ENABLED = "management.health.parley.enabled";

    ParleyActuatorAutoConfiguration() {}

    /** Lazy, so that an application without Actuator does not look. */
    @Bean(initMethod = "start")
    @Lazy
    BrokerWatch parleyBrokerWatch(SharedClient client, SpringTransactions transactions) {
        return new BrokerWatch(client, transactions);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    @ConditionalOnProperty(name = ENABLED, matchIfMissing = true)
    static class HealthOfBoot3 {
        @Bean
        org.springframework.boot.actuate.health.HealthIndicator parleyHealthIndicator(BrokerWatch watch) {
            return () -> {
                BrokerWatch.Report report = watch.report();
                return org.springframework.boot.actuate.health.Health.status(report.up() ? "UP" : "DOWN")
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    @ConditionalOnProperty(name = ENABLED, matchIfMissing = true)
    static class HealthOfBoot4 {
        @Bean
        org.springframework.boot.health.contributor.HealthIndicator parleyHealthIndicator(BrokerWatch watch) {
            return () -> {
                BrokerWatch.Report report = watch.report();
                return org.springframework.boot.health.contributor.Health.status(report.up() ? "UP" : "DOWN")
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
    static class Meters {
        @Bean
        MeterBinder parleyMeters(BrokerWatch watch) {
            return registry -> {
                Gauge.builder("parley.up", watch, each -> each.report().up() ? 1 : 0)
                        .register(registry);
                // A login that may not see the figures gets no meters for them, since zeros would be false.
                AtomicReference<BrokerMeters> meters = new AtomicReference<>();
                watch.onSample(health -> {
                    if (meters.get() == null) {
                        meters.set(new BrokerMeters(registry, health));
                    }
                    requireNonNull(meters.get()).update(health);
                });
            };
        }
    }
}
