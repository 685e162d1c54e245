package io.parley.protocol;

import io.parley.protocol.codec.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a script says as it runs. */
public sealed interface Output {

    /** How to read a column's text. A binary one has bytes instead. */
    enum Form {
        TEXT,
        INTEGER,
        DECIMAL,
        BINARY,
        GUID,
        TIME
    }

    /** A column, whose name may be empty. */
    record Column(String name, Form form) {}

    /** Begins a result. */
    @Tag(1)
    record Columns(List<Column> columns) implements Output {}

    /** A value; NULL has neither part. */
    record Cell(@Nullable String text, byte @Nullable [] bytes) {}

    /** A row of the latest result. */
    @Tag(2)
    record Values(List<Cell> cells) implements Output {}

    /** PRINT; or else a remark of the broker's, such as on a skipped statement. */
    @Tag(3)
    record Notice(String text, boolean printed) implements Output {}

    /** An error that nothing caught. The message begins with where in the script it occurred. */
    @Tag(4)
    record Failure(int number, int severity, int state, String message) implements Output {
        /** The severity of one that ends the whole script, and not only its batch. */
        public static final int FATAL = 20;
    }

    /** Received rows are about to be committed. A listener that has not kept all so far cancels before it returns. */
    @Tag(6)
    record Confirm() implements Output {}

    /** The last of all: where the session stands. */
    @Tag(5)
    record Ended(String database, int transactions) implements Output {}
}
