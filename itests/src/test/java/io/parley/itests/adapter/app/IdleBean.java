package io.parley.itests.adapter.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Its activation makes Parley apply the definitions during deployment. Nothing is sent to it. */
@MessageDriven(activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "Idle"))
public class IdleBean implements MessageListener {
    @Override
    public void onMessage(Message message) {
        throw new IllegalStateException("Queue Idle should stay empty, but delivered " + message);
    }
}
