package io.parley.engine;

import io.parley.engine.log.Operation;
import io.parley.engine.port.Branch;
import java.util.ArrayDeque;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the sends to one dialog or key in the order in which their transactions prepared. Second phases race, and
 * would otherwise invert what a database had serialised.
 */
final class Line {
    final UUID id;

    /** A place whose branch is null is free to go once it is first. */
    final ArrayDeque<Place> places = new ArrayDeque<>(2);

    /** Sends and ends of open transactions. */
    int staged;

    /** The managed dialog that takes this line's messages. */
    @Nullable
    Endpoint dialog;

    /** The handle promised to senders while there is no such dialog. */
    @Nullable
    UUID nextHandle;

    static final class Place {
        final Operation operation;

        @Nullable
        Branch branch;

        Place(Operation operation, @Nullable Branch branch) {
            this.operation = operation;
            this.branch = branch;
        }
    }

    Line(UUID id) {
        this.id = id;
    }

    boolean isBusy() {
        return staged > 0 || !places.isEmpty();
    }
}
