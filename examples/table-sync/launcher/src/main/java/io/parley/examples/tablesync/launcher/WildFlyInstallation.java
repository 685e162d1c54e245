package io.parley.examples.tablesync.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.wildfly.core.launcher.StandaloneCommandBuilder;

/** A WildFly base directory, whose {@code standalone.xml} shows Parley set up by hand. */
final class WildFlyInstallation implements Installation {
    private static final List<String> JAVA_OPTIONS = List.of(
            "-Xmx768m",
            "-XX:+UseSerialGC",
            // Two short-lived servers on one machine lose more to the optimising compiler than they gain.
            "-XX:TieredStopAtLevel=1");

    private final Path marker;
    private final List<String> command;

    WildFlyInstallation(Path build, Path base, int httpPort, Map<String, String> properties) throws IOException {
        marker = base.resolve("tmp/startup-marker");
        Path configuration = Files.createDirectories(base.resolve("configuration"));
        try (InputStream xml = ServerInstance.class.getResourceAsStream("/standalone.xml")) {
            Files.copy(xml, configuration.resolve("standalone.xml"));
        }
        Files.copy(
                build.resolve("wildfly/standalone/configuration/logging.properties"),
                configuration.resolve("logging.properties"));
        Path deployments = Files.createDirectories(base.resolve("deployments"));
        Files.copy(build.resolve("deployments/parley-rar.rar"), deployments.resolve("parley.rar"));
        Files.copy(build.resolve("deployments/table-sync-app.war"), deployments.resolve("table-sync.war"));

        StandaloneCommandBuilder builder = StandaloneCommandBuilder.of(build.resolve("wildfly"))
                .setBaseDirectory(base)
                .setJavaOptions(JAVA_OPTIONS)
                .addJavaOption("-Djava.net.preferIPv4Stack=true")
                .addJavaOption("-Djboss.http.port=" + httpPort)
                .addJavaOption("-Djboss.tx.node.id=table-sync-" + base.getFileName());
        properties.forEach((key, value) -> builder.addJavaOption("-D" + key + "=" + value));
        command = builder.build();
    }

    @Override
    public List<String> command() {
        return command;
    }

    @Override
    public void forgetBoot() throws IOException {
        Files.deleteIfExists(marker);
    }

    @Override
    public String bootOutcome() {
        try {
            return Files.readString(marker);
        } catch (IOException notWrittenYet) {
            return "";
        }
    }
}
