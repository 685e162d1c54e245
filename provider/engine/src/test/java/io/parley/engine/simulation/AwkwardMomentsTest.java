package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.engine.host.EngineSettings;
import io.parley.protocol.Branch;
import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.DialogSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random calls among random definitions, borrowers, branches in doubt and restarts. No turn may throw, and a restart may change nothing. */
class AwkwardMomentsTest {
    private static final String DEFINITIONS = """
            CREATE MESSAGE TYPE X VALIDATION = WELL_FORMED_XML CREATE CONTRACT C (X SENT BY ANY, [DEFAULT] SENT BY ANY)
            CREATE QUEUE IQ CREATE QUEUE UQ WITH RETENTION = ON
            CREATE QUEUE TQ WITH POISON_MESSAGE_HANDLING (ACTION = PARK, MAX_ATTEMPTS = 3)
            CREATE SERVICE I ON QUEUE IQ ([DEFAULT]) CREATE SERVICE T ON QUEUE TQ ([DEFAULT], C)
            """;
    private static final List<String> CHANGES = List.of("""
            DROP SERVICE T; DROP SERVICE I; CREATE SERVICE T ON QUEUE TQ ([DEFAULT]); CREATE SERVICE I ON QUEUE IQ;
            CREATE SERVICE T ON QUEUE UQ ([DEFAULT], C); DROP QUEUE TQ; DROP QUEUE P; CREATE QUEUE TQ; DROP CONTRACT C;
            ALTER SERVICE T ON QUEUE UQ; ALTER SERVICE I ON QUEUE TQ; ALTER SERVICE T (DROP CONTRACT C);
            ALTER QUEUE TQ WITH STATUS = OFF; ALTER QUEUE TQ WITH STATUS = ON; ALTER DATABASE d SET NEW_BROKER;
            ALTER DATABASE d SET ERROR_BROKER_CONVERSATIONS; ALTER DATABASE d SET DISABLE_BROKER; DROP DATABASE d;
            ALTER DATABASE d SET ENABLE_BROKER; CREATE DATABASE d; DROP ROUTE Far;
            CREATE ROUTE Far WITH SERVICE_NAME = 'T', ADDRESS = 'TCP://b'""".split(";"));

    private final List<Tx> open = new ArrayList<>();
    private final Set<Tx> prepared = new HashSet<>();
    private final List<UUID> handles = new ArrayList<>(List.of(new UUID(9, 9)));
    private final List<UUID> groups = new ArrayList<>(List.of(new UUID(1, 1)));
    private World world;
    private Random random;

    @Test
    void nothingStopsTheEngine() {
        SimulationTest.forEachSeed(300, seed -> new AwkwardMomentsTest().run(seed));
    }

    private void run(long seed) {
        world = new World(seed);
        random = world.random;
        List<Node> nodes = Stream.of("a", "b")
                .map(name -> world.node(name, new EngineSettings(3000, 5000)))
                .toList();
        nodes.forEach(node -> node.execute("CREATE DATABASE d USE d " + DEFINITIONS));
        for (int step = 0; step < 400; step++) {
            if (open.isEmpty() || (open.size() < 4 && random.nextInt(6) == 0)) {
                Tx lender = open.isEmpty() || random.nextBoolean()
                        ? new Tx(nodes.get(random.nextInt(6) / 5), 0, "d", null)
                        : any(open);
                Branch branch = random.nextInt(3) == 0 ? new Branch(1, "x" + step, "01") : null;
                Request<Long> begin = branch == null
                        ? new Request.Begin(lender.id(), random.nextInt(9) == 0)
                        : new Request.XaStart(branch, false, lender.id(), 0);
                open.add(new Tx(lender.node(), lender.node().call(begin), "d", branch));
            }
            if (random.nextInt(5) < 3) {
                work(any(open));
            } else {
                disturb(any(open));
            }
            if (random.nextInt(3) == 0) {
                world.settle();
            }
        }
        List.copyOf(open).forEach(this::rollBack);
        world.pass(200_000);
        for (Node node : nodes) {
            Request.Totals before = node.totals();
            node.restart();
            assertThat(node.totals())
                    .isEqualTo(new Request.Totals(before.endpoints(), before.groups(), before.bodies(), 0, 0));
        }
    }

