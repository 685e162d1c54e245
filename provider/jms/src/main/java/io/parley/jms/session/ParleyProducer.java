package io.parley.jms.session;

import io.parley.jms.Failures;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueSender;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import org.jspecify.annotations.Nullable;

/** A producer of the classic API. The other APIs send through one too, since tracing agents watch only its methods. */
final class ParleyProducer implements QueueSender, TopicPublisher {
    private final ParleySession session;
    private final @Nullable Destination destination;
    private final Way way;
    private SendOptions options;
    private volatile boolean closed;

    /** What takes its messages. */
    interface Way {
        void send(@Nullable Destination to, Message message, SendOptions options, @Nullable CompletionListener listener)
                throws JMSException;
    }

    ParleyProducer(ParleySession session, @Nullable Destination destination) {
        this(session, destination, SendOptions.DEFAULTS, session.sender::send);
    }

    ParleyProducer(ParleySession session, @Nullable Destination destination, SendOptions options, Way way) {
        this.session = session;
        this.destination = destination;
        this.options = options;
        this.way = way;
    }

    @Override
    public void send(Message message) throws JMSException {
        sendTo(own(), message, options(), null);
    }

    @Override
    public void send(Message message, CompletionListener listener) throws JMSException {
        sendTo(own(), message, options(), given(listener));
    }

    @Override
    public void send(Message message, int deliveryMode, int priority, long timeToLive) throws JMSException {
        sendTo(own(), message, options(deliveryMode, priority, timeToLive), null);
    }

    @Override
    public void send(Message message, int deliveryMode, int priority, long timeToLive, CompletionListener listener)
            throws JMSException {
        sendTo(own(), message, options(deliveryMode, priority, timeToLive), given(listener));
    }

    @Override
    public void send(Destination to, Message message) throws JMSException {
        sendTo(named(to), message, options(), null);
    }

    @Override
    public void send(Destination to, Message message, CompletionListener listener) throws JMSException {
        sendTo(named(to), message, options(), given(listener));
    }

    @Override
    public void send(Destination to, Message message, int deliveryMode, int priority, long timeToLive)
            throws JMSException {
        sendTo(named(to), message, options(deliveryMode, priority, timeToLive), null);
    }

    @Override
    public void send(
            Destination to,
            Message message,
            int deliveryMode,
            int priority,
            long timeToLive,
            CompletionListener listener)
            throws JMSException {
        sendTo(named(to), message, options(deliveryMode, priority, timeToLive), given(listener));
    }

    @Override
    public void send(Queue to, Message message) throws JMSException {
        send((Destination) to, message);
    }

    @Override
    public void send(Queue to, Message message, int deliveryMode, int priority, long timeToLive) throws JMSException {
        send((Destination) to, message, deliveryMode, priority, timeToLive);
    }

    @Override
    public void publish(Message message) throws JMSException {
        send(message);
    }

    @Override
    public void publish(Message message, int deliveryMode, int priority, long timeToLive) throws JMSException {
        send(message, deliveryMode, priority, timeToLive);
    }

    @Override
    public void publish(Topic to, Message message) throws JMSException {
        send(to, message);
    }

    @Override
    public void publish(Topic to, Message message, int deliveryMode, int priority, long timeToLive)
            throws JMSException {
        send(to, message, deliveryMode, priority, timeToLive);
    }

    @Override
    public boolean getDisableMessageID() throws JMSException {
        return options().withoutId();
    }

    @Override
    public void setDisableMessageID(boolean value) throws JMSException {
        options = options().withoutId(value);
    }

    @Override
    public boolean getDisableMessageTimestamp() throws JMSException {
        return options().withoutTimestamp();
    }

    @Override
    public void setDisableMessageTimestamp(boolean value) throws JMSException {
        options = options().withoutTimestamp(value);
    }

    @Override
    public int getDeliveryMode() throws JMSException {
        return options().deliveryMode();
    }

    @Override
    public void setDeliveryMode(int value) throws JMSException {
        options = options().withDeliveryMode(value);
    }

    @Override
    public int getPriority() throws JMSException {
        return options().priority();
    }

    @Override
    public void setPriority(int value) throws JMSException {
        options = options().withPriority(value);
    }

    @Override
    public long getTimeToLive() throws JMSException {
        return options().liveMillis();
    }

    @Override
    public void setTimeToLive(long value) throws JMSException {
        options = options().withTimeToLive(value);
    }

    @Override
    public long getDeliveryDelay() throws JMSException {
        return options().delayMillis();
    }

    @Override
    public void setDeliveryDelay(long value) throws JMSException {
        options = options().withDelay(value);
    }

    @Override
    public @Nullable Destination getDestination() throws JMSException {
        options();
        return destination;
    }

    @Override
    public @Nullable Queue getQueue() throws JMSException {
        return (Queue) getDestination();
    }

    @Override
    public @Nullable Topic getTopic() throws JMSException {
        return (Topic) getDestination();
    }

    @Override
    public void close() throws JMSException {
        Failures.classicRun(() -> session.sender.async.awaitCompleted("close"));
        closed = true;
    }

    private void sendTo(
            @Nullable Destination to, Message message, SendOptions these, @Nullable CompletionListener listener)
            throws JMSException {
        Failures.classicRun(() -> way.send(to, message, these, listener));
    }

    private Destination own() throws JMSException {
        options();
        if (destination == null) {
            throw new UnsupportedOperationException("The producer has no destination. Name one in send().");
        }
        return destination;
    }

    private Destination named(Destination to) throws JMSException {
        options();
        if (destination != null) {
            throw new UnsupportedOperationException(
                    "The producer sends only to " + destination + ". Create it without a destination.");
        }
        return to;
    }

    private static CompletionListener given(@Nullable CompletionListener listener) {
        if (listener == null) {
            throw new IllegalArgumentException("The completion listener is null. Call send() without one.");
        }
        return listener;
    }

    private SendOptions options(int deliveryMode, int priority, long timeToLive) throws JMSException {
        return options().withDeliveryMode(deliveryMode).withPriority(priority).withTimeToLive(timeToLive);
    }

    private SendOptions options() throws JMSException {
        if (closed || session.isClosed()) {
            throw Failures.checked(Failures.illegalState("The producer is closed."));
        }
        return options;
    }
}
