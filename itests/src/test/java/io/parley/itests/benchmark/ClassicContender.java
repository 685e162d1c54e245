package io.parley.itests.benchmark;

import io.parley.testkit.Loopback;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** ActiveMQ Classic on KahaDB, with files zeroed ahead and every group's owner remembered. */
record ClassicContender() implements Contender {
    @Override
    public Running start(Path directory, Shape shape) throws Exception {
        List<AutoCloseable> parts = new ArrayList<>();
        String url = "vm://localhost?create=false";
        if (shape == Shape.TCP) {
            String data = directory.toString();
            int port = Loopback.freePort();
            parts.add(BrokerJvm.start("classic", () -> serve(Path.of(data), "tcp://127.0.0.1:" + port)));
            url = "tcp://127.0.0.1:" + SlowNetwork.before(port, parts);
        } else {
            parts.add(serve(directory));
        }
        ActiveMQXAConnectionFactory factory = new ActiveMQXAConnectionFactory(url);
        factory.setWatchTopicAdvisories(false);
        Side side = new Side(new Local(factory), "orders");
        return new Running(side, side, parts);
    }

    private static AutoCloseable serve(Path directory, String... urls) throws Exception {
        KahaDBPersistenceAdapter store = new KahaDBPersistenceAdapter();
        store.setDirectory(directory.resolve("kahadb").toFile());
        store.setJournalDiskSyncStrategy("always");
        store.setPreallocationStrategy("zeros");
        store.setPreallocationScope("entire_journal_async");
        PolicyEntry policy = new PolicyEntry();
        policy.setMessageGroupMapFactoryType("simple");
        policy.setMaxPageSize(2000);
        policy.setEnableAudit(false);
        PolicyMap policies = new PolicyMap();
        policies.setDefaultEntry(policy);
        BrokerService broker = new BrokerService();
        broker.setDataDirectoryFile(directory.toFile());
        broker.setPersistenceAdapter(store);
        broker.setDestinationPolicy(policies);
        broker.setUseJmx(false);
        broker.setUseShutdownHook(false);
        broker.setAdvisorySupport(false);
        for (String url : urls) {
            broker.addConnector(url);
        }
        broker.start();
        return broker::stop;
    }

    /** Its network of brokers does not deliver exactly once and in order. */
    @Override
    public boolean offers(Shape shape) {
        return shape == Shape.IN_PROCESS || shape == Shape.TCP;
    }

    @Override
    public String toString() {
        return "Classic";
    }

    /** Its XA factory makes only XA sessions, so each kind of connection needs its own. */
    private static final class Local extends org.apache.activemq.ActiveMQConnectionFactory
            implements XAConnectionFactory {
        private final ActiveMQXAConnectionFactory xa;

        Local(ActiveMQXAConnectionFactory xa) {
            super(xa.getBrokerURL());
            setWatchTopicAdvisories(false);
            this.xa = xa;
        }

        @Override
        public XAConnection createXAConnection() throws JMSException {
            return xa.createXAConnection();
        }

        @Override
        public XAConnection createXAConnection(String user, String password) throws JMSException {
            return xa.createXAConnection(user, password);
        }

        @Override
        public XAJMSContext createXAContext() {
            return xa.createXAContext();
        }

        @Override
        public XAJMSContext createXAContext(String user, String password) {
            return xa.createXAContext(user, password);
        }
    }
}
