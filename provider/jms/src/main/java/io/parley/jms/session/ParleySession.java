package io.parley.jms.session;

import static java.util.Objects.requireNonNullElse;

import io.parley.api.Dialogs;
import io.parley.jms.Domain;
import io.parley.jms.Failures;
import io.parley.jms.ParleyQueue;
import io.parley.jms.ParleyTopic;
import io.parley.jms.client.Client;
import io.parley.jms.client.Temporaries;
import io.parley.jms.message.MessageOwner;
import io.parley.jms.message.Messages;
import io.parley.jms.message.ParleyBytesMessage;
import io.parley.jms.message.ParleyMapMessage;
import io.parley.jms.message.ParleyMessage;
import io.parley.jms.message.ParleyObjectMessage;
import io.parley.jms.message.ParleyStreamMessage;
import io.parley.jms.message.ParleyTextMessage;
import io.parley.jms.transaction.Enlistment;
import io.parley.jms.transaction.SessionWork;
import io.parley.protocol.Port;
import io.parley.protocol.Request;
import io.parley.protocol.Request.Blame;
import io.parley.protocol.Source;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TransactionInProgressException;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A session of the classic API. The simplified API and {@code io.parley.api} work through one too. */
public class ParleySession implements SessionOverloads, MessageOwner {
    final ParleyConnection connection;
    final Client client;
    public final SessionWork work;
    final Sender sender;
    final Receiver receiver;
    final LoadedMessages loaded = new LoadedMessages(this);

    private final int mode;
    private final Domain domain;
    private final List<ParleyConsumer> consumers = new CopyOnWriteArrayList<>();
    private volatile @Nullable Dispatcher dispatcher;
    private volatile @Nullable MessageListener listener;
    private final Set<Source> ownSubscriptions = ConcurrentHashMap.newKeySet();
    private volatile boolean prefetches = true;
    private volatile boolean closing;
    private volatile boolean closed;

    ParleySession(ParleyConnection connection, int mode, Domain domain, LongSupplier enlisted) {
        this.connection = connection;
        this.client = connection.client;
        this.mode = mode;
        this.domain = domain;
        this.work = new SessionWork(client.port(), mode, enlisted);
        this.sender = new Sender(connection, work);
        this.receiver = new Receiver(client, work, this);
    }

    public Port port() {
        return client.port();
    }

    /** Whose transactions its work joins, if anybody's. */
    public @Nullable Enlistment enlistment() {
        return connection.enlistment();
    }

    boolean isClosed() {
        return closed;
    }

    /** Whether it begins no more deliveries. */
    boolean isClosing() {
        return closing;
    }

    boolean isStarted() {
        return connection.isStarted();
    }

    boolean prefetches() {
        return prefetches;
    }

    /** Whether the source is a subscription that ends with its one consumer. */
    boolean ownsSubscription(Source source) {
        return ownSubscriptions.contains(source);
    }

    void neverPrefetch() {
        prefetches = false;
    }

    boolean consumes(String destination) {
        return consumers.stream()
                .anyMatch(consumer -> consumer.destination().toString().equals(destination));
    }

    /** Refuses a call from a listener's thread, where it would wait for itself. */
    void checkNotInListener(String method, String what) {
        Dispatcher current = dispatcher;
        if ((current != null && current.isCurrentThread()) || (method.equals("close") && sender.async.isInListener())) {
            throw Failures.illegalState("A listener cannot " + method + " its own " + what + ".");
        }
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
        receiver.disturb();
    }

    void closed(ParleyConsumer consumer) {
        consumers.remove(consumer);
        listenersChanged(false);
        receiver.quiesce();
        ownSubscriptions.remove(consumer.source());
        work.prefetched.forget(consumer.source());
        connection.release(consumer.claim());
    }

    @Override
    public Dialogs dialogs() {
        return new SessionDialogs(this);
    }

    @Override
    public Temporaries temporaries() {
        return connection.temporaries;
    }

