package io.parley.itests.server;

import com.microsoft.playwright.Page;
import io.parley.testkit.Chromium;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console on a cluster's nodes. */
class ClusterConsoleIT {
    @Test
    void itWorksOnTheLeaderAndAFollowersPageComesToLife(@TempDir Path directory) throws Exception {
        try (Chromium browser = new Chromium();
                Cluster cluster = new Cluster(directory).start()) {
            cluster.awaitNodes("a", "b", "c");
            Cluster.Node leader = cluster.leaderBut(null);
            Page page = browser.newPage();
            ConsoleTour.take(page, leader.home.resolve("data"));
            cluster.execute("ALTER QUEUE Toured PAUSE");
            Map<Cluster.Node, Page> others = new HashMap<>();
            for (Cluster.Node node : List.of(cluster.node(0), cluster.node(1), cluster.node(2))) {
                if (node != leader) {
                    others.put(node, browser.newPage());
                    others.get(node)
                            .navigate(ServerProcess.run(node.home, "console", "--data", "data")
                                    .strip());
                    ConsoleTour.expect(others.get(node), "#alert", "lead");
                }
            }
            leader.kill();
            ConsoleTour.expect(page, "#alert", "The broker does not answer. This page is as of");
            Page next = others.get(cluster.leaderBut(leader));
            ConsoleTour.expect(next, "[aria-label=Cluster]", "2 of 3 nodes answer");
            ConsoleTour.expect(next, "[aria-label=Findings]", "has 1 message, and is paused");
        }
    }
}
