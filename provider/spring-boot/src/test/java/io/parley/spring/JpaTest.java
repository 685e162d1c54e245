package io.parley.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A test with no set-up, on JPA. */
@Tag("slow")
@Timeout(120)
@SpringBootTest(classes = Applications.Automatic.class)
class JpaTest {
    @Autowired
    JmsTemplate jms;

    @Autowired
    TransactionTemplate transaction;

    @Autowired
    JdbcTemplate jdbc;

    @PersistenceContext
    EntityManager entities;

    @Test
    void spr6ATestHasABrokerOfItsOwnWithTheDefinitions() {
        Applications.send(jms, "service:Shop", "key", "tea");

        assertThat(jms.receiveAndConvert("Orders")).isEqualTo("tea");
        assertThat(Path.of("target/real-broker")).doesNotExist();
    }

    @Test
    void spr1RowsThatJpaHasYetToFlushDecideTheCommit() {
        transaction.executeWithoutResult(status -> {
            entities.persist(new Payment("1", "same"));
            jms.convertAndSend("Paid", "first");
        });
        assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                    jms.convertAndSend("Paid", "second");
                    entities.persist(new Payment("2", "same"));
                }))
                .isInstanceOf(DataIntegrityViolationException.class);

        assertThat(Applications.drain(jms.getConnectionFactory(), "Paid")).containsExactly("first");
        assertThat(jdbc.queryForList("SELECT id FROM payment WHERE reference = 'same'", String.class))
                .containsExactly("1");
    }

    @Test
    void spr1WhatAnEntitySendsAsItIsFlushedIsJoinedToo() {
        List<Integer> markers = new ArrayList<>();
        transaction.executeWithoutResult(status -> {
            Payment payment = new Payment("3", "other");
            payment.onInsert = () -> jms.convertAndSend("Inserted", "3");
            entities.persist(payment);
            // Hibernate runs this within its commit.
            entities.unwrap(org.hibernate.Session.class).addEventListeners(new org.hibernate.SessionEventListener() {
                @Override
                public void transactionCompletion(boolean successful) {
                    markers.add(CompletableFuture.supplyAsync(() -> Applications.query(
                                            jms.getConnectionFactory(), "SELECT * FROM sys.dm_tran_in_doubt")
                                    .size())
                            .join());
                }
            });
        });

        assertThat(markers)
                .as("the prepared branches as the database committed")
                .containsExactly(1);
        assertThat(Applications.drain(jms.getConnectionFactory(), "Inserted")).containsExactly("3");
    }

    @Test
    void aReadOnlyTransactionSendsAndWritesNothing() {
        transaction.executeWithoutResult(status -> entities.persist(new Payment("4", "before")));
        TransactionTemplate reading = new TransactionTemplate(transaction.getTransactionManager());
        reading.setReadOnly(true);
        reading.executeWithoutResult(status -> {
            entities.find(Payment.class, "4").reference = "after";
            jms.convertAndSend("Read", "4");
        });

        assertThat(Applications.drain(jms.getConnectionFactory(), "Read")).containsExactly("4");
        assertThat(jdbc.queryForObject("SELECT reference FROM payment WHERE id = '4'", String.class))
                .isEqualTo("before");
    }
}
