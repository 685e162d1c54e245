package io.parley.itests.benchmark;

import io.parley.api.Parley;
import io.parley.itests.server.Cluster;
import jakarta.jms.JMSContext;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The time from a leader's SIGKILL until a client that was connected to it has committed again. */
public final class Failover {
    private Failover() {}

    public static void main(String[] arguments) throws Exception {
        double[] seconds = new double[7];
        try (Scratch scratch = Scratch.create();
                Cluster cluster = new Cluster(scratch.path()).start()) {
            cluster.awaitNodes("a", "b", "c");
            try (JMSContext context = Parley.connectionFactory(cluster.url()).createContext()) {
                Runnable send = () -> context.createProducer().send(context.createQueue("Q"), new byte[1024]);
                for (int round = 0; round < seconds.length; round++) {
                    IntStream.range(0, 1000).forEach(i -> send.run());
                    Cluster.Node leader = cluster.leaderBut(null);
                    long startNanos = System.nanoTime();
                    leader.kill();
                    send.run();
                    seconds[round] = (System.nanoTime() - startNanos) / 1e9;
                    leader.start();
                    cluster.awaitNodes("a", "b", "c");
                }
            }
        }
        Arrays.sort(seconds);
        System.out.printf(
                "Service is back after %.1f s (%.1f to %.1f).%n",
                seconds[seconds.length / 2], seconds[0], seconds[seconds.length - 1]);
    }
}
