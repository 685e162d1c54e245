package io.parley.itests.benchmark;

import io.parley.itests.benchmark.Workload.Style;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A client's connection and session, and its way of ending transactions. */
final class Unit implements AutoCloseable {
    private static final AtomicLong LAST_XID = new AtomicLong();

    final Session session;

    private final Connection connection;
    private Xid open;

    private record Id(long number) implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {1};
        }
    }

    Unit(ConnectionFactory factory, Style style) throws JMSException {
        if (style == Style.XA) {
            XAConnection xa = ((XAConnectionFactory) factory).createXAConnection();
            connection = xa;
            session = xa.createXASession();
        } else {
            connection = factory.createConnection();
            session = connection.createSession(style.listens() ? Session.AUTO_ACKNOWLEDGE : Session.SESSION_TRANSACTED);
        }
        connection.start();
    }

    void begin(Style style) throws XAException {
        if (style == Style.XA && open == null) {
            open = new Id(LAST_XID.incrementAndGet());
            ((XASession) session).getXAResource().start(open, XAResource.TMNOFLAGS);
        }
    }

    /** In two phases, if it is XA. */
    void commit() throws JMSException, XAException {
        if (open != null) {
            XAResource resource = ((XASession) session).getXAResource();
            resource.end(open, XAResource.TMSUCCESS);
            if (resource.prepare(open) == XAResource.XA_OK) {
                resource.commit(open, false);
            }
            open = null;
        } else if (session.getTransacted()) {
            session.commit();
        }
    }

    @Override
    public void close() throws JMSException {
        connection.close();
    }
}
