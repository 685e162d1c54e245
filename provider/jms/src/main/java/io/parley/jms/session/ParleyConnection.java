package io.parley.jms.session;

import static java.util.Objects.requireNonNullElse;

import io.parley.jms.Domain;
import io.parley.jms.Failures;
import io.parley.jms.MetaData;
import io.parley.jms.client.Client;
import io.parley.jms.client.Temporaries;
import io.parley.jms.transaction.CurrentDelivery;
import io.parley.jms.transaction.Enlistment;
import io.parley.jms.transaction.ParleyXaResource;
import io.parley.protocol.Request;
import io.parley.protocol.error.BrokerException;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicSession;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XASession;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicSession;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection of the classic API, free-standing or in the care of an application server or a framework. Thread-safe. */
public final class ParleyConnection implements XAQueueConnection, XATopicConnection {
    private static final Logger LOG = LoggerFactory.getLogger(ParleyConnection.class);

    public final Client client;
    final Temporaries temporaries;

    private final UUID id = UUID.randomUUID();
    private volatile Domain domain;
    private final @Nullable Enlistment enlistment;
    private final List<ParleySession> sessions = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Object reporting = new Object();
    private volatile boolean started;
    private volatile boolean used;
    private volatile boolean claimed;
    private volatile @Nullable String clientId;
    private volatile @Nullable ExceptionListener exceptionListener;

    /** Takes over the client, and closes it in the end. */
    public ParleyConnection(Client client, @Nullable Enlistment enlistment) {
        this(client, enlistment, Domain.ANY);
    }

    public ParleyConnection(Client client, @Nullable Enlistment enlistment, Domain domain) {
        this.client = client;
        this.enlistment = enlistment;
        this.domain = domain;
        // A pool's connections share their factory's client id, so none claims it.
        this.clientId = enlistment == null ? null : client.clientId();
        this.temporaries =
                new Temporaries(client, name -> sessions.stream().anyMatch(session -> session.consumes(name)));
    }

    /** A context of the simplified API, which takes over this connection. */
    public JMSContext asContext(int sessionMode) {
        return new ParleyContext(this, sessionMode, new AtomicInteger(1));
    }

    /** Limits the connection to queues or to topics. A pool makes connections without knowing which was asked for. */
    public void restrictTo(Domain only) {
        domain = only;
    }

    public @Nullable Enlistment enlistment() {
        return enlistment;
    }

    boolean isManaged() {
        return enlistment != null && enlistment.isManaged();
    }

    boolean isStarted() {
        return started;
    }

    /** The id that marks this connection's messages, so that a noLocal subscription can leave them out. */
    String origin() {
        return requireNonNullElse(clientId, id.toString());
    }

    void closed(ParleySession session) {
        sessions.remove(session);
    }

    void release(@Nullable UUID claim) {
        try {
            if (claim != null) {
                client.port().call(new Request.Release(claim));
            }
        } catch (BrokerException e) {
            LOG.debug("A broker that has stopped has released the claim already.", e);
        }
    }

    void report(JMSException failure) {
        ExceptionListener listener = exceptionListener;
        synchronized (reporting) {
            try {
                if (listener != null && !closed.get()) {
                    listener.onException(failure);
                }
            } catch (RuntimeException e) {
                LOG.warn("An exception listener threw an exception.", e);
            }
        }
    }

    void refuseInContainer(String method) {
        if (isManaged()) {
            throw Failures.illegalState(method + " is not allowed in an application server.");
        }
    }

    @Override
    public ParleySession createSession() throws JMSException {
        return createSession(Session.AUTO_ACKNOWLEDGE);
    }

