package io.parley.rar;

import static java.util.Objects.requireNonNull;

import io.parley.jms.Failures;
import io.parley.jms.transaction.CurrentDelivery;
import io.parley.jms.transaction.ParleyXaResource;
import io.parley.protocol.Branch;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The XA resource that a server gets. It exists even while the broker is down, and sees to it that decisions which did
 * not reach the broker are delivered later.
 */
final class ManagedResource implements XAResource {
    private static final Logger LOG = LoggerFactory.getLogger(ManagedResource.class);

    private final Container container;
    private final Login login;
    private final Supplier<Port> ports;
    private @Nullable ParleyXaResource resource;

    /** The JTA transaction that it was last enlisted in. */
    private volatile @Nullable JtaWork enlisted;

    ManagedResource(Container container, Login login, Supplier<Port> ports) {
        this.login = login;
        this.container = container;
        this.ports = ports;
    }

    Port port() {
        return ports.get();
    }

    /** The transaction that the server has put it in, if any, for work to be done in. */
    long use() {
        long transaction = transaction();
        JtaWork work = enlisted;
        if (work != null && transaction != Request.NO_TRANSACTION) {
            work.use(port());
        }
        return transaction;
    }

    synchronized long leaveTransaction() {
        long transaction = transaction();
        enlisted = null;
        if (resource != null) {
            resource.useLocal(Request.NO_TRANSACTION);
        }
        return transaction;
    }

    void beginLocal() {
        JtaWork work = container.jta.work();
        enlisted = work;
        long transaction = port().call(new Request.Begin(lender(), false));
        connected().useLocal(transaction);
        if (work != null) {
            work.enlisted(port(), null, transaction);
        }
    }

