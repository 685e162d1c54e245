package io.parley.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.parley.testkit.DatabaseServer;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.jms.JmsException;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Sends in JDBC transactions on PostgreSQL, whose deferred constraints fail a commit after the marker is written. */
@Tag("slow")
@Timeout(120)
class TransactionTest {
    private static final int POOL = 3;

    private static DatabaseServer database;
    private static ConfigurableApplicationContext spring;
    private static JmsTemplate jms;
    private static JdbcTemplate jdbc;
    private static ConnectionFactory factory;
    private static PlatformTransactionManager manager;

    static class Echo {
        @JmsListener(destination = "Echo")
        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        String answer(String text) {
            return "echo of " + text;
        }
    }

    @BeforeAll
    static void start() throws Exception {
        database = new DatabaseServer(DatabaseServer.Product.POSTGRESQL);
        database.query("CREATE TABLE item (name text UNIQUE DEFERRABLE INITIALLY DEFERRED)");
        spring = Applications.start(
                Echo.class,
                Applications.inMemory(),
                Applications.NO_JPA,
                "--spring.datasource.url=" + database.url(),
                "--spring.datasource.username=sa",
                "--spring.datasource.hikari.maximum-pool-size=" + POOL);
        jms = spring.getBean(JmsTemplate.class);
        jdbc = spring.getBean(JdbcTemplate.class);
        factory = spring.getBean(ConnectionFactory.class);
        manager = spring.getBean(PlatformTransactionManager.class);
    }

    @AfterAll
    static void stop() throws IOException {
        if (spring != null) {
            spring.close();
            database.close();
        }
    }

