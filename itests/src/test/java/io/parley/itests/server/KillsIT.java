package io.parley.itests.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.testkit.Loopback;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two linked servers under a {@link Workout}, killed at random moments. {@code -Dkills=N} says how often. */
class KillsIT {
    @Test
    void nothingAcknowledgedIsLostDoubledOrReordered(@TempDir Path directory) throws Exception {
        List<Path> homes = List.of(
                Files.createDirectory(directory.resolve("near")), Files.createDirectory(directory.resolve("far")));
        int[] ports = {Loopback.freePort(), Loopback.freePort()};
        ServerProcess.run(directory, "sql", "--data", "near/data", "-Q", Workout.NEAR);
        ServerProcess.run(directory, "sql", "--data", "far/data", "-Q", Workout.FAR);
        ServerProcess.run(
                directory,
                "pair",
                "--data",
                "near/data",
                "--to-data",
                "far/data",
                "--address",
                "127.0.0.1:" + Loopback.freePort(),
                "--to-address",
                "127.0.0.1:" + Loopback.freePort());
        ServerProcess[] servers = {
            ServerProcess.anonymous(homes.get(0), "256m", ports[0]),
            ServerProcess.anonymous(homes.get(1), "256m", ports[1])
        };
        Random random = new Random(1);
        try (Workout workout = new Workout(servers[0].url(), servers[1].url())) {
            for (int kill = 0; kill < Integer.getInteger("kills", 4); kill++) {
                int victim = random.nextInt(3) / 2;
                // Every fourth kill comes while the server starts or catches up.
                if (kill % 4 == 3) {
                    LockSupport.parkNanos(random.nextLong(TimeUnit.SECONDS.toNanos(2)));
                } else {
                    workout.awaitProgress();
                }
                servers[victim].kill();
                servers[victim] = ServerProcess.anonymous(homes.get(victim), "256m", ports[victim]);
            }
            workout.finish();
            ServerProcess.run(directory, "backup", "--data", "near/data", "--to", "backup");
        } finally {
            Stream.of(servers).forEach(ServerProcess::close);
        }
        assertThat(ServerProcess.run(directory, "verify", "--data", "far/data")).contains("is sound");
        assertThat(ServerProcess.run(directory, "restore", "--from", "backup", "--data", "restored"))
                .contains("ENABLE_BROKER");
    }
}