    void commitLocal() {
        JtaWork work = enlisted;
        long transaction = leaveTransaction();
        try {
            if (work != null) {
                work.requireAlone();
            }
        } catch (BrokerException e) {
            LOG.error("{}", e.getMessage());
            port().call(new Request.Rollback(transaction, Request.Blame.FAILED));
            throw e;
        }
        port().call(new Request.Commit(transaction));
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        JtaWork work;
        try {
            work = container.jta.work();
        } catch (BrokerException e) {
            throw ParleyXaResource.failure(XAException.XA_RBROLLBACK, e.getMessage(), e);
        }
        enlisted = work;
        real().start(xid, flags);
        if (work != null) {
            work.enlisted(port(), ParleyXaResource.branchOf(xid), transaction());
        }
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        real().end(xid, flags);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        Branch branch = ParleyXaResource.branchOf(xid);
        JtaWork work = container.jta.byGlobalId.get(branch.global());
        Databases.Plan plan;
        try {
            plan = work == null ? null : work.plan(port());
        } catch (BrokerException e) {
            throw refuse(branch, requireNonNull(work), e);
        }
        try {
            int vote = real().prepare(xid, plan == null ? null : plan.join());
            if (vote == XA_RDONLY || work == null || plan == null) {
                return vote;
            }
            work.prepared(branch, this, plan);
            // With nothing left to ask of Parley, the manager commits the database in one phase, and logs nothing.
            return plan.rows() != null && requireNonNull(container.server).recoversItself() ? XA_RDONLY : XA_OK;
        } catch (XAException e) {
            if (work != null && e.getCause() instanceof BrokerException refusal && isRefusal(refusal)) {
                throw refuse(branch, work, refusal);
            }
            // It may have prepared, and a failed prepare can only end in a rollback.
            throw owing(branch, false, e);
        }
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        Branch branch = ParleyXaResource.branchOf(xid);
        if (!onePhase && isSettledBy(branch, true)) {
            return;
        }
        try {
            real().commit(xid, onePhase);
            container.outcomes.settle(branch);
        } catch (XAException e) {
            if (!onePhase && e.errorCode == XAException.XAER_RMFAIL) {
                commitLater(branch, e);
            } else if (e.errorCode == XAException.XAER_NOTA && container.outcomes.isOwed(branch)) {
                // The branch may be unknown because it is finished, or because this login cannot see it.
                throw ParleyXaResource.failure(XAException.XA_RETRY, String.valueOf(e.getMessage()), e);
            } else if (e.errorCode != XAException.XAER_NOTA || !container.outcomes.settle(branch)) {
                throw e;
            }
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        Branch branch = ParleyXaResource.branchOf(xid);
        if (isSettledBy(branch, false)) {
            return;
        }
        container.outcomes.settle(branch);
        try {
            real().rollback(xid);
        } catch (XAException e) {
            throw owing(branch, false, e);
        }
    }

    void rollBackQuietly(Branch branch) {
        try {
            rollback(ParleyXaResource.xidOf(branch));
        } catch (XAException e) {
            LOG.debug("Branch {} has gone, or is rolled back once the broker is back.", branch, e);
        }
    }

    /** Fails at once if the broker is away, since Payara resolves no resource's branches until all have answered. */
    @Override
    public Xid[] recover(int flags) throws XAException {
        if ((flags & TMSTARTRSCAN) == 0) {
            return new Xid[0];
        }
        try {
            if (container.resolver != null) {
                container.resolver.unfinished().keepDecisions();
            }
            Set<String> kept = container.home == null ? Set.of() : container.home.commits();
            Set<Branch> branches = new LinkedHashSet<>(container.outcomes.commits());
            Port port = container.connections.of(login).port();
            for (Branch branch : Port.join(port.submit(new Request.XaRecover()))) {
                if (kept.contains(branch.globalId())) {
                    // The manager may have forgotten it, and would then roll it back.
                    port.tell(new Request.XaCommit(branch, false));
                } else {
                    branches.add(branch);
                }
            }
            branches.removeIf(branch -> kept.contains(branch.globalId()));
            return branches.stream().map(ParleyXaResource::xidOf).toArray(Xid[]::new);
        } catch (BrokerException e) {
            throw ParleyXaResource.failure(XAException.XAER_RMFAIL, e.getMessage(), e);
        }
    }

    @Override
    public void forget(Xid xid) throws XAException {
        container.outcomes.settle(ParleyXaResource.branchOf(xid));
        real().forget(xid);
    }

    @Override
    public boolean isSameRM(@Nullable XAResource other) throws XAException {
        return other == this || (other instanceof ManagedResource managed && real().isSameRM(managed.real()));
    }

    @Override
    public int getTransactionTimeout() throws XAException {
        return real().getTransactionTimeout();
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        return real().setTransactionTimeout(seconds);
    }

    /** True if the branch is a joined commit, for which the outcome is only a hint. */
    private boolean isSettledBy(Branch branch, boolean commit) {
        JtaWork work = container.jta.byGlobalId.get(branch.global());
        if (work == null && container.resolver != null) {
            container.resolver.unfinished().adopt(branch);
        }
        return work != null && work.told(branch, commit);
    }

    /** Has the commit delivered later. The transaction has committed, so the application must not hear of a failure. */
    private void commitLater(Branch branch, XAException failure) throws XAException {
        owing(branch, true, failure);
        if (container.server != null && container.home != null && !container.server.recoversItself()) {
            // Payara would keep the caller, and the other resources, waiting for a minute.
            try {
                container.home.keepCommit(branch.globalId());
                return;
            } catch (BrokerException e) {
                failure.addSuppressed(e);
            }
        }
        throw ParleyXaResource.failure(XAException.XA_RETRY, String.valueOf(failure.getMessage()), failure);
    }

    private static boolean isRefusal(BrokerException failure) {
        return List.of(Errors.HISTORY_LOST, Errors.OLD_NODE, Errors.LIMIT, Errors.NAME_TOO_LONG)
                .contains(failure.number());
    }

    /** Not every server passes the reason on, so it is logged, and kept with a group that fails. */
    private XAException refuse(Branch branch, JtaWork work, BrokerException reason) {
        LOG.error("{}", reason.getMessage());
        port().tell(Failures.explanation(work.numberOf(port()), reason));
        rollBackQuietly(branch);
        return ParleyXaResource.failure(XAException.XA_RBROLLBACK, reason.getMessage(), reason);
    }

    private XAException owing(Branch branch, boolean commit, XAException failure) {
        if (failure.errorCode == XAException.XAER_RMFAIL) {
            container.outcomes.owe(
                    branch, commit, () -> container.connections.of(login).port());
        }
        return failure;
    }

    private long lender() {
        JtaWork work = enlisted;
        return work == null ? CurrentDelivery.current() : work.keeper(port());
    }

    private synchronized long transaction() {
        return resource == null ? Request.NO_TRANSACTION : resource.transaction();
    }

    /** Connects if need be. */
    private synchronized ParleyXaResource connected() {
        if (resource == null) {
            resource = new ParleyXaResource(port(), this::lender);
        }
        return resource;
    }

    private ParleyXaResource real() throws XAException {
        try {
            return connected();
        } catch (BrokerException e) {
            throw ParleyXaResource.failure(XAException.XAER_RMFAIL, e.getMessage(), e);
        }
    }
}
