package io.parley.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A branch that its transaction manager has yet to finish.
 *
 * @param committed null while it is in doubt; else what an operator decided
 * @param destinations the queues and services that it received from or sent to
 * @param waitsFor as sentences, unless that is its transaction manager
 */
public record InDoubt(
        Branch branch,
        long sinceMillis,
        @Nullable Boolean committed,
        @Nullable String login,
        int received,
        int sent,
        List<String> destinations,
        @Nullable String waitsFor) {}
