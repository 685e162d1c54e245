package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.EngineSettings;
import io.parley.protocol.DialogState;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.BuiltIns;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/** Three instances under load, on a network that loses, doubles, reorders and replays, with crashes at any moment. */
public final class NetworkSimulation {
    private static final int STEPS = 6000;

    private final World world;
    private final Random random;
    private final Promises promises = new Promises();
    private final List<Applications> all = new ArrayList<>();

    private final Map<Node, StoreMedium> stores = new HashMap<>();
    private final Path directory;
    private final Tally tally;
    private long jumpMillis;

    /** What runs on real stores have been through. */
    static final class Tally {
        final Set<String> struck = new TreeSet<>();
        long transactions;
        long crashes;
    }

    private NetworkSimulation(long seed, Path directory, Tally tally) {
        this.directory = directory;
        this.tally = tally;
        world = new World(seed);
        random = world.random;
        // c has no route to anyone: it answers over the connections that the others open.
        add("a", List.of("a", "b", "c"));
        add("b", List.of("a", "c"));
        add("c", List.of("c"));
        if (seed % 2 == 0) {
            forwardThroughB();
        }
    }

    /** Returns a digest of everything that crossed the network. */
    public static String run(long seed) {
        return new NetworkSimulation(seed, null, new Tally()).run();
    }

    /** The same on real stores in an empty directory, with faults of the disk and jumps of the clock. */
    static String run(long seed, Path directory, Tally tally) {
        NetworkSimulation simulation = new NetworkSimulation(seed, directory, tally);
        try {
            return simulation.run();
        } finally {
            simulation.stores.values().forEach(StoreMedium::close);
            tally.transactions += simulation.promises.commits;
        }
    }

    private void add(String name, List<String> targets) {
        Medium medium =
                directory == null ? new MemoryMedium() : new StoreMedium(directory.resolve(name), random, tally.struck);
        Node node = world.node(name, new EngineSettings(1500, 2000), medium);
        if (medium instanceof StoreMedium store) {
            stores.put(node, store);
        }
        node.execute("""
                CREATE QUEUE Requests WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 60000, RETRY_DELAY = 10)
                CREATE QUEUE Replies WITH POISON_MESSAGE_HANDLING (STATUS = OFF)
                CREATE QUEUE Plain WITH POISON_MESSAGE_HANDLING (STATUS = OFF)
                CREATE SERVICE [to-%s] ON QUEUE Requests ([DEFAULT])
                CREATE SERVICE [from-%<s] ON QUEUE Replies
                """.formatted(name));
        targets.stream()
                .filter(target -> !target.equals(name))
                .forEach(target -> node.execute(
                        "CREATE ROUTE %s WITH SERVICE_NAME = 'to-%<s', ADDRESS = 'TCP://%<s'".formatted(target)));
        all.add(new Applications(node, promises, targets));
    }

    /** Then a reaches c only through b, which crashes like the others. */
    private void forwardThroughB() {
        all.get(0).node.execute("ALTER ROUTE c WITH ADDRESS = 'TCP://b'");
        all.get(1).node.execute("""
                CREATE ENDPOINT e STATE = STARTED AS TCP (LISTENER_PORT = 4022) FOR SERVICE_BROKER (MESSAGE_FORWARDING = ENABLED)
                GRANT SEND TO public
                USE msdb CREATE ROUTE c WITH SERVICE_NAME = 'to-c', ADDRESS = 'TCP://c'
                """);
    }

    private String run() {
        for (int step = 0; step < STEPS; step++) {
            // Lulls let keyed dialogs retire and closed endpoints go.
            step(step % 1500 < 900);
            if (directory != null && step % 500 % 450 == 0) {
                jump(step % 500 != 0);
            }
        }
        jump(false);
        heal();
        promises.checkNothingLost();
        assertThat(promises.consumedCount()).as("messages delivered").isGreaterThan(100);
        checkNothingLeft();
        return Integer.toHexString(world.history.stream()
                .map(packet -> Arrays.hashCode(packet.bytes()))
                .toList()
                .hashCode());
    }

