package io.parley.itests.adapter.bank;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Adds one to its key's balance, and sends the new balance as a receipt. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "Deposits"),
            @ActivationConfigProperty(propertyName = "maxSessions", propertyValue = "16")
        })
public class Teller implements MessageListener {
    @Inject
    private Accounts accounts;

    @Inject
    private JMSContext context;

    @Override
    public void onMessage(Message message) {
        try {
            String key = message.getStringProperty("JMSXGroupID");
            context.createProducer()
                    .setProperty("JMSXGroupID", key)
                    .send(context.createQueue("Receipts"), Integer.toString(accounts.addOne("in:" + key + ";")));
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
