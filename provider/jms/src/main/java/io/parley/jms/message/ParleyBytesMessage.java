package io.parley.jms.message;

import static java.util.Objects.requireNonNull;

import io.parley.jms.Failures;
import io.parley.protocol.error.BrokerException;
import io.parley.protocol.error.Errors;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UTFDataFormatException;
import org.jspecify.annotations.Nullable;

/** A message of bytes: written until {@link #reset}, then read. A large one lies in a temporary file. */
public final class ParleyBytesMessage extends ParleyMessage implements BytesMessage {
    private Spool spool;
    private Spool.Input input;

    private interface Read<T> {
        T from(DataInputStream in) throws IOException;
    }

    private interface Write {
        void to(DataOutputStream out) throws IOException;
    }

    public ParleyBytesMessage(@Nullable MessageOwner session) {
        super(session);
        spool = new Spool(new byte[0]);
        input = spool.input();
    }

    /** A message to be read. */
    public ParleyBytesMessage(@Nullable MessageOwner session, Spool body) {
        super(session);
        spool = body;
        input = body.input();
        bodyReadOnly = true;
    }

    static BrokerException spoolFailure(IOException e) {
        return new BrokerException(
                Errors.STORAGE,
                "The temporary file of a large message cannot be used: " + e + ". Check the space in java.io.tmpdir.",
                e);
    }

    Spool spool() {
        return spool;
    }

    @Override
    @Nullable
    Object body() throws JMSException {
        if (spool.length() == 0) {
            return null;
        }
        try {
            byte[] body = new byte[Math.toIntExact(spool.length())];
            spool.input().readNBytes(body, 0, body.length);
            return body;
        } catch (IOException e) {
            throw Failures.checked(spoolFailure(e));
        }
    }

    @Override
    public <T> @Nullable T getBody(Class<T> as) throws JMSException {
        reset();
        return super.getBody(as);
    }

    @Override
    @SuppressWarnings("rawtypes") // as the interface declares it
    public boolean isBodyAssignableTo(Class as) {
        return spool.length() == 0 || as.isInstance(new byte[0]);
    }

    @Override
    public void reset() {
        bodyReadOnly = true;
        input = spool.input();
    }

    @Override
    public void clearBody() {
        super.clearBody();
        spool.close();
        spool = new Spool(new byte[0]);
    }

    @Override
    public long getBodyLength() throws JMSException {
        return read(any -> spool.length());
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
        checkBodyReadable();
        long position = input.position;
        try {
            return read.from(new DataInputStream(input));
        } catch (IOException e) {
            input.position = position;
            throw e instanceof EOFException
                    ? new MessageEOFException("The body has too few bytes left.")
                    : translate(e);
        }
    }

    private void write(Write write) throws JMSException {
        checkBodyWritable();
        try {
            write.to(new DataOutputStream(spool));
        } catch (IOException e) {
            throw translate(e);
        }
    }

    private static JMSException translate(IOException e) {
        return e instanceof UTFDataFormatException
                ? new MessageFormatException(e.getMessage())
                : Failures.checked(spoolFailure(e));
    }
}
