package io.parley.engine.table;

import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Trouble;
import org.jspecify.annotations.Nullable;

/** About how many bytes of heap each thing takes. */
public final class Weights {
    /** A row in its table. With its body's entry in the store's index, it makes a {@link #MESSAGE}. */
    public static final int ROW = 42;

    public static final int MESSAGE = 59;
    public static final int OPERATION = 300;
    public static final int GROUP = 800;
    public static final int ENDPOINT = 1000;
    public static final int DEFINITION = 800;

    /** A packed record's header, slot and index cells, without its content. */
    static final int PACKED = 80;

    /** The terms that packed records share. */
    static final int TERMS = 600;

    static final int TROUBLE = 250;
    static final int ORIGIN = 300;

    /** A transaction, branch or claim. */
    public static final int OPEN = 1000;

    /** What a selector remembers of a group. */
    public static final int SELECTION = 250;

    private Weights() {}

    public static long of(@Nullable String text) {
        return text == null ? 0 : 2L * text.length();
    }

    public static long textOf(GroupInfo group) {
        return of(group.key()) + of(group.deadLetterReason()) + (group.origin() == null ? 0 : ORIGIN);
    }

    public static long of(@Nullable Trouble trouble) {
        return trouble == null ? 0 : TROUBLE + of(trouble.cause());
    }

    /** An endpoint with a group of its own. */
    public static long sideOf(@Nullable String key) {
        return ENDPOINT + GROUP + 2 * of(key);
    }
}
