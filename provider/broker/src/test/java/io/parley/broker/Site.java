package io.parley.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A real broker with the shop's definitions and a free port for its endpoint. */
public final class Site implements AutoCloseable {
    final String name;
    final Path directory;
    public final int port = Loopback.freePort();
    private final String options;
    private EmbeddedBroker broker;
    public JMSContext context;

    Site(Path parent, String name, String options) throws IOException {
        this.name = name;
        this.directory = parent.resolve(name);
        this.options = options;
        start();
        execute(Fixtures.SHOP);
    }

    void start() {
        broker = EmbeddedBroker.open("file:" + directory + options);
        context = newContext(JMSContext.AUTO_ACKNOWLEDGE);
    }

    JMSContext newContext(int mode) {
        return broker.connectionFactory().createContext(mode);
    }

    public void execute(String statements) {
        broker.execute(statements);
    }

    /** The steps of Microsoft's walk-through, for this side's own identity. */
    Site secure() {
        execute("""
                USE master
                CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'master secret'
                CREATE CERTIFICATE own WITH SUBJECT = '%s'
                BACKUP CERTIFICATE own TO FILE = '%s'
                """.formatted(name, certificate()));
        listen("CERTIFICATE own");
        return this;
    }

    void listen(String authentication) {
        execute("CREATE ENDPOINT link STATE = STARTED AS TCP (LISTENER_PORT = " + port
                + ", LISTENER_IP = (127.0.0.1)) FOR SERVICE_BROKER (AUTHENTICATION = " + authentication + ")"
                + " GRANT SEND ON SERVICE::Shop TO public");
    }

    public Path certificate() {
        return directory.resolveSibling(name + ".cer");
    }

    void trust(Site peer) {
        execute("""
                USE master
                CREATE LOGIN %1$s WITH PASSWORD = 'unused'
                CREATE USER %1$s FOR LOGIN %1$s
                CREATE CERTIFICATE %1$s AUTHORIZATION %1$s FROM FILE = '%2$s'
                GRANT CONNECT ON ENDPOINT::link TO %1$s
                """.formatted(peer.name, peer.certificate()));
    }

    public String routeTo(int farPort) {
        return " ROUTE ToShop WITH SERVICE_NAME = 'Shop', ADDRESS = 'TCP://127.0.0.1:" + farPort + "'";
    }

    public void order(String... texts) {
        Fixtures.send(context, "service:Shop?from=Buyer", "key", texts);
    }

    public List<String> orders(int count) {
        return Fixtures.receive(context, "service:Shop", count);
    }

    public void awaitStatus(String... parts) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(Dialogs.of(context).transmitting(1))
                        .singleElement()
                        .satisfies(dialog ->
                                assertThat(dialog.transmissionStatus()).contains(parts)));
    }

    @Override
    public void close() {
        context.close();
        broker.close();
    }
}
