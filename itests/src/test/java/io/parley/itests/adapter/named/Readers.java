package io.parley.itests.adapter.named;

import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Passes each message on to a queue that is named after its bean. */
public abstract class Readers implements MessageListener {
    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Override
    public void onMessage(Message message) {

        context.createProducer().send(context.createQueue("SeenBy" + getClass().getSimpleName()), message);
    }
}
