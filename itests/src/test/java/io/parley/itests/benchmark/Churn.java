package io.parley.itests.benchmark;

import static org.awaitility.Awaitility.await;

import io.parley.api.Dialog;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import jakarta.jms.JMSContext;
import java.util.concurrent.Semaphore;

/** A million begin-send-end dialogs to a consumer that never ends one. Prints the live heap as it goes. */
public final class Churn {
    private static final int ROUNDS = 10;
    private static final int DIALOGS_PER_ROUND = 100_000;

    private Churn() {}

    public static void main(String[] arguments) throws Exception {
        try (Scratch scratch = Scratch.create();
                EmbeddedBroker broker = EmbeddedBroker.open("file:" + scratch.path() + "?closedRetention=2s");
                JMSContext sender = broker.connectionFactory().createContext(JMSContext.SESSION_TRANSACTED);
                JMSContext consumer = broker.connectionFactory().createContext()) {
            broker.execute("CREATE QUEUE Q; CREATE SERVICE S ON QUEUE Q ([DEFAULT])");
            Semaphore consumed = new Semaphore(0);
            consumer.createConsumer(consumer.createQueue("service:S"))
                    .setMessageListener(message -> consumed.release());
            Dialogs dialogs = Dialogs.of(sender);
            for (int round = 1; round <= ROUNDS; round++) {
                for (int sent = 1; sent <= DIALOGS_PER_ROUND; sent++) {
                    Dialog dialog = dialogs.begin("//parley/Client").to("S").open();
                    dialog.send("DEFAULT", new byte[1024]);
                    dialog.end();
                    if (sent % 100 == 0) {
                        sender.commit();
                        consumed.acquire(100);
                    }
                }
                System.out.printf(
                        "%,d dialogs: %,d endpoints, %.1f MB of heap%n",
                        round * DIALOGS_PER_ROUND,
                        dialogs.endpoints(Integer.MAX_VALUE).size(),
                        Scratch.liveMegabytes());
            }
            await().until(() -> dialogs.endpoints(1).isEmpty());
            System.out.printf("After the retention: no endpoints, %.1f MB of heap%n", Scratch.liveMegabytes());
        }
    }
}
