package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The ways to a new leader that wait for no timeout. The logs tell which way was taken. */
@EnabledOnOs(OS.LINUX)
class SuccessionIT {
    private static final String EARLY = "calls an election";

    @TempDir
    Path directory;

    private static List<Cluster.Node> others(Cluster cluster, Cluster.Node leader) {
        return IntStream.range(0, 3)
                .mapToObj(cluster::node)
                .filter(node -> node != leader)
                .toList();
    }

    private static String logs(List<Cluster.Node> nodes) throws IOException {
        StringBuilder text = new StringBuilder();
        for (Cluster.Node node : nodes) {
            text.append(node.process.errors());
        }
        return text.toString();
    }

    @Test
    void theFollowersOfAKilledLeaderElectAnotherAtOnce() throws Exception {
        try (Cluster cluster = new Cluster(directory).start()) {
            cluster.execute("CREATE QUEUE Q");
            // On a busy machine the timeout can come first.
            for (long kills = 1; ; kills++) {
                cluster.awaitNodes("a", "b", "c");
                cluster.execute("SEND TO QUEUE Q ('pay')");
                Cluster.Node leader = cluster.leaderBut(null);
                leader.kill();
                assertThat(cluster.execute("SELECT COUNT(*) FROM Q").rows()).containsExactly(List.of(kills));
                if (logs(others(cluster, leader)).contains(EARLY)) {
                    return;
                }
                assertThat(kills).as("kills without an early election").isLessThan(5);
                leader.start();
            }
        }
    }

    @Test
    void aFollowerThatAloneFindsTheLeadersPortClosedCallsNoElection() throws Exception {
        try (Cluster cluster = new Cluster(directory).start()) {
            cluster.awaitNodes("a", "b", "c");
            Cluster.Node leader = cluster.leaderBut(null);
            List<Cluster.Node> followers = others(cluster, leader);
            // It has the lower name, so it would be the candidate.
            Cluster.Node parted = followers.get(0);
            parted.proxies.get(leader).close();
            leader.proxies.get(parted).close();

            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> !parted.get("/health/ready").contains("Node " + leader.name + " leads"));
            cluster.execute("CREATE QUEUE Q");
            assertThat(logs(followers)).doesNotContain(EARLY);
        }
    }

    @Test
    void aLinkLeavesAFrozenLeaderForItsSuccessor() throws Exception {
        try (Cluster cluster = new Cluster(directory).start()) {
            cluster.awaitNodes("a", "b", "c");
            try (FarSender far = new FarSender(directory, cluster)) {
                far.deliver();
                Cluster.Node leader = cluster.leaderBut(null);
                leader.signal("STOP");
                far.deliver();

                assertThat(far.process.errors()).contains("has fallen silent").doesNotContain("has been silent for");
                assertThat(logs(others(cluster, leader))).doesNotContain(EARLY);
                leader.kill();
                assertThat(cluster.execute("SELECT COUNT(*) FROM Arrivals").rows())
                        .containsExactly(List.of(2L));
            }
        }
    }
}
