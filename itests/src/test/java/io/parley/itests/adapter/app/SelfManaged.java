package io.parley.itests.adapter.app;

import io.parley.api.Dialogs;
import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.transaction.UserTransaction;

/** Replies on the delivery's dialog in a transaction of its own. It fails a first delivery before that. */
@MessageDriven(
        activationConfig =
                @ActivationConfigProperty(propertyName = "destination", propertyValue = "service:SelfManaged"))
@TransactionManagement(TransactionManagementType.BEAN)
public class SelfManaged implements MessageListener {
    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Resource
    private UserTransaction transaction;

    @Override
    public void onMessage(Message message) {
        if (Bodies.isFirstDelivery(message)) {
            throw new EJBException("This failure is part of the test");
        }
        try {
            transaction.begin();
            Dialogs.of(context).dialogOf(message).send("DEFAULT", "own " + Bodies.of(message));
            transaction.commit();
        } catch (Exception e) {
            throw new EJBException(e);
        }
    }
}
