package io.parley.itests.benchmark;

import static org.awaitility.Awaitility.await;

import io.parley.api.Dialogs;
import io.parley.api.EmbeddedBroker;
import io.parley.api.Parley;
import io.parley.broker.Server;
import io.parley.cluster.Membership;
import io.parley.itests.server.ServerProcess;
import io.parley.testkit.Loopback;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Parley on its default settings. */
record ParleyContender(String queue) implements Contender {
    static final ParleyContender PLAIN = new ParleyContender("orders");
    static final ParleyContender KEYED = new ParleyContender("service:orders");

    private static final String SERVICE = "CREATE QUEUE served; CREATE SERVICE orders ON QUEUE served ([DEFAULT])";

    @Override
    public Running start(Path directory, Shape shape) throws Exception {
        if (shape == Shape.REPLICATED) {
            return cluster(directory);
        }
        if (shape == Shape.TCP) {
            return server(directory);
        }
        EmbeddedBroker target = EmbeddedBroker.open(directory.resolve("b"));
        target.execute(SERVICE);
        if (shape == Shape.IN_PROCESS) {
            Side side = new Side(target.connectionFactory(), queue);
            return new Running(side, side, List.of(target));
        }
        EmbeddedBroker source = EmbeddedBroker.open(directory.resolve("a"));
        String address = "127.0.0.1:" + Loopback.freePort();
        try (ServerProcess pair = new ServerProcess(
                directory, "128m", "pair", "--data", "a", "--to-data", "b", "--to-address", address)) {
            pair.output();
        }
        return new Running(
                new Side(source.connectionFactory(), KEYED.queue),
                new Side(target.connectionFactory(), KEYED.queue),
                List.of(source, target));
    }

    @Override
    public String toString() {
        return equals(PLAIN) ? "Parley" : "Parley, keyed dialogs";
    }

    private Running server(Path directory) throws IOException {
        String data = directory.toString();
        int port = Loopback.freePort();
        List<AutoCloseable> parts = new ArrayList<>();
        parts.add(BrokerJvm.start(
                "parley",
                () -> Server.start(
                        Path.of(data), Map.of("listen", "127.0.0.1:" + port, "anonymous", "on"), List.of())));
        Side side = new Side(Parley.connectionFactory("tcp://127.0.0.1:" + SlowNetwork.before(port, parts)), queue);
        try (JMSContext context = side.factory().createContext()) {
            Dialogs.of(context).execute(SERVICE);
        }
        return new Running(side, side, parts);
    }

    private Running cluster(Path directory) throws IOException {
        Map<String, String> nodes = new TreeMap<>();
        for (String name : List.of("a", "b", "c")) {
            nodes.put(name, "127.0.0.1:" + Loopback.freePort());
        }
        List<AutoCloseable> parts = new ArrayList<>();
        StringJoiner url = new StringJoiner(",", "tcp://", "");
        for (String name : nodes.keySet()) {
            String listen = "127.0.0.1:" + Loopback.freePort();
            url.add(listen);
            String data = directory.resolve(name).toString();
            parts.add(BrokerJvm.start(
                    "parley-" + name,
                    () -> Server.start(
                            Path.of(data),
                            Map.of("listen", listen, "anonymous", "on"),
                            List.of(),
                            new Membership(name, nodes, false, null, null, null, null))));
        }
        Side side = new Side(Parley.connectionFactory(url.toString()), queue);
        // Cold nodes can take longer to elect a leader than a client waits for one.
        await().atMost(Duration.ofMinutes(2)).ignoreExceptions().until(() -> {
            side.factory().createConnection().close();
            return true;
        });
        return new Running(side, side, parts);
    }
}
