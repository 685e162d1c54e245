package io.parley.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.Engine;
import io.parley.engine.host.EngineSettings;
import io.parley.engine.log.Batches;
import io.parley.engine.log.Change;
import io.parley.engine.simulation.Node;
import io.parley.engine.simulation.Tx;
import io.parley.protocol.DialogState;
import io.parley.protocol.EndpointView;
import io.parley.protocol.Request;
import io.parley.protocol.error.Errors;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Idle endpoints take little heap, and behave as before. */
class PackingTest extends Rules {
    private static final String SERVICES =
            "CREATE QUEUE IQ CREATE QUEUE TQ CREATE SERVICE I ON QUEUE IQ CREATE SERVICE T ON QUEUE TQ ([DEFAULT])";
    private static final String ROUTE = "CREATE ROUTE Far WITH SERVICE_NAME = 'T', ADDRESS = 'TCP://far'";
    private static final long PACKED_BYTES = 250;

    /** More than one turn wakes, and than recovery leaves as objects. */
    private static final int MANY = 5000;

    private Node packing(String name, EngineSettings settings) {
        world.packMillis = settings.packMillis();
        Node added = world.node(name, settings);
        added.execute(SERVICES);
        return added;
    }

    private Node packing(String name) {
        return packing(name, EngineSettings.DEFAULTS);
    }

    private static long used(Node node) {
        return node.call(new Request.GetHealth()).room().usedBytes();
    }

    private static void repeat(Node node, int count, BiConsumer<Tx, Integer> work) {
        for (int done = 0; done < count; done += 500) {
            int from = done;
            node.run(tx -> IntStream.range(from, Math.min(count, from + 500)).forEach(i -> work.accept(tx, i)));
        }
    }

    private static void drain(Node node, int count) {
        repeat(node, count, (tx, i) -> assertThat(tx.consume("TQ")).hasSize(1));
    }

    private static List<Change> all(Iterator<Change> snapshot) {
        List<Change> changes = new ArrayList<>();
        snapshot.forEachRemaining(changes::add);
        // These two change as time passes.
        changes.removeIf(each -> each instanceof Change.Delivering || each instanceof Change.SnapshotEnded);
        return changes;
    }

    @Test
    void aBusyDialogStaysUnpackedAndAnIdleOneIsPacked() {
        Node near = packing("near");
        UUID handle = near.get(tx -> tx.dialog("I", "T"));
        long busyBytes = 0;
        for (int i = 0; i < 20; i++) {
            near.run(tx -> tx.send(handle, "m"));
            drain(near, 1);
            busyBytes = used(near);
            world.pass(900);
            assertThat(used(near)).isEqualTo(busyBytes);
        }
        world.pass(2000);
        assertThat(used(near)).isLessThan(busyBytes - 1000);
    }

    @Test
    void listingsAndSnapshotsAreTheSameAndUnpackNothing() {
        Node near = packing("near");
        List<String> keys = List.of("k", "\0", "ключ", "\uD83D\uDE00", "x".repeat(200));
        repeat(near, 50, (tx, i) -> {
            UUID first = tx.send(tx.dialog("I", "T"), "m");
            tx.timer(first, 1_000_000 + i);
            tx.setState(tx.describe(first).group(), "state " + i);
            tx.dialog(Tx.spec("I", "T"), i % 2 == 0 ? first : null, null);
            tx.sendKeyed(Tx.spec("I", "T"), keys.get(i % keys.size()) + i, "m");
        });
        drain(near, 100);
        List<EndpointView> views = near.endpoints();
        List<Change> snapshot = all(near.engine.snapshot());
        Request.Totals totals = near.totals();
        long unpackedBytes = used(near);

        world.pass(3000);
        long packedBytes = used(near);
        assertThat(packedBytes).isLessThan(unpackedBytes / 3);
        assertThat(near.endpoints()).isEqualTo(views);
        assertThat(near.totals()).isEqualTo(totals);
        Iterator<Change> taken = near.engine.snapshot();
        assertThat(used(near)).isEqualTo(packedBytes);

        views.forEach(view -> assertThat(near.endpoint(view.handle())).isEqualTo(view));
        assertThat(used(near)).isEqualTo(unpackedBytes);
        views.forEach(view -> near.run(tx -> tx.cleanUp(view.handle())));
        assertThat(all(taken)).containsExactlyInAnyOrderElementsOf(snapshot);
    }

