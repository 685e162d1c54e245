package io.parley.rar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.parley.api.EmbeddedBroker;
import io.parley.broker.Directories;
import io.parley.jms.transaction.ParleyXaResource;
import io.parley.protocol.Branch;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Port;
import io.parley.testkit.Loopback;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.security.PasswordCredential;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import javax.security.auth.Subject;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The adapter against a real remote broker, called as a server's pool and transaction manager call it. */
class ManagedConnectionTest {
    private static final Xid XID = ParleyXaResource.xidOf(new Branch(1, "aa", "01"));

    private final ParleyResourceAdapter adapter = new ParleyResourceAdapter();
    private final ParleyManagedConnectionFactory factory = new ParleyManagedConnectionFactory();

    @TempDir
    private Path directory;

    private String location;
    private EmbeddedBroker broker;

    @BeforeEach
    void start() throws Exception {
        int port = Loopback.freePort();
        location = "file:" + directory + "?listen=127.0.0.1:" + port;
        adapter.setUrl("tcp://127.0.0.1:" + port + "?reconnectTimeout=100ms");
        broker = EmbeddedBroker.open(location);
        broker.execute("CREATE LOGIN server WITH PASSWORD = 's' GRANT CONTROL SERVER TO server CREATE QUEUE Q");
        adapter.setUserName("server");
        adapter.setPassword("s");
        WorkManager threads = proxy(WorkManager.class, (self, method, arguments) -> {
            new Thread((Runnable) arguments[0]).start();
            return null;
        });
        adapter.start(proxy(
                BootstrapContext.class,
                (self, method, arguments) -> method.getName().equals("getWorkManager") ? threads : null));
        factory.setResourceAdapter(adapter);
    }

    @AfterEach
    void stop() {
        adapter.stop();
        broker.close();
    }

    @Test
    void theContainersLoginWinsAndOneThatIsRefusedInvalidatesItsConnections() throws Exception {
        broker.execute("CREATE LOGIN clerk WITH PASSWORD = 'c'");
        PasswordCredential credential = new PasswordCredential("clerk", "c".toCharArray());
        credential.setManagedConnectionFactory(factory);
        Subject subject = new Subject(true, Set.of(), Set.of(), Set.of(credential));
        ManagedConnection clerks = factory.createManagedConnection(subject, Login.of("server", "s"));
        ManagedConnection own = factory.createManagedConnection(null, null);

        assertThatThrownBy(() -> send(clerks, subject)).hasMessageContaining("Login 'clerk' may not send");
        assertThat(factory.matchManagedConnections(Set.of(clerks, own), subject, null))
                .isSameAs(clerks);
        assertThat(factory.matchManagedConnections(Set.of(clerks), null, null)).isNull();
        assertThat(factory.getInvalidConnections(Set.of(clerks, own))).isEmpty();

        broker.execute("DROP LOGIN clerk");
        broker.close();
        broker = EmbeddedBroker.open(location);
        await().atMost(Duration.ofSeconds(30))
                .until(() -> factory.getInvalidConnections(Set.of(clerks, own)).equals(Set.of(clerks)));
    }

    @Test
    void aCommitThatMissedTheBrokerIsMadeUpForAndStillAnswersRecovery() throws Exception {
        XAResource resource = prepareASend();
        broker.close();
        assertThat(codeOf(() -> resource.commit(XID, false))).isEqualTo(XAException.XA_RETRY);

        broker = EmbeddedBroker.open(location);
        try (JMSContext context = broker.connectionFactory().createContext()) {
            assertThat(context.createConsumer(context.createQueue("Q")).receiveBody(String.class, 30_000))
                    .isEqualTo("hello");
        }
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).containsExactly(XID);
        await().untilAsserted(
                        () -> assertThatCode(() -> resource.commit(XID, false)).doesNotThrowAnyException());
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOperatorsDecisionIsAHeuristicOutcome(boolean committed) throws Exception {
        XAResource resource = prepareASend();
        try (Port operator = Directories.reach(directory)) {
            operator.call(new OperatorRequest.Decide(ParleyXaResource.branchOf(XID), committed));
        }

        assertThat(List.of(codeOf(() -> resource.commit(XID, false)), codeOf(() -> resource.rollback(XID))))
                .containsOnly(committed ? XAException.XA_HEURCOM : XAException.XA_HEURRB);
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).containsExactly(XID);
        resource.forget(XID);
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).isEmpty();
    }

    private XAResource prepareASend() throws Exception {
        ManagedConnection connection = factory.createManagedConnection(null, null);
        XAResource resource = connection.getXAResource();
        resource.start(XID, XAResource.TMNOFLAGS);
        send(connection, null);
        resource.end(XID, XAResource.TMSUCCESS);
        assertThat(resource.prepare(XID)).isEqualTo(XAResource.XA_OK);
        return resource;
    }

    private static void send(ManagedConnection managed, Subject subject) throws ResourceException, JMSException {
        try (Connection connection = (Connection) managed.getConnection(subject, null)) {
            Session session = connection.createSession();
            session.createProducer(session.createQueue("Q")).send(session.createTextMessage("hello"));
        }
    }

    private static int codeOf(org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
        return catchThrowableOfType(XAException.class, call).errorCode;
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
