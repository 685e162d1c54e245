package io.parley.itests.adapter.app;

import static org.awaitility.Awaitility.await;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.time.Duration;
import javax.naming.NamingException;

/** Outlasts its transaction on the first delivery of "slow", and then still tries to send. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "Slow"),
            @ActivationConfigProperty(propertyName = "transactionTimeout", propertyValue = "3")
        })
public class Slow implements MessageListener {
    static volatile boolean timedOut;

    @Inject
    private Ledger ledger;

    @Resource
    private TransactionSynchronizationRegistry registry;

    @Override
    public void onMessage(Message message) {
        String body = Bodies.of(message);
        ledger.insert("slow", body);
        if (body.equals("slow") && Bodies.isFirstDelivery(message)) {
            await().pollInSameThread()
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> registry.getTransactionStatus() != Status.STATUS_ACTIVE);
            timedOut = true;
        }
        try (JMSContext context =
                Fixture.<ConnectionFactory>lookUp("parley/ConnectionFactory").createContext()) {
            context.createProducer()
                    .send(context.createQueue("AfterSlow"), body + " " + Bodies.isFirstDelivery(message));
        } catch (NamingException e) {
            throw new EJBException(e);
        }
    }
}
