package io.parley.itests.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.examples.tablesync.launcher.Platform;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** SIGKILL, with one transaction stopped at each step of two-phase commit, inbound and outbound. */
class KillIT {
    private static final List<String> UNDECIDED = List.of("working", "before-prepare", "after-prepare");
    private static final List<String> DECIDED = List.of("before-commit", "after-commit");

    @ParameterizedTest
    @EnumSource(Platform.class)
    void rowsAndMessagesAgreeAndKeepTheirOrder(Platform platform) throws Exception {
        ExecutorService callers = Executors.newCachedThreadPool();
        try (Database database = new Database();
                ServerUnderTest server = ServerUnderTest.of(platform, database)) {
            server.install();
            server.start();
            server.deploy(server.export(Deployments.probe()));
            server.get("/probe/reset");
            server.get("/probe/arm");
            for (String key : keys("inbound")) {
                server.get("/probe/send?to=Gated&body=1&key=" + key);
                server.get("/probe/send?to=Gated&body=2&key=" + key);
            }
            keys("rowFirst", "messageFirst")
                    .forEach(key -> callers.submit(() -> server.get("/probe/transact?body=1&key=" + key)));
            await().atMost(ServerUnderTest.PATIENCE)
                    .until(() -> server.get("/probe/stalled").equals("15"));

            // Parley waits from its own prepare until the database has committed: at two to four gates of each kind,
            // by which of the two the server takes first.
            int waiting = inDoubt(server).size();
            assertThat(inDoubt(server))
                    .hasSizeBetween(6, 12)
                    .anyMatch(line ->
                            line.contains("in doubt") && line.contains("received 1, sent 1: gatedqueue, service:Sink"));
            server.kill();
            assertThat(inDoubt(server)).hasSize(waiting);
            server.start();
            await().atMost(ServerUnderTest.PATIENCE)
                    .ignoreExceptions()
                    .until(() -> server.get("/probe/stalled").equals("0"));
            for (String key : keys("rowFirst", "messageFirst")) {
                server.get("/probe/transact?body=2&key=" + key);
            }

            for (String key : keys("inbound", "rowFirst", "messageFirst")) {
                String expected =
                        key.startsWith("inbound") || DECIDED.stream().anyMatch(key::endsWith) ? "[1, 2]" : "[2]";
                await().atMost(ServerUnderTest.PATIENCE)
                        .untilAsserted(() -> assertThat(List.of(
                                        server.get("/probe/rows?key=row-" + key),
                                        server.get("/probe/rows?key=message-" + key)))
                                .as(key)
                                .containsOnly(expected));
            }
            await().atMost(ServerUnderTest.PATIENCE).until(() -> inDoubt(server).isEmpty());
            assertThat(server.log()).doesNotContain("XA recovery is not set up");
        } finally {
            callers.shutdownNow();
        }
    }

    private static List<String> keys(String... kinds) {
        return Stream.of(kinds)
                .flatMap(kind ->
                        Stream.concat(UNDECIDED.stream(), DECIDED.stream()).map(gate -> kind + "." + gate))
                .toList();
    }

    private static List<String> inDoubt(ServerUnderTest server) throws IOException {
        return ServerUnderTest.parley(
                        List.of("in-doubt", "--data", server.data().toString()))
                .lines()
                .filter(line -> line.contains(" since "))
                .toList();
    }
}
