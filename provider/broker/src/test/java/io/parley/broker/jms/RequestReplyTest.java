package io.parley.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.broker.Fixtures;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Dialogs through nothing but jakarta.jms. */
@Timeout(60)
class RequestReplyTest {

    @Test
    void aRequestGetsItsReplyAndTheDialogEnds(@TempDir Path directory) throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.open("file:" + directory + "?closedRetention=0s");
                JMSContext buyer = broker.connectionFactory().createContext();
                JMSContext shop = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED)) {
            broker.execute(Fixtures.SHOP);
            Message order = buyer.createTextMessage("<order>caf\u00e9</order>");
            buyer.createProducer().setJMSType("Order").send(buyer.createQueue("service:Shop?contract=Ordering"), order);

            Message request =
                    shop.createConsumer(shop.createQueue("service:Shop")).receiveNoWait();
            assertThat(request.getBody(String.class)).isEqualTo("<order>caf\u00e9</order>");
            assertThat(request.getJMSType()).isEqualTo("Order");
            shop.createProducer()
                    .setJMSType("Receipt")
                    .setProperty("JMS_ParleyEndDialog", true)
                    .send(request.getJMSReplyTo(), "paid");
            shop.commit();

            Queue replies = buyer.createQueue("dialog:" + order.getStringProperty("JMS_ParleyDialog"));
            assertThat(buyer.createConsumer(replies).receiveBody(String.class, 10_000))
                    .isEqualTo("paid");
            await().until(() -> Dialogs.of(buyer).endpoints(9).isEmpty());
        }
    }
}
