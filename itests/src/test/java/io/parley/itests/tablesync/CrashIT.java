package io.parley.itests.tablesync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.parley.examples.tablesync.launcher.AppClient;
import io.parley.examples.tablesync.launcher.Platform;
import io.parley.examples.tablesync.launcher.ServerInstance;
import io.parley.examples.tablesync.launcher.Servers;
import io.parley.examples.tablesync.launcher.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The real example on two WildFly servers, with an outage and a SIGKILL of each. */
class CrashIT {
    private static final int ROWS = 10_000;
    private static final int ROWS_WHILE_B_IS_DOWN = 4_000;
    private static final List<String> AWKWARD = List.of(
            "Zoë Ångström",
            "東京 🙂",
            "\"double\" and 'single'",
            "<&> &amp; ]]>",
            "a\rb",
            "a\nb",
            "a\r\nb",
            "\ttab",
            "  blanks  ",
            "",
            "\0\1\33\177\u0085\uFFFF",
            "'); DROP TABLE arrived; --",
            "back\\slash");

    @Test
    @Tag("long")
    void tenThousandRowsArriveOnceEachAndInOrder(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory)
            throws Exception {
        try (Servers servers = new Servers(Example.BUILD, directory, Platform.WILDFLY, Platform.WILDFLY)) {
            servers.start();
            sendWhileBIsDown(servers.a(), servers.b());
            killBWhileItReceives(servers.b());
            killAWhileItSends(servers.a());

            AppClient a = servers.a().app();
            AppClient b = servers.b().app();
            a.load(table(ROWS));
            await().atMost(Duration.ofMinutes(10))
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> a.tally().confirmed() >= ROWS);

            List<List<String>> rows = table(ROWS).rows();
            List<AppClient.Arrived> arrived = b.arrived(0, 2 * ROWS);
            List<AppClient.Sent> sent = a.sent(0, 2 * ROWS);
            for (int n = 0; n <= ROWS; n++) {
                assertThat(arrived.get(n)).isEqualTo(new AppClient.Arrived(n, n, rows.get(n)));
                assertThat(sent.get(n)).isEqualTo(new AppClient.Sent(n, rows.get(n), (long) n));
            }
            assertThat(List.of(arrived.size(), sent.size())).containsOnly(rows.size());
            assertThat(a.tally()).isEqualTo(new AppClient.Tally(ROWS, -1, ROWS));
            assertThat(b.tally()).isEqualTo(new AppClient.Tally(-1, ROWS, -1));
        }
    }

    private static void sendWhileBIsDown(ServerInstance a, ServerInstance b) throws Exception {
        b.stop();
        awaitClosely(() -> b.state() == ServerInstance.State.STOPPED);
        a.app().load(table(ROWS_WHILE_B_IS_DOWN));
        assertThat(a.app().tally()).isEqualTo(new AppClient.Tally(ROWS_WHILE_B_IS_DOWN, -1, -1));
        restart(b);
    }

    private static void killBWhileItReceives(ServerInstance b) throws Exception {
        awaitClosely(() -> b.app().tally().arrived() >= 1_000);
        b.kill();
        restart(b);
        long arrived = b.app().tally().arrived();
        assertThat(arrived).as("rows on B after it was killed mid-stream").isBetween(1_000L, ROWS_WHILE_B_IS_DOWN - 1L);
        awaitClosely(() -> b.app().tally().arrived() >= arrived + 200);
    }

    private static void killAWhileItSends(ServerInstance a) throws Exception {
        FutureTask<Void> loading = new FutureTask<>(() -> {
            a.app().load(table(ROWS));
            return null;
        });
        new Thread(loading, "loader").start();
        awaitClosely(() -> a.app().tally().sent() >= ROWS_WHILE_B_IS_DOWN + 1_000);
        a.kill();
        assertThatThrownBy(() -> loading.get(1, TimeUnit.MINUTES)).hasCauseInstanceOf(IOException.class);
        restart(a);
        AppClient.Tally tally = a.app().tally();
        assertThat(tally.sent())
                .as("rows on A after it was killed mid-stream")
                .isBetween(ROWS_WHILE_B_IS_DOWN + 1_000L, ROWS - 1L);
        assertThat(tally.confirmed()).as("receipts on A").isBetween(1L, tally.sent() - 1);
    }

    private static void restart(ServerInstance server) throws Exception {
        server.start();
        server.awaitRunning();
    }

    private static void awaitClosely(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(50))
                .until(condition);
    }

    private static Table table(int lastRow) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("select", "select", "\"; --"));
        for (int n = 1; n <= lastRow; n++) {
            rows.add(List.of("row " + n, AWKWARD.get(n % AWKWARD.size()), AWKWARD.get(n / 7 % AWKWARD.size())));
        }
        return new Table(rows);
    }
}
