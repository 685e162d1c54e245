package io.parley.protocol.error;

import org.jspecify.annotations.Nullable;

/** A request that the broker refused, under one of the numbers in {@link Errors}. */
public final class BrokerException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int number;

    public BrokerException(int number, String message) {
        this(number, message, null);
    }

    public BrokerException(int number, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.number = number;
    }

    public int number() {
        return number;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
