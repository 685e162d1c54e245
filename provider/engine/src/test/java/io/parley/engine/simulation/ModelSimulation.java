package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.EngineSettings;
import io.parley.engine.simulation.Model.Side;
import io.parley.protocol.Delivery;
import io.parley.protocol.DialogState;
import io.parley.protocol.EndpointView;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs random statements in concurrent transactions on a real engine and on the {@link Model}, and compares them at every step. */
public final class ModelSimulation {
    private static final int STEPS = 500;

    private final World world;
    private final Random random;
    private final Node node;
    private final Model model = new Model();
    private final List<ModelTransaction> open = new ArrayList<>();
    private final Set<String> seen = new TreeSet<>();
    private Waiting waiting;
    private int step;

    private record Waiting(
            ModelTransaction transaction, Request<?> request, Answer<?> answer, ModelTransaction holder) {}

    private ModelSimulation(long seed) {
        world = new World(seed);
        random = world.random;
        node = world.node("a", new EngineSettings(60_000, Model.RETENTION_MILLIS));
        node.execute("""
                CREATE QUEUE I WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 3, RETRY_DELAY = 0)
                CREATE QUEUE T WITH RETENTION = ON
                CREATE SERVICE I ON QUEUE I
                CREATE SERVICE T ON QUEUE T ([DEFAULT])
                CREATE BROKER PRIORITY I FOR CONVERSATION SET (LOCAL_SERVICE_NAME = I)
                CREATE BROKER PRIORITY T FOR CONVERSATION SET (LOCAL_SERVICE_NAME = T)
                """);
    }

    /** Returns what kinds of thing happened. */
    public static Set<String> run(long seed) {
        ModelSimulation simulation = new ModelSimulation(seed);
        for (; simulation.step < STEPS; simulation.step++) {
            simulation.act();
            simulation.settle();
            simulation.resume();
            simulation.compare();
        }
        return simulation.seen;
    }

    private void act() {
        int dice = random.nextInt(100);
        if (dice < 4) {
            world.nowMillis += random.nextInt(4000);
            node.tick();
        } else if (dice < 5) {
            restart();
        } else if (dice < 8) {
            define();
        } else if (dice < 10) {
            mend();
        } else if (open.size() < 3 && (open.isEmpty() || dice < 35)) {
            open.add(new ModelTransaction(
                    random.nextBoolean() ? node.begin() : node.beginXa("x" + step), model, this::holderOf));
        } else {
            ModelTransaction transaction = pick(open);
            if (waiting != null && waiting.transaction == transaction) {
                return;
            }
            if (transaction.prepared || random.nextInt(4) == 0) {
                finish(transaction);
            } else if (transaction.tx.branch() == null && random.nextInt(8) == 0) {
                savepoint(transaction);
            } else {
                Request<?> request = requestOf(transaction);
                check(transaction, request, node.start(request));
            }
        }
    }

    private Request<?> requestOf(ModelTransaction transaction) {
        Tx tx = transaction.tx;
        List<Side> sides = new ArrayList<>(transaction.view().sides.values());
        // Dwell on the newest dialogs; and which of two sides acts first within one commit is left open.
        sides = new ArrayList<>(sides.subList(Math.max(0, sides.size() - 10), sides.size()));
        Collection<Side> all = List.copyOf(model.sides.values());
        sides.removeIf(side -> all.stream()
                .anyMatch(far -> far.conversation.equals(side.conversation)
                        && far.initiator != side.initiator
                        && transaction.has(far, "send", "end")));
        int dice = sides.isEmpty() ? 0 : random.nextInt(100);
        Side side = sides.isEmpty() ? null : pick(sides);
        if (dice < 12) {
            DialogSpec spec = new DialogSpec(
                    "I", "T", null, BuiltIns.DEFAULT, random.nextInt(4) == 0 ? 1 + random.nextInt(8) : 100_000, false);
            return new Request.BeginDialog(
                    tx.id(),
                    tx.database(),
                    spec,
                    side != null && side.initiator && random.nextBoolean() ? side.handle : null,
                    null);
        } else if (dice < 47) {
            return tx.sending(side.handle, "m" + step);
        } else if (dice < 68) {
            return tx.receiving(
                    Tx.queue(random.nextBoolean() ? "I" : "T"),
                    List.of(0, 1, 1, 2, 99).get(random.nextInt(5)),
                    0);
        } else if (dice < 76) {
            return tx.receiving(
                    new Source(side.initiator ? "I" : "T", null, side.handle, null, true, false),
                    1 + random.nextInt(3),
                    0);
        } else if (dice < 84) {
            return new Request.End(
                    tx.id(), tx.database(), side.handle, dice < 78 ? new ErrorBody(7, "failed") : null, dice == 83);
        } else if (dice < 89) {
            return new Request.StartTimer(tx.id(), tx.database(), side.handle, random.nextInt(5000));
        } else if (dice < 94) {
            sides.removeIf(other -> other.initiator != side.initiator);
            return new Request.Move(
                    tx.id(), tx.database(), side.handle, random.nextBoolean() ? node.newId() : pick(sides).group);
        }
        return dice < 97
                ? new Request.GetGroupState(tx.id(), tx.database(), side.group)
                : new Request.SetGroupState(tx.id(), tx.database(), side.group, Tx.content("s" + step));
    }

