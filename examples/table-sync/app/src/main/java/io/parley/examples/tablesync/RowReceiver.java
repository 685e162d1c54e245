package io.parley.examples.tablesync;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** On B: receives a row, inserts it and replies on the same dialog, in one transaction. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "service://table-sync/Target"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue")
        })
public class RowReceiver implements MessageListener {
    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Inject
    private Tables tables;

    @Override
    public void onMessage(Message message) {
        try {
            TableRow row = RowXml.parseRow(message.getBody(String.class));
            tables.insertArrived(tables.tally().arrived() + 1, row);
            context.createProducer()
                    .setJMSType("//table-sync/Receipt")
                    .send(message.getJMSReplyTo(), RowXml.receipt(row.number()));
        } catch (JMSException e) {
            throw new EJBException("Cannot read a row from TargetQueue; it will be delivered again", e);
        }
    }
}
