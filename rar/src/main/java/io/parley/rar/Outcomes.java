package io.parley.rar;

import io.parley.jms.activation.Starter;
import io.parley.protocol.Branch;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries a transaction manager's decisions to a broker that was out of reach when they were made. WildFly would try
 * again only minutes later, and Payara only at its next start; the branch's groups would stay locked meanwhile.
 * Thread-safe.
 */
final class Outcomes {
    private static final Logger LOG = LoggerFactory.getLogger(Outcomes.class);
    private static final long RETRY_MILLIS = 500;
    private static final int MAX_REMEMBERED = 10_000;

    private final Starter starter;

    // Guarded by this.
    private final Map<Branch, Runnable> owed = new LinkedHashMap<>();
    /** The commits that their transaction manager believes unfinished, and may ask for again. */
    private final Set<Branch> commits = new LinkedHashSet<>();

    Outcomes(Starter starter) {
        this.starter = starter;
    }

    synchronized void owe(Branch branch, boolean commit, Supplier<Port> port) {
        if (owed.isEmpty()) {
            starter.start(this::retry, RETRY_MILLIS);
        }
        owed.put(
                branch,
                () -> port.get().call(commit ? new Request.XaCommit(branch, false) : new Request.XaRollback(branch)));
        if (commit && commits.add(branch) && commits.size() > MAX_REMEMBERED) {
            commits.remove(commits.iterator().next());
        }
    }

    synchronized boolean isOwed(Branch branch) {
        return owed.containsKey(branch);
    }

    synchronized List<Branch> commits() {
        return List.copyOf(commits);
    }

    /** Call when the transaction manager comes back to a branch. Returns true if this class has taken on its commit. */
    synchronized boolean settle(Branch branch) {
        return commits.remove(branch);
    }

    private void retry() {
        Map<Branch, Runnable> due;
        synchronized (this) {
            due = new LinkedHashMap<>(owed);
        }
        due.entrySet().removeIf(each -> !deliver(each.getKey(), each.getValue()));
        synchronized (this) {
            owed.keySet().removeAll(due.keySet());
            if (!owed.isEmpty()) {
                starter.start(this::retry, RETRY_MILLIS);
            }
        }
    }

    /** False if the broker is still out of reach. */
    private static boolean deliver(Branch branch, Runnable decision) {
        try {
            decision.run();
        } catch (BrokerException e) {
            if (List.of(Errors.UNAVAILABLE, Errors.CONNECTION_LOST, Errors.LOGIN_FAILED)
                    .contains(e.number())) {
                return false;
            }
            if (e.number() != Errors.XA_UNKNOWN_BRANCH) {
                LOG.warn("XA branch {} cannot be finished: {}", branch, e.getMessage());
            }
        }
        return true;
    }
}
