package io.parley.examples.field;

import io.parley.api.DialogInfo;
import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Publishes prices to a topic, and keeps them for each laptop until that dials in. */
final class Office implements AutoCloseable {
    final int port;
    final Path certificate;
    private final EmbeddedBroker broker;
    private final JMSContext context;

    Office(Path directory, int port) {
        this.port = port;
        this.certificate = directory.resolve("office.cer").toAbsolutePath();
        this.broker = EmbeddedBroker.open(directory);
        this.context = broker.connectionFactory().createContext();
        broker.execute("""
                CREATE TOPIC Prices;
                USE master;
                CREATE MASTER KEY;
                CREATE CERTIFICATE office WITH SUBJECT = 'Head office';
                BACKUP CERTIFICATE office TO FILE = %s;
                CREATE ENDPOINT field STATE = STARTED AS TCP (LISTENER_PORT = %d, LISTENER_IP = (127.0.0.1))
                    FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE office);
                """.formatted(Main.quote(certificate), port));
    }

    /** The route names no address: it leads to whichever connection has logged in as the laptop. */
    void enrol(Laptop laptop) {
        broker.execute("""
                CREATE ROUTE %1$s WITH SERVICE_NAME = '//field/%1$s', ADDRESS = 'PEER://%1$s';
                CREATE SUBSCRIPTION %1$s ON TOPIC Prices TO SERVICE '//field/%1$s';
                USE master;
                CREATE CERTIFICATE %1$s FROM FILE = %2$s;
                CREATE LOGIN %1$s FROM CERTIFICATE %1$s;
                GRANT CONNECT ON ENDPOINT::field TO %1$s;
                """.formatted(laptop.name, Main.quote(laptop.certificate)));
    }

    void publish(String price) {
        context.createProducer().send(context.createTopic("Prices"), price);
    }

    /** How many messages each service has yet to acknowledge. */
    Map<String, Integer> backlog() {
        return Dialogs.of(context).transmitting(1000).stream()
                .collect(Collectors.toMap(
                        DialogInfo::farService, DialogInfo::untransmitted, Integer::sum, TreeMap::new));
    }

    @Override
    public void close() {
        context.close();
        broker.close();
    }
}
