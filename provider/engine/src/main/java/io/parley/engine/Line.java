package io.parley.engine;

import io.parley.engine.log.Operation;
import io.parley.engine.port.Branch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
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

    /** The managed dialogs that take its messages: one for each login that sends, so that replies stay apart. */
    final List<Lead> leads = new ArrayList<>(1);

    /** One owner's dialog or, while there is none, the handle that its senders were promised. */
    static final class Lead {
        final @Nullable String owner;

        @Nullable
        Endpoint dialog;

        @Nullable
        UUID nextHandle;

        Lead(@Nullable String owner) {
            this.owner = owner;
        }
    }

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

    Lead leadOf(@Nullable String owner) {
        for (Lead lead : leads) {
            if (Objects.equals(lead.owner, owner)) {
                return lead;
            }
        }
        leads.add(new Lead(owner));
        return leads.get(leads.size() - 1);
    }

    boolean hasDialog() {
        for (Lead lead : leads) {
            if (lead.dialog != null) {
                return true;
            }
        }
        return false;
    }

    Stream<Endpoint> dialogs() {
        return leads.stream().flatMap(lead -> Stream.ofNullable(lead.dialog));
    }
}
