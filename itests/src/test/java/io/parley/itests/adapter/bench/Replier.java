package io.parley.itests.adapter.bench;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.concurrent.CountDownLatch;

/** Receives and replies in one JTA transaction, whichever provider is the server's default. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "requests"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
            @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "16")
        })
public class Replier implements MessageListener {
    static volatile CountDownLatch gate = new CountDownLatch(0);
    static volatile CountDownLatch left = new CountDownLatch(0);

    @Inject
    private JMSContext context;

    @Override
    public void onMessage(Message request) {
        try {
            gate.await();
            context.createProducer()
                    .setProperty("JMSXGroupID", request.getStringProperty("JMSXGroupID"))
                    .setProperty("number", request.getIntProperty("number"))
                    .send(context.createQueue("replies"), request.getBody(byte[].class));
            left.countDown();
        } catch (JMSException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
