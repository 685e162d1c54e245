package io.parley.broker.jms;

import static io.parley.broker.Fixtures.drain;
import static io.parley.broker.Fixtures.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.parley.api.Parley;
import io.parley.broker.Fixtures;
import io.parley.broker.Served;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.client.ClientCodec;
import io.parley.protocol.client.ClientFrame;
import io.parley.testkit.Relay;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client whose connection is cut, stalls, or carries nonsense. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class LostConnectionTest {
    private static final byte[] PREAMBLE = {'P', 'R', 'L', 'C', 0, 1, 0, 0};

    private Served served;
    private Relay relay;
    private JMSContext direct;

    private void start(Path directory, String options) throws IOException {
        served = new Served(directory, "&anonymous=on" + options);
        relay = new Relay(served.port);
        direct = served.context(served.url("file"), JMSContext.AUTO_ACKNOWLEDGE);
    }

    @AfterEach
    void stop() throws IOException {
        relay.close();
        served.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCommitLearnsItsOutcome(boolean arrived, @TempDir Path directory) throws Exception {
        start(directory, "&clientTimeout=1h");
        JMSContext client = served.context(relay.url(), JMSContext.SESSION_TRANSACTED);
        send(client, "Q", null, "m");
        relay.losesAnswers = true;
        relay.losesRequests = !arrived;
        CompletableFuture<Void> commit = CompletableFuture.runAsync(client::commit);
        await().until(() -> relay.lostBytes() > 0);
        relay.cut();
        if (arrived) {
            commit.get();
        } else {
            assertThatThrownBy(commit::get).hasCauseInstanceOf(TransactionRolledBackRuntimeException.class);
        }
        assertThat(drain(direct, "Q")).isEqualTo(arrived ? List.of("m") : List.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"answer", "request", "before"})
    void soDoesABranchThatCommitsInOnePhase(String lost, @TempDir Path directory) throws Exception {
        start(directory, "&clientTimeout=1h");
        XAJMSContext client = (XAJMSContext)
                served.keep(((XAConnectionFactory) Parley.connectionFactory(relay.url())).createXAContext());
        XAResource resource = client.getXAResource();
        Xid xid = new Fixtures.Id("global", "branch");
        resource.start(xid, XAResource.TMNOFLAGS);
        send(client, "Q", null, "m");
        resource.end(xid, XAResource.TMSUCCESS);
        Supplier<XAException> commit = () -> catchThrowableOfType(XAException.class, () -> resource.commit(xid, true));
        CompletableFuture<XAException> failure;
        if (lost.equals("before")) {
            relay.cut();
            await().ignoreExceptions().until(() -> resource.recover(XAResource.TMSTARTRSCAN) != null);
            failure = CompletableFuture.supplyAsync(commit);
        } else {
            relay.losesAnswers = true;
            relay.losesRequests = lost.equals("request");
            failure = CompletableFuture.supplyAsync(commit);
            await().until(() -> relay.lostBytes() > 0);
            relay.cut();
        }
        assertThat(failure.get() == null ? 0 : failure.get().errorCode)
                .isEqualTo(lost.equals("answer") ? 0 : XAException.XA_RBROLLBACK);
        assertThat(drain(direct, "Q")).hasSize(lost.equals("answer") ? 1 : 0);
    }

    @Test
    void theLastPrefetchedMessageStaysItsReadersOwn(@TempDir Path directory) throws IOException {
        start(directory, "&clientTimeout=1h");
        send(direct, "Q", "key", "first", "last");
        JMSContext client = served.context(served.url("tcp"), JMSContext.SESSION_TRANSACTED);
        JMSConsumer consumer = client.createConsumer(client.createQueue("Q"));
        consumer.receiveNoWait();
        client.commit();
        assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("last");
        assertThat(drain(direct, "Q")).isEmpty();
        client.commit();
    }

    @Test
    void aConsumerClosedDuringAReconnectionFreesItsSubscription(@TempDir Path directory) throws Exception {
        start(directory, "");
        JMSContext client = served.context(relay.url(), JMSContext.AUTO_ACKNOWLEDGE);
        JMSConsumer consumer = client.createSharedDurableConsumer(client.createTopic("News"), "kept");

        IntStream.range(0, 500).forEach(i -> client.createTemporaryQueue());

        relay.cut();
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(() -> relay.accepted() > 1);
        consumer.close();
        await().ignoreExceptions().untilAsserted(() -> direct.unsubscribe("kept"));
    }

    @Test
    void aCommitThatCannotAskSaysThatItsOutcomeIsUnknown(@TempDir Path directory) throws Exception {
        start(directory, "&clientTimeout=1h");
        JMSContext client = served.context(relay.url() + "?reconnectTimeout=200ms", JMSContext.SESSION_TRANSACTED);
        send(client, "Q", null, "m");
        relay.losesAnswers = true;
        CompletableFuture<Void> commit = CompletableFuture.runAsync(client::commit);
        await().until(() -> relay.lostBytes() > 0);
        relay.close();
        assertThatThrownBy(commit::get)
                .cause()
                .isInstanceOfSatisfying(
                        JMSRuntimeException.class,
                        e -> assertThat(e.getErrorCode()).isEqualTo("60002"))
                .isNotInstanceOf(TransactionRolledBackRuntimeException.class);
    }

    @Test
    void halfATransactionNeverCommitsAndAllElseGoesOn(@TempDir Path directory) throws Exception {
        start(directory, "");
        JMSContext client = served.context(relay.url() + "?clientId=kept", JMSContext.SESSION_TRANSACTED);
        List<JMSException> told = new CopyOnWriteArrayList<>();
        client.setExceptionListener(told::add);
        TemporaryQueue replies = client.createTemporaryQueue();
        JMSContext listening = served.keep(client.createContext(JMSContext.AUTO_ACKNOWLEDGE));
        BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
        listening.createConsumer(replies).setMessageListener(heard::add);
        listening.createConsumer(listening.createTopic("News")).setMessageListener(heard::add);
        send(client, "Q", null, "first half");
        relay.cut();
        direct.createProducer().send(replies, "reply").send(direct.createTopic("News"), "news");
        await().until(() -> relay.accepted() > 1);
        send(client, "Q", null, "second half");
        assertThatThrownBy(client::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
        send(client, "Q", null, "again");
        client.commit();
        assertThat(drain(direct, "Q")).containsExactly("again");
        assertThat(List.of(heard.take().getBody(String.class), heard.take().getBody(String.class)))
                .containsExactlyInAnyOrder("reply", "news");
        assertThat(told).isEmpty();
        assertThatThrownBy(() -> served.context(served.url("tcp") + "?clientId=kept", JMSContext.AUTO_ACKNOWLEDGE))
                .isInstanceOf(InvalidClientIDRuntimeException.class);
    }

    @Test
    void theExceptionListenerHearsOfALossThatLasts(@TempDir Path directory) throws Exception {
        start(directory, "");
        CompletableFuture<JMSException> told = new CompletableFuture<>();
        served.context(relay.url() + "?reconnectTimeout=200ms", JMSContext.AUTO_ACKNOWLEDGE)
                .setExceptionListener(told::complete);
        relay.close();
        assertThat(told.get().getErrorCode()).isEqualTo("60017");
    }

    /** LIM-1. */
    @Test
    void oneLoginCannotTakeEveryConnection(@TempDir Path directory) throws IOException {
        start(directory, "&maxClients=12");
        served.broker.execute(
                "CREATE LOGIN a WITH PASSWORD = 'long enough' CREATE LOGIN b WITH PASSWORD = 'long enough' GRANT CONTROL TO a, b");
        assertThatThrownBy(() -> IntStream.range(0, 12)
                        .forEach(i -> served.keep(Parley.connectionFactory(served.url("tcp"), "a", "long enough")
                                .createContext())))
                .hasMessageContaining("Login 'a' has 11");
        served.keep(
                Parley.connectionFactory(served.url("tcp"), "b", "long enough").createContext());
    }

    @Test
    void aSilentClientsLocksAreFreed(@TempDir Path directory) throws IOException {
        start(directory, "&clientTimeout=1s");
        send(direct, "Q", "key", "first", "second");
        JMSContext client = served.context(relay.url(), JMSContext.SESSION_TRANSACTED);
        assertThat(client.createConsumer(client.createQueue("Q")).receiveBodyNoWait(String.class))
                .isEqualTo("first");
        relay.losesRequests = true;
        assertThat(Fixtures.receive(direct, "Q", 2)).containsExactly("first", "second");
    }

    @Test
    void badBytesCloseOnlyTheirOwnConnection(@TempDir Path directory) throws IOException {
        start(directory, "&clientTimeout=1h");
        JMSContext bystander = served.context(served.url("tcp"), JMSContext.SESSION_TRANSACTED);
        send(bystander, "Q", null, "kept");
        byte[] send = ClientCodec.encode(new ClientFrame.Ask(
                1, new Request.Send(1, "parley", new Target.ToQueue("Q", null, 4, true), "DEFAULT", new byte[] {9, 9, 9
                })));
        byte[] noise = new byte[3000];
        new Random(1).nextBytes(noise);

        assertClosedAfter(0, "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
        assertClosedAfter(0, ByteBuffer.allocate(3001).put((byte) 22).put(noise).array());
        assertThat(assertClosedAfter(0, new byte[] {'P', 'R', 'L', 'C', 0, 99, 0, 0}))
                .startsWith("PRLC\0\2");
        assertClosedAfter(1, header(9000));
        assertThat(assertClosedAfter(1, frame(send))).contains("did not log in first");
        for (byte[] bytes : List.of(
                header(Integer.MAX_VALUE),
                header(-1),
                header(ClientFrame.MAX_BYTES + 1),
                noise,
                frame(noise),
                frame(new byte[0]),
                frame(send),
                frame(Arrays.copyOf(send, send.length - 4)))) {
            assertClosedAfter(2, bytes);
        }
        bystander.commit();
        assertThat(drain(direct, "Q")).containsExactly("kept");
    }

    @Test
    void aClientPastTheLimitIsToldSo(@TempDir Path directory) throws IOException {
        start(directory, "&maxClients=1");
        JMSContext first = served.context(served.url("tcp"), JMSContext.AUTO_ACKNOWLEDGE);
        assertThatThrownBy(() -> served.context(served.url("tcp"), JMSContext.AUTO_ACKNOWLEDGE))
                .isInstanceOf(ResourceAllocationRuntimeException.class)
                .hasMessageContaining("maxClients");
        first.close();
        await().ignoreExceptions().until(() -> served.context(served.url("tcp"), JMSContext.AUTO_ACKNOWLEDGE) != null);
    }

    /** Sends bytes at the start, after the preamble, or after logging in. Returns what came back before the close. */
    private String assertClosedAfter(int steps, byte[] bytes) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), served.port)) {
            // Shorter than the time for a login, so that only the bytes can be the cause.
            socket.setSoTimeout(8000);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            if (steps > 0) {
                socket.getOutputStream().write(PREAMBLE);
                in.readLong();
            }
            if (steps > 1) {
                socket.getOutputStream()
                        .write(frame(ClientCodec.encode(new ClientFrame.Hello(UUID.randomUUID(), null, null))));
                in.readByte();
                assertThat(ClientCodec.decode(in.readNBytes(in.readInt()))).isInstanceOf(ClientFrame.Welcome.class);
            }
            socket.getOutputStream().write(bytes);
            try {
                return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            } catch (SocketException reset) {
                return "";
            }
        }
    }

    private static byte[] header(int length) {
        return ByteBuffer.allocate(5).put((byte) 1).putInt(length).array();
    }

    private static byte[] frame(byte[] content) {
        return ByteBuffer.allocate(5 + content.length)
                .put(header(content.length))
                .put(content)
                .array();
    }
}
