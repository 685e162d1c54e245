package io.parley.examples.tax;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Map;

/** Says what a payer earned. It stays silent about those it does not know, so that the office's timer fires. */
final class Registry {
    private final JMSContext context;
    private final Map<String, Integer> wages;

    Registry(JMSContext context, Map<String, Integer> wages) {
        this.context = context;
        this.wages = wages;
    }

    void open() {
        context.createConsumer(context.createQueue("service://tax/Registry")).setMessageListener(query -> {
            try {
                answer(query);
                context.commit();
            } catch (JMSException e) {
                context.rollback();
            }
        });
    }

    private void answer(Message query) throws JMSException {
        Integer earned = wages.get(query.getBody(String.class));
        if (earned != null) {
            context.createProducer().setJMSType("//tax/Wages").send(query.getJMSReplyTo(), earned.toString());
        }
    }
}
