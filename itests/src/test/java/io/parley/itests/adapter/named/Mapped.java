package io.parley.itests.adapter.named;

import jakarta.ejb.MessageDriven;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.MessageListener;

/** Names its queue by mappedName alone. */
@JMSDestinationDefinition(
        name = "java:global/jms/Mapped",
        resourceAdapter = "parley",
        interfaceName = "jakarta.jms.Queue",
        className = "io.parley.rar.ParleyQueueObject",
        destinationName = "Parcels",
        properties = "name=Parcels")
@MessageDriven(mappedName = "java:global/jms/Mapped")
public class Mapped extends Readers implements MessageListener {}
