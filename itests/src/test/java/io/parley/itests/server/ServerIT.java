package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.testkit.Loopback;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Hashtable;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.naming.Context;
import javax.naming.InitialContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ServerIT {
    @TempDir
    Path directory;

    @Test
    void aClientLogsInThroughJndiAndItsMessagesOutliveAStop() throws Exception {
        Files.writeString(
                directory.resolve("init.sql"),
                "CREATE LOGIN shop WITH PASSWORD = '$(SHOP_PASSWORD)'\r\nGRANT SEND, RECEIVE TO shop",
                StandardCharsets.UTF_16);
        for (int run = 0; run < 2; run++) {
            try (ServerProcess server = new ServerProcess(
                    directory,
                    "256m",
                    "server",
                    "--data",
                    "my data",
                    "--listen",
                    "127.0.0.1:0",
                    "--init",
                    "init.sql")) {
                Context jndi = new InitialContext(new Hashtable<>(Map.of(
                        Context.INITIAL_CONTEXT_FACTORY,
                        "io.parley.jndi.ParleyContextFactory",
                        Context.PROVIDER_URL,
                        server.url(),
                        Context.SECURITY_PRINCIPAL,
                        "shop",
                        Context.SECURITY_CREDENTIALS,
                        "from the environment",
                        "queue.orders",
                        "Orders")));
                try (JMSContext context = ((ConnectionFactory) jndi.lookup("ConnectionFactory")).createContext()) {
                    assertThat(context.createConsumer((Queue) jndi.lookup("orders"))
                                    .receiveBodyNoWait(String.class))
                            .isEqualTo(run == 0 ? null : "kept");
                    context.createProducer().send((Queue) jndi.lookup("dynamicQueues/Orders"), "kept");
                }
                server.process.destroy();
                server.process.waitFor();
                assertThat(server.errors()).doesNotContain("WARN", "ERROR");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server | 2 | Missing required option: '--data=DIR'
            server --data d --anonymous --listen 0.0.0.0:0 | 2 | Listen on 127.0.0.1
            server --data d --listen a:b:c | 2 | HOST:PORT or off
            server --data d --listen off --init none.sql | 2 | none.sql does not exist
            server --data d --listen off --init bad.sql | 1 | bad.sql, line 1, column 8
            """)
    void aWrongCallOrAFailedStartSaysWhy(String arguments, int status, String message) throws Exception {
        Files.writeString(directory.resolve("bad.sql"), "CREATE QUEU Orders");
        try (ServerProcess server = new ServerProcess(directory, "256m", arguments.split(" "))) {
            assertThat(server.process.waitFor()).isEqualTo(status);
            assertThat(server.errors()).contains(message).doesNotContain("\tat ");
        }
    }

    @Test
    void aNodeWhosePortIsTakenIsNotToldToEmptyItsDirectory() throws Exception {
        try (EmbeddedBroker single = EmbeddedBroker.open(directory.resolve("d"))) {
            single.execute("CREATE QUEUE Kept SEND TO QUEUE Kept (0x01)");
        }
        int port = Loopback.freePort();
        String[] node = ("server --data d --anonymous --listen off --node a --cluster a=127.0.0.1:" + port).split(" ");
        try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
                ServerProcess server = new ServerProcess(directory, "512m", node)) {
            assertThat(server.process.waitFor()).isOne();
            assertThat(server.errors())
                    .contains("port " + taken.getLocalPort(), "Stop what uses that port")
                    .doesNotContain("empty this one's");
        }
        try (ServerProcess server = new ServerProcess(directory, "512m", node)) {
            await().atMost(Duration.ofMinutes(1)).until(() -> server.errors().contains("leads the cluster"));
            assertThat(ServerProcess.run(directory, "sql", "--data", "d", "-Q", "SELECT message_body FROM Kept"))
                    .contains("0x01");
        }
    }

    @Test
    void aBodyLargerThanTheBrokersHeapStreamsInAndOutAcrossAKill() throws Exception {
        int mebibytes = Integer.getInteger("mebibytes", 300);
        byte[] block = new byte[1 << 20];
        try (ServerProcess server = ServerProcess.anonymous(directory, "128m", 0);
                JMSContext context = Parley.connectionFactory(server.url()).createContext()) {
            BytesMessage message = context.createBytesMessage();
            for (int i = 0; i < mebibytes; i++) {
                new SplittableRandom(i).nextBytes(block);
                message.writeBytes(block);
            }
            context.createProducer().send(context.createQueue("Large"), message);
            message.clearBody();
        }
        try (ServerProcess server = ServerProcess.anonymous(directory, "128m", 0);
                JMSContext context = Parley.connectionFactory(server.url()).createContext()) {
            BytesMessage message = (BytesMessage)
                    context.createConsumer(context.createQueue("Large")).receiveNoWait();
            assertThat(message.getBodyLength()).isEqualTo((long) mebibytes << 20);
            byte[] read = new byte[block.length];
            for (int i = 0; i < mebibytes; i++) {
                new SplittableRandom(i).nextBytes(block);
                message.readBytes(read);
                assertThat(Arrays.equals(read, block)).as("mebibyte %d", i).isTrue();
            }
        }
    }

    @Test
    void aProducerThatNobodyKeepsUpWithIsRefusedAndTheBrokerGoesOn() throws Exception {
        try (ServerProcess server = ServerProcess.anonymous(directory, "64m", 0);
                JMSContext context =
                        Parley.connectionFactory(server.url()).createContext(JMSContext.SESSION_TRANSACTED)) {
            Queue queue = context.createQueue("Flooded");
            AtomicInteger committed = new AtomicInteger();
            Runnable flood = () -> {
                while (committed.get() < 10_000_000) {
                    IntStream.range(0, 500)
                            .forEach(i -> context.createProducer()
                                    .setProperty("JMSXGroupID", "key" + (committed.get() + i) / 10)
                                    .send(queue, new byte[1000]));
                    context.commit();
                    committed.addAndGet(500);
                }
            };
            // The first refusal may be that of a send that went ahead, which fails the commit.
            assertThatThrownBy(flood::run).hasMessageContaining("more heap");
            context.rollback();
            assertThatThrownBy(flood::run)
                    .isInstanceOf(ResourceAllocationRuntimeException.class)
                    .hasMessageContaining("more heap");
            context.rollback();

            JMSConsumer consumer = context.createConsumer(queue);
            for (int i = 0; i < 2000; i++) {
                assertThat(consumer.receiveBodyNoWait(byte[].class)).hasSize(1000);
            }
            context.commit();
            context.createProducer().send(queue, "there is room again");
            context.commit();
        }
    }
}
