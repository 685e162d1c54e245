package io.parley.jms.message;

import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import org.jspecify.annotations.Nullable;

/** A message of text. */
public final class ParleyTextMessage extends ParleyMessage implements TextMessage {
    private @Nullable String text;

    public ParleyTextMessage(@Nullable MessageOwner session, @Nullable String text) {
        super(session);
        this.text = text;
    }

    @Override
    public @Nullable String getText() {
        return text;
    }

    @Override
    public void setText(@Nullable String value) throws JMSException {
        checkBodyWritable();
        text = value;
    }

    @Override
    public void clearBody() {
        super.clearBody();
        text = null;
    }

    @Override
    @Nullable
    Object body() {
        return text;
    }
}