    @Test
    void anEndpointIsPackedOnceItsLockHasGone() {
        Node near = packing("near");
        UUID handle = near.get(tx -> tx.dialog("I", "T"));
        UUID group = near.endpoint(handle).group();
        Tx holder = near.begin();
        holder.state(group);
        long lockedBytes = used(near);
        world.pass(5000);
        assertThat(used(near)).isEqualTo(lockedBytes);
        holder.commit();
        world.pass(1000);
        near.totals();
        assertThat(used(near)).isLessThan(lockedBytes - 500);
    }

    @Test
    void whatWouldWakeMoreThanFitsIsRefused() {
        long limitBytes = 4 << 20;
        Node near = packing(
                "near",
                new EngineSettings(
                        EngineSettings.DEFAULTS.idleMillis(),
                        EngineSettings.DEFAULTS.closedRetentionMillis(),
                        limitBytes));
        List<UUID> handles = new ArrayList<>();
        while (handles.size() < MANY) {
            repeat(near, 100, (tx, i) -> handles.add(tx.send(tx.dialog("I", "T"), "m")));
            drain(near, 100);
            world.pass(3000);
        }
        for (String statement : List.of(
                "DROP SERVICE T",
                "ALTER SERVICE T ON QUEUE IQ",
                "ALTER DATABASE parley SET ERROR_BROKER_CONVERSATIONS")) {
            assertThat(refusedNow(Errors.LIMIT, () -> near.execute(statement))).contains("idle dialogs");
        }
        assertThat(refusedNow(Errors.LIMIT, () -> handles.forEach(handle -> near.run(tx -> tx.end(handle)))))
                .contains("heap is full");
        assertThat(used(near)).isLessThan(limitBytes * 5 / 4);
        assertThat(near.<List<String>>get(tx -> tx.receive("TQ"))).containsExactly("END");
    }

    @Test
    void everyTimerFiresAfterARestart() {
        Node near = packing("near");
        repeat(near, MANY, (tx, i) -> tx.timer(tx.dialog("I", "T"), 60_000));
        world.pass(3000);
        List<EndpointView> views = near.endpoints();
        near.checkpoint();
        near.restart();
        world.pass(56_999);
        assertThat(near.endpoints()).isEqualTo(views);
        assertThat(near.browse("IQ")).isEmpty();
        world.pass(1);
        assertThat(near.browse("IQ")).hasSize(MANY).containsOnly("TIMER");
    }

    @Test
    void packedInitiatorsKeepTheirLinkAndDialItAgain() {
        Node near = packing("near");
        Node far = packing("far");
        near.execute(ROUTE);
        repeat(near, MANY, (tx, i) -> tx.send(tx.dialog("I", "T"), "m"));
        drain(far, MANY);
        for (Runnable mishap : List.<Runnable>of(() -> {}, world::cutAll, near::restart, far::restart)) {
            mishap.run();
            world.pass(3_600_000);
            assertThat(world.connectionCount()).isEqualTo(1);
            assertThat(used(near)).isLessThan(MANY * PACKED_BYTES);
            assertThat(used(far)).isLessThan(MANY * PACKED_BYTES);
        }
        List<EndpointView> targets = far.endpoints();
        repeat(far, MANY, (tx, i) -> tx.end(targets.get(i).handle()));
        assertThat(near.endpoints()).hasSize(MANY).allMatch(each -> each.state() == DialogState.DISCONNECTED_INBOUND);
    }

