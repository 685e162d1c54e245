package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What can happen to a node's disk costs the cluster nothing. */
@EnabledOnOs(OS.LINUX)
class NodeFaultsIT {
    @TempDir
    Path directory;

    private static void send(Cluster cluster, int count) {
        cluster.execute("SEND TO QUEUE Q ('pay');".repeat(count));
    }

    private static Object count(Cluster cluster) {
        return cluster.execute("SELECT COUNT(*) FROM Q").rows().get(0).get(0);
    }

    private static List<Cluster.Node> leaderFirst(Cluster cluster) {
        cluster.awaitNodes("a", "b", "c");
        Cluster.Node leader = cluster.leaderBut(null);
        return IntStream.range(0, 3)
                .mapToObj(cluster::node)
                .sorted(Comparator.comparing(node -> node != leader))
                .toList();
    }

    private static Path openSegment(Cluster.Node node) throws IOException {
        try (Stream<Path> files = Files.walk(node.home.resolve("data/raft"))) {
            return files.filter(file -> file.getFileName().toString().startsWith("log_inprogress"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static void wipe(Cluster.Node node) throws IOException {
        node.kill();
        Files.move(node.home.resolve("data"), node.home.resolve("old-" + UUID.randomUUID()));
    }

    @Test
    void aWipedNodeDoesNotVoteAndRejoinsByItself() throws Exception {
        try (Cluster cluster = new Cluster(directory).start()) {
            cluster.execute("CREATE QUEUE Q");
            List<Cluster.Node> nodes = leaderFirst(cluster);
            nodes.get(2).kill();
            send(cluster, 50);
            nodes.get(0).kill();
            wipe(nodes.get(1));
            nodes.get(1).start();
            nodes.get(2).start();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> nodes.get(1)
                            .process
                            .errors()
                            .contains("has an empty directory, and waits for the other nodes"));
            nodes.get(0).start();
            cluster.awaitNodes("a", "b", "c");
            nodes.get(0).kill();
            assertThat(count(cluster)).isEqualTo(50L);
        }
    }

    @Test
    void tornWritesOnEveryNodeAreSetAsideAndDamageIsRefused() throws Exception {
        try (Cluster cluster = new Cluster(directory).start()) {
            cluster.execute("CREATE QUEUE Q");
            send(cluster, 20);
            List<Cluster.Node> nodes = leaderFirst(cluster);
            assertThat(ServerProcess.run(nodes.get(2).home, "backup", "--data", "data", "--to", "backup"))
                    .contains("Backed up 20 messages");
            nodes.forEach(Cluster.Node::kill);
            for (Cluster.Node node : nodes) {
                byte[] bytes = Files.readAllBytes(openSegment(node));
                int end = bytes.length - 1;
                while (bytes[end] == 0) {
                    end--;
                }
                // Past a checksum that may end in zeros: the start of another entry.
                System.arraycopy(bytes, 8, bytes, end + 4, 20);
                Files.write(openSegment(node), bytes);
            }
            assertThat(ServerProcess.run(nodes.get(0).home, "verify", "--data", "data"))
                    .contains("is sound, and holds 20 messages");
            cluster.start().awaitNodes("a", "b", "c");
            send(cluster, 20);
            assertThat(nodes).allMatch(node -> Files.exists(node.home.resolve("data/torn")));

            Cluster.Node victim = leaderFirst(cluster).get(0);
            victim.kill();
            byte[] bytes = Files.readAllBytes(openSegment(victim));
            bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("pay")] ^= 1;
            Files.write(openSegment(victim), bytes);
            victim.start();
            assertThat(victim.process.process.waitFor()).isNotZero();
            assertThat(victim.process.errors()).contains("is damaged at offset", "empty this one's directory");
            try (ServerProcess salvage =
                    new ServerProcess(victim.home, "256m", "verify", "--data", "data", "--salvage", "saved")) {
                assertThat(salvage.process.inputReader().lines())
                        .anyMatch(line -> line.contains("Salvaged 39 messages"));
            }
            wipe(victim);
            victim.start();
            cluster.awaitNodes("a", "b", "c");
            assertThat(count(cluster)).isEqualTo(40L);
        }
    }

    @Test
    void aLeaderWhoseDiskIsFullHandsOver() throws Exception {
        assumeTrue(System.getProperty("user.name").equals("root"), "only root can mount a disk");
        List<String> mounted = new ArrayList<>();
        try (Cluster cluster = new Cluster(directory)) {
            for (int i = 0; i < 3; i++) {
                mounted.add(Files.createDirectory(cluster.node(i).home.resolve("data"))
                        .toString());
                Programs.run("mount", "-t", "tmpfs", "-o", "size=450m", "tmpfs", mounted.get(i));
            }
            cluster.start().execute("CREATE QUEUE Q");
            Cluster.Node full = leaderFirst(cluster).get(0);
            Programs.run(
                    "fallocate", "-l", "200m", full.home.resolve("data/filler").toString());
            cluster.leaderBut(full);
            send(cluster, 5);
            assertThat(count(cluster)).isEqualTo(5L);
        } finally {
            for (String disk : mounted) {
                Programs.run("umount", "-l", disk);
            }
        }
    }

    /** The manual's example, on three Debian hosts that give their own name 127.0.1.1. */
    @Test
    void nodesReachEachOtherAcrossNetworkNamespaces() throws Exception {
        String hub = "parley-" + ProcessHandle.current().pid();
        assumeTrue(
                new ProcessBuilder("sh", "-c", "ip netns add " + hub).start().waitFor() == 0,
                "network namespaces need root and iproute2");
        List<String> names = List.of("one", "two", "three");
        List<Process> nodes = new ArrayList<>();
        try {
            Programs.run(
                    "sh",
                    "-ec",
                    "ip -n %1$s link add name hub type bridge; ip -n %1$s link set dev hub up".formatted(hub));
            Files.writeString(
                    directory.resolve("cluster.key"), UUID.randomUUID().toString());
            for (String name : names) {
                Programs.run("sh", "-ec", """
ip netns add %1$s-%2$s; ip -n %1$s link add name v%2$s type veth peer name eth netns %1$s-%2$s; ip -n %1$s link set dev v%2$s master hub up
ip -n %1$s-%2$s addr add 10.0.0.%3$d/24 dev eth; ip -n %1$s-%2$s link set eth up; ip -n %1$s-%2$s link set lo up
""".formatted(hub, name, names.indexOf(name) + 1));
                Files.write(
                        directory.resolve(name + ".hosts"),
                        names.stream()
                                .map(each -> (each.equals(name) ? "127.0.1.1" : "10.0.0." + (names.indexOf(each) + 1))
                                        + " " + each)
                                .toList());
                nodes.add(new ProcessBuilder(
                                "ip",
                                "netns",
                                "exec",
                                hub + "-" + name,
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-Djdk.net.hosts.file=" + name + ".hosts",
                                "-jar",
                                Path.of("../provider/cli/target/parley.jar")
                                        .toAbsolutePath()
                                        .toString(),
                                "server",
                                "--data",
                                name,
                                "--listen",
                                "0.0.0.0:4020",
                                "--node",
                                name,
                                "--cluster",
                                "one=one:4030,two=two:4030,three=three:4030",
                                "--cluster-key",
                                "cluster.key")
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(
                                directory.resolve("log").toFile()))
                        .start());
            }
            await().atMost(Duration.ofMinutes(2))
                    .untilAsserted(
                            () -> assertThat(directory.resolve("log")).content().contains("leads the cluster"));
        } finally {
            nodes.forEach(node -> node.destroyForcibly().onExit().join());
            new ProcessBuilder("sh", "-c", "for n in '' -one -two -three; do ip netns del " + hub + "$n; done")
                    .start()
                    .waitFor();
        }
    }
}
