package io.parley.broker;

import static io.parley.broker.Fixtures.drain;
import static io.parley.broker.Fixtures.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.api.EmbeddedBroker;
import io.parley.api.ParleyException;
import io.parley.store.Store;
import io.parley.store.StoreSettings;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Hashtable;
import java.util.Map;
import javax.naming.Context;
import javax.naming.InitialContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opening a broker, and what stops it. */
@Timeout(60)
class StartTest {
    @TempDir
    Path directory;

    @Test
    void jndiOpensTheBrokerInADirectory() throws Exception {
        Hashtable<String, String> environment = new Hashtable<>(Map.of(
                Context.INITIAL_CONTEXT_FACTORY,
                "io.parley.jndi.ParleyContextFactory",
                Context.PROVIDER_URL,
                "file:" + directory.resolve("a dir")));
        Context jndi = new InitialContext(environment);
        try (jakarta.jms.Connection connection =
                ((ConnectionFactory) jndi.lookup("ConnectionFactory")).createConnection()) {
            Session session = connection.createSession();
            session.createProducer((Destination) jndi.lookup("dynamicQueues/Orders"))
                    .send(session.createTextMessage("kept"));
        }
        assertThatThrownBy(() -> jndi.lookup("connectionFactory"))
                .hasMessageContaining("Did you mean 'ConnectionFactory'?");
        jndi.close();

        try (EmbeddedBroker broker = EmbeddedBroker.open(directory.resolve("a dir"));
                JMSContext context = broker.connectionFactory().createContext()) {
            assertThat(drain(context, "Orders")).containsExactly("kept");
        }
    }

    @Test
    void twoSpellingsOfADirectoryAreOneBroker() {
        try (EmbeddedBroker first = EmbeddedBroker.open(directory);
                EmbeddedBroker second = EmbeddedBroker.open(directory.resolve("log/.."));
                JMSContext sender = first.connectionFactory().createContext();
                JMSContext receiver = second.connectionFactory().createContext()) {
            send(sender, "Orders", null, "one");
            assertThat(drain(receiver, "Orders")).containsExactly("one");
        }
    }

    @Test
    void aLockedDirectoryNamesItsHolder() throws IOException {
        Store holder = Store.open(directory, StoreSettings.defaults());
        try (holder) {
            assertThatThrownBy(() -> EmbeddedBroker.open(directory))
                    .isInstanceOf(ParleyException.class)
                    .hasMessageContainingAll(
                            directory.getFileName().toString(),
                            "process " + ProcessHandle.current().pid());
        }
        EmbeddedBroker.open(directory).close();
    }

    @Test
    void aPortInUseIsNamedAndTheDirectoryIsLeftFree() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            String address = "127.0.0.1:" + taken.getLocalPort();
            assertThatThrownBy(() -> EmbeddedBroker.open("file:" + directory + "?listen=" + address))
                    .hasMessageContainingAll("Cannot listen on " + address, "in use", "choose another port");
        }
        EmbeddedBroker.open(directory).close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mem:a?databse=x | Did you mean 'database'?
            mem:a?idleTimeout=5 | a time such as 500ms
            mem:a?endpoint=127.0.0.1:0 | Use file:DIR
            file: | needs a directory
            http://x | Nothing serves the provider URL
            """)
    void aWrongUrlSaysWhatIsWrong(String url, String advice) {
        assertThatThrownBy(() -> EmbeddedBroker.open(url))
                .isInstanceOf(ParleyException.class)
                .hasMessageContaining(advice);
    }

    @Test
    void aMalformedFileDefinesNothing() throws IOException {
        Path file = Files.writeString(
                directory.resolve("shop.sql"), "CREATE QUEUE Orders\nCREATE SERVICE Shop ON QUEUE Order");
        try (EmbeddedBroker broker = EmbeddedBroker.inMemory()) {
            assertThatThrownBy(() -> broker.deploy(file.toUri().toURL()))
                    .hasMessageContainingAll("shop.sql, line 2", "Did you mean 'Orders'?");
            assertThatThrownBy(() -> broker.execute("DROP QUEUE Orders")).hasMessageContaining("does not exist");
        }
    }
}
