package io.parley.itests.adapter;

import io.parley.api.EmbeddedBroker;
import io.parley.examples.tablesync.launcher.Platform;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jboss.arquillian.container.spi.ConfigurationException;
import org.jboss.arquillian.container.spi.client.container.ContainerConfiguration;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.spi.client.container.DeploymentException;
import org.jboss.arquillian.container.spi.client.container.LifecycleException;
import org.jboss.arquillian.container.spi.client.protocol.ProtocolDescription;
import org.jboss.arquillian.container.spi.client.protocol.metadata.HTTPContext;
import org.jboss.arquillian.container.spi.client.protocol.metadata.ProtocolMetaData;
import org.jboss.arquillian.container.spi.client.protocol.metadata.Servlet;
import org.jboss.arquillian.core.api.annotation.Observes;
import org.jboss.arquillian.core.spi.LoadableExtension;
import org.jboss.arquillian.test.spi.event.suite.BeforeClass;
import org.jboss.shrinkwrap.api.Archive;

/**
 * Gives Arquillian the server that a test class names, set up by {@code parley install}. The vendors' own containers
 * cannot share one class path.
 */
public class SuiteContainer implements DeployableContainer<SuiteContainer.Unconfigured>, LoadableExtension {
    private static volatile String wanted;

    private Database database;
    private EmbeddedBroker remote;
    private ServerUnderTest server;
    private PayaraMicro micro;

    public static class Unconfigured implements ContainerConfiguration {
        @Override
        public void validate() throws ConfigurationException {}
    }

    public static class Chooser {
        public void choose(@Observes(precedence = 100) BeforeClass event) {
            wanted = event.getTestClass().getJavaClass().getSimpleName();
        }
    }

    @Override
    public void register(ExtensionBuilder builder) {
        builder.service(DeployableContainer.class, SuiteContainer.class).observer(Chooser.class);
    }

    @Override
    public Class<Unconfigured> getConfigurationClass() {
        return Unconfigured.class;
    }

    @Override
    public ProtocolDescription getDefaultProtocol() {
        return new ProtocolDescription("Servlet 5.0");
    }

    @Override
    public void start() throws LifecycleException {
        try {
            database = new Database();
            if (wanted.startsWith("Micro")) {
                return;
            }
            server = ServerUnderTest.of(wanted.startsWith("WildFly") ? Platform.WILDFLY : Platform.PAYARA, database);
            if (wanted.contains("Remote")) {
                int port = Loopback.freePort();
                remote = EmbeddedBroker.open("file:" + server.base.resolve("remote") + "?listen=127.0.0.1:" + port);
                remote.execute("CREATE LOGIN server WITH PASSWORD = 'a \"b\" \\ c:d=e' GRANT CONTROL SERVER TO server");
                server.install(
                        "url=tls://127.0.0.1:" + port + "?trust=" + server.base.resolve("remote/certs/instance.pem"),
                        "userName=server",
                        "password=a \"b\" \\ c:d=e");
            } else {
                server.install();
            }
            server.start();
        } catch (IOException | RuntimeException | AssertionError e) {
            stop();
            throw new LifecycleException("The server did not start.", e);
        }
    }

    @Override
    public void stop() throws LifecycleException {
        try (Database closedLast = database;
                EmbeddedBroker closedNext = remote;
                PayaraMicro either = micro;
                ServerUnderTest closedFirst = server) {
            micro = null;
            database = null;
            remote = null;
            server = null;
        } catch (IOException e) {
            throw new LifecycleException("The database did not stop.", e);
        }
    }

    @Override
    public ProtocolMetaData deploy(Archive<?> archive) throws DeploymentException {
        try {
            if (server == null) {
                startMicro(archive);
            } else {
                server.deploy(server.export(archive));
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            stopAfter(e);
            throw new DeploymentException(e.getMessage(), e);
        }
        return new ProtocolMetaData()
                .addContext(new HTTPContext("127.0.0.1", server == null ? micro.port : server.httpPort)
                        .add(new Servlet("ArquillianServletRunnerEE9", "/suite")));
    }

    @Override
    public void undeploy(Archive<?> archive) {
        // The server is about to be killed.
    }

    private void startMicro(Archive<?> archive) throws IOException {
        Path base = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "micro-");
        database.writeDriver(base.resolve("driver.jar"));
        String commands = """
            create-connector-resource --poolname parley-pool parley/ConnectionFactory
            create-admin-object --raname parley --restype jakarta.jms.Queue --property name=ParleyDeadLetters parley/DeadLetters
            create-jdbc-connection-pool --datasourceclassname %s --restype javax.sql.XADataSource --maxpoolsize 64 --property user=sa:password=sa:URL=%s Default
            set resources.jdbc-resource.jdbc/__default.pool-name=Default""".formatted(
                        database.access.dataSource.getName(), database.url(base).replaceAll("[:=]", "\\\\$0"));
        micro = new PayaraMicro(base, archive, commands, "--addlibs", "driver.jar");
        micro.awaitReady();
    }

    private void stopAfter(Exception failure) {
        try {
            stop();
        } catch (LifecycleException e) {
            failure.addSuppressed(e);
        }
    }
}
