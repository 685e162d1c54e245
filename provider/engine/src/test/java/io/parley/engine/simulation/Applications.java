package io.parley.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.engine.simulation.Promises.Work;
import io.parley.protocol.Branch;
import io.parley.protocol.Delivery;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.Target;
import io.parley.protocol.catalog.BuiltIns;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** The applications and transaction manager of one node, taking one random step at a time. */
final class Applications {
    private static final int THREADS = 4;

    final Node node;

    private final Promises promises;
    private final Random random;
    private final List<String> targets;
    private final Work[] works = new Work[THREADS];
    private final Answer<?>[] waits = new Answer<?>[THREADS];
    private final Map<UUID, String> lastingDialogs = new LinkedHashMap<>();

    /** Durably prepared, and whether an outcome is on its way to the disk. */
    private final Map<Work, Boolean> inDoubt = new LinkedHashMap<>();

    private int count;

    Applications(Node node, Promises promises, List<String> targets) {
        this.node = node;
        this.promises = promises;
        this.random = node.world.random;
        this.targets = targets;
    }

    int lastingDialogs() {
        return lastingDialogs.size();
    }

    boolean isIdle() {
        return inDoubt.isEmpty() && Stream.of(works).allMatch(Objects::isNull);
    }

    void crash() {
        node.crash();
        Arrays.fill(works, null);
        Arrays.fill(waits, null);
        inDoubt.replaceAll((work, resolving) -> false);
        promises.crashed(node, inDoubt.keySet());
    }

    void boot() {
        node.boot();
        assertThat(node.call(new Request.XaRecover()))
                .as("branches in doubt")
                .containsExactlyInAnyOrderElementsOf(
                        inDoubt.keySet().stream().map(work -> work.tx.branch()).toList());
    }

    /** @param producing false to send nothing new but replies, and roll nothing back */
    void step(boolean producing) {
        int thread = random.nextInt(THREADS);
        Work work = works[thread];
        Answer<?> wait = waits[thread];
        if (random.nextInt(12) == 0) {
            resolveOne(producing);
        } else if (wait != null && !wait.isDone()) {
            return;
        } else if (wait != null && wait.error() != 0) {
            assertThat(wait.error())
                    .as(() -> "an error: " + catchThrowableOfType(BrokerException.class, wait::get))
                    .isEqualTo(Errors.DEADLOCK);
            waits[thread] = rollback(work);
            works[thread] = null;
        } else if (work == null) {
            begin(thread);
        } else if (!work.unanswered.isEmpty()) {
            waits[thread] = reply(work);
        } else if (random.nextInt(3) == 0) {
            waits[thread] = finish(work, producing);
            works[thread] = null;
        } else {
            waits[thread] = producing && random.nextBoolean() ? produce(work) : consume(work);
        }
    }

    private void begin(int thread) {
        Branch branch = random.nextBoolean() ? new Branch(1, node.name + ++count, "01") : null;
        Request<Long> request = branch == null ? new Request.Begin(0, false) : new Request.XaStart(branch, false, 0, 0);
        waits[thread] = node.submit(
                request, id -> works[thread] = new Work(new Tx(node, id, BuiltIns.DEFAULT_DATABASE, branch)));
    }

    private Answer<?> produce(Work work) {
        String target = targets.get(random.nextInt(targets.size()));
        DialogSpec spec = Tx.spec("from-" + node.name, "to-" + target);
        String key = node.name + random.nextInt(3);
        int kind = random.nextInt(10);
        if (kind < 5) {
            return send(work, new Target.ToService(spec, key, ""), "keyed " + key + " to " + target);
        } else if (kind < 7) {
            return send(work, new Target.ToQueue("Plain", key, 4, false), "plain " + key);
        } else if (kind == 7 && !lastingDialogs.isEmpty()) {
            UUID handle = List.copyOf(lastingDialogs.keySet()).get(random.nextInt(lastingDialogs.size()));
            return send(work, new Target.ToDialogs(List.of(handle)), lastingDialogs.get(handle));
        }
        // A new dialog's group is free, so none of this waits.
        UUID handle = node.submit(
                        new Request.BeginDialog(work.tx.id(), work.tx.database(), spec, null, null), any -> {})
                .get()
                .handle();
        boolean lasting = kind == 7 || (kind == 8 && lastingDialogs.size() < 4);
        boolean call = !lasting && random.nextBoolean();
        String stream = (lasting ? "lasting " : call ? "call " : "one-way ") + handle;
        for (int i = call ? 0 : random.nextInt(3); i >= 0; i--) {
            send(work, new Target.ToDialogs(List.of(handle)), stream).get();
        }
        if (lasting) {
            work.onCommit.add(() -> lastingDialogs.put(handle, stream));
        }
        return lasting || call ? null : end(work, handle);
    }