    private void step(boolean producing) {
        Applications applications = all.get(random.nextInt(all.size()));
        Node node = applications.node;
        int dice = random.nextInt(1000);
        if (node.engine == null) {
            if (dice < 100) {
                applications.boot();
            }
        } else if (dice < 560) {
            applications.step(producing);
        } else if (dice < 760) {
            withFaults(applications, "commit", 120, node::sync);
            if (directory != null && node.engine != null && dice < 575) {
                withFaults(applications, "checkpoint", 60, stores.get(node)::maintain);
            }
        } else if (dice < 920) {
            network();
        } else if (dice < 988) {
            world.nowMillis += random.nextInt(producing ? 100 : 1000);
            world.nodes.values().forEach(Node::tick);
        } else if (dice < 994) {
            withFaults(applications, "commit", 120, node::checkpoint);
        } else if (dice < 997) {
            world.cutWhere(connection -> random.nextBoolean());
        } else {
            if (random.nextBoolean()) {
                node.write();
            }
            applications.crash();
        }
    }

    /** The wall clock is wrong by up to a day, either way, and later right again. */
    private void jump(boolean away) {
        world.nowMillis -= jumpMillis;
        jumpMillis = away ? random.nextInt(-86_400_000, 86_400_000) : 0;
        world.nowMillis += jumpMillis;
    }

    private void withFaults(Applications applications, String phase, int calls, Runnable work) {
        StoreMedium store = stores.get(applications.node);
        if (store == null) {
            work.run();
            return;
        }
        store.disk.arm(phase, calls);
        try {
            work.run();
            // The log fails at its next write if it could not make a file ahead.
            if (!store.disk.isDead() && !(phase.equals("commit") && store.disk.hasStruck())) {
                store.disk.disarm();
                return;
            }
        } catch (UncheckedIOException e) {
            assertThat(store.disk.hasStruck())
                    .as("a failure has a cause: %s", e)
                    .isTrue();
        }
        tally.crashes++;
        applications.crash();
    }

    private void network() {
        if (!world.errands.isEmpty()) {
            world.errands.remove().run();
        }
        for (int left = 1 + random.nextInt(8); left > 0 && !world.flying.isEmpty(); left--) {
            int index = random.nextInt(4) == 0 ? random.nextInt(world.flying.size()) : 0;
            int fate = random.nextInt(20);
            if (!world.flying.get(index).isForEndpoint()) {
                index = 0;
                fate = 2;
            }
            World.Flying packet = fate == 0 ? world.flying.get(index) : world.flying.remove(index);
            if (fate != 1) {
                world.deliver(packet);
            }
        }
        if (!world.history.isEmpty() && random.nextInt(3) == 0) {
            world.replay(world.history.get(random.nextInt(world.history.size())));
        }
    }

    private void heal() {
        // What was timed while the clock was ahead falls due only now.
        world.nowMillis += directory == null ? 0 : 86_400_000;
        for (Applications applications : all) {
            if (applications.node.engine == null) {
                applications.boot();
            }
        }

        for (int round = 0;
                round < 400 && !(promises.allConsumed() && all.stream().allMatch(Applications::isIdle));
                round++) {
            for (int step = 0; step < 300; step++) {
                Applications applications = all.get(random.nextInt(all.size()));
                applications.step(false);
                applications.node.sync();
                if (step % 10 == 0) {
                    world.pass(50);
                }
            }
            all.forEach(Applications::windDown);
            world.pass(2000);
        }
    }

    private void checkNothingLeft() {
        // A closed target with no route back learns that it may go only when its initiator connects.
        for (Applications applications : all.subList(0, 2)) {
            applications.node.run(tx ->
                    tx.endWithError(tx.send(tx.dialog("from-" + tx.node().name, "to-c"), "dropped"), 1));
        }
        for (int round = 0; round < 3; round++) {
            world.pass(70_000);
            for (Applications applications : all) {
                for (String queue : List.of("Requests", "Replies")) {
                    assertThat(applications.node.<List<String>>get(tx -> tx.consume(queue)))
                            .as("delivered once: a message came again")
                            .isEmpty();
                }
            }
        }
        int endpoints = 0;
        for (Applications applications : all) {
            Request.Totals totals = applications.node.totals();
            assertThat(applications.node.rows(BuiltIns.DEAD_LETTERS).stream()
                            .map(row -> applications.node.label(row) + ": " + row.deadLetterReason()))
                    .as("dead letters")
                    .isEmpty();
            assertThat(totals.bodies()).as("bodies left").isZero();
            assertThat(totals.transactions()).as("transactions left").isZero();
            assertThat(totals.groups()).as("groups left").isEqualTo(totals.endpoints());
            endpoints += totals.endpoints() - 2 * applications.lastingDialogs();
        }
        assertThat(endpoints)
                .as(() -> "endpoints left: "
                        + all.stream()
                                .map(each -> each.node.endpoints())
                                .flatMap(List::stream)
                                .filter(each -> each.state() != DialogState.CONVERSING)
                                .toList())
                .isZero();
    }
}
