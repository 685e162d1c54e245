package io.parley.itests.adapter.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.awaitility.core.ThrowingRunnable;

/** What the cases work with. Its context comes from the server's default JMS provider, which Payara Micro lacks. */
@ApplicationScoped
public class Fixture {
    interface Work {
        void run() throws Exception;
    }

    @Inject
    private JMSContext byDefault;

    @Inject
    @JMSConnectionFactory("parley/ConnectionFactory")
    private JMSContext byName;

    @Inject
    private Ledger ledger;

    @Resource
    private UserTransaction transaction;

    static Fixture get() {
        return CDI.current().select(Fixture.class).get();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollInSameThread().atMost(Duration.ofSeconds(60)).untilAsserted(assertion);
    }

    static <T> T lookUp(String name) throws NamingException {
        return InitialContext.doLookup(name);
    }

    JMSContext context() {
        return Boolean.getBoolean("noDefaultProvider") ? byName : byDefault;
    }

    Ledger ledger() {
        return ledger;
    }

    void commit(Work work) throws Exception {
        run(work, true);
    }

    void rollBack(Work work) throws Exception {
        run(work, false);
    }

    void execute(String statements) {
        Dialogs.of(context()).execute(statements);
    }

    void send(String queue, String key, String... bodies) {
        for (String body : bodies) {
            context()
                    .createProducer()
                    .setProperty("JMSXGroupID", key)
                    .send(context().createQueue(queue), body);
        }
    }

    List<String> drain(String queue) {
        try (JMSConsumer consumer = context().createConsumer(context().createQueue(queue))) {
            return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                    .takeWhile(Objects::nonNull)
                    .toList();
        }
    }

    void awaitRows(String party, String... bodies) {
        eventually(() -> assertThat(ledger.rows(party)).containsExactly(bodies));
    }

    private void run(Work work, boolean commit) throws Exception {
        boolean done = false;
        transaction.begin();
        try {
            work.run();
            done = true;
        } finally {
            if (done && commit) {
                transaction.commit();
            } else {
                transaction.rollback();
            }
        }
    }
}
