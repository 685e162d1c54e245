package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JNT-9: nothing that is done within a transaction commits alone. */
class EscapeTest {
    private static final Xid FIRST = new Fixtures.Id("first", "branch");
    private static final Xid SECOND = new Fixtures.Id("second", "branch");
    private EmbeddedBroker broker;
    private JMSContext plain;
    private XAJMSContext xa;
    private XAResource resource;

    @BeforeEach
    void start(@TempDir Path directory) {
        broker = EmbeddedBroker.open(directory);
        plain = broker.connectionFactory().createContext();
        xa = ((XAConnectionFactory) broker.connectionFactory()).createXAContext();
        resource = xa.getXAResource();
        Fixtures.send(plain, "In", "key", "waiting");
        Dialogs.of(plain).execute(Fixtures.SHOP);
    }

    @AfterEach
    void stop() {
        xa.close();
        plain.close();
        broker.close();
    }

    @Test
    void workAfterTheReaperFailsUntilTheNextTransaction() throws Exception {
        resource.start(FIRST, XAResource.TMNOFLAGS);
        Fixtures.send(xa, "Plain", "key", "first half");
        FutureTask<Void> reaper = new FutureTask<>(() -> {
            resource.end(FIRST, XAResource.TMFAIL);
            resource.rollback(FIRST);
            return null;
        });
        new Thread(reaper).start();
        reaper.get();

        assertNothingCommits();
        assertTheNextTransactionCommits();
    }

    @Test
    void workAfterAFailedEnlistmentFails() throws Exception {
        assertThatThrownBy(() -> resource.start(FIRST, XAResource.TMJOIN)).isInstanceOf(XAException.class);

        assertNothingCommits();
        assertTheNextTransactionCommits();
    }

    @ParameterizedTest
    @ValueSource(strings = {"COMMIT", "BEGIN TRANSACTION COMMIT COMMIT", "BEGIN TRANSACTION COMMIT", "ROLLBACK"})
    void aScriptCannotEndItsCallersTransaction(String ending) throws Exception {
        resource.start(FIRST, XAResource.TMNOFLAGS);
        Fixtures.send(xa, "Plain", "key", "first half");
        catchThrowable(() -> Dialogs.of(xa).execute("RECEIVE * FROM [In] " + ending));
        catchThrowable(() -> Fixtures.send(xa, "Plain", "key", "second half"));
        resource.end(FIRST, XAResource.TMSUCCESS);
        catchThrowable(() -> resource.rollback(FIRST));

        assertThat(Fixtures.drain(plain, "Plain")).isEmpty();
        assertThat(Fixtures.receive(plain, "In", 1)).containsExactly("waiting");
    }

    private void assertNothingCommits() {
        assertThatThrownBy(() -> Fixtures.send(xa, "Plain", "key", "second half"))
                .isInstanceOf(JMSRuntimeException.class);
        assertThatThrownBy(() -> xa.createConsumer(xa.createQueue("In")).receiveNoWait())
                .isInstanceOf(JMSRuntimeException.class);
        assertThatThrownBy(() -> Dialogs.of(xa).execute("RECEIVE * FROM [In]")).isInstanceOf(JMSRuntimeException.class);
        assertThat(Fixtures.drain(plain, "Plain")).isEmpty();
        assertThat(Fixtures.drain(plain, "In")).containsExactly("waiting");
    }

    private void assertTheNextTransactionCommits() throws XAException {
        resource.start(SECOND, XAResource.TMNOFLAGS);
        Fixtures.send(xa, "Plain", "key", "whole");
        resource.end(SECOND, XAResource.TMSUCCESS);
        resource.commit(SECOND, true);
        assertThat(Fixtures.drain(plain, "Plain")).containsExactly("whole");
    }
}
