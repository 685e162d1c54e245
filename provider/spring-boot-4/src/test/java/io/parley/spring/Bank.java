package io.parley.spring;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.transaction.support.TransactionTemplate;

/** An application to be killed. Each payment is a row and a message, and its listener books it and sends a receipt. */
class Bank implements ApplicationRunner {
    private static final int PAYERS = 4;

    @Autowired
    JmsTemplate jms;

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    TransactionTemplate transaction;

    @PersistenceContext
    EntityManager entities;

    public static void main(String[] arguments) {
        Applications.start(Bank.class, arguments);
    }

    @Override
    public void run(org.springframework.boot.ApplicationArguments arguments) {
        for (int payer = 0; payer < PAYERS && arguments.containsOption("pay"); payer++) {
            String key = "payer " + payer;
            new Thread(() -> pay(key)).start();
        }
    }

    @JmsListener(destination = "Payments")
    @SendTo("Receipts")
    String book(String id) {
        jdbc.update("INSERT INTO booked (id) VALUES (?)", id);
        return id;
    }

    private void pay(String key) {
        for (long count = 0; ; count++) {
            String id = key + ":" + System.currentTimeMillis() + ":" + (1_000_000 + count);
            boolean undone = count % 7 == 0;
            try {
                transaction.executeWithoutResult(status -> {
                    entities.persist(new Payment(id, id));
                    Applications.send(jms, "Payments", key, id);
                    if (undone) {
                        status.setRollbackOnly();
                    }
                });
            } catch (RuntimeException e) {
                System.out.println("The payment may have failed: " + e);
            }
        }
    }
}
