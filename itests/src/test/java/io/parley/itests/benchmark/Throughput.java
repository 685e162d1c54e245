package io.parley.itests.benchmark;

import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.broker.Server;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.io.aio.AIOSequentialFileFactory;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/**
 * Parley beside embedded Artemis under one {@link Workload}, every commit synced. Artemis first tries each journal
 * type and buffer timeout, and competes with its best. Then the two take turns, and the medians are compared.
 */
public final class Throughput {
    private static final int MESSAGES = 100 * 1024;
    private static final int ROUNDS = 5;
    private static final int[] TIMEOUTS_MICROS = {0, 20, 50, 100, 200, 400, 800, 1600, 3333};

    private record Tuning(JournalType journal, int timeoutMicros) {}

    private Throughput() {}

    public static void main(String[] arguments) throws Exception {
        // Both get compiled before anything counts.
        parley("orders", MESSAGES);
        parley("service:orders", MESSAGES);
        artemis(new Tuning(JournalType.NIO, 200), MESSAGES);
        Tuning best = tune();
        List<Double> artemis = new ArrayList<>();
        List<Double> plain = new ArrayList<>();
        List<Double> dialogs = new ArrayList<>();
        List<Double> remote = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            artemis.add(artemis(best, MESSAGES));
            plain.add(parley("orders", MESSAGES));
            dialogs.add(parley("service:orders", MESSAGES));
            remote.add(parleyOverTcp());
        }
        double base = report("Artemis, " + best, artemis, 0);
        report("Parley, plain queue", plain, base);
        report("Parley, keyed dialogs", dialogs, base);
        report("Parley, plain queue over TCP", remote, 0);
    }

    private static Tuning tune() throws Exception {
        TreeMap<Double, Tuning> rates = new TreeMap<>();
        for (JournalType journal : AIOSequentialFileFactory.isSupported()
                ? List.of(JournalType.NIO, JournalType.ASYNCIO)
                : List.of(JournalType.NIO)) {
            for (int timeoutMicros : TIMEOUTS_MICROS) {
                Tuning tuning = new Tuning(journal, timeoutMicros);
                double rate = artemis(tuning, MESSAGES / 4);
                System.out.printf("Artemis, %s: %,.0f messages/s%n", tuning, rate);
                rates.put(rate, tuning);
            }
        }
        return rates.lastEntry().getValue();
    }

    private static double report(String name, List<Double> rates, double base) {
        Collections.sort(rates);
        double median = rates.get(rates.size() / 2);
        System.out.printf(
                "%s: median %,.0f messages/s (%,.0f to %,.0f)%s%n",
                name,
                median,
                rates.get(0),
                rates.get(rates.size() - 1),
                base == 0 ? "" : String.format(", %.2f times Artemis", median / base));
        return median;
    }

    static double parley(String destination, int messages) throws Exception {
        try (Scratch scratch = Scratch.create();
                EmbeddedBroker broker = EmbeddedBroker.open(scratch.path())) {
            broker.execute("CREATE QUEUE served; CREATE SERVICE orders ON QUEUE served ([DEFAULT])");
            return Workload.run(broker.connectionFactory(), destination, messages);
        }
    }

    private static double parleyOverTcp() throws Exception {
        try (Scratch scratch = Scratch.create();
                Server server =
                        Server.start(scratch.path(), Map.of("listen", "127.0.0.1:0", "anonymous", "on"), List.of())) {
            return Workload.run(Parley.connectionFactory(server.url()), "orders", MESSAGES);
        }
    }

    private static double artemis(Tuning tuning, int messages) throws Exception {
        try (Scratch scratch = Scratch.create()) {
            Configuration configuration = new ConfigurationImpl()
                    .setSecurityEnabled(false)
                    .setJMXManagementEnabled(false)
                    .setJournalType(tuning.journal)
                    .setJournalDatasync(true)
                    .setJournalSyncTransactional(true)
                    .setJournalPoolFiles(20)
                    .setJournalBufferTimeout_NIO(tuning.timeoutMicros * 1000)
                    .setJournalBufferTimeout_AIO(tuning.timeoutMicros * 1000)
                    .setMaxDiskUsage(-1)
                    .addAcceptorConfiguration("in-vm", "vm://0");
            configuration.setBrokerInstance(scratch.path().toFile());
            EmbeddedActiveMQ server =
                    new EmbeddedActiveMQ().setConfiguration(configuration).start();
            try (ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory("vm://0")) {
                return Workload.run(factory, "orders", messages);
            } finally {
                server.stop();
            }
        }
    }
}