    @Override
    public ParleySession createSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return createSession(modeOf(transacted, acknowledgeMode));
    }

    @Override
    public ParleySession createSession(int mode) throws JMSException {
        return session(mode, domain);
    }

    @Override
    public QueueSession createQueueSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return session(modeOf(transacted, acknowledgeMode), Domain.QUEUES);
    }

    @Override
    public TopicSession createTopicSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return session(modeOf(transacted, acknowledgeMode), Domain.TOPICS);
    }

    @Override
    public XASession createXASession() throws JMSException {
        return xaSession(domain);
    }

    @Override
    public XAQueueSession createXAQueueSession() throws JMSException {
        return xaSession(Domain.QUEUES);
    }

    @Override
    public XATopicSession createXATopicSession() throws JMSException {
        return xaSession(Domain.TOPICS);
    }

    @Override
    public @Nullable String getClientID() throws JMSException {
        checkOpen();
        return clientId;
    }

    @Override
    public synchronized void setClientID(@Nullable String wanted) throws JMSException {
        checkOpen();
        if (used || clientId != null || isManaged()) {
            throw Failures.checked(Failures.illegalState(
                    "The client id can be set once, on a new connection outside an application server."));
        }
        if (wanted == null || wanted.isEmpty()) {
            throw new InvalidClientIDException("The client id is empty.");
        }
        Failures.classicRun(() -> client.port().call(new Request.ClaimClientId(id, client.database(), wanted)));
        clientId = wanted;
        claimed = true;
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
        used = true;
        exceptionListener = listener;
        client.port().onFailure(failure -> report(Failures.checked(failure)));
    }

    @Override
    public void start() throws JMSException {
        checkOpen();
        used = true;
        if (!started) {
            started = true;
            sessions.forEach(session -> session.receiver.disturb());
        }
    }

    @Override
    public void stop() throws JMSException {
        checkOpen();
        Failures.classicRun(() -> refuseInContainer("stop"));
        checkNotInListener("stop");
        used = true;
        started = false;
        sessions.forEach(session -> session.receiver.quiesce());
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
        // Listeners that are running keep the use of the whole connection until they return.
        started = false;
        sessions.forEach(session -> session.receiver.quiesce());
        if (closed.getAndSet(true)) {
            return false;
        }
        try {
            for (ParleySession session : sessions) {
                session.close();
            }
        } finally {
            temporaries.claims().forEach(this::release);
            release(claimed ? id : null);
            client.close();
        }
        return true;
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(
            Destination destination, String selector, ServerSessionPool pool, int max) throws JMSException {
        return consumer(pool, session -> session.createConsumer(destination, selector, false));
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(Queue queue, String selector, ServerSessionPool pool, int max)
            throws JMSException {
        return createConnectionConsumer((Destination) queue, selector, pool, max);
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(Topic topic, String selector, ServerSessionPool pool, int max)
            throws JMSException {
        return createConnectionConsumer((Destination) topic, selector, pool, max);
    }

    @Override
    public ConnectionConsumer createSharedConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int max) throws JMSException {
        return consumer(pool, session -> session.createSharedConsumer(topic, name, selector));
    }

    @Override
    public ConnectionConsumer createDurableConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int max) throws JMSException {
        return consumer(pool, session -> session.createDurableConsumer(topic, name, selector, false));
    }

    @Override
    public ConnectionConsumer createSharedDurableConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int max) throws JMSException {
        return consumer(pool, session -> session.createSharedDurableConsumer(topic, name, selector));
    }

    public static void checkMode(int mode) throws JMSException {
        if (mode < Session.SESSION_TRANSACTED || mode > Session.DUPS_OK_ACKNOWLEDGE) {
            throw new JMSException("The session mode must be one of the four constants in Session, not " + mode + ".");
        }
    }

    private interface Opening {
        ParleyConsumer in(ParleySession session) throws JMSException;
    }

    private ConnectionConsumer consumer(ServerSessionPool pool, Opening opening) throws JMSException {
        Failures.classicRun(() -> refuseInContainer("A connection consumer"));
        ParleySession session = session(Session.CLIENT_ACKNOWLEDGE, domain);
        session.neverPrefetch();
        try {
            return new ParleyConnectionConsumer(session, opening.in(session), pool);
        } catch (JMSException | RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private static int modeOf(boolean transacted, int acknowledgeMode) {
        return transacted
                ? Session.SESSION_TRANSACTED
                : acknowledgeMode == Session.SESSION_TRANSACTED ? Session.AUTO_ACKNOWLEDGE : acknowledgeMode;
    }

    private ParleySession session(int mode, Domain of) throws JMSException {
        checkMode(mode);
        if (enlistment == null) {
            return add(new ParleySession(this, mode, of, () -> Request.NO_TRANSACTION));
        }
        if (!enlistment.isManaged()) {
            return add(new ParleySession(this, mode, of, enlistment::transaction));
        }
        if (!sessions.isEmpty()) {
            throw Failures.checked(Failures.illegalState(
                    "In an application server a connection has one session. Open another connection."));
        }
        // Jakarta EE has the mode ignored: work joins the JTA transaction, or else is acknowledged at once.
        return add(new ParleySession(
                this,
                mode == Session.DUPS_OK_ACKNOWLEDGE ? mode : Session.AUTO_ACKNOWLEDGE,
                of,
                enlistment::transaction));
    }

    private ParleyXaSession xaSession(Domain of) throws JMSException {
        Failures.classicRun(() -> refuseInContainer("An XA session of the application's own"));
        return add(new ParleyXaSession(this, of, new ParleyXaResource(client.port(), CurrentDelivery::current)));
    }

    private <S extends ParleySession> S add(S session) throws JMSException {
        checkOpen();
        used = true;
        sessions.add(session);
        return session;
    }

    private void checkNotInListener(String method) throws JMSException {
        Failures.classicRun(() -> sessions.forEach(session -> session.checkNotInListener(method, "connection")));
    }

    private void checkOpen() throws JMSException {
        if (closed.get()) {
            throw Failures.checked(Failures.illegalState("The connection is closed."));
        }
    }
}
