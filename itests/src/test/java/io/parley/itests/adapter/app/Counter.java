package io.parley.itests.adapter.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Adds each message to its group's row, and notes how many instances were at work at once. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "service:Counter"),
            @ActivationConfigProperty(propertyName = "maxSessions", propertyValue = "16")
        })
public class Counter implements MessageListener {
    /** While it is set, each delivery waits for sixteen to be in progress. */
    static volatile CountDownLatch together;

    @Inject
    private Ledger ledger;

    @Override
    public void onMessage(Message message) {
        CountDownLatch latch = together;
        try {
            if (latch != null) {
                latch.countDown();
                latch.await(60, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            throw new EJBException(e);
        }
        ledger.add(Bodies.property(message, "JMSXGroupID"), Integer.parseInt(Bodies.of(message)));
    }
}
