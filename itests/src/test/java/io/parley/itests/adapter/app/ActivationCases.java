package io.parley.itests.adapter.app;

import static io.parley.itests.adapter.app.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Topic;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What beans can read, and how many read at once. */
public interface ActivationCases {
    @Test
    default void act4And7And8AlterQueueBindsResizesAndPausesADeployedBean() {
        Fixture it = Fixture.get();
        it.execute("CREATE QUEUE Forms");
        IntStream.range(0, 8).forEach(n -> it.send("Forms", "key" + n, "form"));
        it.execute(
                "ALTER QUEUE Forms WITH ACTIVATION (STATUS = ON, PROCEDURE_NAME = dbo.clerk, MAX_QUEUE_READERS = 2, EXECUTE AS OWNER)");
        eventually(() -> assertThat(Clerk.WORKING).hasSize(2));
        assertThat(Clerk.WORKING)
                .allSatisfy(thread -> assertThat(Arrays.toString(thread.getStackTrace()))
                        .as("a WorkManager's thread")
                        .containsPattern("WorkWrapper|OneWork"));

        it.execute("ALTER QUEUE Forms WITH ACTIVATION (MAX_QUEUE_READERS = 5)");
        eventually(() -> assertThat(Clerk.WORKING).hasSize(5));

        it.execute("ALTER QUEUE Forms WITH ACTIVATION (STATUS = OFF)");
        Clerk.PERMITS.release(8);
        eventually(() -> assertThat(Thread.getAllStackTraces().values())
                .as("readers")
                .noneMatch(stack -> Arrays.toString(stack).contains("activation.Monitor.read")));
        assertThat(it.ledger().rows("clerk")).hasSize(5);

        it.execute("ALTER QUEUE Forms WITH ACTIVATION (STATUS = ON)");
        eventually(() -> assertThat(it.ledger().rows("clerk")).hasSize(8));
    }

    @Test
    default void aBatchIsOneTransactionAndAfterAFailureComesSingly() throws Exception {
        Fixture it = Fixture.get();
        it.commit(() -> it.send("Parcels", "key", "1", "2", "3", "4", "bad", "6", "7", "8"));

        it.awaitRows("batches", "1+2+3", "4", "bad", "6", "7+8");
    }

    @Test
    default void aDurableSubscriberGetsWhatItsSelectorTakes() throws Exception {
        Fixture it = Fixture.get();
        Topic news = Fixture.lookUp(Subscriber.TOPIC);
        it.commit(() -> IntStream.range(0, 4)
                .forEach(n -> it.context()
                        .createProducer()
                        .setProperty("urgent", n % 2 == 1)
                        .setProperty("JMSXGroupID", "desk")
                        .send(news, "item " + n)));

        it.awaitRows("news", "item 1", "item 3");
        assertThatThrownBy(() -> it.context().unsubscribe("urgent")).hasMessageContaining("has a consumer");
    }

    @Test
    default void administeredDestinationsAreFoundByJndi() throws Exception {
        Fixture it = Fixture.get();
        it.context()
                .createProducer()
                .setJMSType("Request")
                .send(Fixture.<jakarta.jms.Queue>lookUp(Shop.WAREHOUSE), "<looked-up/>");

        it.awaitRows("replies", "<looked-up/>");
        assertThat(Fixture.<jakarta.jms.Queue>lookUp("parley/DeadLetters").getQueueName())
                .isEqualTo("ParleyDeadLetters");
    }
}
