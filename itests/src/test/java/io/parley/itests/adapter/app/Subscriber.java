package io.parley.itests.adapter.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Has a durable subscription with a selector, to a topic that an annotation defines. */
@JMSDestinationDefinition(
        name = Subscriber.TOPIC,
        resourceAdapter = "parley",
        interfaceName = "jakarta.jms.Topic",
        className = "io.parley.rar.ParleyTopicObject",
        destinationName = "News",
        properties = "name=News")
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = Subscriber.TOPIC),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Topic"),
            @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
            @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "urgent"),
            @ActivationConfigProperty(
                    propertyName = "connectionFactoryLookup",
                    propertyValue = "parley/ConnectionFactory"),
            @ActivationConfigProperty(propertyName = "messageSelector", propertyValue = "urgent = TRUE")
        })
public class Subscriber implements MessageListener {
    static final String TOPIC = "java:app/jms/News";

    @Inject
    private Ledger ledger;

    @Override
    public void onMessage(Message message) {
        ledger.insert("news", Bodies.of(message));
    }
}
