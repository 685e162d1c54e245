package io.parley.examples.tablesync;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** On A: marks a row as confirmed when B's reply comes. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "service://table-sync/Source"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue")
        })
public class ReceiptReceiver implements MessageListener {
    @Inject
    private Tables tables;

    @Override
    public void onMessage(Message message) {
        try {
            long number = RowXml.parseReceipt(message.getBody(String.class));
            tables.confirm(tables.tally().confirmed() + 1, number);
        } catch (JMSException e) {
            throw new EJBException("Cannot read a receipt from SourceQueue; it will be delivered again", e);
        }
    }
}