    @Test
    void packedKeyedDialogsRetireAndGiveEverythingBack() {
        Node near = packing("near");
        long before = used(near);
        repeat(near, MANY, (tx, i) -> tx.sendKeyed(Tx.spec("I", "T"), "k" + i, "m"));
        drain(near, MANY);
        world.pass(3000);
        assertThat(used(near)).isLessThan(2 * MANY * PACKED_BYTES);
        world.pass(3_600_000);
        assertThat(near.totals().endpoints()).isZero();
        assertThat(used(near)).isEqualTo(before);
    }

    @Test
    void timersWaitWhileTheHeapHasNoRoomForTheirMessages() {
        long limitBytes = 4 << 20;
        Node small = packing("small", new EngineSettings(IDLE_MILLIS, RETENTION_MILLIS, limitBytes));
        for (int done = 0; done < MANY; done += 500) {
            repeat(small, 500, (tx, i) -> tx.timer(tx.dialog("I", "T"), 600_000));
            world.pass(3000);
        }
        world.pass(700_000);
        assertThat(used(small)).isLessThan(limitBytes * 5 / 4);

        int fired = 0;
        for (int round = 0; round < 10; round++) {
            while (!small.get(tx -> tx.receive("IQ")).isEmpty()) {
                fired++;
            }
            world.pass(20_000);
        }
        assertThat(fired).isEqualTo(MANY);
    }

    /** A measurement of the JVM's heap, and so run as benchmarks are: only when asked for, with {@code -Ddialogs=300000}. */
    @EnabledIfSystemProperty(named = "dialogs", matches = "\\d+")
    @ParameterizedTest
    @CsvSource({"false, false", "true, true"})
    void anIdleEndpointTakesAtMost250BytesOfTheLiveHeap(boolean keyed, boolean remote) {
        int dialogs = Integer.getInteger("dialogs");
        Node near = packing("near");
        Node far = remote ? packing("far") : near;
        if (remote) {
            near.execute(ROUTE);
        }
        repeat(near, dialogs, (tx, i) -> {
            if (keyed) {
                tx.sendKeyed(Tx.spec("I", "T"), "order-" + i, "m");
            } else {
                tx.send(tx.dialog("I", "T"), "m");
            }
        });
        drain(far, dialogs);
        world.pass(3000);
        world.history.clear();

        for (Node side : remote ? List.of(near, far) : List.of(near)) {
            String name = (keyed ? "keyed, " : "explicit, ")
                    + (!remote ? "both sides" : side == near ? "initiators" : "targets");
            int endpoints = remote ? dialogs : 2 * dialogs;
            weigh(name + ", running", side, endpoints);
            side.boot();
            world.pass(3000);
            side.checkpoint();
            weigh(name + ", from the log", side, endpoints);
            side.boot();
            world.pass(3000);

            long before = liveBytes();
            Engine follower = new Engine(side, EngineSettings.DEFAULTS, 1);
            Batches.chunks(side.engine.snapshot()).forEachRemaining(chunk -> follower.recover(Batches.decode(chunk)));
            long each = (liveBytes() - before) / endpoints;
            Reference.reachabilityFence(follower);
            System.out.println(name + ", follower: " + each + " bytes");
            assertThat(each).isLessThanOrEqualTo(PACKED_BYTES);
        }
    }

    /** Weighs a node's engine by crashing it. */
    private void weigh(String name, Node side, int endpoints) {
        assertThat(side.totals().endpoints()).isEqualTo(endpoints);
        long estimate = used(side) / endpoints;
        long before = liveBytes();
        side.engine = null;
        long each = (before - liveBytes()) / endpoints;
        side.crash();
        System.out.println(name + ": " + each + " bytes, estimated " + estimate);
        assertThat(each).isLessThanOrEqualTo(PACKED_BYTES).isBetween(estimate * 3 / 4, estimate * 11 / 10);
    }

    private static long liveBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