    @BeforeEach
    void empty() {
        jdbc.update("DELETE FROM item");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void spr1RowsAndMessagesCommitOrRollBackAsOne(boolean managerIsABean) {
        TransactionTemplate transaction =
                new TransactionTemplate(managerIsABean ? manager : new JdbcTransactionManager(jdbc.getDataSource()));
        transaction.executeWithoutResult(status -> add("kept"));
        transaction.executeWithoutResult(status -> {
            add("undone");
            status.setRollbackOnly();
        });
        assertThatThrownBy(() -> transaction.executeWithoutResult(status -> add("kept")))
                .hasStackTraceContaining("duplicate key");
        transaction.executeWithoutResult(status -> add("last"));

        expect("kept", "last");
    }

    @Test
    void spr1AFailedStatementThatWasCaughtStopsTheMessages() {
        assertThatThrownBy(() -> in(TransactionDefinition.PROPAGATION_REQUIRED, () -> {
                    add("undone");
                    assertThatThrownBy(() -> jdbc.execute("SELECT 1 / 0")).hasMessageContaining("zero");
                }))
                .isInstanceOf(JmsException.class)
                .hasMessageContaining("An earlier statement failed");

        expect();
    }

    @Test
    void spr2SavepointsAndInnerTransactionsTakeTheirMessagesAlong() {
        in(TransactionDefinition.PROPAGATION_REQUIRED, () -> {
            failIn(TransactionDefinition.PROPAGATION_NESTED, () -> add("before any"));
            add("outer");
            in(TransactionDefinition.PROPAGATION_NESTED, () -> {
                add("nested");
                failIn(TransactionDefinition.PROPAGATION_NESTED, () -> add("deeper"));
                failIn(TransactionDefinition.PROPAGATION_NESTED, () -> {});
            });
            failIn(TransactionDefinition.PROPAGATION_REQUIRES_NEW, () -> add("apart"));
        });
        failIn(TransactionDefinition.PROPAGATION_REQUIRED, () -> {
            add("undone");
            in(TransactionDefinition.PROPAGATION_REQUIRES_NEW, () -> add("inner"));
        });

        expect("outer", "nested", "inner");
    }

    @Test
    void spr2WhatSynchronizationsSendArrivesInTurn() {
        in(
                TransactionDefinition.PROPAGATION_REQUIRED,
                () -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        add("before");
                    }

                    @Override
                    public void afterCommit() {
                        Applications.send(jms, "Items", "key", "after");
                    }

                    @Override
                    public void afterCompletion(int status) {
                        Applications.send(jms, "Items", "key", "completed");
                    }
                }));

        assertThat(Applications.drain(factory, "Items")).containsExactly("before", "after", "completed");
    }

    @Test
    void spr1EveryWayToSendOrReceiveJoins() {
        JmsTemplate transacted = new JmsTemplate(factory);
        transacted.setSessionTransacted(true);
        try (JMSContext early = factory.createContext()) {
            Runnable work = () -> {
                jdbc.update("INSERT INTO item VALUES ('row')");
                assertThat(jms.receiveAndConvert("Inbox")).isEqualTo("letter");
                transacted.convertAndSend("Sent", "template");
                early.createProducer().send(early.createQueue("Sent"), "context");
            };
            jms.convertAndSend("Inbox", "letter");
            failIn(TransactionDefinition.PROPAGATION_REQUIRED, work);
            in(TransactionDefinition.PROPAGATION_REQUIRED, work);
        }

        assertThat(Applications.drain(factory, "Sent")).containsExactly("template", "context");
        assertThat(Applications.drain(factory, "Inbox")).isEmpty();
    }

    @Test
    void aRequestThatWaitsForItsReplyGoesAtOnce() {
        Message reply = new TransactionTemplate(manager)
                .execute(status -> jms.sendAndReceive("Echo", session -> session.createTextMessage("hello")));

        assertThat(reply)
                .isInstanceOfSatisfying(
                        TextMessage.class,
                        text -> assertThat(assertDoesNotThrow(text::getText)).isEqualTo("echo of hello"));
    }

    @Test
    void afterARestartOfTheDatabaseAFullPoolStillCommits() throws Exception {
        database.kill();
        database.start();
        reconnect();
        CyclicBarrier allOpen = new CyclicBarrier(POOL);
        ExecutorService threads = Executors.newFixedThreadPool(POOL);
        List<Future<?>> commits = IntStream.range(0, POOL)
                .<Future<?>>mapToObj(i -> threads.submit(() -> in(TransactionDefinition.PROPAGATION_REQUIRED, () -> {
                    add("item " + i);
                    assertDoesNotThrow(() -> allOpen.await());
                })))
                .toList();
        for (Future<?> commit : commits) {
            commit.get();
        }
        threads.shutdown();

        assertThat(Applications.drain(factory, "Items")).hasSize(POOL);
    }

    @Test
    void spr5ADatabaseThatWentBackShowsInTheHealth() throws Exception {
        database.backUp();
        reconnect();
        in(TransactionDefinition.PROPAGATION_REQUIRED, () -> add("lost"));
        database.restore();
        reconnect();
        assertThatThrownBy(() -> in(TransactionDefinition.PROPAGATION_REQUIRED, () -> add("refused")))
                .hasMessageContaining("has lost a commit");
        await().untilAsserted(() -> assertThat(LifecycleTest.health(spring)).contains("DOWN", "has lost a commit"));

        database.query("DELETE FROM parley_history");
        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .untilAsserted(() -> in(TransactionDefinition.PROPAGATION_REQUIRED, () -> add("accepted")));
        assertThat(Applications.drain(factory, "Items")).containsExactly("lost", "accepted");
    }

    private static void reconnect() {
        ((com.zaxxer.hikari.HikariDataSource) jdbc.getDataSource())
                .getHikariPoolMXBean()
                .softEvictConnections();
    }

    private static void add(String name) {
        jdbc.update("INSERT INTO item VALUES (?)", name);
        Applications.send(jms, "Items", "key", name);
    }

    private static void in(int propagation, Runnable work) {
        TransactionTemplate transaction = new TransactionTemplate(manager);
        transaction.setPropagationBehavior(propagation);
        transaction.executeWithoutResult(status -> work.run());
    }

    private static void failIn(int propagation, Runnable work) {
        assertThatThrownBy(() -> in(propagation, () -> {
                    work.run();
                    throw new IllegalStateException("planted");
                }))
                .hasMessage("planted");
    }

    private static void expect(String... names) {
        await().until(() -> Applications.query(factory, "SELECT * FROM sys.dm_tran_in_doubt")
                .isEmpty());
        assertThat(jdbc.queryForList("SELECT name FROM item", String.class)).containsExactlyInAnyOrder(names);
        assertThat(Applications.drain(factory, "Items")).containsExactly(names);
    }
}
