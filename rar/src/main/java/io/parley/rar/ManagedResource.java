package io.parley.rar;

import io.parley.engine.port.Branch;
import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Port;
import io.parley.engine.port.Request;
import io.parley.jms.ParleyXaResource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The XA resource that a server gets. It exists while the broker is down, and makes up for decisions that were lost. */
final class ManagedResource implements XAResource {
    private static final Logger LOG = LoggerFactory.getLogger(ManagedResource.class);

    private final Container container;
    private final Login login;
    private final Supplier<Port> ports;
    private final ToLongFunction<Port> lender;
    private @Nullable ParleyXaResource resource;

    /** @param lender gives the transaction whose locks a new branch may share */
    ManagedResource(Container container, Login login, Supplier<Port> ports, ToLongFunction<Port> lender) {
        this.login = login;
        this.container = container;
        this.ports = ports;
        this.lender = lender;
    }

    /** Connects if need be. */
    synchronized ParleyXaResource connected() {
        if (resource == null) {
            Port port = ports.get();
            resource = new ParleyXaResource(port, () -> lender.applyAsLong(port));
        }
        return resource;
    }

    synchronized long transaction() {
        return resource == null ? Request.NO_TRANSACTION : resource.transaction();
    }

    synchronized void leaveTransaction() {
        if (resource != null) {
            resource.useLocal(Request.NO_TRANSACTION);
        }
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        real().start(xid, flags);
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        real().end(xid, flags);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        try {
            return real().prepare(xid);
        } catch (XAException e) {
            // It may have prepared, and a failed prepare can only end in a rollback.
            throw owing(xid, false, e);
        }
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        Branch branch = ParleyXaResource.branchOf(xid);
        try {
            real().commit(xid, onePhase);
            container.outcomes.settle(branch);
        } catch (XAException e) {
            // It may be unknown because it is done, or only to this login.
            if (e.errorCode == XAException.XAER_NOTA && container.outcomes.isOwed(branch)) {
                e.errorCode = XAException.XA_RETRY;
                throw e;
            }
            if (e.errorCode != XAException.XAER_NOTA || !container.outcomes.settle(branch)) {
                throw onePhase ? e : owing(xid, true, e);
            }
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        container.outcomes.settle(ParleyXaResource.branchOf(xid));
        try {
            real().rollback(xid);
        } catch (XAException e) {
            throw owing(xid, false, e);
        }
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        Set<Branch> branches =
                new LinkedHashSet<>((flags & TMSTARTRSCAN) == 0 ? List.of() : container.outcomes.commits());
        for (Xid xid : scan(flags)) {
            branches.add(ParleyXaResource.branchOf(xid));
        }
        return branches.stream().map(ParleyXaResource::xidOf).toArray(Xid[]::new);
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

    /** Payara scans once, and would forget its decisions about the branches of a broker that did not answer. */
    private Xid[] scan(int flags) throws XAException {
        String warned = "";
        while (true) {
            try {
                return new ParleyXaResource(container.connections.of(login).port(), () -> Request.NO_TRANSACTION)
                        .recover(flags);
            } catch (XAException | BrokerException failure) {
                XAException e = failure instanceof XAException known
                        ? known
                        : ParleyXaResource.failure(
                                XAException.XAER_RMFAIL, String.valueOf(failure.getMessage()), failure);
                if (e.errorCode != XAException.XAER_RMFAIL || !ServerSetup.isPayara()) {
                    throw e;
                }
                if (!warned.equals(e.getMessage())) {
                    LOG.warn("Transaction recovery waits for the broker: {}", e.getMessage());
                }
                warned = String.valueOf(e.getMessage());
                if (!container.pause()) {
                    throw e;
                }
            }
        }
    }

    private XAException owing(Xid xid, boolean commit, XAException failure) throws XAException {
        if (failure.errorCode == XAException.XAER_RMFAIL) {
            container.outcomes.owe(
                    ParleyXaResource.branchOf(xid),
                    commit,
                    () -> container.connections.of(login).port());
        }
        return failure;
    }

    private ParleyXaResource real() throws XAException {
        try {
            return connected();
        } catch (BrokerException e) {
            throw ParleyXaResource.failure(XAException.XAER_RMFAIL, e.getMessage(), e);
        }
    }
}
