package io.parley.broker.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.broker.Fixtures;
import jakarta.jms.JMSContext;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions that meet at a group's lock. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LockWaitTest {
    private final EmbeddedBroker broker = EmbeddedBroker.inMemory();
    private final JMSContext plain = broker.connectionFactory().createContext();
    private final JMSContext first = plain.createContext(JMSContext.SESSION_TRANSACTED);
    private final JMSContext second = plain.createContext(JMSContext.SESSION_TRANSACTED);

    @BeforeEach
    void define() {
        broker.execute(Fixtures.SHOP);
    }

    @AfterEach
    void close() {
        Stream.of(first, second, plain).forEach(JMSContext::close);
        broker.close();
    }

    private UUID open() {
        return Dialogs.of(plain).begin("Buyer").to("Shop").open().handle();
    }

    private static void send(JMSContext context, UUID dialog) {
        Dialogs.of(context).dialog(dialog).send("DEFAULT", "m");
    }

    private static Thread blocked(FutureTask<?> task) {
        Thread thread = new Thread(task);
        thread.start();
        await().until(() -> Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("waitingGet")));
        return thread;
    }

    @Test
    void aListenerRepliesThroughATransactionThatWasAlreadyOpen() {
        Fixtures.send(second, "Log", null, "opens the transaction");
        first.createConsumer(first.createQueue("service:Shop")).setMessageListener(message -> {
            send(second, Dialogs.of(first).dialogOf(message).handle());
            second.commit();
            first.commit();
        });
        Fixtures.send(plain, "service:Shop?from=Buyer", "key", "ask");
        assertThat(Fixtures.receive(plain, "service:Buyer", 1)).containsExactly("m");
    }

    @Test
    void aTransactedListenerGoesOnAfterItsDeadlock() {
        UUID mine = open();
        UUID theirs = open();
        send(second, theirs);
        FutureTask<Void> rival = new FutureTask<>(
                () -> {
                    send(second, mine);
                    second.commit();
                },
                null);
        first.createConsumer(first.createQueue("Jobs")).setMessageListener(message -> {
            send(first, mine);
            if (!rival.isDone()) {
                blocked(rival);
            }
            send(first, theirs);
            Fixtures.send(first, "Done", null, "done");
            first.commit();
        });
        Fixtures.send(plain, "Jobs", "key", "job");
        assertThat(Fixtures.receive(plain, "Done", 1)).containsExactly("done");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCloseOrAnInterruptEndsAWaitForALock(boolean close) {
        UUID dialog = open();
        send(first, dialog);
        FutureTask<Void> waiting = new FutureTask<>(() -> send(plain, dialog), null);
        Thread thread = blocked(waiting);
        if (close) {
            plain.close();
        } else {
            thread.interrupt();
        }
        assertThatThrownBy(waiting::get).hasMessageContaining("The call did nothing");
        first.commit();
        assertThat(Fixtures.drain(second, "service:Shop")).containsExactly("m");
    }
}
