package io.parley.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.broker.storage.DiskStorage;
import io.parley.broker.storage.Storage;
import io.parley.jms.client.AllowedClasses;
import io.parley.jms.client.Client;
import io.parley.jms.session.ParleyConnection;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import io.parley.store.Disk;
import io.parley.store.Store;
import io.parley.store.StoreSettings;
import io.parley.testkit.TlsRelay;
import io.parley.wire.Identity;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.transaction.xa.Xid;

/** What tests of real brokers share. */
public final class Fixtures {
    public static final String SHOP = """
            CREATE MESSAGE TYPE Order VALIDATION = WELL_FORMED_XML
            CREATE MESSAGE TYPE Receipt
            CREATE CONTRACT Ordering ([Order] SENT BY INITIATOR, Receipt SENT BY TARGET)
            CREATE QUEUE ShopQueue
            CREATE QUEUE BuyerQueue
            CREATE SERVICE Shop ON QUEUE ShopQueue (Ordering, [DEFAULT])
            CREATE SERVICE Buyer ON QUEUE BuyerQueue
            """;

    private Fixtures() {}

    public static void send(JMSContext context, String destination, String key, String... texts) {
        for (String text : texts) {
            context.createProducer().setProperty("JMSXGroupID", key).send(context.createQueue(destination), text);
        }
    }

    /** Receives all that is there now. */
    public static List<String> drain(JMSContext context, String destination) {
        try (JMSConsumer consumer = context.createConsumer(context.createQueue(destination))) {
            return drain(consumer);
        }
    }

    public static List<String> drain(JMSConsumer consumer) {
        return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                .takeWhile(Objects::nonNull)
                .toList();
    }

    /** Receives this many, waiting for each. */
    public static List<String> receive(JMSContext context, String destination, int count) {
        try (JMSConsumer consumer = context.createConsumer(context.createQueue(destination))) {
            return Stream.generate(() -> consumer.receiveBody(String.class, 30_000))
                    .limit(count)
                    .takeWhile(Objects::nonNull)
                    .toList();
        }
    }

    public static String[] numbered(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    }

    /** An XA branch id. */
    public record Id(String global, String branch) implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return global.getBytes(UTF_8);
        }

        @Override
        public byte[] getBranchQualifier() {
            return branch.getBytes(UTF_8);
        }
    }

    /** A proxy that ends TLS under a new certificate. */
    static TlsRelay inspecting(int target, String protocol) throws Exception {
        Identity identity = Identity.generate(
                "proxy", Instant.now().minusSeconds(60), Instant.now().plusSeconds(600));
        return new TlsRelay(target, protocol, identity.key(), identity.certificate());
    }

    static Storage storage(Disk disk, Path directory, StoreSettings settings) {
        try {
            return new DiskStorage(Store.open(disk, directory, settings, null));
        } catch (IOException e) {
            throw new BrokerException(Errors.STORAGE, e.getMessage(), e);
        }
    }

    static ParleyConnection connect(Broker broker) {
        return new ParleyConnection(
                new Client(EmbeddedPort.lent(broker), "parley", true, false, 0, false, new AllowedClasses(null), null),
                null);
    }
}
