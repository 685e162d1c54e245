package io.parley.jms;

import io.parley.engine.port.BrokerException;
import io.parley.engine.port.Errors;
import io.parley.engine.port.Request;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A connection of the classic API, free-standing or managed by an application server. Thread-safe. */
public final class ParleyConnection implements XAConnection {
    final Client client;

    private final @Nullable Enlistment enlistment;
    private final List<ParleySession> sessions = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean started;
    private volatile boolean used;
    private volatile @Nullable String clientId;
    private volatile @Nullable ExceptionListener exceptionListener;

    /** Takes over the client, and closes it in the end. */
    public ParleyConnection(Client client, @Nullable Enlistment enlistment) {
        this.client = client;
        this.enlistment = enlistment;
    }

    /** A context of the simplified API, which takes over this connection. */
    public JMSContext asContext(int sessionMode) {
        return new ParleyContext(this, sessionMode, new AtomicInteger(1));
    }

    public @Nullable Enlistment enlistment() {
        return enlistment;
    }

    boolean isManaged() {
        return enlistment != null;
    }

    boolean isStarted() {
        return started;
    }

    void closed(ParleySession session) {
        sessions.remove(session);
    }

    void report(JMSException failure) {
        ExceptionListener listener = exceptionListener;
        if (listener != null) {
            listener.onException(failure);
        }
    }

    void refuseInContainer(String method) {
        if (isManaged()) {
            throw Failures.illegalState(
                    method + " is not allowed in an application server. Use a message-driven bean.");
        }
    }

    @Override
    public ParleySession createSession() throws JMSException {
        return createSession(Session.AUTO_ACKNOWLEDGE);
    }

    @Override
    public ParleySession createSession(boolean transacted, int acknowledgeMode) throws JMSException {
        boolean unset = acknowledgeMode == Session.SESSION_TRANSACTED;
        return createSession(
                transacted ? Session.SESSION_TRANSACTED : unset ? Session.AUTO_ACKNOWLEDGE : acknowledgeMode);
    }

    @Override
    public ParleySession createSession(int mode) throws JMSException {
        checkMode(mode);
        if (enlistment == null) {
            return add(new ParleySession(this, mode, () -> Request.NO_TRANSACTION));
        }
        if (!sessions.isEmpty()) {
            throw Failures.checked(Failures.illegalState(
                    "In an application server a connection has one session. Open another connection."));
        }
        // Jakarta EE has the mode ignored: work joins the JTA transaction, or else is acknowledged at once.
        return add(new ParleySession(this, Session.AUTO_ACKNOWLEDGE, () -> enlistedIn(enlistment)));
    }

    @Override
    public XASession createXASession() throws JMSException {
        return add(new ParleyXaSession(this, new ParleyXaResource(client.port(), Lender::current)));
    }

    @Override
    public @Nullable String getClientID() throws JMSException {
        checkOpen();
        return clientId;
    }

    @Override
    public void setClientID(@Nullable String id) throws JMSException {
        checkOpen();
        if (used || clientId != null || isManaged()) {
            throw Failures.checked(Failures.illegalState(
                    "The client id can be set once, on a new connection outside an application server."));
        }
        if (id == null || id.isEmpty()) {
            throw new InvalidClientIDException("The client id is empty.");
        }
        clientId = id;
    }

    @Override
    public ConnectionMetaData getMetaData() throws JMSException {
        checkOpen();
        return new MetaData();
    }

    @Override
    public @Nullable ExceptionListener getExceptionListener() throws JMSException {
        checkOpen();
        return exceptionListener;
    }

    @Override
    public void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
        checkOpen();
        Failures.classicRun(() -> refuseInContainer("setExceptionListener"));
        exceptionListener = listener;
    }

    @Override
    public void start() throws JMSException {
        checkOpen();
        used = true;
        if (!started) {
            started = true;
            sessions.forEach(session -> session.inbox.disturb());
        }
    }

    @Override
    public void stop() throws JMSException {
        checkOpen();
        checkNotInListener("stop");
        started = false;
        sessions.forEach(session -> session.inbox.quiesce());
    }

    @Override
    public void close() throws JMSException {
        if (invalidate() && enlistment != null) {
            enlistment.closed();
        }
    }

    /** Closes without telling the container, which is the one that asks. False if it was closed already. */
    public boolean invalidate() throws JMSException {
        checkNotInListener("close");
        if (closed.getAndSet(true)) {
            return false;
        }
        try {
            for (ParleySession session : sessions) {
                session.close();
            }
        } finally {
            client.close();
        }
        return true;
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(
            Destination destination, String selector, ServerSessionPool pool, int max) throws JMSException {
        throw Failures.unsupported("connection consumers");
    }

    @Override
    public ConnectionConsumer createSharedConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int max) throws JMSException {
        throw Failures.unsupported("connection consumers");
    }

    @Override
    public ConnectionConsumer createDurableConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int max) throws JMSException {
        throw Failures.unsupported("connection consumers");
    }

    @Override
    public ConnectionConsumer createSharedDurableConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int max) throws JMSException {
        throw Failures.unsupported("connection consumers");
    }

    static void checkMode(int mode) throws JMSException {
        if (mode < Session.SESSION_TRANSACTED || mode > Session.DUPS_OK_ACKNOWLEDGE) {
            throw new JMSException("The session mode must be one of the four constants in Session, not " + mode + ".");
        }
    }

    private static long enlistedIn(Enlistment enlistment) {
        long transaction = enlistment.resource().transaction();
        if (transaction == Request.NO_TRANSACTION && enlistment.isTransactionOver()) {
            throw new BrokerException(
                    Errors.ROLLED_BACK, "The JTA transaction has timed out or been rolled back. Run it again.");
        }
        return transaction;
    }

    private <S extends ParleySession> S add(S session) throws JMSException {
        checkOpen();
        used = true;
        sessions.add(session);
        return session;
    }

    private void checkNotInListener(String method) throws JMSException {
        if (sessions.stream().anyMatch(ParleySession::isInListener)) {
            throw Failures.checked(
                    Failures.illegalState("A message listener cannot " + method + " its own connection."));
        }
    }

    private void checkOpen() throws JMSException {
        if (closed.get()) {
            throw Failures.checked(Failures.illegalState("The connection is closed."));
        }
    }
}