    @Override
    public void acknowledge() {
        checkOpen();
        if (mode == CLIENT_ACKNOWLEDGE) {
            receiver.between(() -> {
                work.commit();
                return true;
            });
            receiver.backOff(false);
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
    public TextMessage createTextMessage(@Nullable String text) throws JMSException {
        return opened(new ParleyTextMessage(this, text));
    }

    @Override
    public MapMessage createMapMessage() throws JMSException {
        return opened(new ParleyMapMessage(this));
    }

    @Override
    public StreamMessage createStreamMessage() throws JMSException {
        return opened(new ParleyStreamMessage(this));
    }

    @Override
    public ObjectMessage createObjectMessage(@Nullable Serializable object) throws JMSException {
        ObjectMessage message = opened(new ParleyObjectMessage(this, client.classes(), null));
        message.setObject(object);
        return message;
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
        end(true, "commit", work::commit);
    }

    @Override
    public void rollback() throws JMSException {
        end(true, "rollback", () -> work.rollback(Blame.FAILED, null));
    }

    @Override
    public void recover() throws JMSException {
        end(false, "recover", () -> {
            receiver.backOff(work.hasWork());
            work.rollback(Blame.RECOVERED, null);
        });
    }

    @Override
    public void close() throws JMSException {
        Failures.classicRun(() -> {
            checkNotInListener("close", "session");
            closing = true;
            // A listener that is running keeps the use of its session until it returns.
            receiver.quiesce();
            sender.async.awaitCompleted("close");
            closed = true;
            connection.closed(this);
            loaded.giveBack();
            work.close();
            consumers.forEach(consumer -> connection.release(consumer.claim()));
            consumers.clear();
        });
    }

    @Override
    public Queue createQueue(String name) throws JMSException {
        return in(Domain.QUEUES, () -> ParleyQueue.named(name));
    }

    @Override
    public Topic createTopic(String name) throws JMSException {
        return in(Domain.TOPICS, () -> ParleyTopic.named(name));
    }

    @Override
    public TemporaryQueue createTemporaryQueue() throws JMSException {
        return in(Domain.QUEUES, () -> (TemporaryQueue) connection.temporaries.create(false));
    }

    @Override
    public TemporaryTopic createTemporaryTopic() throws JMSException {
        return in(Domain.TOPICS, () -> (TemporaryTopic) connection.temporaries.create(true));
    }

    @Override
    public ParleyProducer createProducer(@Nullable Destination destination) throws JMSException {
        if (destination != null && !Messages.isTopic(destination)) {
            Failures.classicRun(() -> ParleyQueue.of(destination));
        }
        return opened(new ParleyProducer(this, destination));
    }

    @Override
    public ParleyConsumer createConsumer(Destination destination, @Nullable String selector, boolean noLocal)
            throws JMSException {
        if (Messages.isTopic(destination)) {
            return subscribe((Topic) destination, selector, Subscription.unnamed(noLocal));
        }
        return in(domain, () -> {
            Source source = sourceOf(destination, selector);
            // A dialog may be named before the transaction that opens it has committed.
            if (source.handle() == null) {
                resolve(source);
            }
            return add(new ParleyConsumer(this, destination, source, source.selector(), false, null));
        });
    }

    @Override
    public ParleyConsumer subscribe(@Nullable Topic topic, @Nullable String selector, Subscription terms)
            throws JMSException {
        return in(terms.name() == null ? domain : Domain.TOPICS, () -> {
            ParleyTopic known = ParleyTopic.of(topic);
            connection.temporaries.checkConsumable(known.getTopicName());
            Request.Subscribe request = terms.request(connection, known.getTopicName(), blankToNull(selector));
            Source source = new Source(client.port().call(request), null, null, null, false, false);
            if (terms.name() == null) {
                ownSubscriptions.add(source);
            }
            return add(new ParleyConsumer(this, known, source, request.selector(), terms.noLocal(), request.claim()));
        });
    }

    @Override
    public void unsubscribe(@Nullable String name) throws JMSException {
        in(
                Domain.TOPICS,
                () -> client.port()
                        .call(new Request.Unsubscribe(
                                client.database(), connection.getClientID(), requireNonNullElse(name, ""))));
    }

    @Override
    public QueueBrowser createBrowser(Queue queue, @Nullable String selector) throws JMSException {
        return in(Domain.QUEUES, () -> {
            Source source = sourceOf(queue, selector);
            String name = resolve(source.selecting(null));
            client.port().call(new Request.Browse(client.database(), name, 0, 0, true, source.selector()));
            return new ParleyBrowser(this, queue, source, name);
        });
    }

    @Override
    public @Nullable MessageListener getMessageListener() throws JMSException {
        Failures.classicRun(() -> {
            checkOpen();
            connection.refuseInContainer("getMessageListener");
        });
        return listener;
    }

    @Override
    public void setMessageListener(@Nullable MessageListener next) throws JMSException {
        Failures.classicRun(() -> {
            checkOpen();
            connection.refuseInContainer("setMessageListener");
        });
        listener = next;
    }

    @Override
    public void run() {
        Failures.simplifiedRun(() -> connection.refuseInContainer("run"));
        MessageListener current = listener;
        if (current == null) {
            loaded.giveBack();
        } else {
            Failures.simplifiedRun(() -> loaded.deliver(current));
        }
    }

    private Source sourceOf(Destination destination, @Nullable String selector) throws JMSException {
        ParleyQueue queue = ParleyQueue.of(destination);
        connection.temporaries.checkConsumable(queue.getQueueName());
        return queue.source(client.autoCreate()).selecting(blankToNull(selector));
    }

    private String resolve(Source source) {
        return work.ask(transaction -> new Request.Resolve(transaction, client.database(), source));
    }

    private ParleyConsumer add(ParleyConsumer consumer) {
        consumers.add(consumer);
        return consumer;
    }

    private static @Nullable String blankToNull(@Nullable String selector) {
        return selector == null || selector.isBlank() ? null : selector;
    }

    private <T> T in(Domain wanted, Failures.Call<T> call) throws JMSException {
        domain.require(wanted);
        return Failures.classic(() -> {
            checkOpen();
            return call.run();
        });
    }

    private <T> T opened(T result) throws JMSException {
        return in(domain, () -> result);
    }

    void end(boolean transacted, String method, Failures.Action action) throws JMSException {
        Failures.classicRun(() -> {
            if (connection.enlistment() != null && !connection.isManaged() && work.isEnlisted()) {
                throw new TransactionInProgressException(
                        "The session has joined the thread's transaction, so only the transaction manager can " + method
                                + " it.");
            }
            if (getTransacted() != transacted || work.isEnlisted()) {
                throw Failures.illegalState(
                        work.isEnlisted()
                                ? "The session is in a JTA transaction, so only the transaction manager can " + method
                                        + " it."
                                : method + "() needs a session that is " + (transacted ? "" : "not ") + "transacted.");
            }
            if (transacted) {
                sender.async.awaitCompleted(method);
            }
            receiver.<JMSException>between(() -> {
                action.run();
                return true;
            });
        });
    }
}
