package io.parley.jms.message;

import static java.util.Objects.requireNonNull;

import io.parley.api.Dialogs;
import io.parley.api.spi.DialogsSource;
import io.parley.jms.Failures;
import io.parley.jms.ParleyQueue;
import io.parley.protocol.Delivery;
import io.parley.protocol.error.BrokerException;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A message with headers and properties and no body. */
public class ParleyMessage implements Message, DialogsSource {
    public final Map<String, @Nullable Object> properties = new LinkedHashMap<>();

    /** Null on a message that the resource adapter delivers. */
    public @Nullable MessageOwner session;

    /** Where it came from, if it was received. */
    public @Nullable Delivery delivery;

    /** The dialog that stands in for a reply destination. It is not passed on when the message is sent again. */
    @Nullable
    ParleyQueue impliedReplyTo;

    boolean bodyReadOnly;
    boolean propertiesReadOnly;

    private @Nullable String messageId;
    private @Nullable String correlationId;
    private @Nullable String type;
    private @Nullable Destination destination;
    private @Nullable Destination replyTo;
    private long timestamp;
    private long expiration;
    private long deliveryTime;
    private int deliveryMode = DEFAULT_DELIVERY_MODE;
    private int priority = DEFAULT_PRIORITY;
    private boolean redelivered;

    /** A property's value that is fetched when it is first read. */
    private record Later(Supplier<String> value) {}

    public ParleyMessage(@Nullable MessageOwner session) {
        this.session = session;
    }

    @Override
    public Dialogs dialogs() {
        return requireNonNull(session).dialogs();
    }

    @Override
    public void acknowledge() throws JMSException {
        if (session != null && delivery != null) {
            Failures.classicRun(session::acknowledge);
        }
    }

    /** The body as {@link #getBody} gives it. */
    @Nullable
    Object body() throws JMSException {
        return null;
    }

    @Override
    public <T> @Nullable T getBody(Class<T> as) throws JMSException {
        Object body = body();
        if (body != null && !as.isInstance(body)) {
            throw new MessageFormatException(
                    "The body is a " + body.getClass().getSimpleName() + ", not a " + as.getSimpleName() + ".");
        }
        return as.cast(body);
    }

    @Override
    @SuppressWarnings("rawtypes") // as the interface declares it
    public boolean isBodyAssignableTo(Class as) {
        try {
            Object body = body();
            return body == null || as.isInstance(body);
        } catch (JMSException unreadable) {
            return false;
        }
    }

    @Override
    public void clearBody() {
        bodyReadOnly = false;
    }

    void checkBodyReadable() throws JMSException {
        if (!bodyReadOnly) {
            throw new MessageNotReadableException("The body is being written. Call reset() first.");
        }
    }

    void checkBodyWritable() throws JMSException {
        if (bodyReadOnly) {
            throw new MessageNotWriteableException("The body is read-only. Call clearBody() first.");
        }
    }

    @Override
    public void clearProperties() {
        properties.clear();
        propertiesReadOnly = false;
    }

    @Override
    public boolean propertyExists(String name) {
        return properties.containsKey(name);
    }

    @Override
    public Enumeration<String> getPropertyNames() {
        return Collections.enumeration(List.copyOf(properties.keySet()));
    }

    @Override
    public @Nullable Object getObjectProperty(String name) throws JMSException {
        Object value = properties.get(name);
        try {
            return value instanceof Later later ? later.value.get() : value;
        } catch (BrokerException refusal) {
            throw Failures.checked(refusal);
        }
    }

    /** Names the dialog that it was sent on. A received message keeps its own. */
    public void sentOn(Supplier<String> handle) {
        if (!propertiesReadOnly) {
            properties.put(Delivery.DIALOG, new Later(handle));
        }
    }

    @Override
    public void setObjectProperty(String name, @Nullable Object value) throws JMSException {
        PropertyValues.check(name, value);
        if (propertiesReadOnly) {
            throw new MessageNotWriteableException(
                    "The properties of a received message are read-only. Call clearProperties() first.");
        }
        properties.put(name, value);
    }

