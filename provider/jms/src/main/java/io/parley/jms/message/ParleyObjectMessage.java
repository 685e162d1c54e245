package io.parley.jms.message;

import io.parley.jms.client.AllowedClasses;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A message of one serialised object. It is deserialised only when asked for. */
public final class ParleyObjectMessage extends ParleyMessage implements ObjectMessage {
    byte @Nullable [] serialised;

    private final AllowedClasses classes;
    private boolean ownBytes;

    public ParleyObjectMessage(@Nullable MessageOwner session, AllowedClasses classes, byte @Nullable [] serialised) {
        super(session);
        this.classes = classes;
        this.serialised = serialised;
    }

    static byte @Nullable [] serialise(@Nullable Serializable object) throws JMSException {
        if (object == null) {
            return null;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(object);
        } catch (IOException e) {
            JMSException failure = new MessageFormatException("The object cannot be serialised: " + e);
            failure.initCause(e);
            throw failure;
        }
        return bytes.toByteArray();
    }

    @Override
    public void setObject(@Nullable Serializable object) throws JMSException {
        checkBodyWritable();
        serialised = serialise(object);
        ownBytes = true;
    }

    @Override
    public @Nullable Serializable getObject() throws JMSException {
        return serialised == null ? null : classes.read(serialised, ownBytes);
    }

    @Override
    @Nullable
    Object body() throws JMSException {
        return getObject();
    }

    @Override
    public void clearBody() {
        super.clearBody();
        serialised = null;
    }
}
