package io.parley.api;

import jakarta.jms.JMSRuntimeException;
import org.jspecify.annotations.Nullable;

/** A refusal by the broker. Its message names the object, the cause and the next step. */
public final class ParleyException extends JMSRuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes an exception whose {@link #getErrorCode() error code} is the number in decimal. */
    public ParleyException(int number, String message, @Nullable Throwable cause) {
        super(message, Integer.toString(number), cause);
    }

    /** Service Broker's error number or, from 60000, Parley's own. */
    public int number() {
        return Integer.parseInt(getErrorCode());
    }
}
