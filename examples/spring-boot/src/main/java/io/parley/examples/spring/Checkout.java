package io.parley.examples.spring;

import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jms.core.JmsClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Takes orders. */
@Component
public class Checkout {
    private final JdbcClient database;
    private final JmsClient jms;

    Checkout(JdbcClient database, JmsClient jms) {
        this.database = database;
        this.jms = jms;
    }

    /** The message and the row commit together. One customer's orders stay in sequence, since they share a key. */
    @Transactional
    public void order(String customer, String item) {
        jms.destination("service:Warehouse?from=Checkout").send(item, Map.of("JMSXGroupID", customer));
        database.sql("INSERT INTO ordered (customer, item) VALUES (?, ?)")
                .params(customer, item)
                .update();
    }

    public String nextReceipt() {
        return jms.destination("service:Checkout")
                .withReceiveTimeout(30_000)
                .receive(String.class)
                .orElseThrow();
    }
}
