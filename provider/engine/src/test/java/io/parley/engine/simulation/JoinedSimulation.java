package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.EngineSettings;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.OperatorRequest;
import io.parley.protocol.Request;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tellers read a balance and write it back plus one, in joined commits and with XA, while the broker, the database and
 * the tellers crash. Whatever happens, each deposit must count once, and have one receipt, in order.
 */
public final class JoinedSimulation {
    private static final List<String> KEYS = List.of("a", "b", "c");
    private static final int DEPOSITS = 25;
    private static final Join.Table TABLE = new Join.Table(null, "bank", "", new UUID(1, 1));

    private final World world;
    private final Random random;
    private final Node node;
    private final ModelDatabase database = new ModelDatabase();

    /** What any party will do next. They happen in any order, and one that waits for the broker is not yet here. */
    private final List<Runnable> ready = new ArrayList<>();

    private final Map<Answer<?>, Runnable> waiting = new LinkedHashMap<>();

    /** The transaction manager's log: each branch that it has yet to finish, and whether that commits. */
    private final Map<Branch, Boolean> decisions = new LinkedHashMap<>();

    private final Map<Branch, ModelDatabase.Session> xaSessions = new LinkedHashMap<>();
    private boolean faults = true;
    private boolean sweeping;
    private int branches;

    private JoinedSimulation(long seed) {
        world = new World(seed);
        random = world.random;
        node = world.node("bank", EngineSettings.DEFAULTS);
    }

    public static void run(long seed) {
        new JoinedSimulation(seed).run();
    }

    private void run() {
        node.execute("CREATE QUEUE Deposits WITH POISON_MESSAGE_HANDLING (STATUS = OFF) CREATE QUEUE Receipts");
        node.run(tx ->
                KEYS.forEach(key -> IntStream.range(0, DEPOSITS).forEach(i -> tx.sendPlain("Deposits", key, key))));
        for (int step = 0; faults || !isDone(); step++) {
            assertThat(step).as("steps until every deposit is counted once").isLessThan(200_000);
            faults = step < 4000;
            step();
        }
        List<String> receipts = node.browse("Receipts");
        for (String key : KEYS) {
            assertThat(database.balances.get(key))
                    .as("each deposit is counted once")
                    .isEqualTo(DEPOSITS);
            assertThat(receipts.stream().filter(each -> each.startsWith(key)))
                    .as("each deposit is counted once, with its receipt")
                    .containsExactlyElementsOf(IntStream.rangeClosed(1, DEPOSITS)
                            .mapToObj(i -> key + i)
                            .toList());
        }
    }

    private boolean isDone() {
        return random.nextInt(100) == 0
                && database.markers.isEmpty()
                && node.rows("Deposits").isEmpty()
                && node.call(new OperatorRequest.ListInDoubt()).isEmpty();
    }

    private void step() {
        for (Answer<?> answer : List.copyOf(waiting.keySet())) {
            if (answer.isDone()) {
                ready.add(waiting.remove(answer));
            }
        }
        int dice = random.nextInt(200);
        if (dice < 140 && !ready.isEmpty()) {
            ready.remove(random.nextInt(ready.size())).run();
        } else if (dice < 150) {
            node.sync();
        } else if (dice < 170 && ready.size() + waiting.size() < 8) {
            begin();
        } else if (dice >= 170 && dice < 180) {
            probe();
        } else if (dice >= 180 && dice < 192) {
            sweep();
        } else if (dice >= 192 && dice < 196) {
            recover();
        } else if (dice == 196 && faults) {
            database.crash();
        } else if (dice == 197 && faults) {
            node.checkpoint();
        } else if (dice == 198 && faults) {
            node.restart();
            // Whoever was waiting is told that the connection is lost.
            ready.addAll(waiting.values());
            waiting.clear();
        }
    }

    /** Asks the broker. The answer is null if the request failed, or its answer was lost. */
    private <R> void ask(Request<R> request, Consumer<R> then) {
        Answer<R> answer = node.submit(request, any -> {});
        waiting.put(answer, () -> then.accept(answer.isDone() && answer.error() == 0 ? answer.get() : null));
    }

