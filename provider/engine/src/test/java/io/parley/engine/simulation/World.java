package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.Engine;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.log.Change;
import io.parley.protocol.link.Frame;
import io.parley.protocol.link.Packet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/** Real engines on a simulated clock and network. Everything that happens follows from the seed. */
public final class World {
    /** What the clusters of nodes that are added from now on can read. */
    public int readableFormat = Change.FORMAT;

    public static final long START_MILLIS = 1_800_000_000_000L;

    final Random random;
    public final Map<String, Node> nodes = new LinkedHashMap<>();
    final List<Connection> connections = new ArrayList<>();
    final List<Flying> flying = new ArrayList<>();
    final ArrayDeque<Runnable> errands = new ArrayDeque<>();

    /** Every packet ever sent, for replays and for tests to look at. */
    public final List<Flying> history = new ArrayList<>();

    public final List<String> dials = new ArrayList<>();

    public long nowMillis = START_MILLIS;

    /** Which packets for endpoints {@link #settle} loses. */
    public Predicate<Flying> loses = packet -> false;

    /** For the nodes that are added from now on. Odd seeds pack idle endpoints at the end of every turn. */
    public long packMillis;

    private long lastLink;

    /** Each end has a link id of its own, so that a node can connect to itself. */
    record Connection(long id, Node dialler, Node acceptor) {
        boolean has(long link) {
            return link / 2 == id;
        }

        Node at(long link) {
            return link % 2 == 0 ? dialler : acceptor;
        }
    }

    /** The link is the receiver's. */
    public record Flying(Node from, Node to, long link, byte[] bytes) {
        public Packet packet() {
            return Packet.decode(bytes);
        }

        public Frame frame() {
            return packet().frame();
        }
        /** Greetings and circuits rely on their connection's order, and are never retried on it. */
        boolean isForEndpoint() {
            return frame() instanceof Frame.Addressed;
        }
    }

    public World(long seed) {
        random = new Random(seed);
        packMillis = Long.getLong("packMillis", seed % 2 != 0 ? 0 : seed % 4 == 0 ? 1000 : 50);
    }

    /** A node reachable at {@code TCP://name:4022}. */
    public Node node(String name, EngineSettings settings) {
        return node(name, settings, new MemoryMedium());
    }

    Node node(String name, EngineSettings settings, Medium medium) {
        Node node = new Node(this, name, settings.withPackMillis(packMillis), new Keys(), medium);
        node.readableFormat = readableFormat;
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
                if (!next.isForEndpoint() || !loses.test(next)) {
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
        if (old.isForEndpoint()) {
            inject(old.from, old.to, old.packet());
        }
    }

    /** Delivers a packet as if a node had sent it, if the two are connected. */
    public void inject(Node from, Node to, Packet packet) {
        for (Connection connection : connections) {
            for (long link : new long[] {2 * connection.id, 2 * connection.id + 1}) {
                if (connection.at(link) == to && connection.at(link ^ 1) == from) {
                    to.receive(link, packet);
                    return;
                }
            }
        }
    }

    public int connectionCount() {
        return connections.size();
    }

    /** Lets an address lead to another node. */
    public void point(String name, Node node) {
        nodes.put("TCP://" + name + ":4022", node);
    }

    public <F extends Frame> List<Flying> sent(Class<F> type) {
        return history.stream().filter(each -> type.isInstance(each.frame())).toList();
    }

    public void cutAll() {
        List.copyOf(connections).forEach(this::cut);
    }

    void deliver(Flying packet) {
        if (connections.stream().anyMatch(connection -> connection.has(packet.link))) {
            packet.to.receive(packet.link, Packet.decode(packet.bytes));
        }
    }

    void dial(Node from, String address) {
        Engine dialling = from.engine;
        dials.add(address);
        errands.add(() -> {
            Node to = nodes.get(address);
            if (from.engine != dialling) {
                return;
            }
            if (to == null || to.engine == null || !to.listens()) {
                dialling.dialFailed(nowMillis, address, "connection refused");
            } else {
                Connection connection = new Connection(++lastLink, from, to);
                connections.add(connection);
                dialling.linkUp(nowMillis, 2 * connection.id, address, to.name);
                to.engine.linkUp(nowMillis, 2 * connection.id + 1, null, from.name);
            }
        });
    }

    /** What was sent before still arrives. */
    void hangUp(long link, String reason) {
        errands.add(() -> {
            List<Flying> last =
                    flying.stream().filter(packet -> packet.link == (link ^ 1)).toList();
            flying.removeAll(last);
            last.forEach(this::deliver);
            connections.stream()
                    .filter(connection -> connection.has(link))
                    .toList()
                    .forEach(connection -> cut(connection, reason));
        });
    }

    void transmit(Node from, long link, byte[] bytes) {
        for (Connection connection : connections) {
            if (connection.has(link)) {
                flying.add(new Flying(from, connection.at(link ^ 1), link ^ 1, bytes));
                history.add(flying.get(flying.size() - 1));
            }
        }
    }

    private void cut(Connection connection) {
        cut(connection, "connection reset");
    }

    private void cut(Connection connection, String reason) {
        connections.remove(connection);
        for (long link : new long[] {2 * connection.id, 2 * connection.id + 1}) {
            if (connection.at(link).engine != null) {
                connection.at(link).engine.linkDown(nowMillis, link, reason);
            }
        }
    }

    void cutWhere(Predicate<Connection> test) {
        connections.stream().filter(test).toList().forEach(this::cut);
    }
}
