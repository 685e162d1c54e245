package io.parley.itests.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.EmbeddedBroker;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** Checks that rows arrive once and in each key's order. A body begins with its row's number, which gives the key. */
final class OutboxOrder {
    static final int KEYS = 1000;

    private final int[] seenOfKey = new int[KEYS];
    private int seen;

    static OutboxOrder ofQueue(EmbeddedBroker broker) throws JMSException {
        OutboxOrder order = new OutboxOrder();
        try (JMSContext context = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = context.createConsumer(context.createQueue(OutboxReader.QUEUE));
            for (Message message; (message = consumer.receive(200)) != null; ) {
                order.add(message);
                if (order.seen % 1000 == 0) {
                    context.commit();
                }
            }
            context.commit();
        }
        return order;
    }

    /** Returns the row's number. */
    int add(Message message) throws JMSException {
        return add(message.getStringProperty("JMSXGroupID"), message.getBody(String.class));
    }

    int add(String key, String body) {
        int number = Integer.parseInt(body, 0, body.indexOf(' '), 10);
        int index = Integer.parseInt(key);
        int expected = seenOfKey[index]++ * KEYS + index;
        if (number != expected) {
            throw new AssertionError("Key " + key + " got row " + number + " in place of " + expected + ".");
        }
        seen++;
        return number;
    }

    void expect(int rows) {
        assertThat(seen).as("rows that arrived").isEqualTo(rows);
    }
}
