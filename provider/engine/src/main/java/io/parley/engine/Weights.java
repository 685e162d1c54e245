package io.parley.engine;

import io.parley.engine.log.GroupInfo;
import io.parley.engine.log.Trouble;
import org.jspecify.annotations.Nullable;

/** About how many bytes of heap each thing takes. */
final class Weights {
    /** In its shelf. With its body's place in the store's index, it is a {@link #MESSAGE}. */
    static final int ROW = 42;

    static final int MESSAGE = 59;
    static final int OPERATION = 300;
    static final int GROUP = 800;
    static final int ENDPOINT = 1000;
    static final int DEFINITION = 800;
    static final int TROUBLE = 250;

    /** A transaction, branch or claim. */
    static final int OPEN = 1000;

    /** What a selector remembers of a group. */
    static final int SELECTION = 250;

    private Weights() {}

    static long of(@Nullable String text) {
        return text == null ? 0 : 2L * text.length();
    }

    static long textOf(GroupInfo group) {
        return of(group.key()) + of(group.deadLetterReason());
    }

    static long of(@Nullable Trouble trouble) {
        return trouble == null ? 0 : TROUBLE + of(trouble.cause());
    }

    /** An endpoint with a group of its own. */
    static long sideOf(@Nullable String key) {
        return ENDPOINT + GROUP + 2 * of(key);
    }
}
