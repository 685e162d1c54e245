package io.parley.itests.benchmark;

import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.parley.testkit.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/** Three nodes of Debian's RabbitMQ, with a port mapper of their own, on loopback and without plugins. */
final class RabbitCluster implements AutoCloseable {
    private static final Path SERVER = Path.of("/usr/lib/rabbitmq/bin/rabbitmq-server");

    final List<ConnectionFactory> nodes = new ArrayList<>();

    private final Scratch scratch = Scratch.create();
    private final String mapperPort = Integer.toString(Loopback.freePort());
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Thread hook = new Thread(this::kill);

    RabbitCluster() throws IOException {
        Runtime.getRuntime().addShutdownHook(hook);
        Files.setPosixFilePermissions(
                Files.writeString(
                        scratch.path().resolve(".erlang.cookie"),
                        UUID.randomUUID().toString()),
                PosixFilePermissions.fromString("r--------"));
        launch("epmd", new ProcessBuilder("epmd", "-address", "127.0.0.1", "-port", mapperPort));
        for (String name : List.of("a", "b", "c")) {
            start(name);
        }
    }

    static boolean isInstalled() {
        return Files.isExecutable(SERVER);
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(hook);
    }

    private void start(String name) throws IOException {
        Path home = Files.createDirectory(scratch.path().resolve(name));
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost("127.0.0.1");
        factory.setPort(Loopback.freePort());
        factory.setAutomaticRecoveryEnabled(false);
        String settings = "listeners.tcp.1 = 127.0.0.1:" + factory.getPort() + "\n";
        if (!nodes.isEmpty()) {
            settings += """
                    cluster_formation.peer_discovery_backend = classic_config
                    cluster_formation.classic_config.nodes.1 = a@localhost
                    cluster_formation.classic_config.nodes.2 = %s@localhost
                    """.formatted(name);
        }
        ProcessBuilder builder = new ProcessBuilder(SERVER.toString());
        Map<String, String> environment = builder.environment();
        environment.put("HOME", scratch.path().toString());
        environment.put("ERL_EPMD_PORT", mapperPort);
        environment.put("ERL_EPMD_ADDRESS", "127.0.0.1");
        // Unlike the server's own settings, these also reach the helpers that it starts.
        environment.put("ERL_AFLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}");
        environment.put("RABBITMQ_NODENAME", name + "@localhost");
        environment.put("RABBITMQ_DIST_PORT", Integer.toString(Loopback.freePort()));
        environment.put(
                "RABBITMQ_CONFIG_FILE",
                Files.writeString(home.resolve("rabbitmq.conf"), settings).toString());
        Map.of(
                        "CONF_ENV_FILE", "env.conf",
                        "ADVANCED_CONFIG_FILE", "advanced.config",
                        "ENABLED_PLUGINS_FILE", "plugins",
                        "MNESIA_BASE", "data",
                        "LOG_BASE", "log")
                .forEach((key, file) ->
                        environment.put("RABBITMQ_" + key, home.resolve(file).toString()));
        Process process = launch(name, builder);
        await().atMost(Duration.ofMinutes(2))
                .failFast("RabbitMQ has not started.", () -> !process.isAlive())
                .ignoreExceptions()
                .until(() -> {
                    try (Connection connection = factory.newConnection()) {
                        return connection.isOpen();
                    }
                });
        nodes.add(factory);
    }

    private Process launch(String name, ProcessBuilder builder) throws IOException {
        Process process = builder.directory(scratch.path().toFile())
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "rabbitmq-" + name + ".log").toFile())
                .start();
        processes.add(0, process);
        return process;
    }

    private void kill() {
        for (Process process : processes) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
        scratch.close();
    }
}
