package io.parley.jms.message;

import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message of named values. */
public final class ParleyMapMessage extends ParleyMessage implements MapMessage {
    final Map<String, @Nullable Object> values = new LinkedHashMap<>();

    public ParleyMapMessage(@Nullable MessageOwner session) {
        super(session);
    }

    @Override
    @Nullable
    Object body() {
        Map<String, @Nullable Object> copy = new LinkedHashMap<>();
        values.forEach((name, value) -> copy.put(name, PropertyValues.copy(value)));
        return copy.isEmpty() ? null : copy;
    }

    @Override
    public void clearBody() {
        super.clearBody();
        values.clear();
    }

    @Override
    public Enumeration<String> getMapNames() {
        return Collections.enumeration(List.copyOf(values.keySet()));
    }

    @Override
    public boolean itemExists(String name) {
        return values.containsKey(name);
    }

    @Override
    public @Nullable Object getObject(String name) {
        return PropertyValues.copy(values.get(name));
    }

    @Override
    public void setObject(@Nullable String name, @Nullable Object value) throws JMSException {
        if (name == null || name.isEmpty()) {
            throw new IllegalArgumentException("An entry of a map message needs a name.");
        }
        checkBodyWritable();
        values.put(name, PropertyValues.checkedItem(value));
    }

    @Override
    public void setBytes(String name, byte[] value, int offset, int length) throws JMSException {
        setObject(name, PropertyValues.slice(value, offset, length));
    }

    @Override
    public boolean getBoolean(String name) throws JMSException {
        return PropertyValues.toBoolean(name, values.get(name));
    }

    @Override
    public void setBoolean(String name, boolean value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public byte getByte(String name) throws JMSException {
        return PropertyValues.toByte(name, values.get(name));
    }

    @Override
    public void setByte(String name, byte value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public short getShort(String name) throws JMSException {
        return PropertyValues.toShort(name, values.get(name));
    }

    @Override
    public void setShort(String name, short value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public char getChar(String name) throws JMSException {
        return PropertyValues.toChar(name, values.get(name));
    }

    @Override
    public void setChar(String name, char value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public int getInt(String name) throws JMSException {
        return PropertyValues.toInt(name, values.get(name));
    }

    @Override
    public void setInt(String name, int value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public long getLong(String name) throws JMSException {
        return PropertyValues.toLong(name, values.get(name));
    }

    @Override
    public void setLong(String name, long value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public float getFloat(String name) throws JMSException {
        return PropertyValues.toFloat(name, values.get(name));
    }

    @Override
    public void setFloat(String name, float value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public double getDouble(String name) throws JMSException {
        return PropertyValues.toDouble(name, values.get(name));
    }

    @Override
    public void setDouble(String name, double value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public @Nullable String getString(String name) throws JMSException {
        return PropertyValues.toString(name, values.get(name));
    }

    @Override
    public void setString(String name, @Nullable String value) throws JMSException {
        setObject(name, value);
    }

    @Override
    public byte @Nullable [] getBytes(String name) throws JMSException {
        return PropertyValues.toBytes(name, getObject(name));
    }

    @Override
    public void setBytes(String name, byte @Nullable [] value) throws JMSException {
        setObject(name, value);
    }
}
