package io.parley.jms.session;

import io.parley.jms.Failures;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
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
        return Failures.simplified(() -> Optional.ofNullable(consumer.receive(timeoutMillis)))
                .orElse(null);
    }

    @Override
    public @Nullable Message receiveNoWait() {
        return receive(-1);
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> as) {
        return receiveBody(as, 0);
    }

    @Override
    public <T> @Nullable T receiveBody(Class<T> as, long timeoutMillis) {
        AtomicReference<@Nullable T> body = new AtomicReference<>();
        return Failures.simplified(() -> consumer.receiveWith(timeoutMillis, message -> body.set(bodyOf(message, as))))
                ? body.get()
                : null;
    }

    @Override
    public <T> @Nullable T receiveBodyNoWait(Class<T> as) {
        return receiveBody(as, -1);
    }

    @Override
    public void close() {
        consumer.close();
    }

    private static <T> T bodyOf(Message message, Class<T> as) throws JMSException {
        T body = message.getBody(as);
        if (body == null) {
            throw new MessageFormatException("The message has no body. Use receive() to get it.");
        }
        return body;
    }
}
