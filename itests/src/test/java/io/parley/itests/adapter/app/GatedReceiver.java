package io.parley.itests.adapter.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.concurrent.locks.LockSupport;

/** Inserts a row and passes the message on. Once armed, a key's first transaction stops at the gate that the key names. */
@MessageDriven(
        activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "service:Gated"))
public class GatedReceiver implements MessageListener {
    static volatile boolean armed;

    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext context;

    @Inject
    private Ledger ledger;

    @Override
    public void onMessage(Message message) {
        String key = Bodies.property(message, "JMSXGroupID");
        ledger.insert("row-" + key, Bodies.of(message));
        context.createProducer()
                .setProperty("JMSXGroupID", key)
                .send(context.createQueue("service:Sink"), Bodies.of(message));
        gate(key);
    }

    /** A key is {@code KIND.GATE}. The gate "working" is here; the others are in the data source. */
    static void gate(String key) {
        long thread = Thread.currentThread().getId();
        if (armed) {
            System.setProperty(
                    (key.endsWith("working") ? "stalled." : "gate.") + thread, key.substring(key.indexOf('.') + 1));
            while (key.endsWith("working")) {
                LockSupport.park();
            }
        }
    }
}