    private Answer<?> end(Work work, UUID handle) {
        return node.submit(new Request.End(work.tx.id(), work.tx.database(), handle, null, false), done -> {});
    }

    private Answer<?> send(Work work, Target target, String stream) {
        String message = stream + "#" + node.name + ++count;
        work.mayDeadlock = true;
        return node.submit(work.tx.sending(target, BuiltIns.DEFAULT, message), handles -> {
            assertThat(work.overtaken).as("one holder per group").isFalse();
            work.mayDeadlock = false;
            work.sent.add(message);
        });
    }

    private Answer<?> consume(Work work) {

        Source source = new Source(
                List.of("Requests", "Replies", "Plain").get(random.nextInt(3)), null, null, null, false, false);
        return node.submit(work.tx.receiving(source, 1 + random.nextInt(4), random.nextInt(3) * 20), got -> {
            if (got.group() != null) {
                promises.received(
                        work,
                        got.group(),
                        got.messages().stream().map(node::label).toList());
                got.messages().stream()
                        .filter(each -> node.label(each).matches("(keyed|lasting|call).*"))
                        .forEach(work.unanswered::add);
            }
        });
    }

    private Answer<?> reply(Work work) {
        Delivery request = work.unanswered.remove();
        String stream = Promises.streamOf(node.label(request));
        Answer<?> sent =
                send(work, new Target.ToDialogs(List.of(request.dialog().handle())), "reply to " + stream);
        // Ending a keyed dialog only hastens its retirement.
        boolean ends = stream.startsWith("call") || (stream.startsWith("keyed") && random.nextInt(4) == 0);
        return ends ? end(work, request.dialog().handle()) : sent;
    }

    private Answer<?> finish(Work work, boolean mayFail) {
        Branch branch = work.tx.branch();
        if (mayFail && random.nextInt(6) == 0) {
            return rollback(work);
        }
        if (branch != null && !(work.sent.isEmpty() && work.groups.isEmpty()) && random.nextInt(4) > 0) {
            node.whenDurable(() -> {
                promises.placed(work);
                inDoubt.put(work, false);
            });
            return node.submit(
                    new Request.XaPrepare(branch),
                    prepared -> assertThat(prepared).isTrue());
        }
        node.whenDurable(() -> {
            promises.placed(work);
            promises.resolved(work, true);
        });
        promises.released(work);
        return node.submit(
                branch == null ? new Request.Commit(work.tx.id()) : new Request.XaCommit(branch, true), done -> {});
    }

    private Answer<?> rollback(Work work) {
        promises.released(work);
        Branch branch = work.tx.branch();
        return node.submit(
                branch == null
                        ? new Request.Rollback(work.tx.id(), Request.Blame.FAILED)
                        : new Request.XaRollback(branch),
                done -> {});
    }

    /** Second phases come in any order. */
    private void resolveOne(boolean mayFail) {
        List<Work> open =
                inDoubt.keySet().stream().filter(work -> !inDoubt.get(work)).toList();
        if (!open.isEmpty()) {
            Work work = open.get(random.nextInt(open.size()));
            boolean commit = !mayFail || random.nextInt(5) > 0;
            inDoubt.put(work, true);
            node.whenDurable(() -> {
                inDoubt.remove(work);
                promises.resolved(work, commit);
            });
            promises.released(work);
            node.submit(
                    commit ? new Request.XaCommit(work.tx.branch(), false) : new Request.XaRollback(work.tx.branch()),
                    done -> {});
        }
    }

    /** Ends what is open, so that the node can be idle. */
    void windDown() {
        for (int thread = 0; thread < THREADS; thread++) {
            if (works[thread] != null) {
                rollback(works[thread]);
                works[thread] = null;
                waits[thread] = null;
            }
        }
        node.sync();
        while (!inDoubt.isEmpty()) {
            resolveOne(false);
            node.sync();
        }
    }
}
