package io.parley.jms;

import static java.util.Objects.requireNonNull;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A message of bytes: written until {@link #reset}, then read. */
final class ParleyBytesMessage extends ParleyMessage implements BytesMessage {
    private final ByteArrayOutputStream written = new ByteArrayOutputStream(0);
    private final DataOutputStream out = new DataOutputStream(written);
    private byte[] bytes = new byte[0];
    private DataInputStream in = new DataInputStream(InputStream.nullInputStream());

    private interface Read<T> {
        T from(DataInputStream in) throws IOException;
    }

    private interface Write {
        void to(DataOutputStream out) throws IOException;
    }

    ParleyBytesMessage(@Nullable ParleySession session) {
        super(session);
    }

    /** A message to be read, which takes over the array. */
    ParleyBytesMessage(@Nullable ParleySession session, byte[] body) {
        super(session);
        bytes = body;
        bodyReadOnly = true;
        reset();
    }

    /** Not to be changed. */
    byte[] bytes() {
        return bodyReadOnly ? bytes : written.toByteArray();
    }

    @Override
    @Nullable
    Object body() {
        byte[] body = bytes();
        return body.length == 0 ? null : body.clone();
    }

    @Override
    public <T> @Nullable T getBody(Class<T> as) throws JMSException {
        reset();
        return super.getBody(as);
    }

    @Override
    public void reset() {
        bytes = bytes();
        written.reset();
        bodyReadOnly = true;
        in = new DataInputStream(new ByteArrayInputStream(bytes));
    }

    @Override
    public void clearBody() {
        super.clearBody();
        written.reset();
        bytes = new byte[0];
    }

    @Override
    public long getBodyLength() throws JMSException {
        return read(any -> bytes.length);
    }

    @Override
    public int readBytes(byte[] into) throws JMSException {
        return readBytes(into, into.length);
    }

    @Override
    public int readBytes(byte[] into, int length) throws JMSException {
        return read(stream -> stream.read(into, 0, length));
    }

    @Override
    public void writeBytes(byte[] value) throws JMSException {
        writeBytes(value, 0, value.length);
    }

    @Override
    public void writeBytes(byte[] value, int offset, int length) throws JMSException {
        write(stream -> stream.write(value, offset, length));
    }

    @Override
    public void writeObject(Object value) throws JMSException {
        requireNonNull(value, "A BytesMessage cannot hold null.");
        if (value instanceof Boolean typed) {
            writeBoolean(typed);
        } else if (value instanceof Byte typed) {
            writeByte(typed);
        } else if (value instanceof Short typed) {
            writeShort(typed);
        } else if (value instanceof Integer typed) {
            writeInt(typed);
        } else if (value instanceof Long typed) {
            writeLong(typed);
        } else if (value instanceof Float typed) {
            writeFloat(typed);
        } else if (value instanceof Double typed) {
            writeDouble(typed);
        } else if (value instanceof Character typed) {
            writeChar(typed);
        } else if (value instanceof String typed) {
            writeUTF(typed);
        } else if (value instanceof byte[] typed) {
            writeBytes(typed);
        } else {
            throw new MessageFormatException(
                    "A BytesMessage cannot hold a " + value.getClass().getName() + ".");
        }
    }

    @Override
    public boolean readBoolean() throws JMSException {
        return read(stream -> stream.readBoolean());
    }

    @Override
    public byte readByte() throws JMSException {
        return read(stream -> stream.readByte());
    }

    @Override
    public short readShort() throws JMSException {
        return read(stream -> stream.readShort());
    }

    @Override
    public int readInt() throws JMSException {
        return read(stream -> stream.readInt());
    }

    @Override
    public long readLong() throws JMSException {
        return read(stream -> stream.readLong());
    }

    @Override
    public float readFloat() throws JMSException {
        return read(stream -> stream.readFloat());
    }

    @Override
    public double readDouble() throws JMSException {
        return read(stream -> stream.readDouble());
    }

    @Override
    public char readChar() throws JMSException {
        return read(stream -> stream.readChar());
    }

    @Override
    public String readUTF() throws JMSException {
        return read(stream -> stream.readUTF());
    }

    @Override
    public int readUnsignedByte() throws JMSException {
        return read(stream -> stream.readUnsignedByte());
    }

    @Override
    public int readUnsignedShort() throws JMSException {
        return read(stream -> stream.readUnsignedShort());
    }

    @Override
    public void writeBoolean(boolean value) throws JMSException {
        write(stream -> stream.writeBoolean(value));
    }

    @Override
    public void writeByte(byte value) throws JMSException {
        write(stream -> stream.writeByte(value));
    }

    @Override
    public void writeShort(short value) throws JMSException {
        write(stream -> stream.writeShort(value));
    }

    @Override
    public void writeInt(int value) throws JMSException {
        write(stream -> stream.writeInt(value));
    }

    @Override
    public void writeLong(long value) throws JMSException {
        write(stream -> stream.writeLong(value));
    }

    @Override
    public void writeFloat(float value) throws JMSException {
        write(stream -> stream.writeFloat(value));
    }

    @Override
    public void writeDouble(double value) throws JMSException {
        write(stream -> stream.writeDouble(value));
    }

    @Override
    public void writeChar(char value) throws JMSException {
        write(stream -> stream.writeChar(value));
    }

    @Override
    public void writeUTF(String value) throws JMSException {
        write(stream -> stream.writeUTF(value));
    }

    private <T> T read(Read<T> read) throws JMSException {
        if (!bodyReadOnly) {
            throw new MessageNotReadableException("The body is being written. Call reset() first.");
        }
        in.mark(0);
        try {
            return read.from(in);
        } catch (IOException e) {
            try {
                in.reset();
            } catch (IOException impossible) {
                e.addSuppressed(impossible);
            }
            throw e instanceof EOFException
                    ? new MessageEOFException("The body has too few bytes left.")
                    : new MessageFormatException(e.getMessage());
        }
    }

    private void write(Write write) throws JMSException {
        checkBodyWritable();
        try {
            write.to(out);
        } catch (IOException e) {
            throw new MessageFormatException(e.getMessage());
        }
    }
}
