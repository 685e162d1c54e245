package io.parley.jms;

import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import org.jspecify.annotations.Nullable;

/** A producer of the classic API. */
final class ParleyProducer implements MessageProducer {
    private final ParleySession session;
    private final @Nullable Destination destination;
    private SendOptions options = SendOptions.DEFAULTS;
    private volatile boolean closed;

    ParleyProducer(ParleySession session, @Nullable Destination destination) {
        this.session = session;
        this.destination = destination;
    }

    @Override
    public void send(Message message) throws JMSException {
        send(message, options.deliveryMode(), options.priority(), 0);
    }

    @Override
    public void send(Message message, int deliveryMode, int priority, long timeToLive) throws JMSException {
        if (destination == null) {
            throw new UnsupportedOperationException("The producer has no destination. Name one in send().");
        }
        sendTo(destination, message, deliveryMode, priority, timeToLive);
    }

    @Override
    public void send(Destination to, Message message) throws JMSException {
        send(to, message, options.deliveryMode(), options.priority(), 0);
    }

    @Override
    public void send(Destination to, Message message, int deliveryMode, int priority, long timeToLive)
            throws JMSException {
        if (destination != null) {
            throw new UnsupportedOperationException(
                    "The producer sends only to " + destination + ". Create it without a destination.");
        }
        sendTo(to, message, deliveryMode, priority, timeToLive);
    }

    @Override
    public void send(Message message, CompletionListener listener) throws JMSException {
        throw Failures.unsupported("asynchronous sends");
    }

    @Override
    public void send(Message message, int deliveryMode, int priority, long timeToLive, CompletionListener listener)
            throws JMSException {
        throw Failures.unsupported("asynchronous sends");
    }

    @Override
    public void send(Destination to, Message message, CompletionListener listener) throws JMSException {
        throw Failures.unsupported("asynchronous sends");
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
        throw Failures.unsupported("asynchronous sends");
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
        checkOpen();
        return 0;
    }

    @Override
    public void setTimeToLive(long millis) throws JMSException {
        checkOpen();
        SendOptions.checkTimeToLive(millis);
    }

    @Override
    public long getDeliveryDelay() throws JMSException {
        checkOpen();
        return 0;
    }

    @Override
    public void setDeliveryDelay(long millis) throws JMSException {
        checkOpen();
        SendOptions.checkDeliveryDelay(millis);
    }

    @Override
    public @Nullable Destination getDestination() throws JMSException {
        checkOpen();
        return destination;
    }

    @Override
    public void close() {
        closed = true;
    }

    private void sendTo(Destination to, Message message, int deliveryMode, int priority, long timeToLive)
            throws JMSException {
        SendOptions these = options().withDeliveryMode(deliveryMode).withPriority(priority);
        SendOptions.checkTimeToLive(timeToLive);
        Failures.classicRun(() -> session.outbox.send(to, message, these));
    }

    private SendOptions options() throws JMSException {
        checkOpen();
        return options;
    }

    private void checkOpen() throws JMSException {
        if (closed || session.isClosed()) {
            throw Failures.checked(Failures.illegalState("The producer is closed."));
        }
    }
}