    @Override
    public byte @Nullable [] getJMSCorrelationIDAsBytes() {
        return correlationId == null ? null : correlationId.getBytes(StandardCharsets.ISO_8859_1);
    }

    @Override
    public void setJMSCorrelationIDAsBytes(byte @Nullable [] id) {
        correlationId = id == null ? null : new String(id, StandardCharsets.ISO_8859_1);
    }

    @Override
    public @Nullable String getJMSMessageID() {
        return messageId;
    }

    @Override
    public void setJMSMessageID(@Nullable String value) {
        messageId = value;
    }

    @Override
    public long getJMSTimestamp() {
        return timestamp;
    }

    @Override
    public void setJMSTimestamp(long value) {
        timestamp = value;
    }

    @Override
    public @Nullable String getJMSCorrelationID() {
        return correlationId;
    }

    @Override
    public void setJMSCorrelationID(@Nullable String value) {
        correlationId = value;
    }

    @Override
    public @Nullable Destination getJMSReplyTo() {
        return replyTo;
    }

    @Override
    public void setJMSReplyTo(@Nullable Destination value) {
        impliedReplyTo = null;
        replyTo = value;
    }

    @Override
    public @Nullable Destination getJMSDestination() {
        return destination;
    }

    @Override
    public void setJMSDestination(@Nullable Destination value) {
        destination = value;
    }

    @Override
    public int getJMSDeliveryMode() {
        return deliveryMode;
    }

    @Override
    public void setJMSDeliveryMode(int value) {
        deliveryMode = value;
    }

    @Override
    public boolean getJMSRedelivered() {
        return redelivered;
    }

    @Override
    public void setJMSRedelivered(boolean value) {
        redelivered = value;
    }

    @Override
    public @Nullable String getJMSType() {
        return type;
    }

    @Override
    public void setJMSType(@Nullable String value) {
        type = value;
    }

    @Override
    public long getJMSExpiration() {
        return expiration;
    }

    @Override
    public void setJMSExpiration(long value) {
        expiration = value;
    }

    @Override
    public long getJMSDeliveryTime() {
        return deliveryTime;
    }

    @Override
    public void setJMSDeliveryTime(long value) {
        deliveryTime = value;
    }

    @Override
    public int getJMSPriority() {
        return priority;
    }

    @Override
    public void setJMSPriority(int value) {
        priority = value;
    }

    @Override
    public boolean getBooleanProperty(String name) throws JMSException {
        return PropertyValues.toBoolean(name, getObjectProperty(name));
    }

    @Override
    public byte getByteProperty(String name) throws JMSException {
        return PropertyValues.toByte(name, getObjectProperty(name));
    }

    @Override
    public short getShortProperty(String name) throws JMSException {
        return PropertyValues.toShort(name, getObjectProperty(name));
    }

    @Override
    public int getIntProperty(String name) throws JMSException {
        return PropertyValues.toInt(name, getObjectProperty(name));
    }

    @Override
    public long getLongProperty(String name) throws JMSException {
        return PropertyValues.toLong(name, getObjectProperty(name));
    }

    @Override
    public float getFloatProperty(String name) throws JMSException {
        return PropertyValues.toFloat(name, getObjectProperty(name));
    }

    @Override
    public double getDoubleProperty(String name) throws JMSException {
        return PropertyValues.toDouble(name, getObjectProperty(name));
    }

    @Override
    public @Nullable String getStringProperty(String name) throws JMSException {
        return PropertyValues.toText(getObjectProperty(name));
    }

    @Override
    public void setBooleanProperty(String name, boolean value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public void setByteProperty(String name, byte value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public void setShortProperty(String name, short value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public void setIntProperty(String name, int value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public void setLongProperty(String name, long value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public void setFloatProperty(String name, float value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public void setDoubleProperty(String name, double value) throws JMSException {
        setObjectProperty(name, value);
    }

    @Override
    public void setStringProperty(String name, @Nullable String value) throws JMSException {
        setObjectProperty(name, value);
    }
}
