package io.parley.itests.server;

import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A resource that halts the JVM at one point of a commit. */
record Halting(XAResource resource, String point) implements XAResource {
    static final int STATUS = 77;

    @Override
    public int prepare(Xid xid) throws XAException {
        int vote = resource.prepare(xid);
        haltAt("after prepare");
        return vote;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        haltAt("before commit");
        resource.commit(xid, onePhase);
        haltAt("after commit");
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        resource.start(xid, flags);
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        resource.end(xid, flags);
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        resource.rollback(xid);
    }

    @Override
    public void forget(Xid xid) throws XAException {
        resource.forget(xid);
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        return resource.recover(flags);
    }

    @Override
    public boolean isSameRM(XAResource other) throws XAException {
        return resource.isSameRM(other);
    }

    @Override
    public int getTransactionTimeout() throws XAException {
        return resource.getTransactionTimeout();
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        return resource.setTransactionTimeout(seconds);
    }

    private void haltAt(String here) {
        if (here.equals(point)) {
            Runtime.getRuntime().halt(STATUS);
        }
    }
}
