package io.parley.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An open transaction, together with those that share its locks.
 *
 * @param login null for full rights
 * @param sinceMillis when it first sent, received or locked something
 * @param holds some of the queues and keys that it has received from or locked
 * @param blocks whether messages or requests wait behind it
 */
public record OpenWorkView(
        long number,
        @Nullable String login,
        String host,
        long sinceMillis,
        int received,
        int sent,
        List<String> holds,
        boolean blocks) {}
