package io.parley.examples.field;

import io.parley.api.EmbeddedBroker;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A broker that listens on no port, as behind NAT, and runs only now and then. */
final class Laptop {
    final String name;
    final Path certificate;
    private final Path directory;

    Laptop(Path directory, String name, Office office) {
        this.directory = directory;
        this.name = name;
        this.certificate = directory.resolve(name + ".cer").toAbsolutePath();
        try (EmbeddedBroker broker = EmbeddedBroker.open(directory)) {
            broker.execute("""
                    USE master;
                    CREATE MASTER KEY;
                    CREATE CERTIFICATE own WITH SUBJECT = '%1$s';
                    BACKUP CERTIFICATE own TO FILE = %2$s;
                    CREATE ENDPOINT field STATE = STARTED AS TCP (LISTENER_PORT = NONE)
                        FOR SERVICE_BROKER (AUTHENTICATION = CERTIFICATE own);
                    CREATE CERTIFICATE office FROM FILE = %3$s;
                    CREATE LOGIN office FROM CERTIFICATE office;
                    GRANT CONNECT ON ENDPOINT::field TO office;
                    USE parley;
                    CREATE QUEUE Inbox;
                    CREATE SERVICE [//field/%1$s] ON QUEUE Inbox ([DEFAULT]);
                    GRANT SEND ON SERVICE::[//field/%1$s] TO office;
                    CREATE ROUTE Office WITH SERVICE_NAME = '//field/office', ADDRESS = 'TCP://127.0.0.1:%4$d',
                        KEEP_CONNECTED = ON;
                    """.formatted(name, Main.quote(certificate), Main.quote(office.certificate), office.port));
        }
    }

    /** Switches on, reads prices until the office has none left for it, and switches off. */
    List<String> sync(Office office) {
        List<String> prices = new ArrayList<>();
        try (EmbeddedBroker broker = EmbeddedBroker.open(directory);
                JMSContext context = broker.connectionFactory().createContext()) {
            JMSConsumer inbox = context.createConsumer(context.createQueue("Inbox"));
            while (true) {
                boolean more = office.backlog().containsKey("//field/" + name);
                String price = inbox.receiveBody(String.class, 50);
                if (price != null) {
                    prices.add(price);
                } else if (!more) {
                    return prices;
                }
            }
        }
    }
}
