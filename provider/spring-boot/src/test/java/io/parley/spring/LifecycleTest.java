package io.parley.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.tracing.Tracer;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.parley.api.EmbeddedBroker;
import io.parley.protocol.error.BrokerException;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Starting, being watched, and stopping. */
@Tag("slow")
@Timeout(120)
class LifecycleTest {
    static class Nothing {}

    static class Subscriber {
        final List<String> heard = new CopyOnWriteArrayList<>();

        @JmsListener(destination = "service:Shop")
        void take(String text) {
            heard.add(text);
        }
    }

    static class Slow {
        final CountDownLatch begun = new CountDownLatch(1);
        final CountDownLatch released = new CountDownLatch(1);

        @JmsListener(destination = "Slow")
        @SendTo("Done")
        String take(String text) throws InterruptedException {
            begun.countDown();
            released.await();
            return text;
        }
    }

    static class Traced {
        @JmsListener(destination = "service:Shop")
        String order(String text) {
            return "receipt";
        }

        @JmsListener(destination = "service:Buyer")
        void receipt(String text) {}

        @Bean
        static InMemorySpanExporter spans() {
            return InMemorySpanExporter.create();
        }
    }

    @Test
    void spr5ItStartsWithoutItsServerAndSaysSoUntilThatIsUp() {
        String address = "127.0.0.1:" + Loopback.freePort();
        try (var spring =
                Applications.start(Subscriber.class, "--parley.url=tcp://" + address, Applications.NO_DATABASE)) {
            MeterRegistry meters = spring.getBean(MeterRegistry.class);
            assertThat(health(spring)).contains("DOWN", "Cannot connect to " + address);
            assertThat(meters.get("parley.up").gauge().value()).isZero();

            try (EmbeddedBroker broker =
                    EmbeddedBroker.open("mem:" + UUID.randomUUID() + "?anonymous=on&listen=" + address)) {
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> health(spring).contains("UP"));
                Applications.send(spring.getBean(JmsTemplate.class), "service:Shop", "7", "tea");
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> spring.getBean(Subscriber.class).heard.contains("tea"));
            }
            await().atMost(Duration.ofSeconds(30)).until(() -> health(spring).contains("DOWN"));
        }
    }

    @Test
    void spr5ActuatorHasTheBrokersFigures() {
        try (var spring = Applications.start(Nothing.class, Applications.inMemory(), Applications.NO_DATABASE)) {
            spring.getBean(JmsTemplate.class).convertAndSend("Waiting", "one");

            await().ignoreExceptions().untilAsserted(() -> {
                assertThat(health(spring)).contains("UP", "messages=1", "failingGroups=0");
                assertThat(spring.getBean(MeterRegistry.class)
                                .get("parley.queue.messages")
                                .tag("queue", "Waiting")
                                .gauge()
                                .value())
                        .isOne();
            });
        }
    }

    @Test
    void aMissingUrlOrAWrongPasswordStopsTheStart() {
        assertThatThrownBy(() -> Applications.start(
                        Nothing.class, "--parley.url=", Applications.NO_DATABASE, "--logging.level.root=off"))
                .hasStackTraceContaining("parley.url is not set");
        String url = "mem:" + UUID.randomUUID();
        try (EmbeddedBroker broker = EmbeddedBroker.open(url)) {
            broker.execute("CREATE LOGIN shop WITH PASSWORD = 'right'");
            assertThatThrownBy(() -> Applications.start(
                            Nothing.class,
                            "--parley.url=" + url,
                            "--parley.user=shop",
                            "--parley.password=wrong",
                            Applications.NO_DATABASE,
                            "--logging.level.root=off"))
                    .hasRootCauseInstanceOf(BrokerException.class)
                    .hasStackTraceContaining("Login failed");
        }
    }

    @Test
    void spr5AServerThatStaysAwayHoldsUpNoCaller() {
        String address = "127.0.0.1:" + Loopback.freePort();
        EmbeddedBroker broker = EmbeddedBroker.open("mem:" + UUID.randomUUID() + "?listen=" + address);
        broker.execute("CREATE LOGIN shop WITH PASSWORD = 'secret' GRANT SEND TO shop");
        try (var spring = Applications.start(
                Nothing.class,
                "--parley.url=tcp://" + address,
                "--parley.user=shop",
                "--parley.password=secret",
                "--parley.apply-definitions=false",
                Applications.NO_DATABASE)) {
            JmsTemplate jms = spring.getBean(JmsTemplate.class);
            assertThatThrownBy(() -> jms.convertAndSend("service:Shop?from=Byer", "tea"))
                    .hasMessageContaining("service 'Byer'");
            broker.close();

            // Each would wait for half a minute, and the test would run out of time.
            for (int i = 0; i < 20; i++) {
                assertThatThrownBy(() -> jms.convertAndSend("Letters", "one")).hasStackTraceContaining(address);
            }
        }
    }

    static class Busy {
        final CountDownLatch done = new CountDownLatch(8);

        @Autowired
        PlatformTransactionManager manager;

        @JmsListener(destination = "One")
        @JmsListener(destination = "Two")
        void take(String text) {
            TransactionTemplate apart = new TransactionTemplate(manager);
            apart.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
            most.accumulateAndGet(working.incrementAndGet(), Math::max);
            apart.executeWithoutResult(status -> working.decrementAndGet());
            done.countDown();
        }

        final AtomicInteger working = new AtomicInteger();
        final AtomicInteger most = new AtomicInteger();
    }

    @Test
    void spr4ListenersLeaveHalfOfThePool() throws InterruptedException {
        String url = "mem:" + UUID.randomUUID();
        try (EmbeddedBroker broker = EmbeddedBroker.open(url)) {
            broker.execute("CREATE QUEUE One CREATE QUEUE Two"
                    + " SEND TO QUEUE One (N'1') SEND TO QUEUE Two (N'2')".repeat(4));
            try (var spring = Applications.start(
                    Busy.class,
                    "--parley.url=" + url,
                    "--spring.datasource.hikari.maximum-pool-size=2",
                    Applications.NO_JPA)) {
                assertThat(spring.getBean(Busy.class).done.await(60, TimeUnit.SECONDS))
                        .isTrue();
                assertThat(spring.getBean(Busy.class).most).hasValue(1);
            }
        }
    }

    static class TwoDatabases {
        @Bean
        static PlatformTransactionManager first() {
            return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:first"));
        }

        @Bean
        static PlatformTransactionManager second() {
            return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:second"));
        }
    }

    @Test
    void spr2ASendBetweenTwoOpenDatabasesIsRefused() {
        try (var spring = Applications.start(TwoDatabases.class, Applications.inMemory(), Applications.NO_DATABASE)) {
            JmsTemplate jms = spring.getBean(JmsTemplate.class);
            TransactionTemplate first =
                    new TransactionTemplate(spring.getBean("first", PlatformTransactionManager.class));
            TransactionTemplate second =
                    new TransactionTemplate(spring.getBean("second", PlatformTransactionManager.class));
            first.executeWithoutResult(outer -> {
                second.executeWithoutResult(inner -> first.executeWithoutResult(
                        again -> assertThatThrownBy(() -> jms.convertAndSend("Sent", "unclear"))
                                .hasStackTraceContaining("two data sources")));
                jms.convertAndSend("Sent", "first");
            });
            second.executeWithoutResult(alone -> jms.convertAndSend("Sent", "second"));

            assertThat(Applications.drain(jms.getConnectionFactory(), "Sent")).containsExactly("first", "second");
        }
    }

    @Test
    void spr4ShutdownLetsAListenerFinishAndCommit(@TempDir Path directory) throws Exception {
        var spring = Applications.start(Slow.class, "--parley.url=file:" + directory, Applications.NO_JPA);
        Slow slow = spring.getBean(Slow.class);
        var listeners = spring.getBean(org.springframework.jms.config.JmsListenerEndpointRegistry.class);
        Stream.of("first", "second")
                .forEach(text -> Applications.send(spring.getBean(JmsTemplate.class), "Slow", "7", text));
        slow.begun.await();
        CompletableFuture<Void> closed = CompletableFuture.runAsync(spring::close);
        await().until(() -> !listeners.isRunning());
        slow.released.countDown();
        closed.join();

        try (EmbeddedBroker broker = EmbeddedBroker.open(directory)) {
            assertThat(Applications.drain(broker.connectionFactory(), "Done")).containsExactly("first");
            assertThat(Applications.drain(broker.connectionFactory(), "Slow")).containsExactly("second");
        }
    }

    @Test
    void trc1MicrometerHasOneTraceFromTheRequestToItsReply() {
        try (var spring = Applications.start(
                Traced.class,
                Applications.inMemory(),
                Applications.NO_JPA,
                "--management.tracing.sampling.probability=1",
                "--management.opentelemetry.tracing.export.schedule-delay=50ms",
                "--management.tracing.opentelemetry.export.schedule-delay=50ms")) {
            Tracer tracer = spring.getBean(Tracer.class);
            var root = tracer.startScopedSpan("checkout");
            Applications.send(spring.getBean(JmsTemplate.class), "service:Shop?from=Buyer", "7", "tea");
            root.end();

            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(
                                    spring.getBean(InMemorySpanExporter.class).getFinishedSpanItems())
                            .filteredOn(span ->
                                    span.getTraceId().equals(root.context().traceId()))
                            .extracting(SpanData::getKind)
                            .map(Object::toString)
                            .containsExactlyInAnyOrder("INTERNAL", "PRODUCER", "CONSUMER", "PRODUCER", "CONSUMER"));
        }
    }

    @Test
    void editorsKnowEachProperty() throws IOException {
        String metadata = Files.readString(
                Path.of("../spring-boot/src/main/resources/META-INF/spring-configuration-metadata.json"));

        assertThat((List<?>)
                        JsonParserFactory.getJsonParser().parseMap(metadata).get("properties"))
                .map(each -> (Object) ((Map<?, ?>) each).get("name"))
                .containsAll(Stream.of(ParleyProperties.class.getRecordComponents())
                        .map(each -> "parley."
                                + each.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT))
                        .toList());
    }

    /** The two versions of Spring Boot have different classes for it. */
    static String health(ConfigurableApplicationContext spring) {
        return String.valueOf(
                (Object) ReflectionTestUtils.invokeMethod(spring.getBean("parleyHealthIndicator"), "health"));
    }
}
