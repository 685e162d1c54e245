package io.parley.itests.adapter.named;

import jakarta.annotation.Resource;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Passes each message on to a queue that is named after its bean. */
public abstract class Readers implements MessageListener {
    @Resource(lookup = "parley/ConnectionFactory")
    private ConnectionFactory factory;

    @Override
    public void onMessage(Message message) {
        try (JMSContext context = factory.createContext()) {
            context.createProducer()
                    .send(context.createQueue("SeenBy" + getClass().getSimpleName()), message);
        }
    }
}
