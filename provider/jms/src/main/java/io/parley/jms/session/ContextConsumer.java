package io.parley.jms.session;

import io.parley.jms.Failures;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A consumer of the simplified API. */
final class ContextConsumer implements JMSConsumer {
    private final ParleyConsumer consumer;

    ContextConsumer(ParleyConsumer consumer) {
        this.consumer = consumer;
    }

    @Override
    public @Nullable String getMessageSelector() {
        return consumer.selector();
    }

    @Override
    public @Nullable MessageListener getMessageListener() {
        return Failures.simplified(() -> Optional.ofNullable(consumer.getMessageListener()))
                .orElse(null);
    }

    @Override
    public void setMessageListener(@Nullable MessageListener listener) {
        Failures.simplifiedRun(() -> consumer.setMessageListener(listener));
    }

    @Override
    public @Nullable Message receive() {
        return receive(0);
    }

    @Override
    public @Nullable Message receive(long timeoutMillis) {
        return take(ParleyConsumer.waitMillis(timeoutMillis), message -> message);
    }

    @Override
    public @Nullable Message receiveNoWait() {
        return take(0, message -> message);
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> as) {
        return receiveBody(as, 0);
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> as, long timeoutMillis) {
        return take(ParleyConsumer.waitMillis(timeoutMillis), message -> bodyOf(message, as));
    }

    @Override
    public <T> @Nullable T receiveBodyNoWait(Class<T> as) {
        return take(0, message -> bodyOf(message, as));
    }

    @Override
    public void close() {
        consumer.close();
    }

    private <T> @Nullable T take(long waitMillis, ParleyConsumer.Reader<T> reader) {
        try {
            return consumer.receive(waitMillis, reader);
        } catch (JMSException e) {
            throw Failures.unchecked(e);
        }
    }

    private static <T> T bodyOf(Message message, Class<T> as) throws JMSException {
        T body = message.getBody(as);
        if (body == null) {
            throw new MessageFormatException("The message has no body. Use receive() to get it.");
        }
        return body;
    }
}
