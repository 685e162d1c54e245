package io.parley.database;

import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settles the joined commits that are in doubt, and sweeps old markers. Each table has a task of its own, so a
 * database that is away holds up no other. Thread-safe.
 */
public final class Prober {
    /** How often to call {@link #serve}. */
    public static final long ROUND_MILLIS = 500;

    private static final Logger LOG = LoggerFactory.getLogger(Prober.class);

    /** A younger branch is most likely in the midst of its commit. */
    private static final long PATIENCE_MILLIS = 500;

    private static final long SWEEP_MILLIS = 2000;

    /** How soon a database that failed is looked at again, if no branch waits for it. */
    private static final long IDLE_RETRY_MILLIS = 30_000;

    private final Executor executor;
    private final Function<Join.Table, DatabaseSource> sources;
    private final Map<Join.Table, Watch> watches = new ConcurrentHashMap<>();

    /** What is known of one table. Only its running task changes it. */
    private static final class Watch {
        final AtomicBoolean busy = new AtomicBoolean();
        volatile long sweptStamp;
        volatile long nextSweepNanos = System.nanoTime();
        volatile String lastFailure = "";
    }

    public Prober(Executor executor, Function<Join.Table, DatabaseSource> sources) {
        this.executor = executor;
        this.sources = sources;
    }

    /**
     * Starts what is due, and does not wait for it.
     *
     * @param failed the branches whose commit is known to be over, however young they are
     */
    public void serve(BrokerChannel line, Join.Duties duties, Predicate<Branch> failed) {
        Map<Join.Table, List<Join.Pending>> doubts = new HashMap<>();
        Map<Join.Table, Long> stamps = new HashMap<>();
        for (Join.Latest latest : duties.tables()) {
            stamps.put(latest.table(), latest.stamp());
            doubts.put(latest.table(), new ArrayList<>());
        }
        for (Join.Pending pending : duties.pending()) {
            if (pending.join() instanceof Join.Marker marker && (isDue(pending) || failed.test(pending.branch()))) {
                doubts.computeIfAbsent(marker.table(), any -> new ArrayList<>()).add(pending);
            }
        }
        watches.entrySet()
                .removeIf(each -> !doubts.containsKey(each.getKey())
                        && !each.getValue().busy.get());
        doubts.forEach((table, pending) -> {
            Watch watch = watches.computeIfAbsent(table, any -> new Watch());
            long stamp = stamps.getOrDefault(table, watch.sweptStamp);
            boolean sweeps = stamp != watch.sweptStamp && System.nanoTime() - watch.nextSweepNanos >= 0;
            if ((sweeps || !pending.isEmpty()) && watch.busy.compareAndSet(false, true)) {
                start(watch, () -> visit(line, table, watch, pending, sweeps ? stamp : watch.sweptStamp));
            }
        });
    }

    /** The broker's clock may have been set back. */
    private static boolean isDue(Join.Pending pending) {
        return pending.ageMillis() >= PATIENCE_MILLIS || pending.ageMillis() < 0;
    }

    private void start(Watch watch, Runnable task) {
        try {
            executor.execute(() -> {
                try {
                    task.run();
                } finally {
                    watch.busy.set(false);
                }
            });
        } catch (RejectedExecutionException e) {
            watch.busy.set(false);
        }
    }

    private void visit(BrokerChannel line, Join.Table table, Watch watch, List<Join.Pending> pending, long stamp) {
        long pauseMillis = SWEEP_MILLIS;
        boolean sweeps = stamp != watch.sweptStamp;
        try {
            watch.sweptStamp = MaintenanceSession.pay(line, table, sources.apply(table), visit -> {
                for (Join.Pending each : pending) {
                    visit.probe(each.branch(), (Join.Marker) each.join());
                }
                return sweeps && visit.sweep(table.identity()) ? stamp : watch.sweptStamp;
            });
            watch.lastFailure = "";
        } catch (RuntimeException e) {
            String reason = e instanceof BrokerException known ? known.getMessage() : e.toString();
            boolean halted = e instanceof BrokerException known && known.number() == Errors.HISTORY_LOST;
            if (halted) {
                // Have the table checked again, and the halt repeated, until somebody has repaired it.
                watch.sweptStamp = 0;
            } else if (pending.isEmpty() && !watch.lastFailure.isEmpty()) {
                pauseMillis = IDLE_RETRY_MILLIS;
            }
            if (!pending.isEmpty() && !reason.equals(watch.lastFailure)) {
                LOG.warn("Joined commits are in doubt ({}), and their groups stay locked. {}", pending.size(), reason);
            }
            watch.lastFailure = reason;
            pending.forEach(each -> stall(line, each.branch(), reason));
        }
        if (sweeps) {
            watch.nextSweepNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pauseMillis);
        }
    }

    private static void stall(BrokerChannel line, Branch branch, String reason) {
        try {
            line.call(new JoinRequest.Stall(branch, reason));
        } catch (BrokerException e) {
            LOG.debug("The broker is out of reach too, and is told in a later round.", e);
        }
    }
}