    private void check(ModelTransaction transaction, Request<?> request, Answer<?> answer) {
        try {
            int error = transaction.run(request, answer, world.nowMillis);
            assertThat(answer.isDone()).as("answered: %s", request).isTrue();
            assertThat(answer.error()).as("the error of %s", request).isEqualTo(error);
            seen.add(error == 0 ? request.getClass().getSimpleName() : "error " + error);
        } catch (ModelTransaction.Blocked blocked) {
            if (waiting != null && blocked.holder == waiting.transaction && waiting.holder == transaction) {
                assertThat(answer.error()).as("deadlock").isEqualTo(Errors.DEADLOCK);
                seen.add("deadlock");
                abandon(transaction);
                return;
            }
            assertThat(answer.isDone())
                    .as("one holder per group: %s must wait", request)
                    .isFalse();
            if (waiting == null) {
                waiting = new Waiting(transaction, request, answer, blocked.holder);
            } else {
                abandon(transaction);
            }
        }
    }

    /** Looks at the one waiting request again. */
    private void resume() {
        Waiting was = waiting;
        if (was != null) {
            waiting = null;
            check(was.transaction, was.request, was.answer);
            seen.add(waiting == null ? "woken" : "waited");
        }
    }

    /** Rolls back with nobody to blame, except that a manager's rollback of a live branch always counts. */
    private void abandon(ModelTransaction transaction) {
        Tx tx = transaction.tx;
        boolean doomed = node.start(new Request.Resolve(tx.id(), tx.database(), Tx.queue("I")))
                        .error()
                != 0;
        tx.rollback();
        rolledBack(transaction, !doomed);
    }

    private void finish(ModelTransaction transaction) {
        Tx tx = transaction.tx;
        // In the last part of a run most receivers fail, which poison handling needs.
        boolean failing = step > STEPS / 2
                && transaction.steps.stream().anyMatch(each -> each.kind().equals("receive"));
        if (random.nextInt(20) < (failing ? 18 : 4)) {
            tx.rollback();
            rolledBack(transaction, true);
        } else if (tx.branch() != null && !transaction.prepared) {
            transaction.prepared = node.call(new Request.XaPrepare(tx.branch()));
            assertThat(transaction.prepared).isEqualTo(!transaction.locks.isEmpty());
            open.removeIf(each -> each == transaction && !each.prepared);
        } else {
            tx.commit();
            open.remove(transaction);
            transaction.steps.forEach(each -> each.change().accept(model));
        }
    }

    private void rolledBack(ModelTransaction transaction, boolean blamed) {
        open.remove(transaction);
        List<Side> from = model.sides.values().stream()
                .filter(side -> blamed && transaction.has(side, "receive"))
                .toList();
        from.stream()
                .filter(side -> side.initiator)
                .map(side -> side.group)
                .distinct()
                .forEach(group -> model.failures.merge(group, 1, Integer::sum));
        if (from.stream().anyMatch(side -> !side.initiator) && ++model.targetRollbacks >= 5 && model.targetQueueOn) {
            model.targetQueueOn = false;
            seen.add("poisoned");
        }
    }

    private void savepoint(ModelTransaction transaction) {
        if (transaction.savepoint < 0 || random.nextBoolean()) {
            transaction.tx.save("here");
            transaction.savepoint = transaction.steps.size();
        } else {
            transaction.tx.rollbackTo("here");
            transaction
                    .steps
                    .subList(transaction.savepoint, transaction.steps.size())
                    .clear();
            seen.add("savepoint");
        }
    }

    private void restart() {
        if (random.nextBoolean()) {
            node.checkpoint();
        }
        node.restart();
        waiting = null;
        model.targetRollbacks = 0;
        open.removeIf(transaction -> !transaction.prepared);
        seen.add(open.isEmpty() ? "restart" : "restart in doubt");
    }

