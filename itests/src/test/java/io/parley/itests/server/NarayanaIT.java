package io.parley.itests.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.arjuna.ats.arjuna.common.CoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.RecoveryEnvironmentBean;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.jta.recovery.arjunacore.JTANodeNameXAResourceOrphanFilter;
import com.arjuna.ats.internal.jta.recovery.arjunacore.JTATransactionLogXAResourceOrphanFilter;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import io.parley.api.Parley;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import jakarta.transaction.TransactionManager;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * An application outside any server moves a message into a table and sends a reply, under standalone Narayana. It is
 * halted inside the commit, the broker is killed too, and a later run recovers.
 */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NarayanaIT {

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"never, true", "after prepare, false", "before commit, true", "after commit, true"})
    void theTableAndTheQueuesAgree(String halt, boolean committed) throws Exception {
        try (ServerProcess server = ServerProcess.anonymous(directory, "256m", 0)) {
            String url = server.url();
            try (JMSContext context = Parley.connectionFactory(url).createContext()) {
                Stream.of("first", "second")
                        .forEach(text -> context.createProducer()
                                .setProperty("JMSXGroupID", "key")
                                .send(context.createQueue("In"), text));
            }
            assertThat(run(url, halt)).isEqualTo(halt.equals("never") ? 0 : Halting.STATUS);
        }
        try (ServerProcess server = ServerProcess.anonymous(directory, "256m", 0)) {
            String url = server.url();
            try (JMSContext context = Parley.connectionFactory(url).createContext()) {
                if (halt.equals("after prepare") || halt.equals("before commit")) {
                    assertThat(drain(context, "In"))
                            .as("while the branch is in doubt")
                            .isEmpty();
                }
                assertThat(run(url, "recover")).isZero();
                assertThat(drain(context, "In")).isEqualTo(committed ? List.of("second") : List.of("first", "second"));
                assertThat(drain(context, "Out")).isEqualTo(committed ? List.of("first") : List.of());
            }
        }
        try (java.sql.Connection database = database(directory).getConnection();
                ResultSet counts = database.createStatement()
                        .executeQuery(
                                "SELECT (SELECT COUNT(*) FROM orders), COUNT(*) FROM information_schema.in_doubt")) {
            counts.next();
            assertThat(List.of(counts.getInt(1), counts.getInt(2))).containsExactly(committed ? 1 : 0, 0);
        }
    }

    private static List<String> drain(JMSContext context, String queue) {
        JMSConsumer consumer = context.createConsumer(context.createQueue(queue));
        return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
                .takeWhile(Objects::nonNull)
                .toList();
    }

    private int run(String url, String step) throws IOException, InterruptedException {
        Process application = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        url,
                        step)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        System.out.print(new String(application.getInputStream().readAllBytes(), UTF_8));
        return application.waitFor();
    }

    private static JdbcDataSource database(Path directory) {
        JdbcDataSource source = new JdbcDataSource();
        source.setURL("jdbc:h2:" + directory.toAbsolutePath().resolve("orders") + ";WRITE_DELAY=0");
        return source;
    }

    /** The application. */
    public static void main(String[] arguments) throws Exception {
        configureNarayana();
        XAJMSContext context = ((XAConnectionFactory) Parley.connectionFactory(arguments[0])).createXAContext();
        javax.sql.XAConnection database = database(Path.of("")).getXAConnection();
        java.sql.Statement sql = database.getConnection().createStatement();
        if (arguments[1].equals("recover")) {
            recover(context.getXAResource(), database.getXAResource());
        } else {
            sql.execute("CREATE TABLE orders (body VARCHAR)");
            TransactionManager manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
            manager.begin();
            manager.getTransaction().enlistResource(new Halting(context.getXAResource(), arguments[1]));
            manager.getTransaction().enlistResource(database.getXAResource());
            String body = context.createConsumer(context.createQueue("In")).receiveBodyNoWait(String.class);
            sql.execute("INSERT INTO orders VALUES ('" + body + "')");
            context.createProducer().send(context.createQueue("Out"), body);
            manager.commit();
        }
        System.exit(0);
    }

    private static void configureNarayana() throws Exception {
        for (String store : Arrays.asList(null, "communicationStore", "stateStore")) {
            BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store)
                    .setObjectStoreDir("narayana");
        }
        BeanPopulator.getDefaultInstance(ObjectStoreEnvironmentBean.class).setObjectStoreDir("narayana");
        CoreEnvironmentBean core = BeanPopulator.getDefaultInstance(CoreEnvironmentBean.class);
        core.setNodeIdentifier("application");
        core.setProcessImplementationClassName("com.arjuna.ats.internal.arjuna.utils.UuidProcessId");
        BeanPopulator.getDefaultInstance(com.arjuna.ats.arjuna.common.CoordinatorEnvironmentBean.class)
                .setTransactionStatusManagerEnable(false);
        RecoveryEnvironmentBean recovery = BeanPopulator.getDefaultInstance(RecoveryEnvironmentBean.class);
        recovery.setRecoveryListener(false);
        recovery.setRecoveryBackoffPeriod(1);
        recovery.setRecoveryModuleClassNames(
                List.of(AtomicActionRecoveryModule.class.getName(), XARecoveryModule.class.getName()));
        JTAEnvironmentBean jta = BeanPopulator.getDefaultInstance(JTAEnvironmentBean.class);
        jta.setXaRecoveryNodes(List.of("application"));
        jta.setOrphanSafetyInterval(1);
        jta.setXaResourceOrphanFilterClassNames(List.of(
                JTATransactionLogXAResourceOrphanFilter.class.getName(),
                JTANodeNameXAResourceOrphanFilter.class.getName()));
    }

    private static void recover(XAResource... resources) {
        RecoveryManager manager = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
        XARecoveryModule.getRegisteredXARecoveryModule().addXAResourceRecoveryHelper(new XAResourceRecoveryHelper() {
            @Override
            public boolean initialise(String ignored) {
                return true;
            }

            @Override
            public XAResource[] getXAResources() {
                return resources;
            }
        });
        manager.scan();
        manager.scan();
    }
}
