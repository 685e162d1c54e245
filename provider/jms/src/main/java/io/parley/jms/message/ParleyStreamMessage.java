package io.parley.jms.message;

import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.StreamMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A message of values in a row: written until {@link #reset}, then read. */
public final class ParleyStreamMessage extends ParleyMessage implements StreamMessage {
    private static final String WHAT = "the next item";

    final List<@Nullable Object> values = new ArrayList<>();

    private int next;

    /** How much of a byte array has been read; -1 between items. */
    private int offset = -1;

    private interface Conversion<T> {
        T of(String name, @Nullable Object value) throws JMSException;
    }

    public ParleyStreamMessage(@Nullable MessageOwner session) {
        super(session);
    }

    @Override
    public <T> @Nullable T getBody(Class<T> as) throws JMSException {
        throw new MessageFormatException("A stream message has no single body. Read it item by item.");
    }

    @Override
    @SuppressWarnings("rawtypes") // as the interface declares it
    public boolean isBodyAssignableTo(Class as) {
        return false;
    }

    @Override
    public void reset() {
        bodyReadOnly = true;
        next = 0;
        offset = -1;
    }

    @Override
    public void clearBody() {
        reset();
        super.clearBody();
        values.clear();
    }

    @Override
    public @Nullable Object readObject() throws JMSException {
        return read((name, value) -> Optional.ofNullable(PropertyValues.copy(value)))
                .orElse(null);
    }

    @Override
    public int readBytes(byte[] into) throws JMSException {
        byte[] bytes = PropertyValues.toBytes(WHAT, peek());
        int from = Math.max(0, offset);
        int count = bytes == null || offset == bytes.length ? -1 : Math.min(into.length, bytes.length - from);
        if (bytes != null && count > 0) {
            System.arraycopy(bytes, from, into, 0, count);
        }
        // Only a read that does not fill its array ends the item.
        offset = count < into.length ? -1 : from + count;
        next += offset < 0 ? 1 : 0;
        return count;
    }

    @Override
    public void writeObject(@Nullable Object value) throws JMSException {
        checkBodyWritable();
        values.add(PropertyValues.checkedItem(value));
    }

    @Override
    public void writeBytes(byte[] value, int from, int length) throws JMSException {
        writeObject(PropertyValues.slice(value, from, length));
    }

    @Override
    public boolean readBoolean() throws JMSException {
        return read(PropertyValues::toBoolean);
    }

    @Override
    public void writeBoolean(boolean value) throws JMSException {
        writeObject(value);
    }

    @Override
    public byte readByte() throws JMSException {
        return read(PropertyValues::toByte);
    }

    @Override
    public void writeByte(byte value) throws JMSException {
        writeObject(value);
    }

    @Override
    public short readShort() throws JMSException {
        return read(PropertyValues::toShort);
    }

    @Override
    public void writeShort(short value) throws JMSException {
        writeObject(value);
    }

    @Override
    public char readChar() throws JMSException {
        return read(PropertyValues::toChar);
    }

    @Override
    public void writeChar(char value) throws JMSException {
        writeObject(value);
    }

    @Override
    public int readInt() throws JMSException {
        return read(PropertyValues::toInt);
    }

    @Override
    public void writeInt(int value) throws JMSException {
        writeObject(value);
    }

    @Override
    public long readLong() throws JMSException {
        return read(PropertyValues::toLong);
    }

    @Override
    public void writeLong(long value) throws JMSException {
        writeObject(value);
    }

    @Override
    public float readFloat() throws JMSException {
        return read(PropertyValues::toFloat);
    }

    @Override
    public void writeFloat(float value) throws JMSException {
        writeObject(value);
    }

    @Override
    public double readDouble() throws JMSException {
        return read(PropertyValues::toDouble);
    }

    @Override
    public void writeDouble(double value) throws JMSException {
        writeObject(value);
    }

    @Override
    public @Nullable String readString() throws JMSException {
        return read((name, value) -> Optional.ofNullable(PropertyValues.toString(name, value)))
                .orElse(null);
    }

    @Override
    public void writeString(@Nullable String value) throws JMSException {
        writeObject(value);
    }

    @Override
    public void writeBytes(byte @Nullable [] value) throws JMSException {
        writeObject(value);
    }

    private <T> T read(Conversion<T> conversion) throws JMSException {
        Object value = peek();
        if (offset >= 0) {
            throw new MessageFormatException("A byte array is half read. Call readBytes() until it ends.");
        }
        T converted = conversion.of(WHAT, value);
        next++;
        return converted;
    }

    private @Nullable Object peek() throws JMSException {
        checkBodyReadable();
        if (next == values.size()) {
            throw new MessageEOFException("The stream has no more items.");
        }
        return values.get(next);
    }
}