    private void define() {
        if (!model.targetQueueOn || random.nextInt(6) == 0) {
            model.targetQueueOn = !model.targetQueueOn;
            model.targetRollbacks = model.targetQueueOn ? 0 : model.targetRollbacks;
            node.execute("ALTER QUEUE T WITH STATUS = " + (model.targetQueueOn ? "ON" : "OFF"));
        } else {
            model.initiatorPriority = 4 + random.nextInt(3);
            model.targetPriority = 4 + random.nextInt(3);
            node.execute(
                    "ALTER BROKER PRIORITY I FOR CONVERSATION SET (PRIORITY_LEVEL = %d) ALTER BROKER PRIORITY T FOR CONVERSATION SET (PRIORITY_LEVEL = %d)"
                            .formatted(model.initiatorPriority, model.targetPriority));
        }
    }

    private void mend() {
        for (UUID group : new TreeSet<>(model.failures.keySet())) {
            List<Side> offering = model.offering(group);
            if (model.isParked(group) && holderOf(group) == null) {
                boolean skip =
                        offering.size() == 1 && offering.get(0).queue.stream().allMatch(row -> row.rank() == 2);
                node.run(tx -> tx.mend(group, skip ? Request.Remedy.SKIP : Request.Remedy.RETRY));
                if (skip) {
                    offering.get(0).queue.remove(0);
                }
                model.failures.remove(group);
                seen.add("mended");
            }
        }
    }

    private void settle() {
        world.settle();
        if (!model.targetQueueOn) {
            // Any definition makes delayed dialogs try again, so the model needs no retry times.
            node.execute("ALTER SERVICE T ON QUEUE T");
        }
        model.settle(
                world.nowMillis,
                step,
                side -> open.stream().anyMatch(each -> each.has(side, "timer", "end")),
                side -> open.stream().anyMatch(each -> each.prepared && each.has(side, "send", "end")),
                conversation -> node.endpoints().stream()
                        .filter(each -> each.conversation().equals(conversation) && !each.initiator())
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("delivered once: no target endpoint")));
        model.failures
                .keySet()
                .removeIf(group ->
                        holderOf(group) == null && model.offering(group).isEmpty());
        model.groupStates
                .keySet()
                .removeIf(group -> holderOf(group) == null
                        && model.sides.values().stream().noneMatch(side -> side.group.equals(group)));
    }

    private void compare() {
        List<Delivery> rows =
                Stream.concat(node.rows("I").stream(), node.rows("T").stream()).toList();
        Map<UUID, String> actual = new TreeMap<>();
        for (EndpointView each : node.endpoints()) {
            Map<Boolean, List<String>> labels = rows.stream()
                    .filter(row -> row.dialog().handle().equals(each.handle()))
                    .collect(Collectors.partitioningBy(
                            row -> row.status() == Delivery.Status.READY,
                            Collectors.mapping(node::label, Collectors.toList())));
            actual.put(
                    each.handle(),
                    describe(
                            each.state(),
                            each.group(),
                            each.priority(),
                            each.timerAtMillis(),
                            each.untransmitted(),
                            labels.get(true),
                            labels.get(false)));
            seen.add(each.state().name());
            labels.get(true).stream().filter(label -> !label.startsWith("m")).forEach(seen::add);
        }
        Map<UUID, String> expected = new TreeMap<>();
        model.sides.forEach((handle, side) -> expected.put(
                handle,
                describe(
                        side.state,
                        side.group,
                        side.priority,
                        side.timer,
                        side.outbox.size(),
                        side.queue.stream().map(Model.Row::label).toList(),
                        side.retained)));
        expected.entrySet().removeIf(entry -> actual.remove(entry.getKey(), entry.getValue()));
        assertThat(actual)
                .as("the endpoints that differ from the model after step %d", step)
                .isEqualTo(expected);
        Map<UUID, Integer> failures = new HashMap<>();
        node.call(new Request.ListFailingGroups(BuiltIns.DEFAULT_DATABASE, 999))
                .forEach(group -> failures.put(group.group(), group.failures()));
        assertThat(failures).as("failing groups after step %d", step).isEqualTo(model.failures);
    }

    /** The order of rows is checked as they are received. */
    private static String describe(
            DialogState state,
            UUID group,
            int priority,
            long timer,
            int unsent,
            List<String> ready,
            List<String> retained) {
        return List.of(
                        state,
                        group,
                        priority,
                        timer,
                        unsent,
                        ready.stream().sorted().toList(),
                        retained.stream().sorted().toList())
                .toString();
    }

    private ModelTransaction holderOf(UUID group) {
        return open.stream()
                .filter(each -> each.locks.contains(group))
                .findFirst()
                .orElse(null);
    }

    private <T> T pick(List<T> list) {
        return list.get(random.nextInt(list.size()));
    }
}
