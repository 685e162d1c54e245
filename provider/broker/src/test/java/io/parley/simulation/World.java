package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.Engine;
import io.parley.engine.Settings;
import io.parley.engine.link.Frame;
import io.parley.engine.link.Packet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/** Real engines on a simulated clock and network. Everything that happens follows from the seed. */
public final class World {
    public static final long START_MILLIS = 1_800_000_000_000L;

    final Random random;
    final Map<String, Node> nodes = new LinkedHashMap<>();
    final List<Connection> connections = new ArrayList<>();
    final List<Flying> flying = new ArrayList<>();
    final ArrayDeque<Runnable> errands = new ArrayDeque<>();

    /** Every packet ever sent, for replays and for tests to look at. */
    public final List<Flying> history = new ArrayList<>();

    public long nowMillis = START_MILLIS;

    /** Which packets {@link #settle} loses. */
    public Predicate<Flying> loses = packet -> false;

    private long lastLink;

    record Connection(long id, Node dialler, Node acceptor) {
        Node other(Node node) {
            return node == dialler ? acceptor : dialler;
        }
    }

    public record Flying(Node from, Node to, long link, byte[] bytes) {
        public Frame frame() {
            return Packet.decode(bytes).frame();
        }
    }

    public World(long seed) {
        random = new Random(seed);
    }

    /** A node reachable at {@code TCP://name:4022}. */
    public Node node(String name, Settings settings) {
        Node node = new Node(this, name, settings);
        nodes.put("TCP://" + name + ":4022", node);
        node.boot();
        return node;
    }

    /** Syncs and delivers, in order, until nothing moves. */
    public void settle() {
        for (int round = 0; ; round++) {
            assertThat(round).as("rounds to settle").isLessThan(1_000_000);
            nodes.values().forEach(Node::sync);
            if (!errands.isEmpty()) {
                errands.remove().run();
            } else if (flying.isEmpty()) {
                return;
            } else {
                Flying next = flying.remove(0);
                if (!loses.test(next)) {
                    deliver(next);
                }
            }
        }
    }

    /** Lets time pass, stopping at each deadline. */
    public void pass(long millis) {
        long endMillis = nowMillis + millis;
        settle();
        while (true) {
            long next = nodes.values().stream()
                    .mapToLong(Node::nextDeadlineMillis)
                    .min()
                    .orElseThrow();
            nowMillis = Math.max(nowMillis, Math.min(next, endMillis));
            if (next > endMillis) {
                return;
            }
            nodes.values().forEach(Node::tick);
            settle();
        }
    }

    /** Delivers an old packet again, over whatever connects its two nodes now. */
    public void replay(Flying old) {
        for (Connection connection : connections) {
            if (Set.of(connection.dialler, connection.acceptor).equals(Set.of(old.from, old.to))) {
                deliver(new Flying(old.from, old.to, connection.id, old.bytes));
                return;
            }
        }
    }

    public void cutAll() {
        List.copyOf(connections).forEach(this::cut);
    }

    void deliver(Flying packet) {
        if (connections.stream().anyMatch(connection -> connection.id == packet.link)) {
            packet.to.receive(packet.link, Packet.decode(packet.bytes));
        }
    }

    void dial(Node from, String address) {
        Engine dialling = from.engine;
        errands.add(() -> {
            Node to = nodes.get(address);
            if (from.engine != dialling) {
                return;
            }
            if (to == null || to.engine == null) {
                dialling.dialFailed(nowMillis, address, "connection refused");
            } else {
                connections.add(new Connection(++lastLink, from, to));
                dialling.linkUp(nowMillis, lastLink, address);
                to.engine.linkUp(nowMillis, lastLink, null);
            }
        });
    }

    void transmit(Node from, long link, byte[] bytes) {
        for (Connection connection : connections) {
            if (connection.id == link) {
                flying.add(new Flying(from, connection.other(from), link, bytes));
                history.add(flying.get(flying.size() - 1));
            }
        }
    }

    void cut(Connection connection) {
        connections.remove(connection);
        for (Node node : List.of(connection.dialler, connection.acceptor)) {
            if (node.engine != null) {
                node.engine.linkDown(nowMillis, connection.id, "connection reset");
            }
        }
    }

    void cutWhere(Predicate<Connection> test) {
        connections.stream().filter(test).toList().forEach(this::cut);
    }
}
