package io.parley.examples.tablesync.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One server process with Parley and the application, and its own directory. Any thread may use it. */
public final class ServerInstance implements AutoCloseable {
    /** Where the process is in its life. */
    public enum State {
        STOPPED,
        STARTING,
        RUNNING,
        STOPPING
    }

    private static final Duration BOOT_LIMIT = Duration.ofMinutes(5);

    private final String name;
    private final Path base;
    private final Installation installation;
    private final AppClient app;
    private @Nullable Process process;
    private boolean stopping;
    private boolean closed;

    /** Lays out a new server directory, {@code base}, from the launcher's build directory. */
    ServerInstance(String name, Platform platform, Path build, Path base, int httpPort, Map<String, String> given)
            throws IOException {
        this.name = name;
        this.base = base;
        this.app = new AppClient(name, httpPort);
        Map<String, String> properties = new HashMap<>(given);
        properties.put("parley.dataDir", base.resolve("parley").toString());
        this.installation = platform == Platform.WILDFLY
                ? new WildFlyInstallation(build, base, httpPort, properties)
                : new PayaraInstallation(build, base, httpPort, properties, app);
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
        installation.forgetBoot();
        stopping = false;
        process = new ProcessBuilder(installation.command())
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
    void trust(ServerInstance other) throws IOException {
        Path trusted = Files.createDirectories(base.resolve("parley/certs/trusted"));
        Files.copy(other.base.resolve("parley/certs/instance.pem"), trusted.resolve(other.name + ".pem"));
    }

    private synchronized String bootOutcome() {
        return installation.bootOutcome();
    }

    private String firstError() throws IOException {
        return new String(Files.readAllBytes(log()), UTF_8)
                .lines()
                .filter(line -> line.contains(" ERROR ") || line.contains(" FATAL ") || line.contains("SEVERE"))
                .findFirst()
                .map(line -> "Its first error was:\n" + line + "\n")
                .orElse("");
    }
}
