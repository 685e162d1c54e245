package io.parley.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.api.ParleyFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.jms.connection.CachingConnectionFactory;

/** Pools close a connection for good when its ExceptionListener is called, so a cut socket must not reach that. */
@Tag("slow")
@Timeout(60)
class BlipTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aListenerAndItsTemporaryQueueOutliveACutSocket(boolean pooled) throws Exception {
        try (ServerSocket relay = new ServerSocket(0, 9, InetAddress.getLoopbackAddress())) {
            int port;
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                port = free.getLocalPort();
            }
            List<Socket> sockets = new CopyOnWriteArrayList<>();
            start(() -> {
                while (true) {
                    Socket near = relay.accept();
                    Socket far = new Socket(InetAddress.getLoopbackAddress(), port);
                    sockets.addAll(List.of(near, far));
                    start(() -> near.getInputStream().transferTo(far.getOutputStream()));
                    start(() -> far.getInputStream().transferTo(near.getOutputStream()));
                }
            });
            JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
            CachingConnectionFactory cache = new CachingConnectionFactory();
            try (EmbeddedBroker broker =
                            EmbeddedBroker.open("mem:" + UUID.randomUUID() + "?anonymous=on&listen=127.0.0.1:" + port);
                    JMSContext direct = broker.connectionFactory().createContext();
                    ParleyFactory remote = Parley.connectionFactory("tcp://127.0.0.1:" + relay.getLocalPort())) {
                pool.setConnectionFactory(remote);
                cache.setTargetConnectionFactory(remote);
                Connection connection = (pooled ? pool : cache).createConnection();
                Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
                TemporaryQueue replies = session.createTemporaryQueue();
                BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
                session.createConsumer(replies).setMessageListener(heard::add);
                connection.start();
                for (String text : List.of("first", "second", "third")) {
                    for (Socket socket : sockets) {
                        socket.close();
                    }
                    direct.createProducer().send(replies, text);
                    // One whose acknowledgement was cut off comes again.
                    while (!heard.take().getBody(String.class).equals(text)) {
                        assertThat(text).isNotEqualTo("first");
                    }
                }
                assertThat(sockets).as("both ends of each connection").hasSize(8);
                pool.stop();
                cache.destroy();
            }
        }
    }

    private static void start(Callable<?> work) {
        Thread thread = new Thread(new FutureTask<>(work));
        thread.setDaemon(true);
        thread.start();
    }
}
