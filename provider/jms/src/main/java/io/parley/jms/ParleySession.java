package io.parley.jms;

import io.parley.engine.port.Request;
import io.parley.engine.port.Request.Blame;
import io.parley.engine.port.Source;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A session of the classic API. The simplified API and {@code io.parley.api} work through one too. */
class ParleySession implements Session {
    final ParleyConnection connection;
    final Client client;
    final SessionWork work;
    final Outbox outbox;
    final Inbox inbox;

    private final int mode;
    private final List<ParleyConsumer> consumers = new CopyOnWriteArrayList<>();
    private volatile @Nullable Dispatcher dispatcher;
    private volatile boolean closed;

    ParleySession(ParleyConnection connection, int mode, LongSupplier enlisted) {
        this.connection = connection;
        this.client = connection.client;
        this.mode = mode;
        this.work = new SessionWork(client.port(), mode, enlisted);
        this.outbox = new Outbox(client, work, connection.isManaged());
        this.inbox = new Inbox(client, work, this);
    }

    boolean isClosed() {
        return closed;
    }

    boolean isStarted() {
        return connection.isStarted();
    }

    boolean isInListener() {
        Dispatcher current = dispatcher;
        return current != null && current.isCurrentThread();
    }

    void report(JMSException failure) {
        connection.report(failure);
    }

    void listenersChanged(boolean needed) {
        Dispatcher current = dispatcher;
        if (current == null && needed) {
            current = new Dispatcher(this, consumers);
            dispatcher = current;
        }
        if (current != null) {
            current.changed(needed);
        }
        inbox.disturb();
    }

    void closed(ParleyConsumer consumer) {
        consumers.remove(consumer);
        listenersChanged(false);
        inbox.quiesce();
    }

    void acknowledge() {
        checkOpen();
        if (mode == CLIENT_ACKNOWLEDGE) {
            work.commit();
        }
    }

    void checkOpen() {
        if (closed) {
            throw Failures.illegalState("The session is closed.");
        }
    }

    @Override
    public Message createMessage() throws JMSException {
        return opened(new ParleyMessage(this));
    }

    @Override
    public BytesMessage createBytesMessage() throws JMSException {
        return opened(new ParleyBytesMessage(this));
    }

    @Override
    public TextMessage createTextMessage() throws JMSException {
        return createTextMessage(null);
    }

    @Override
    public TextMessage createTextMessage(@Nullable String text) throws JMSException {
        return opened(new ParleyTextMessage(this, text));
    }

    @Override
    public boolean getTransacted() throws JMSException {
        return getAcknowledgeMode() == SESSION_TRANSACTED;
    }

    @Override
    public int getAcknowledgeMode() throws JMSException {
        return opened(mode);
    }

    @Override
    public void commit() throws JMSException {
        checkMode(true, "commit");
        Failures.classicRun(work::commit);
    }

    @Override
    public void rollback() throws JMSException {
        checkMode(true, "rollback");
        Failures.classicRun(() -> work.rollback(Blame.FAILED, null));
    }

    @Override
    public void recover() throws JMSException {
        checkMode(false, "recover");
        Failures.classicRun(() -> work.rollback(Blame.FAILED, null));
    }

    @Override
    public void close() throws JMSException {
        if (isInListener()) {
            throw Failures.checked(Failures.illegalState("A message listener cannot close its own session."));
        }
        if (!closed) {
            closed = true;
            inbox.quiesce();
            connection.closed(this);
            Failures.classicRun(work::close);
        }
    }

    @Override
    public Queue createQueue(String name) throws JMSException {
        return opened(Failures.classic(() -> ParleyQueue.named(name)));
    }

    @Override
    public MessageProducer createProducer(@Nullable Destination destination) throws JMSException {
        if (destination != null) {
            Failures.classicRun(() -> ParleyQueue.of(destination));
        }
        return opened(new ParleyProducer(this, destination));
    }

    @Override
    public ParleyConsumer createConsumer(Destination destination) throws JMSException {
        return createConsumer(destination, null, false);
    }

    @Override
    public ParleyConsumer createConsumer(Destination destination, @Nullable String selector) throws JMSException {
        return createConsumer(destination, selector, false);
    }

    @Override
    public ParleyConsumer createConsumer(Destination destination, @Nullable String selector, boolean noLocal)
            throws JMSException {
        if (selector != null && !selector.isBlank()) {
            throw Failures.unsupported("message selectors");
        }
        return Failures.classic(() -> {
            checkOpen();
            Source source = ParleyQueue.of(destination).source(client.autoCreate());
            // A dialog may be named before the transaction that opens it has committed.
            if (source.handle() == null) {
                work.call(transaction -> new Request.Resolve(transaction, client.database(), source));
            }
            ParleyConsumer consumer = new ParleyConsumer(this, source);
            consumers.add(consumer);
            return consumer;
        });
    }

    @Override
    public void run() {
        throw Failures.unsupportedUnchecked("session listeners");
    }

    @Override
    public MapMessage createMapMessage() throws JMSException {
        throw Failures.unsupported("map messages");
    }

    @Override
    public ObjectMessage createObjectMessage() throws JMSException {
        throw Failures.unsupported("object messages");
    }

    @Override
    public ObjectMessage createObjectMessage(Serializable object) throws JMSException {
        throw Failures.unsupported("object messages");
    }

    @Override
    public StreamMessage createStreamMessage() throws JMSException {
        throw Failures.unsupported("stream messages");
    }

    @Override
    public Topic createTopic(String name) throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public TemporaryQueue createTemporaryQueue() throws JMSException {
        throw Failures.unsupported("temporary queues. Replies come back on the dialog");
    }

    @Override
    public TemporaryTopic createTemporaryTopic() throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public void unsubscribe(String name) throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public QueueBrowser createBrowser(Queue queue) throws JMSException {
        throw Failures.unsupported("queue browsers. Use Dialogs.browse");
    }

    @Override
    public QueueBrowser createBrowser(Queue queue, String selector) throws JMSException {
        throw Failures.unsupported("queue browsers. Use Dialogs.browse");
    }

    @Override
    public MessageConsumer createDurableConsumer(Topic topic, String name) throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public MessageConsumer createDurableConsumer(Topic topic, String name, String selector, boolean noLocal)
            throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public MessageConsumer createSharedConsumer(Topic topic, String name) throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public MessageConsumer createSharedConsumer(Topic topic, String name, String selector) throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public MessageConsumer createSharedDurableConsumer(Topic topic, String name) throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public MessageConsumer createSharedDurableConsumer(Topic topic, String name, String selector) throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public TopicSubscriber createDurableSubscriber(Topic topic, String name) throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public TopicSubscriber createDurableSubscriber(Topic topic, String name, String selector, boolean noLocal)
            throws JMSException {
        throw Failures.unsupported("topics");
    }

    @Override
    public MessageListener getMessageListener() throws JMSException {
        throw Failures.unsupported("session listeners");
    }

    @Override
    public void setMessageListener(MessageListener listener) throws JMSException {
        throw Failures.unsupported("session listeners");
    }

    private <T> T opened(T result) throws JMSException {
        Failures.classicRun(this::checkOpen);
        return result;
    }

    private void checkMode(boolean transacted, String method) throws JMSException {
        if (getTransacted() != transacted || work.isEnlisted()) {
            throw Failures.checked(Failures.illegalState(
                    work.isEnlisted()
                            ? "The session is in a JTA transaction, so only the transaction manager can " + method
                                    + " it."
                            : method + "() needs a session that is " + (transacted ? "" : "not ") + "transacted."));
        }
    }
}
