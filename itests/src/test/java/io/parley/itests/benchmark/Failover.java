package io.parley.itests.benchmark;

import io.parley.api.Parley;
import io.parley.itests.server.Cluster;
import io.parley.itests.server.FarSender;
import jakarta.jms.JMSContext;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * {@code kill}: the time from a leader's SIGKILL until a client that was connected to it has committed again.
 * {@code freeze}: from its SIGSTOP until the cluster has acknowledged another instance's message. No argument means both.
 */
public final class Failover {
    private static final int ROUNDS = Integer.getInteger("rounds", 7);
    private static final int MESSAGES = Integer.getInteger("messages", 1000);

    private Failover() {}

    public static void main(String[] arguments) throws Exception {
        List<String> wanted = arguments.length == 0 ? List.of("kill", "freeze") : List.of(arguments);
        try (Scratch scratch = Scratch.create();
                Cluster cluster = new Cluster(scratch.path()).start()) {
            cluster.awaitNodes("a", "b", "c");
            if (wanted.contains("kill")) {
                report("After SIGKILL, a client commits again in", kill(cluster));
            }
            if (wanted.contains("freeze")) {
                try (FarSender far = new FarSender(scratch.path(), cluster)) {
                    report("After SIGSTOP, a link delivers again in", freeze(cluster, far));
                }
            }
        }
    }

    private static double[] kill(Cluster cluster) throws Exception {
        double[] seconds = new double[ROUNDS];
        try (JMSContext context = Parley.connectionFactory(cluster.url()).createContext()) {
            Runnable send = () -> context.createProducer().send(context.createQueue("Q"), new byte[1024]);
            for (int round = 0; round < ROUNDS; round++) {
                IntStream.range(0, MESSAGES).forEach(i -> send.run());
                Cluster.Node leader = cluster.leaderBut(null);
                long startNanos = System.nanoTime();
                leader.kill();
                send.run();
                seconds[round] = (System.nanoTime() - startNanos) / 1e9;
                leader.start();
                cluster.awaitNodes("a", "b", "c");
            }
        }
        return seconds;
    }

    private static double[] freeze(Cluster cluster, FarSender far) throws Exception {
        double[] seconds = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            far.deliver();
            Cluster.Node leader = cluster.leaderBut(null);
            long startNanos = System.nanoTime();
            leader.signal("STOP");
            far.deliver();
            seconds[round] = (System.nanoTime() - startNanos) / 1e9;
            leader.signal("CONT");
            cluster.awaitNodes("a", "b", "c");
        }
        return seconds;
    }

    private static void report(String what, double[] seconds) {
        Arrays.sort(seconds);
        System.out.printf(
                "%s %.1f s (%.1f to %.1f).%n", what, seconds[seconds.length / 2], seconds[0], seconds[ROUNDS - 1]);
    }
}
