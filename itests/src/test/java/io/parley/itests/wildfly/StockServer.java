package io.parley.itests.wildfly;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jboss.arquillian.config.descriptor.api.ContainerDef;
import org.jboss.arquillian.container.spi.event.SetupContainer;
import org.jboss.arquillian.core.api.annotation.Observes;
import org.jboss.arquillian.core.spi.LoadableExtension;
import org.wildfly.core.launcher.CliCommandBuilder;

/** Gives Arquillian a new server on free ports, set up as a user would: stock standalone.xml, setup.cli, the RAR. */
public class StockServer implements LoadableExtension {
    private static volatile int httpPort;

    /** Arquillian injects no address into a test that deploys by hand. */
    static URI address() {
        return URI.create("http://127.0.0.1:" + httpPort);
    }

    @Override
    public void register(ExtensionBuilder builder) {
        builder.observer(StockServer.class);
    }

    public void prepare(@Observes(precedence = 100) SetupContainer event) throws IOException, InterruptedException {
        Path build =
                Path.of(System.getProperty("tableSync.dir"), "launcher/target").normalize();
        Path home = build.resolve("wildfly");
        Path base = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "wildfly-");
        Path configuration = Files.createDirectory(base.resolve("configuration"));
        try (Stream<Path> files = Files.list(home.resolve("standalone/configuration"))) {
            for (Path file : files.toList()) {
                Files.copy(file, configuration.resolve(file.getFileName()));
            }
        }
        Path deployments = Files.createDirectory(base.resolve("deployments"));
        runSetupScript(home, base);
        Files.copy(build.resolve("deployments/parley-rar.rar"), deployments.resolve("parley.rar"));

        ContainerDef container = event.getContainer().getContainerConfiguration();
        try (ServerSocket http = freePort();
                ServerSocket https = freePort();
                ServerSocket management = freePort()) {
            httpPort = http.getLocalPort();
            container.overrideProperty("jbossHome", home.toString());
            container.overrideProperty("managementPort", Integer.toString(management.getLocalPort()));
            container.overrideProperty(
                    "javaVmArguments",
                    String.join(
                            " ",
                            "-Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
                            "\"-Djboss.server.base.dir=" + base + "\"",
                            "\"-Dparley.dataDir=" + base.resolve("parley") + "\"",
                            "-Djboss.http.port=" + httpPort,
                            "-Djboss.https.port=" + https.getLocalPort(),
                            "-Djboss.management.http.port=" + management.getLocalPort()));
        }
    }

    private static void runSetupScript(Path home, Path base) throws IOException, InterruptedException {
        Path log = base.resolve("setup.log");
        CliCommandBuilder command = CliCommandBuilder.asModularLauncher(home)
                .addJavaOptions("-XX:TieredStopAtLevel=1", "-Djboss.server.base.dir=" + base)
                .setScriptFile(Path.of("src/test/resources/wildfly/setup.cli"));
        ProcessBuilder builder =
                new ProcessBuilder(command.build()).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("JBOSS_HOME", home.toString());
        Process cli = builder.start();
        try {
            if (!cli.waitFor(5, TimeUnit.MINUTES) || cli.exitValue() != 0) {
                throw new IOException("setup.cli failed:\n" + Files.readString(log));
            }
        } finally {
            cli.destroyForcibly();
        }
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }
}
