package io.parley.jms.transaction;

import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.JoinRequest;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import java.util.HexFormat;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** The XA side of a session or managed connection. Any thread may finish a branch. */
public final class ParleyXaResource implements XAResource {
    private static final HexFormat HEX = HexFormat.of();

    /** No broker gives out this number. */
    private static final long NEVER_BEGUN = Long.MAX_VALUE;

    private final Port port;
    private final LongSupplier lender;
    private volatile @Nullable Association association;
    /**
     * A branch that was ended behind the application's back, or failed to start. The application believes that it is
     * still in that transaction, so its work goes on there, and fails, until the next one starts.
     */
    private volatile @Nullable Association lost;

    private volatile @Nullable Thread worker;
    private volatile int timeoutSeconds;
    private volatile long startedGeneration;

    /** @param branch null for a container's local transaction */
    private record Association(@Nullable Branch branch, long transaction, Thread starter) {}

    private record BranchXid(Branch branch) implements Xid {
        @Override
        public int getFormatId() {
            return branch.format();
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return HEX.parseHex(branch.globalId());
        }

        @Override
        public byte[] getBranchQualifier() {
            return HEX.parseHex(branch.qualifier());
        }
    }

    /** @param lender gives the transaction whose locks a new branch may share */
    public ParleyXaResource(Port port, LongSupplier lender) {
        this.port = port;
        this.lender = lender;
    }

    /** The transaction that work joins now, if any. */
    public long transaction() {
        Association now = association;
        return now == null ? Request.NO_TRANSACTION : now.transaction;
    }

    /**
     * The same for a session outside a server. It also returns a transaction that was lost, since such a session has no
     * other way to learn that the application believes itself to be in one.
     */
    public long believedTransaction() {
        worker = Thread.currentThread();
        Association now = association;
        // Read in this order, since end() moves the association from the first field to the second.
        now = now == null ? lost : now;
        return now == null ? Request.NO_TRANSACTION : now.transaction;
    }

    /** Makes work join a local transaction that the caller will end. {@code NO_TRANSACTION} stops that. */
    public void useLocal(long transaction) {
        association = transaction == Request.NO_TRANSACTION
                ? null
                : new Association(null, transaction, Thread.currentThread());
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        if (association != null) {
            throw failure(XAException.XAER_PROTO, "The connection is already in a transaction.", null);
        }
        Branch branch = branchOf(xid);
        boolean join = (flags & (TMJOIN | TMRESUME)) != 0;
        lost = new Association(branch, NEVER_BEGUN, Thread.currentThread());
        long transaction = call(() ->
                new Request.XaStart(branch, join, join ? Request.NO_TRANSACTION : lender.getAsLong(), timeoutSeconds));
        startedGeneration = port.generation();
        worker = null;
        association = new Association(branch, transaction, Thread.currentThread());
        lost = null;
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        Branch branch = branchOf(xid);
        leave(branch);
        if ((flags & TMFAIL) != 0) {
            call(new Request.XaFail(branch));
        }
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        return prepare(xid, null);
    }

    /** @param join what ties the branch to the transaction's databases, if anything */
    public int prepare(Xid xid, @Nullable Join join) throws XAException {
        Branch branch = branchOf(xid);
        boolean prepared = call(
                join == null
                        ? new Request.XaPrepare(branch)
                        : new JoinRequest.Prepare(Request.NO_TRANSACTION, branch, join));
        if (!prepared) {
            completed(branch);
        }
        return prepared ? XA_OK : XA_RDONLY;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        try {
            call(new Request.XaCommit(branchOf(xid), onePhase));
            completed(branchOf(xid));
        } catch (XAException e) {
            // An unprepared branch was rolled back with its connection or broker. A manager takes "unknown" for a
            // hazard.
            if (onePhase && e.errorCode == XAException.XAER_NOTA && port.generation() != startedGeneration) {
                e.errorCode = XAException.XA_RBROLLBACK;
            }
            throw e;
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        leave(branchOf(xid));
        call(new Request.XaRollback(branchOf(xid)));
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        // Everything comes with the first call of a scan.
        if ((flags & TMSTARTRSCAN) == 0) {
            return new Xid[0];
        }
        return call(new Request.XaRecover()).stream()
                .map(ParleyXaResource::xidOf)
                .toArray(Xid[]::new);
    }

    @Override
    public void forget(Xid xid) throws XAException {
        call(new Request.XaForget(branchOf(xid)));
    }

    @Override
    public boolean isSameRM(@Nullable XAResource other) {
        return other instanceof ParleyXaResource resource && port.sharesBranches(resource.port);
    }

    @Override
    public int getTransactionTimeout() {
        return timeoutSeconds;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        if (seconds < 0) {
            throw failure(XAException.XAER_INVAL, "A transaction timeout cannot be negative.", null);
        }
        timeoutSeconds = seconds;
        return true;
    }

    private void leave(Branch branch) {
        Association now = association;
        if (now != null && branch.equals(now.branch)) {
            if (Thread.currentThread() != now.starter && Thread.currentThread() != worker) {
                lost = now;
            }
            association = null;
        }
    }

    /** A transaction that commits was ended at the application's wish, on whichever thread. */
    private void completed(Branch branch) {
        Association ended = lost;
        if (ended != null && branch.equals(ended.branch)) {
            lost = null;
        }
    }

    private <R> R call(Request<R> request) throws XAException {
        return call(() -> request);
    }

    private <R> R call(Supplier<Request<R>> request) throws XAException {
        try {
            return port.call(request.get());
        } catch (BrokerException e) {
            int code = switch (e.number()) {
                case Errors.XA_UNKNOWN_BRANCH -> XAException.XAER_NOTA;
                case Errors.XA_DUPLICATE_BRANCH -> XAException.XAER_DUPID;
                case Errors.XA_PROTOCOL -> XAException.XAER_PROTO;
                case Errors.HEURISTIC_COMMIT -> XAException.XA_HEURCOM;
                case Errors.HEURISTIC_ROLLBACK -> XAException.XA_HEURRB;
                case Errors.ROLLED_BACK -> XAException.XA_RBROLLBACK;
                default -> XAException.XAER_RMFAIL;
            };
            throw failure(code, e.getMessage(), e);
        }
    }

    public static Xid xidOf(Branch branch) {
        return new BranchXid(branch);
    }

    public static Branch branchOf(@Nullable Xid xid) throws XAException {
        if (xid == null) {
            throw failure(XAException.XAER_INVAL, "The Xid is null.", null);
        }
        return new Branch(
                xid.getFormatId(),
                HEX.formatHex(xid.getGlobalTransactionId()),
                HEX.formatHex(xid.getBranchQualifier()));
    }

    public static XAException failure(int code, String message, @Nullable Throwable cause) {
        XAException failure = new XAException(message);
        failure.errorCode = code;
        failure.initCause(cause);
        return failure;
    }
}
