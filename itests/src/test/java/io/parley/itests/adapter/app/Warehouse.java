package io.parley.itests.adapter.app;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Inserts each request and echoes it. Having done both, it fails the first two deliveries of {@link #FLAKY}. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "service:Warehouse"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
            @ActivationConfigProperty(propertyName = "maxSessions", propertyValue = "4")
        })
public class Warehouse implements MessageListener {
    record Delivery(String body, int count, boolean redelivered) {}

    static final String FLAKY = "<flaky/>";
    /** Every delivery, whether it committed or not. */
    static final List<Delivery> DELIVERIES = new CopyOnWriteArrayList<>();

    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Inject
    private Ledger ledger;

    @Resource
    private MessageDrivenContext container;

    @Override
    public void onMessage(Message message) {
        try {
            String body = message.getBody(String.class);
            int count = message.getIntProperty("JMSXDeliveryCount");
            DELIVERIES.add(new Delivery(body, count, message.getJMSRedelivered()));
            ledger.insert("warehouse", body);
            context.createProducer().setJMSType("Reply").send(message.getJMSReplyTo(), body);
            if (body.equals(FLAKY) && count == 1) {
                container.setRollbackOnly();
            } else if (body.equals(FLAKY) && count == 2) {
                throw new EJBException("This failure is part of the test");
            }
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
