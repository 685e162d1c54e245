package io.parley.itests.adapter.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Has a property with a value that does not exist. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "Idle"),
            @ActivationConfigProperty(propertyName = "acknowledgeMode", propertyValue = "Client")
        })
public class Misvalued implements MessageListener {
    @Override
    public void onMessage(Message message) {
        throw new java.lang.IllegalStateException("This bean must never be deployed.");
    }
}
