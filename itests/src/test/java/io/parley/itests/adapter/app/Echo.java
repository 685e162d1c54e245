package io.parley.itests.adapter.app;

import io.parley.api.Dialogs;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Answers on the dialog. */
@MessageDriven(
        activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "service:Sink"))
public class Echo implements MessageListener {
    @Inject
    @JMSConnectionFactory("shop/ConnectionFactory")
    private JMSContext context;

    @Override
    public void onMessage(Message message) {
        Dialogs.of(context).dialogOf(message).send("DEFAULT", "echo of " + Bodies.of(message));
    }
}
