package io.parley.sql.run;

import io.parley.protocol.Output;
import io.parley.protocol.Place;
import java.util.UUID;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An operator's statement on messages.
 *
 * @param from where the messages are; for an import, unused
 * @param to where they go; for a replay, where those that it takes were going
 * @param after with {@code through}, the range of the messages' numbers
 * @param offset how many of those that match are passed over
 * @param preview whether it only shows what it would do
 * @param lines what an import sends
 */
public record MessageStatement(
        Verb verb,
        String database,
        Place from,
        @Nullable Place to,
        @Nullable String key,
        @Nullable String selector,
        @Nullable UUID dialog,
        @Nullable String destination,
        long after,
        long through,
        long offset,
        long limit,
        boolean preview,
        String lines) {

    /** What it does. */
    public enum Verb {
        LIST,
        PURGE,
        MOVE,
        REPLAY,
        EXPORT,
        IMPORT
    }

    /** The session that runs it. */
    public interface Runner {
        void say(Output output);

        /** Throws if the script was cancelled. */
        void pulse();

        /** Runs work in the open transaction, or else in one of its own. */
        long within(LongFunction<Long> work);
    }
}
