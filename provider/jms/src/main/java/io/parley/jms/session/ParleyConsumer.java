package io.parley.jms.session;

import static java.util.Objects.requireNonNull;

import io.parley.jms.Failures;
import io.parley.jms.message.ParleyMessage;
import io.parley.protocol.Request;
import io.parley.protocol.Source;
import io.parley.protocol.error.BrokerException;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.QueueReceiver;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A consumer of the classic API. */
final class ParleyConsumer implements QueueReceiver, TopicSubscriber {
    private static final Reader NO_READER = message -> {};

    private final ParleySession session;
    private final Destination destination;
    private final Source source;
    private final @Nullable String selector;
    private final boolean noLocal;
    private final @Nullable UUID claim;
    private volatile @Nullable MessageListener listener;
    private volatile @Nullable MessageListener lastListener;
    private volatile boolean closed;
    private Reader reader = NO_READER;

    /** @param claim the id under which it has joined its subscription */
    ParleyConsumer(
            ParleySession session,
            Destination destination,
            Source source,
            @Nullable String selector,
            boolean noLocal,
            @Nullable UUID claim) {
        this.destination = destination;
        this.selector = selector;
        this.noLocal = noLocal;
        this.claim = claim;
        this.session = session;
        this.source = source;
    }

    Destination destination() {
        return destination;
    }

    @Nullable
    UUID claim() {
        return claim;
    }

    @Nullable
    String selector() {
        return selector;
    }

    Source source() {
        return source;
    }

    @Nullable
    MessageListener listener() {
        return listener;
    }

    MessageListener lastListener() {
        return requireNonNull(lastListener);
    }

    @Override
    public @Nullable String getMessageSelector() throws JMSException {
        checkOpen();
        return selector;
    }

    @Override
    public Queue getQueue() throws JMSException {
        checkOpen();
        return (Queue) destination;
    }

    @Override
    public Topic getTopic() throws JMSException {
        checkOpen();
        return (Topic) destination;
    }

    @Override
    public boolean getNoLocal() throws JMSException {
        checkOpen();
        return noLocal;
    }

    @Override
    public @Nullable MessageListener getMessageListener() throws JMSException {
        checkOpen();
        Failures.classicRun(() -> session.connection.refuseInContainer("getMessageListener"));
        return listener;
    }

    @Override
    public void setMessageListener(@Nullable MessageListener next) throws JMSException {
        checkOpen();
        Failures.classicRun(() -> session.connection.refuseInContainer("setMessageListener"));
        if (next != null) {
            lastListener = next;
        }
        listener = next;
        session.listenersChanged(next != null);
    }

    @Override
    public @Nullable Message receive() throws JMSException {
        return receive(0);
    }

    /** JMS says 0 for no limit. With a negative timeout it does not wait. */
    @Override
    public @Nullable Message receive(long timeoutMillis) throws JMSException {
        Reader first = reader;
        reader = NO_READER;
        checkOpen();
        Receiver.Demand demand = new Receiver.Demand(
                List.of(source),
                1,
                timeoutMillis == 0 ? Request.FOREVER : Math.max(0, timeoutMillis),
                false,
                true,
                () -> !closed && !session.isClosing());
        try {
            return session.receiver.receive(demand, got -> {
                first.read(got.messages().get(0));
                return got.messages().get(0);
            });
        } catch (BrokerException e) {
            throw Failures.checked(e);
        }
    }

    @Override
    public @Nullable Message receiveNoWait() throws JMSException {
        return receive(-1);
    }

    /** Takes what is wanted from a message before it is acknowledged. */
    interface Reader {
        void read(ParleyMessage message) throws JMSException;
    }

    /** Whether there was a message. It goes through the public method, since tracing agents watch only that. */
    boolean receiveWith(long timeoutMillis, Reader first) throws JMSException {
        reader = first;
        return receive(timeoutMillis) != null;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            listener = null;
            session.closed(this);
        }
    }

    private void checkOpen() throws JMSException {
        if (closed || session.isClosed()) {
            throw Failures.checked(Failures.illegalState("The consumer is closed."));
        }
    }
}
