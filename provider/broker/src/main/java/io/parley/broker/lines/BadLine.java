package io.parley.broker.lines;

import org.jspecify.annotations.Nullable;

/** What is wrong with a line, as sentences. Its reader adds which line that is. */
final class BadLine extends RuntimeException {
    private static final long serialVersionUID = 1;

    BadLine(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
