package io.parley.examples.spring;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

/** Ships orders. */
@Component
class Warehouse {
    private final JdbcClient database;

    Warehouse(JdbcClient database) {
        this.database = database;
    }

    /** The receive, the row and the reply commit together. The reply travels on the order's dialog. */
    @JmsListener(destination = "service:Warehouse")
    String ship(String item, @Header("JMSXGroupID") String customer) {
        database.sql("INSERT INTO shipped (customer, item) VALUES (?, ?)")
                .params(customer, item)
                .update();
        return "Shipped " + item + " to " + customer;
    }
}
