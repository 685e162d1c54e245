package io.parley.itests.adapter.traced;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Answers a request. */
@MessageDriven(
        activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "service:Bean"))
public class TracedBean implements MessageListener {
    @Inject
    private JMSContext context;

    @Override
    public void onMessage(Message request) {
        try {
            context.createProducer().send(request.getJMSReplyTo(), "answer");
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
