package io.parley.examples.tablesync.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.wildfly.core.launcher.StandaloneCommandBuilder;

/** One WildFly process with Parley and the application, and its own directory. Any thread may use it. */
public final class Server implements AutoCloseable {
    /** Where the process is in its life. */
    public enum State {
        STOPPED,
        STARTING,
        RUNNING,
        STOPPING
    }

    private static final Duration BOOT_LIMIT = Duration.ofMinutes(5);
    private static final List<String> JAVA_OPTIONS = List.of(
            "-Xmx768m",
            "-XX:+UseSerialGC",
            // Two short-lived servers on one machine lose more to the optimising compiler than they gain.
            "-XX:TieredStopAtLevel=1",
            // By default, a transaction that a crash left in doubt is settled after two minutes or more.
            "-DRecoveryEnvironmentBean.periodicRecoveryPeriod=2",
            "-DRecoveryEnvironmentBean.recoveryBackoffPeriod=1",
            "-DJTAEnvironmentBean.orphanSafetyInterval=3000");

    private final String name;
    private final Path base;
    private final List<String> command;
    private final AppClient app;
    private @Nullable Process process;
    private boolean stopping;
    private boolean closed;

    /** Lays out a new server directory, {@code base}, from the launcher's build directory. */
    Server(String name, Path build, Path base, int httpPort, Map<String, String> properties) throws IOException {
        this.name = name;
        this.base = base;
        this.app = new AppClient(name, httpPort);

        Path configuration = Files.createDirectories(base.resolve("configuration"));
        try (InputStream xml = Server.class.getResourceAsStream("/standalone.xml")) {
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
                .addJavaOption("-Djboss.tx.node.id=table-sync-" + name)
                .addJavaOption("-Dparley.dataDir=" + base.resolve("parley"));
        properties.forEach((key, value) -> builder.addJavaOption("-D" + key + "=" + value));
        this.command = builder.build();
    }

    public AppClient app() {
        return app;
    }

    public Path log() {
        return base.resolve("console.log");
    }

    /** Starts the process unless it is alive, and returns without waiting for it to boot. */
    public synchronized void start() throws IOException {
        if (closed || (process != null && process.isAlive())) {
            return;
        }
        Files.deleteIfExists(startupMarker());
        stopping = false;
        process = new ProcessBuilder(command)
                .directory(base.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
                .start();
    }

    public void awaitRunning() throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        while (state() == State.STARTING && !bootOutcome().startsWith("error")) {
            if (System.nanoTime() - startNanos > BOOT_LIMIT.toNanos()) {
                throw new IOException(
                        "Server " + name + " did not start in " + BOOT_LIMIT.toMinutes() + " minutes. See " + log());
            }
            TimeUnit.MILLISECONDS.sleep(100);
        }
        if (state() != State.RUNNING) {
            throw new IOException("Server " + name + " failed to start. " + firstError() + "See " + log());
        }
    }

    public synchronized State state() {
        if (process == null || !process.isAlive()) {
            return State.STOPPED;
        }
        if (stopping) {
            return State.STOPPING;
        }
        return bootOutcome().startsWith("success") ? State.RUNNING : State.STARTING;
    }

    /** Sends SIGTERM, and returns while the server shuts down. */
    public synchronized void stop() {
        if (process != null) {
            stopping = true;
            process.destroy();
        }
    }

    /** Sends SIGKILL, and returns when the process is gone. */
    public synchronized void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Kills the server for good. */
    @Override
    public synchronized void close() {
        closed = true;
        kill();
    }

    /** Lets the other server's broker connect to this one's. Both must have started once. */
    void trust(Server other) throws IOException {
        Path trusted = Files.createDirectories(base.resolve("parley/certs/trusted"));
        Files.copy(other.base.resolve("parley/certs/instance.pem"), trusted.resolve(other.name + ".pem"));
    }

    /** WildFly writes "success" or "error" here once it has booted and tried every deployment. */
    private Path startupMarker() {
        return base.resolve("tmp/startup-marker");
    }

    private String bootOutcome() {
        try {
            return Files.readString(startupMarker());
        } catch (IOException notWrittenYet) {
            return "";
        }
    }

    private String firstError() throws IOException {
        return new String(Files.readAllBytes(log()), UTF_8)
                .lines()
                .filter(line -> line.contains(" ERROR ") || line.contains(" FATAL "))
                .findFirst()
                .map(line -> "Its first error was:\n" + line + "\n")
                .orElse("");
    }
}
