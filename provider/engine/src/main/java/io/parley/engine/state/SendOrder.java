package io.parley.engine.state;

import io.parley.engine.log.Operation;
import io.parley.protocol.Branch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the sends to one dialog or key in the order in which their transactions prepared. Their second phases can
 * arrive in any order, which would otherwise reverse what a database had serialised. Each prepared operation takes a
 * <i>place</i> at the end, and is carried out once it is first and its branch has committed.
 */
public final class SendOrder {
    public final UUID id;

    /** The waiting operations, oldest first. One whose branch is null has committed, and waits only for those ahead. */
    public final ArrayDeque<Place> places = new ArrayDeque<>(2);

    /** How many sends and ends open transactions have staged for it. */
    public int staged;

    /** The managed dialogs that take its messages: one for each login that sends, so that replies stay apart. */
    public final List<Sender> senders = new ArrayList<>(1);

    /** The dialog of one login or, until that is opened, the handle that its senders were told it will have. */
    public static final class Sender {
        final @Nullable String owner;

        public @Nullable Endpoint dialog;

        public @Nullable UUID nextHandle;

        Sender(@Nullable String owner) {
            this.owner = owner;
        }
    }

    /** An operation that waits for its turn, with its branch while that is in doubt. */
    public static final class Place {
        public final Operation operation;

        public @Nullable Branch branch;

        public Place(Operation operation, @Nullable Branch branch) {
            this.operation = operation;
            this.branch = branch;
        }
    }

    SendOrder(UUID id) {
        this.id = id;
    }

    boolean isBusy() {
        return staged > 0 || !places.isEmpty();
    }

    public Sender senderOf(@Nullable String owner) {
        for (Sender sender : senders) {
            if (Objects.equals(sender.owner, owner)) {
                return sender;
            }
        }
        senders.add(new Sender(owner));
        return senders.get(senders.size() - 1);
    }

    /** Whether this is one of its dialogs, and it has others. */
    boolean isSharedBy(Endpoint endpoint) {
        return senders.size() > 1
                && dialogs().anyMatch(each -> each == endpoint)
                && dialogs().anyMatch(each -> each != endpoint);
    }

    public boolean hasDialog() {
        for (Sender sender : senders) {
            if (sender.dialog != null) {
                return true;
            }
        }
        return false;
    }

    public Stream<Endpoint> dialogs() {
        return senders.stream().flatMap(sender -> Stream.ofNullable(sender.dialog));
    }
}
