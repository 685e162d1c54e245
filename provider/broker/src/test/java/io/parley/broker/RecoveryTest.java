package io.parley.broker;

import static io.parley.broker.Fixtures.drain;
import static io.parley.broker.Fixtures.numbered;
import static io.parley.broker.Fixtures.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.broker.options.BrokerOptions;
import io.parley.broker.storage.DiskStorage;
import io.parley.broker.storage.Storage;
import io.parley.jms.session.ParleyConnection;
import io.parley.protocol.Request;
import io.parley.store.Store;
import io.parley.store.StoreSettings;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.jms.XASession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a real directory gives back after a restart or a failed write. */
@Timeout(120)
class RecoveryTest {
    private static final StoreSettings TINY = new StoreSettings(16 << 10, 8 << 10, 0);

    @TempDir
    Path directory;

    private final AtomicBoolean failNextWrite = new AtomicBoolean();
    private final AtomicBoolean failNextRead = new AtomicBoolean();
    private Broker broker;

    private Storage storage() {
        try {
            return new DiskStorage(Store.open(directory, TINY)) {
                @Override
                public byte[] read(long body) throws IOException {
                    if (failNextRead.getAndSet(false)) {
                        throw new IOException("Input/output error");
                    }
                    return super.read(body);
                }

                @Override
                public long append(byte[] batch) throws IOException {
                    if (failNextWrite.getAndSet(false)) {
                        throw new IOException("Input/output error");
                    }
                    return super.append(batch);
                }
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ParleyConnection connect() {
        return Fixtures.connect(broker);
    }

    @BeforeEach
    void start() {
        broker = new Broker(this::storage, BrokerOptions.of(directory, Map.of()));
    }

    @AfterEach
    void stop() {
        broker.close();
    }

    private void restart() {
        stop();
        start();
    }

    @Test
    void txn5MessagesSurviveCheckpointsAndRestarts() {
        try (JMSContext context = connect().asContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            Dialogs.of(context).execute(Fixtures.SHOP);
            send(context, "service:Shop", "key", numbered(800));
            send(context, "Plain", "key", numbered(800));
            await().until(() -> Files.exists(directory.resolve("snapshot")));
            assertThat(Fixtures.receive(context, "Plain", 300)).containsExactly(numbered(300));
        }
        restart();
        try (JMSContext context = connect().asContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            assertThat(drain(context, "service:Shop")).containsExactly(numbered(800));
            assertThat(drain(context, "Plain")).containsExactly(Arrays.copyOfRange(numbered(800), 300, 800));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBranchInDoubtKeepsItsGroupAcrossARestart(boolean commit) throws Exception {
        Xid xid = new Fixtures.Id("global", "branch");
        try (ParleyConnection connection = connect();
                JMSContext context = connect().asContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            send(context, "In", "key", "first", "second");
            XASession session = connection.createXASession();
            connection.start();
            session.getXAResource().start(xid, XAResource.TMNOFLAGS);
            Message first = session.createConsumer(session.createQueue("In")).receiveNoWait();
            session.createProducer(session.createQueue("Out")).send(first);
            session.getXAResource().end(xid, XAResource.TMSUCCESS);
            assertThat(session.getXAResource().prepare(xid)).isEqualTo(XAResource.XA_OK);
        }
        restart();
        try (ParleyConnection connection = connect();
                JMSContext context = connect().asContext(JMSContext.AUTO_ACKNOWLEDGE)) {
            assertThat(drain(context, "In")).isEmpty();
            assertThat(drain(context, "Out")).isEmpty();
            XAResource resource = connection.createXASession().getXAResource();
            Xid[] found = resource.recover(XAResource.TMSTARTRSCAN);
            assertThat(found)
                    .singleElement()
                    .extracting(Xid::getGlobalTransactionId)
                    .isEqualTo(xid.getGlobalTransactionId());
            if (commit) {
                resource.commit(found[0], false);
            } else {
                resource.rollback(found[0]);
            }
            assertThat(drain(context, "In")).isEqualTo(commit ? List.of("second") : List.of("first", "second"));
            assertThat(drain(context, "Out")).isEqualTo(commit ? List.of("first") : List.of());
            assertThat(catchThrowableOfType(XAException.class, () -> resource.commit(xid, false)).errorCode)
                    .isEqualTo(XAException.XAER_NOTA);
        }
    }

    @Test
    void aFailedWriteIsNeverAcknowledgedAndTheBrokerRecovers() {
        try (JMSContext context = connect().asContext(JMSContext.SESSION_TRANSACTED)) {
            send(context, "Orders", "key", "before");
            context.commit();
            send(context, "Orders", "key", "failed");
            failNextWrite.set(true);
            assertThatThrownBy(context::commit).hasMessageContainingAll("Input/output error", "may or may not");

            await().ignoreExceptions().until(() -> EmbeddedPort.lent(broker).call(new Request.Count()) != null);
            send(context, "Orders", "key", "after");
            context.commit();
            assertThat(drain(context, "Orders")).containsExactly("before", "after");
        }
    }

    @Test
    void noCommitConsumesAMessageThatCouldNotBeRead() {
        try (JMSContext context = connect().asContext(JMSContext.SESSION_TRANSACTED)) {
            send(context, "Orders", null, "read", "unreadable");
            context.commit();
            JMSConsumer consumer = context.createConsumer(context.createQueue("Orders"));
            consumer.receiveNoWait();
            failNextRead.set(true);
            assertThatThrownBy(consumer::receiveNoWait).hasMessageContaining("Input/output error");
            assertThatThrownBy(context::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
            assertThat(drain(consumer)).containsExactly("read", "unreadable");
        }
    }
}