    private void begin() {
        Branch branch = random.nextBoolean() ? new Branch(1, Integer.toHexString(0x1000 + ++branches), "01") : null;
        ask(branch == null ? new Request.Begin(0, false) : new Request.XaStart(branch, false, 0, 0), id -> {
            if (id != null) {
                Tx tx = new Tx(node, id, BuiltIns.DEFAULT_DATABASE, branch);

                List<String> labels = new ArrayList<>();
                Answer<?> answer = node.submit(
                        tx.receiving(Tx.queue("Deposits"), 1, 0),
                        got -> got.messages().forEach(each -> labels.add(node.label(each))));
                waiting.put(answer, () -> work(tx, labels));
            }
        });
    }

    private void work(Tx tx, List<String> received) {
        if (received.isEmpty()) {
            rollBack(tx);
            return;
        }
        ModelDatabase.Session session = database.addOne(received.get(0));
        ask(
                tx.sending(
                        new Target.ToQueue("Receipts", session.key, 4, false),
                        BuiltIns.DEFAULT,
                        session.key + session.balance),
                sent -> {
                    if (sent == null || !session.isOpen()) {
                        session.rollback();
                        rollBack(tx);
                    } else if (tx.branch() != null && random.nextBoolean()) {
                        commitWithXa(tx, session);
                    } else {
                        commitJoined(tx, session);
                    }
                });
    }

    private void commitJoined(Tx tx, ModelDatabase.Session session) {
        Join.Marker marker = new Join.Marker(node.newId(), TABLE, "");
        Branch branch = tx.branch() == null ? marker.localBranch() : tx.branch();
        session.marker = marker.id();
        ask(new JoinRequest.Prepare(tx.id(), tx.branch(), marker), prepared -> {
            if (prepared == null || (faults && random.nextInt(10) == 0)) {
                session.rollback();
                rollBack(tx);
            } else if (faults && random.nextInt(4) == 0) {
                // The connection is cut with the COMMIT on its way, and the manager rolls Parley back.
                ask(new Request.XaRollback(branch), any -> ready.add(session::commit));
            } else if (session.commit()) {
                ready.add(() -> ask(new Request.XaCommit(branch, false), any -> {}));
            }
        });
    }

    private void commitWithXa(Tx tx, ModelDatabase.Session session) {
        session.prepared = tx.branch();
        xaSessions.put(tx.branch(), session);
        ask(new JoinRequest.Prepare(0, tx.branch(), new Join.Xa("server", List.of("bank"))), prepared -> {
            decisions.put(tx.branch(), prepared != null && (!faults || random.nextInt(8) > 0));
            tellParley(tx.branch());
        });
    }

    /** The database's second phase is left to {@link #recover}, as if it had failed at first. */
    private void tellParley(Branch branch) {
        ask(decisions.get(branch) ? new Request.XaCommit(branch, false) : new Request.XaRollback(branch), any -> {});
    }

    private void recover() {
        ask(
                new Request.XaRecover(),
                listed -> Stream.ofNullable(listed)
                        .flatMap(List::stream)
                        .filter(decisions::containsKey)
                        .forEach(this::tellParley));
        xaSessions.entrySet().removeIf(each -> {
            Boolean commit = decisions.get(each.getKey());
            if (commit == null || random.nextBoolean()) {
                return false;
            } else if (commit) {
                each.getValue().commit();
            }
            each.getValue().rollback();
            return true;
        });
    }

    private void probe() {
        ask(new JoinRequest.ListDuties(false), duties -> {
            for (Join.Pending each : duties == null ? List.<Join.Pending>of() : duties.pending()) {
                Request<Request.Done> report = each.join() instanceof Join.Marker marker
                        ? database.blocks(marker.id())
                                ? null
                                : new JoinRequest.Probed(
                                        each.branch(), database.markers.contains(marker.id()), database.swept)
                        : each.committed() == null || database.hasPrepared(each.branch())
                                ? null
                                : new JoinRequest.Finish(each.branch());
                if (report != null) {
                    ready.add(() -> ask(report, any -> {}));
                }
            }
        });
    }

    private void sweep() {
        if (sweeping) {
            return;
        }
        sweeping = true;
        List<UUID> seen = new ArrayList<>(database.markers);
        ask(new JoinRequest.Sweep(TABLE.identity(), database.swept), clearance -> {
            sweeping = false;
            if (clearance != null) {
                seen.removeAll(clearance.inDoubt());
                seen.forEach(database.markers::remove);
                database.swept = clearance.point();
            }
        });
    }

    private void rollBack(Tx tx) {
        ask(
                tx.branch() == null
                        ? new Request.Rollback(tx.id(), Request.Blame.FAILED)
                        : new Request.XaRollback(tx.branch()),
                any -> {});
    }
}
