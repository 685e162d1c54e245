package io.parley.itests.adapter.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Notes the order in which each key's messages come. */
@MessageDriven(
        activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "service:Sink"))
public class Sink implements MessageListener {
    @Inject
    private Ledger ledger;

    @Override
    public void onMessage(Message message) {
        ledger.insert("message-" + Bodies.property(message, "JMSXGroupID"), Bodies.of(message));
    }
}