    private void work(Tx tx) {
        Node node = tx.node();
        UUID handle = handles.get(Math.max(0, handles.size() - 1 - random.nextInt(6)));
        DialogSpec spec = new DialogSpec(
                any(List.of("I", "I", "T")),
                "T",
                null,
                any(List.of("C", "DEFAULT")),
                any(List.of(8, 9999, 9999)),
                false);
        String type = random.nextInt(6) == 0 ? "X" : "DEFAULT";
        String key = random.nextBoolean() ? "k" : null;
        switch (random.nextInt(15)) {
            case 0, 1 ->
                node.submit(
                        new Request.BeginDialog(tx.id(), "d", spec, null, random.nextInt(3) == 0 ? any(groups) : null),
                        begun -> handles.add(begun.handle()));
            case 2, 3, 4 ->
                node.start(tx.sending(new Target.ToDialogs(List.of(handle)), type, any(List.of("<a/>", "<"))));
            case 5 -> node.submit(tx.sending(new Target.ToService(spec, key, "scope"), type, "m"), handles::addAll);
            case 6 -> node.start(tx.sending(new Target.ToQueue("P", key, 4, true), "DEFAULT", "m"));
            case 7, 8, 9 -> receive(tx, random.nextInt(5) == 0 ? handle : null);
            case 10 ->
                node.start(new Request.End(
                        tx.id(),
                        "d",
                        handle,
                        random.nextInt(3) == 0 ? new ErrorBody(1, "e") : null,
                        random.nextInt(6) == 0));
            case 11 ->
                node.start(new Request.Move(tx.id(), "d", handle, random.nextBoolean() ? any(groups) : node.newId()));
            case 12 -> node.start(new Request.StartTimer(tx.id(), "d", handle, random.nextInt(3000)));
            case 13 -> node.start(new Request.SetGroupState(tx.id(), "d", any(groups), Tx.content("state")));
            default -> node.start(new Request.Mend(tx.id(), "d", any(groups), any(List.of(Request.Remedy.values()))));
        }
    }

    private void receive(Tx tx, UUID handle) {
        Source source = new Source(
                handle == null ? any(List.of("IQ", "TQ", "TQ", "UQ", "P")) : null,
                null,
                handle,
                null,
                random.nextBoolean(),
                false);
        tx.node()
                .submit(
                        tx.receiving(source, random.nextInt(3), any(List.of(0, 0, 2000))),
                        got -> got.messages().forEach(message -> {
                            Stream.ofNullable(message.dialog()).forEach(dialog -> handles.add(dialog.handle()));
                            Stream.ofNullable(message.group()).forEach(groups::add);
                        }));
    }

    private void disturb(Tx tx) {
        Node node = tx.node();
        switch (random.nextInt(10)) {
            case 0 ->
                node.start(
                        random.nextBoolean() ? new Request.Save(tx.id(), "s") : new Request.RollbackTo(tx.id(), "s"));
            case 1 -> define(tx, any(CHANGES));
            case 2 -> node.start(new Request.Borrow(tx.id(), any(open).id()));
            case 3 -> rollBack(tx);
            case 4 -> world.pass(random.nextInt(4000));
            case 5 -> {
                if (random.nextInt(4) == 0) {
                    node.checkpoint();
                }
                if (random.nextInt(4) == 0) {
                    node.restart();
                    open.removeIf(each -> each.node() == node && !prepared.contains(each));
                }
            }
            default -> {
                if (tx.branch() != null && prepared.add(tx)) {
                    node.start(new Request.XaPrepare(tx.branch()));
                } else {
                    node.start(
                            tx.branch() == null
                                    ? new Request.Commit(tx.id())
                                    : new Request.XaCommit(tx.branch(), false));
                    open.remove(tx);
                }
            }
        }
    }

    private void define(Tx tx, String statement) {
        Node node = tx.node();
        boolean alone = statement.contains("DATABASE") || random.nextBoolean();
        long id = alone ? node.begin().id() : tx.id();
        node.start(new Request.Define(
                id,
                statement.contains("DATABASE") ? "parley" : "d",
                Node.parse(statement, "d").get(0).statement(),
                alone));
        if (alone) {
            node.start(new Request.Commit(id));
        }
    }

    private void rollBack(Tx tx) {
        tx.node()
                .start(
                        tx.branch() == null
                                ? new Request.Rollback(tx.id(), Request.Blame.FAILED)
                                : new Request.XaRollback(tx.branch()));
        open.remove(tx);
    }

    private <T> T any(List<T> all) {
        return all.get(random.nextInt(all.size()));
    }
}
