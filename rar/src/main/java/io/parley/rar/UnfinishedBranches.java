package io.parley.rar;

import io.parley.jms.transaction.ParleyXaResource;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.rar.server.AppServer;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * XA transactions whose second phase did not go through. Parley's branch keeps its groups until no data source has a
 * branch of the transaction left. The transaction manager may never finish those, so this does. Thread-safe.
 */
final class UnfinishedBranches {
    private static final Logger LOG = LoggerFactory.getLogger(UnfinishedBranches.class);
    private static final long PATIENCE_MILLIS = 1000;
    private static final long RETRY_MILLIS = 2000;
    private static final int MAX_REMEMBERED = 10_000;

    private final AppServer server;
    private final AdapterDirectory home;
    private final Executor executor;
    private final Predicate<String> running;
    private final Set<List<Object>> busy = ConcurrentHashMap.newKeySet();

    /**
     * The <i>strays</i>: transactions that rolled back before Parley prepared, so that the broker knows nothing of
     * them.
     */
    private final Map<Branch, List<String>> strays = new ConcurrentHashMap<>();

    /** The branches of other servers that this one's transaction manager has recovered for them. */
    private final Set<Branch> adopted = ConcurrentHashMap.newKeySet();

    private volatile boolean logRead;

    /** @param running whether the application has yet to hear how a global transaction ended */
    UnfinishedBranches(AppServer server, AdapterDirectory home, Executor executor, Predicate<String> running) {
        this.running = running;
        this.server = server;
        this.home = home;
        this.executor = executor;
    }

    /**
     * Call as the transaction manager scans for recovery. Payara does that once, and then forgets its decisions, also
     * about branches that it could not see: those of a broker that is away, or of its own former host name.
     */
    void keepDecisions() {
        if (!server.recoversItself()) {
            server.unfinished().forEach((globalId, commits) -> {
                if (commits) {
                    home.keepCommit(globalId);
                }
            });
            logRead = true;
        }
    }

    void adopt(Branch branch) {
        if (adopted.size() < MAX_REMEMBERED) {
            adopted.add(branch);
        }
    }

    void stray(Branch branch, List<String> sources) {
        if (!server.recoversItself() && !sources.isEmpty() && strays.size() < MAX_REMEMBERED) {
            strays.put(branch, sources);
        }
    }

    void serveStrays() {
        Map<List<String>, Map<Branch, Boolean>> bySources = new HashMap<>();
        strays.forEach((branch, sources) ->
                bySources.computeIfAbsent(sources, any -> new HashMap<>()).put(branch, false));
        bySources.forEach((sources, branches) -> start(List.of(sources), () -> {
            Map<Branch, String> left = leftIn(sources, branches);
            branches.keySet().stream().filter(each -> !left.containsKey(each)).forEach(strays::remove);
        }));
    }

    void serve(Port port, List<Join.Pending> pending) {
        List<Join.Pending> own = pending.stream()
                .filter(each -> each.join() instanceof Join.Xa xa
                        && (xa.server().equals(home.id) || adopted.contains(each.branch()))
                        && (each.ageMillis() >= PATIENCE_MILLIS || each.ageMillis() < 0))
                .toList();
        if (own.isEmpty()) {
            return;
        }
        // Read in this order: if a transaction that has left the manager must still commit, that is on disk by then.
        Set<String> active = server.unfinished().keySet();
        Set<String> commits = home.commits();
        Map<List<String>, Map<Branch, Boolean>> bySources = new HashMap<>();
        for (Join.Pending each : own) {
            Branch branch = each.branch();
            if (active.contains(branch.globalId()) || running.test(branch.global())) {
                continue;
            }
            if (each.committed() != null) {
                bySources
                        .computeIfAbsent(((Join.Xa) each.join()).sources(), any -> new HashMap<>())
                        .put(branch, each.committed());
            } else if (commits.contains(branch.globalId())) {
                port.tell(new Request.XaCommit(branch, false));
            } else if (logRead ? !adopted.contains(branch) : isOrphan(each)) {
                port.tell(new Request.XaRollback(branch));
            }
        }
        bySources.forEach((sources, branches) -> start(List.of(sources, port), () -> finish(port, sources, branches)));
    }

    /**
     * Whether the manager has left a branch behind. Narayana reaches those of an earlier run only after several scans,
     * and much later while its log has a heuristic outcome.
     */
    private boolean isOrphan(Join.Pending pending) {
        return pending.ageMillis() > ManagementFactory.getRuntimeMXBean().getUptime()
                && server.disowns(ParleyXaResource.xidOf(pending.branch()));
    }

    private void finish(Port port, List<String> sources, Map<Branch, Boolean> branches) {
        Map<Branch, String> left = leftIn(sources, branches);
        for (Branch branch : branches.keySet()) {
            String reason = left.get(branch);
            port.call(reason == null ? new JoinRequest.Finish(branch) : new JoinRequest.Stall(branch, reason));
            if (reason == null) {
                adopted.remove(branch);
            }
        }
    }

    /**
     * Tries to finish the data sources' branches of these transactions. Returns those that may still have one, and why.
     */
    private Map<Branch, String> leftIn(List<String> sources, Map<Branch, Boolean> outcomes) {
        Map<Branch, String> left = new HashMap<>();
        for (String source : sources) {
            try {
                server.withXa(source, resource -> {
                    for (Xid xid : resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)) {
                        String global = ParleyXaResource.branchOf(xid).global();
                        outcomes.forEach((branch, commit) -> {
                            if (branch.global().equals(global)) {
                                left.put(branch, "Data source '" + source + "' still has its branch prepared.");
                                conclude(source, resource, xid, commit);
                            }
                        });
                    }
                    return true;
                });
            } catch (SQLException | XAException | RuntimeException e) {
                rest();
                outcomes.keySet()
                        .forEach(branch -> left.put(
                                branch,
                                "Data source '" + source + "' does not answer: " + e + ". Check that it is up."));
            }
        }
        return left;
    }

    /**
     * Commits or rolls back a data source's branch; the next scan shows whether it worked. Narayana tries too, but
     * gives up for good on an error that it does not know, as when PostgreSQL is killed.
     */
    private void conclude(String source, XAResource resource, Xid xid, boolean commit) {
        try {
            if (commit) {
                resource.commit(xid, false);
            } else {
                resource.rollback(xid);
            }
            LOG.info(
                    "Parley {} a branch that was left in data source '{}'.",
                    commit ? "committed" : "rolled back",
                    source);
        } catch (XAException e) {
            LOG.debug("Data source '{}' is asked again.", source, e);
        }
    }

    /** Pauses before the next try, since Payara logs each connection that fails. */
    private static void rest() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
    }

    private void start(List<Object> key, Runnable task) {
        if (!busy.add(key)) {
            return;
        }
        try {
            executor.execute(() -> {
                try {
                    task.run();
                } catch (BrokerException e) {
                    LOG.debug("The broker is out of reach, and is told in a later round.", e);
                } finally {
                    busy.remove(key);
                }
            });
        } catch (RejectedExecutionException e) {
            busy.remove(key);
        }
    }
}
