package io.parley.itests.adapter.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Has a property that does not exist. */
@MessageDriven(activationConfig = @ActivationConfigProperty(propertyName = "destinaton", propertyValue = "Idle"))
public class Mistyped implements MessageListener {
    @Override
    public void onMessage(Message message) {
        throw new java.lang.IllegalStateException("This bean must never be deployed.");
    }
}
