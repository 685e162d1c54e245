package io.parley.jms.session;

import static io.parley.jms.Failures.simplified;
import static io.parley.jms.Failures.simplifiedRun;
import static java.util.Objects.requireNonNullElse;

import io.parley.jms.Failures;
import io.parley.jms.message.ParleyBytesMessage;
import io.parley.jms.message.ParleyMapMessage;
import io.parley.jms.message.ParleyMessage;
import io.parley.jms.message.ParleyTextMessage;
import io.parley.jms.message.Spool;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A producer of the simplified API. */
final class ContextProducer implements JMSProducer {
    private final ParleySession session;

    /** Holds the headers and properties that every message gets. */
    private final ParleyMessage template = new ParleyMessage(null);

    private SendOptions options = SendOptions.DEFAULTS;
    private @Nullable CompletionListener listener;

    ContextProducer(ParleySession session) {
        this.session = session;
    }

    @Override
    public JMSProducer send(Destination destination, @Nullable Message message) {
        return after(() -> {
            session.checkOpen();
            if (message == null) {
                throw new MessageFormatException("The message is null.");
            }
            applyTemplate(message);
            ParleyProducer producer = new ParleyProducer(session, null, options, session.sender::send);
            if (listener == null) {
                producer.send(destination, message);
            } else {
                producer.send(destination, message, listener);
            }
        });
    }

    @Override
    public JMSProducer send(Destination destination, @Nullable String body) {
        return send(destination, new ParleyTextMessage(session, body));
    }

    @Override
    public JMSProducer send(Destination destination, byte @Nullable [] body) {
        return send(
                destination,
                new ParleyBytesMessage(
                        session, new Spool(body == null ? new byte[0] : listener == null ? body : body.clone())));
    }

    @Override
    public JMSProducer send(Destination destination, @Nullable Map<String, Object> body) {
        MapMessage message = new ParleyMapMessage(session);
        for (Map.Entry<String, Object> entry :
                requireNonNullElse(body, Map.<String, Object>of()).entrySet()) {
            simplifiedRun(() -> message.setObject(entry.getKey(), entry.getValue()));
        }
        return send(destination, message);
    }

    @Override
    public JMSProducer send(Destination destination, @Nullable Serializable body) {
        return send(destination, simplified(() -> session.createObjectMessage(body)));
    }

    @Override
    public JMSProducer setAsync(@Nullable CompletionListener next) {
        listener = next;
        return this;
    }

    @Override
    public Set<String> getPropertyNames() {
        return Collections.unmodifiableSet(template.properties.keySet());
    }

    @Override
    public @Nullable CompletionListener getAsync() {
        return listener;
    }

    @Override
    public boolean getDisableMessageID() {
        return options.withoutId();
    }

    @Override
    public JMSProducer setDisableMessageID(boolean value) {
        return after(() -> options = options.withoutId(value));
    }

    @Override
    public boolean getDisableMessageTimestamp() {
        return options.withoutTimestamp();
    }

    @Override
    public JMSProducer setDisableMessageTimestamp(boolean value) {
        return after(() -> options = options.withoutTimestamp(value));
    }

    @Override
    public int getDeliveryMode() {
        return options.deliveryMode();
    }

    @Override
    public JMSProducer setDeliveryMode(int value) {
        return after(() -> options = options.withDeliveryMode(value));
    }

    @Override
    public int getPriority() {
        return options.priority();
    }

    @Override
    public JMSProducer setPriority(int value) {
        return after(() -> options = options.withPriority(value));
    }

    @Override
    public long getTimeToLive() {
        return options.liveMillis();
    }

    @Override
    public JMSProducer setTimeToLive(long millis) {
        return after(() -> options = options.withTimeToLive(millis));
    }

    @Override
    public long getDeliveryDelay() {
        return options.delayMillis();
    }

    @Override
    public JMSProducer setDeliveryDelay(long millis) {
        return after(() -> options = options.withDelay(millis));
    }

    @Override
    public byte @Nullable [] getJMSCorrelationIDAsBytes() {
        return template.getJMSCorrelationIDAsBytes();
    }

    @Override
    public JMSProducer setJMSCorrelationIDAsBytes(byte @Nullable [] value) {
        return after(() -> template.setJMSCorrelationIDAsBytes(value));
    }

    @Override
    public @Nullable String getJMSCorrelationID() {
        return template.getJMSCorrelationID();
    }

    @Override
    public JMSProducer setJMSCorrelationID(@Nullable String value) {
        return after(() -> template.setJMSCorrelationID(value));
    }

    @Override
    public @Nullable String getJMSType() {
        return template.getJMSType();
    }

    @Override
    public JMSProducer setJMSType(@Nullable String value) {
        return after(() -> template.setJMSType(value));
    }

    @Override
    public @Nullable Destination getJMSReplyTo() {
        return template.getJMSReplyTo();
    }

    @Override
    public JMSProducer setJMSReplyTo(@Nullable Destination value) {
        return after(() -> template.setJMSReplyTo(value));
    }

    @Override
    public JMSProducer setProperty(String name, boolean value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public JMSProducer setProperty(String name, byte value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public JMSProducer setProperty(String name, short value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public JMSProducer setProperty(String name, int value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public JMSProducer setProperty(String name, long value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public JMSProducer setProperty(String name, float value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public JMSProducer setProperty(String name, double value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public JMSProducer setProperty(String name, @Nullable String value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public JMSProducer setProperty(String name, @Nullable Object value) {
        return after(() -> template.setObjectProperty(name, value));
    }

    @Override
    public boolean getBooleanProperty(String name) {
        return simplified(() -> template.getBooleanProperty(name));
    }

    @Override
    public byte getByteProperty(String name) {
        return simplified(() -> template.getByteProperty(name));
    }

    @Override
    public short getShortProperty(String name) {
        return simplified(() -> template.getShortProperty(name));
    }

    @Override
    public int getIntProperty(String name) {
        return simplified(() -> template.getIntProperty(name));
    }

    @Override
    public long getLongProperty(String name) {
        return simplified(() -> template.getLongProperty(name));
    }

    @Override
    public float getFloatProperty(String name) {
        return simplified(() -> template.getFloatProperty(name));
    }

    @Override
    public double getDoubleProperty(String name) {
        return simplified(() -> template.getDoubleProperty(name));
    }

    @Override
    public @Nullable String getStringProperty(String name) {
        Object value = getObjectProperty(name);
        return value == null ? null : value.toString();
    }

    @Override
    public @Nullable Object getObjectProperty(String name) {
        return template.properties.get(name);
    }

    @Override
    public JMSProducer clearProperties() {
        return after(template::clearProperties);
    }

    @Override
    public boolean propertyExists(String name) {
        return template.propertyExists(name);
    }

    private void applyTemplate(Message message) throws JMSException {
        for (Map.Entry<String, @Nullable Object> property : template.properties.entrySet()) {
            message.setObjectProperty(property.getKey(), property.getValue());
        }
        if (template.getJMSCorrelationID() != null) {
            message.setJMSCorrelationID(template.getJMSCorrelationID());
        }
        if (template.getJMSType() != null) {
            message.setJMSType(template.getJMSType());
        }
        if (template.getJMSReplyTo() != null) {
            message.setJMSReplyTo(template.getJMSReplyTo());
        }
    }

    private JMSProducer after(Failures.Action action) {
        simplifiedRun(action);
        return this;
    }
}
