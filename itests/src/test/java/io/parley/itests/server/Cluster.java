package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.Parley;
import io.parley.api.Results;
import io.parley.testkit.Loopback;
import io.parley.testkit.Relay;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Nodes as real processes. Each knows the others by names that lead to proxies of its own, on other addresses of Linux's
 * loopback, so that any one can be cut off.
 */
public final class Cluster implements AutoCloseable {
    private final Path directory;
    private final List<Node> nodes = new ArrayList<>();

    /** A node, running or not. Its key may be changed before it starts. */
    public final class Node {
        final String name;
        final Path home;
        final int raftPort = Loopback.freePort();
        final int clientPort = Loopback.freePort();
        final int linkPort = Loopback.freePort();
        final int consolePort = Loopback.freePort();
        /** By the node that they lead to. */
        final Map<Node, Relay> proxies = new HashMap<>();

        List<String> security =
                List.of("--cluster-key", directory.resolve("cluster.key").toString());
        ServerProcess process;

        private Node(String name) throws IOException {
            this.name = name;
            this.home = Files.createDirectories(directory.resolve(name));
        }

        public void start() throws IOException {
            start(nodes.subList(0, 3));
        }

        void start(List<Node> members, String... more) throws IOException {
            List<String> arguments = new ArrayList<>(List.of(
                    "server",
                    "--data",
                    "data",
                    "--anonymous",
                    "--listen",
                    "127.0.0.1:" + clientPort,
                    "--endpoint",
                    "127.0.0.1:" + linkPort,
                    "--console",
                    "127.0.0.1:" + consolePort,
                    "--node",
                    name,
                    "--cluster",
                    members.stream()
                            .map(each -> each.name + "=node-" + each.name + ":" + each.raftPort)
                            .collect(Collectors.joining(","))));
            if (members.size() == 1) {
                // Alone it would listen on every interface, where the proxies have its port.
                arguments.addAll(List.of("--cluster-bind", "127.0.0.1:" + raftPort));
            }
            arguments.addAll(security);
            arguments.addAll(List.of(more));
            process = new ServerProcess(
                    home, "512m -XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=hosts", arguments.toArray(String[]::new));
        }

        public void kill() {
            if (process != null) {
                process.kill();
            }
        }

        public void signal(String signal) throws Exception {
            assertThat(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.process.pid())
                            .start()
                            .waitFor())
                    .isZero();
        }

        /** Its ways to and from the others. */
        Stream<Relay> ways() {
            return Stream.concat(
                    proxies.values().stream(),
                    nodes.stream().filter(other -> other != this).map(other -> other.proxies.get(this)));
        }

        String get(String path) throws IOException, InterruptedException {
            return HttpClient.newHttpClient()
                    .send(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + consolePort + path))
                                    .timeout(Duration.ofSeconds(2))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .body();
        }

        private boolean serves() throws InterruptedException {
            try {
                return get("/health/ready").equals("ready");
            } catch (IOException e) {
                return false;
            }
        }
    }

    /** Three nodes and a spare, none of them started. */
    public Cluster(Path directory) throws IOException {
        this.directory = directory;
        Files.writeString(directory.resolve("cluster.key"), UUID.randomUUID() + "\n");
        for (String name : List.of("a", "b", "c", "d")) {
            nodes.add(new Node(name));
        }
        for (Node from : nodes) {
            String way = "127.0.1." + (2 + nodes.indexOf(from));
            StringBuilder hosts = new StringBuilder("127.0.0.1 localhost node-" + from.name + " "
                    + InetAddress.getLocalHost().getHostName() + "\n");
            for (Node to : nodes) {
                if (to != from) {
                    from.proxies.put(to, new Relay(InetAddress.getByName(way), to.raftPort, to.raftPort));
                    hosts.append(way + " node-" + to.name + "\n");
                }
            }
            Files.writeString(from.home.resolve("hosts"), hosts);
        }
    }

    public Cluster start() throws IOException {
        for (Node node : nodes.subList(0, 3)) {
            node.start();
        }
        return this;
    }

    Node node(int number) {
        return nodes.get(number);
    }

    public String url() {
        return nodes.stream()
                .map(node -> "127.0.0.1:" + node.clientPort)
                .collect(Collectors.joining(",", "tcp://", ""));
    }

    /** Waits for one that is not the given node. */
    public Node leaderBut(Node other) {
        return await().atMost(Duration.ofMinutes(2))
                .until(
                        () -> {
                            for (Node node : nodes) {
                                if (node != other && node.serves()) {
                                    return node;
                                }
                            }
                            return null;
                        },
                        Objects::nonNull);
    }

    public Results execute(String script) {
        leaderBut(null);
        try (JMSContext context = Parley.connectionFactory(url()).createContext()) {
            return Dialogs.of(context).execute(script);
        }
    }

    /** Waits until exactly these nodes answer and have caught up. */
    public void awaitNodes(String... names) {
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(execute(
                                        "SELECT node_name FROM sys.dm_broker_cluster_nodes WHERE is_reachable = 1 AND lag_entries < 20")
                                .rows())
                        .extracting(row -> row.get(0))
                        .containsExactly((Object[]) names));
    }

    @Override
    public void close() throws IOException {
        for (Node node : nodes) {
            node.kill();
            for (Relay proxy : node.proxies.values()) {
                proxy.close();
            }
        }
    }
}
