package io.parley.itests.adapter.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.AdministeredObjectDefinition;

/** Inserts each reply. It finds its queue through an administered object. */
@AdministeredObjectDefinition(
        name = Shop.QUEUE,
        resourceAdapter = "parley",
        interfaceName = "jakarta.jms.Queue",
        className = "io.parley.rar.ParleyQueueObject",
        properties = "name=ShopQueue")
@AdministeredObjectDefinition(
        name = Shop.WAREHOUSE,
        resourceAdapter = "parley",
        interfaceName = "jakarta.jms.Queue",
        className = "io.parley.rar.ParleyQueueObject",
        properties = "name=service:Warehouse?from=Shop&contract=Ordering")
@MessageDriven(
        activationConfig = @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = Shop.QUEUE))
public class Shop implements MessageListener {
    static final String QUEUE = "java:app/jms/Shop";
    static final String WAREHOUSE = "java:app/jms/Warehouse";

    @Inject
    private Ledger ledger;

    @Override
    public void onMessage(Message message) {
        try {
            ledger.insert("replies", message.getBody(String.class));
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
