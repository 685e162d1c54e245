package io.parley.rar;

import static java.util.Objects.requireNonNull;

import io.parley.jms.transaction.CurrentDelivery;
import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.rar.server.AppServer;
import io.parley.rar.server.AppServer.Ending;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Parley's part in one JTA transaction, from its first enlistment to its completion. Thread-safe. */
final class JtaWork implements Synchronization {
    private static final Logger LOG = LoggerFactory.getLogger(JtaWork.class);

    private final Container container;
    private final Supplier<AppServer.Transaction> transaction;
    private final Map<Port, Long> transactions = new ConcurrentHashMap<>();
    private final Map<Port, Long> holds = new ConcurrentHashMap<>();

    // Guarded by this. A plan is for one broker.
    private final Map<UUID, Databases.Plan> plans = new HashMap<>();
    private final Map<Branch, Prepared> prepared = new HashMap<>();

    private volatile @Nullable Branch anyBranch;
    private volatile boolean used;
    private volatile boolean completing;

    /** A branch that the broker has prepared. */
    private static final class Prepared {
        final ManagedResource resource;
        final Databases.Plan plan;

        /** Whether the transaction manager has given its outcome. */
        boolean told;

        Prepared(ManagedResource resource, Databases.Plan plan) {
            this.resource = resource;
            this.plan = plan;
        }
    }

    /** Call on the transaction's thread. */
    JtaWork(Container container) {
        this.container = container;
        this.transaction = capture(container.server);
    }

    /**
     * The <i>keeper</i> of a new branch: the broker transaction that keeps its groups locked until the whole JTA
     * transaction is complete. Parley's branch may commit before another resource, and the next reader must not see
     * that resource's stale state.
     */
    long keeper(Port port) {
        return CurrentDelivery.current() != Request.NO_TRANSACTION
                ? CurrentDelivery.current()
                : holds.computeIfAbsent(port, any -> port.call(new Request.Begin(Request.NO_TRANSACTION, true)));
    }

    /** @param branch null for a local transaction */
    void enlisted(Port port, @Nullable Branch branch, long number) {
        transactions.putIfAbsent(port, number);
        if (branch != null) {
            anyBranch = branch;
            container.jta.byGlobalId.put(branch.global(), this);
        }
    }

    /** The broker's transaction, for work to be done in; or none if no connection to it is enlisted yet. */
    long use(Port port) {
        used = true;
        return numberOf(port);
    }

    long numberOf(Port port) {
        return transactions.getOrDefault(port, Request.NO_TRANSACTION);
    }

    /** Writes the marker, if there is to be one. Null if Parley has no part in the outcome. */
    synchronized Databases.@Nullable Plan plan(Port port) {
        Databases databases = container.databases;
        return databases == null || !used
                ? null
                : plans.computeIfAbsent(port.instance(), any -> databases.join(transaction, port));
    }

    void requireAlone() {
        if (container.databases != null && used) {
            container.databases.requireAlone(transaction);
        }
    }

    synchronized void prepared(Branch branch, ManagedResource resource, Databases.Plan plan) {
        prepared.put(branch, new Prepared(resource, plan));
    }

    /**
     * Notes the transaction manager's outcome. Returns true if the branch is a joined commit, which is then settled
     * here.
     */
    synchronized boolean told(Branch branch, boolean commit) {
        Prepared known = prepared.get(branch);
        if (known == null) {
            return false;
        }
        known.told = true;
        if (known.plan.rows() != null) {
            settle(branch, known, commit);
        }
        return known.plan.rows() != null;
    }

    @Override
    public void beforeCompletion() {
        completing = true;
    }

    @Override
    public synchronized void afterCompletion(int status) {
        try {
            if (!prepared.isEmpty()) {
                Ending ending = endingOf(status);
                prepared.forEach((branch, each) -> complete(branch, each, ending));
            } else if (completing && status == Status.STATUS_ROLLEDBACK) {
                watchForStrays();
            }
        } finally {
            holds.forEach((port, hold) -> port.tell(new Request.Rollback(hold, Request.Blame.UNSEEN)));
            Branch branch = anyBranch;
            if (branch != null) {
                container.jta.byGlobalId.remove(branch.global());
            }
        }
    }

    private void complete(Branch branch, Prepared each, Ending ending) {
        if (each.plan.rows() != null) {
            if (!each.told) {
                settle(branch, each, ending == Ending.COMMITTED);
            }
        } else if (!each.told && ending == Ending.ROLLED_BACK) {
            // Payara tells nobody else when its last resource fails.
            each.resource.rollBackQuietly(branch);
        } else if (ending == Ending.COMMITTED
                && !((Join.Xa) each.plan.join()).sources().isEmpty()) {
            try {
                each.resource.port().call(new JoinRequest.Finish(branch));
            } catch (BrokerException e) {
                LOG.debug("Branch {} is finished once the broker is back.", branch, e);
            }
        }
    }

    /** A commit that was seen to succeed needs no probe. Anything else does, since only the marker knows. */
    private void settle(Branch branch, Prepared each, boolean committed) {
        if (committed) {
            try {
                requireNonNull(each.plan.rows()).awaitDurable();
                each.resource.port().call(new Request.XaCommit(branch, false));
                return;
            } catch (SQLException | BrokerException e) {
                LOG.debug("Branch {} is left to a probe.", branch, e);
            }
        }
        requireNonNull(container.resolver).hurry(branch);
    }

    /** Has the XA data sources checked for a branch that prepared before Parley could, and then missed its rollback. */
    private void watchForStrays() {
        Branch branch = anyBranch;
        if (branch != null && container.databases != null && container.resolver != null) {
            container
                    .resolver
                    .unfinished()
                    .stray(branch, Databases.xaSources(container.databases.participantsOf(transaction)));
        }
    }

    private Ending endingOf(int status) {
        try {
            return transaction.get().ending(status);
        } catch (RuntimeException e) {
            LOG.warn("The server does not show how a transaction ended, so its databases are asked.", e);
            return Ending.UNSURE;
        }
    }

    /** Captures the server's transaction. If that fails, only the transactions that need it fail, when they ask. */
    private static Supplier<AppServer.Transaction> capture(@Nullable AppServer server) {
        try {
            AppServer.Transaction found = server == null ? null : server.transaction();
            return () -> requireNonNull(found);
        } catch (BrokerException e) {
            return () -> {
                throw e;
            };
        }
    }
}
