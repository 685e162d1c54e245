package io.parley.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.EmbeddedBroker;
import io.parley.testkit.Loopback;
import jakarta.jms.ConnectionFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** Listeners on default settings, with a server and an ordinary login. */
@Tag("slow")
@Timeout(120)
class ListenerTest {
    private static final Set<String> FAILING = ConcurrentHashMap.newKeySet();
    private static final List<String> HEARD = new CopyOnWriteArrayList<>();
    private static final CountDownLatch TOGETHER = new CountDownLatch(3);

    private static EmbeddedBroker broker;
    private static String url;
    private static ConfigurableApplicationContext spring;
    private static JmsTemplate jms;
    private static JdbcTemplate jdbc;

    static class Listeners {
        @Autowired
        JdbcTemplate rows;

        @Autowired
        JmsTemplate template;

        @JmsListener(destination = "service:Shop")
        String order(String text) {
            book(text);
            return "receipt for " + text;
        }

        @JmsListener(destination = "Custom", containerFactory = "plainFactory")
        void custom(String text) {
            book(text);
        }

        @JmsListener(destination = "Apart")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        void apart(String text) {
            book(text);
        }

        @JmsListener(destination = "Marked")
        @Transactional(isolation = Isolation.SERIALIZABLE)
        void marked(String text) {
            book(text);
            HEARD.add(rows.queryForObject(
                    "SELECT ISOLATION_LEVEL FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID()",
                    String.class));
            if (HEARD.size() == 1) {
                TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
            }
        }

        @JmsListener(destination = "Many")
        void many(String text) throws InterruptedException {
            TOGETHER.countDown();
            TOGETHER.await();
        }

        private void book(String text) {
            rows.update("INSERT INTO booked (text) VALUES (?)", text);
            Applications.send(template, "Audit", "one", text);
            if (FAILING.contains(text)) {
                throw new IllegalStateException("no stock of " + text);
            }
        }

        /** As applications write theirs: with Spring's defaults, which acknowledge before the listener runs. */
        @Bean
        static DefaultJmsListenerContainerFactory plainFactory(ConnectionFactory connections) {
            DefaultJmsListenerContainerFactory factory = new DefaultJmsListenerContainerFactory();
            factory.setConnectionFactory(connections);
            return factory;
        }
    }

    @BeforeAll
    static void start() {
        String address = "127.0.0.1:" + Loopback.freePort();
        url = "tcp://" + address;
        broker = EmbeddedBroker.open("mem:" + UUID.randomUUID() + "?listen=" + address);
        broker.execute("CREATE LOGIN shop WITH PASSWORD = 'secret' GRANT CONTROL TO shop");
        spring = Applications.start(
                Listeners.class,
                "--parley.url=" + url,
                "--parley.user=shop",
                "--parley.password=secret",
                Applications.NO_JPA);
        jms = spring.getBean(JmsTemplate.class);
        jdbc = spring.getBean(JdbcTemplate.class);
        jdbc.execute("CREATE TABLE booked (n INT AUTO_INCREMENT, text VARCHAR(99))");
    }

    @AfterAll
    static void stop() {
        spring.close();
        broker.close();
    }

    @BeforeEach
    void forget() {
        jdbc.update("DELETE FROM booked");
        HEARD.clear();
    }

    @ParameterizedTest
    @ValueSource(strings = {"service:Shop?from=Buyer", "Custom", "Apart"})
    void spr3AListenerThatThrowsIsRetriedInOrderAndItsRowsCommitOnce(String destination) {
        FAILING.add("tea");
        Stream.of("tea", "milk").forEach(text -> Applications.send(jms, destination, "7", text));
        Applications.send(jms, destination, "8", "rice");
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            assertThat(Applications.query(broker.connectionFactory(), "SELECT cause FROM sys.failing_groups"))
                    .singleElement()
                    .asString()
                    .contains("no stock of tea");
            assertThat(booked()).containsExactly("rice");
        });
        FAILING.clear();

        expect("rice", "tea", "milk");
        if (destination.startsWith("service:")) {
            assertThat(Applications.drain(broker.connectionFactory(), "Answers"))
                    .as("the replies, on their dialogs")
                    .containsExactlyInAnyOrder("receipt for rice", "receipt for tea", "receipt for milk");
        }
    }

    @Test
    void spr3TheListenersOwnAnnotationGivesItsTransaction() {
        Applications.send(jms, "Marked", "7", "tea");

        expect("tea");
        assertThat(HEARD).containsExactly("SERIALIZABLE", "SERIALIZABLE");
    }

    @Test
    void spr4AListenerWorksOnSeveralKeysAtOnce() throws InterruptedException {
        Stream.of("1", "2", "3").forEach(key -> Applications.send(jms, "Many", key, key));

        assertThat(TOGETHER.await(60, TimeUnit.SECONDS)).isTrue();
    }

    private static List<String> booked() {
        return jdbc.queryForList("SELECT text FROM booked ORDER BY n", String.class);
    }

    private static void expect(String... texts) {
        List<String> audit = new ArrayList<>();
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            audit.addAll(Applications.drain(broker.connectionFactory(), "Audit"));
            assertThat(audit).containsExactly(texts);
        });
        assertThat(booked()).containsExactly(texts);
    }
}
