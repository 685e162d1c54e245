package io.parley.engine.log;

import io.parley.protocol.ErrorBody;
import io.parley.protocol.Request;
import io.parley.protocol.catalog.DialogSpec;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.codec.Appended;
import io.parley.protocol.codec.Tag;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One checked step of a transaction, carried out when it commits. Carrying it out never fails. */
public sealed interface Operation {
    /**
     * The id of the {@code SendOrder} that it joins at prepare; null if its order among transactions does not matter.
     */
    default @Nullable UUID sendOrder() {
        return null;
    }

    /** The stored body that it keeps alive, or 0. */
    default long body() {
        return 0;
    }

    /** BEGIN DIALOG. */
    @Tag(1)
    record Open(EndpointInfo endpoint, GroupInfo group) implements Operation {}

    /** SEND on a dialog. */
    @Tag(2)
    record Send(UUID sendOrder, String database, UUID handle, Payload payload) implements Operation {
        @Override
        public long body() {
            return payload.body();
        }
    }

    /**
     * A send on a managed dialog. If the send order has no dialog at the commit, one is opened under {@code handle}.
     */
    @Tag(3)
    record SendManaged(
            UUID sendOrder,
            String database,
            DialogSpec dialog,
            @Nullable String key,
            UUID handle,
            Payload payload,
            @Appended @Nullable String owner)
            implements Operation {
        @Override
        public long body() {
            return payload.body();
        }
    }

    /** A send to a plain queue. */
    @Tag(4)
    record Enqueue(GroupInfo group, Payload payload, int priority) implements Operation {
        @Override
        public @Nullable UUID sendOrder() {
            return group.shared() ? null : group.id();
        }

        @Override
        public long body() {
            return payload.body();
        }
    }

    /** END CONVERSATION. */
    @Tag(5)
    record End(UUID sendOrder, UUID handle, @Nullable ErrorBody error, boolean cleanup) implements Operation {}

    /** A plain END of a managed dialog: it retires once both sides have consumed everything. */
    @Tag(6)
    record Close(UUID handle) implements Operation {}

    /** The broker's own answer to an EndDialog or Error that the consumer does not want to see. */
    @Tag(7)
    record Dismiss(UUID handle) implements Operation {}

    /** RECEIVE of one row. */
    @Tag(8)
    record Consume(UUID subqueue, RowKind rowKind, long order) implements Operation {}

    /** MOVE CONVERSATION. */
    @Tag(9)
    record Move(UUID handle, GroupInfo group) implements Operation {}

    /** BEGIN CONVERSATION TIMER. */
    @Tag(10)
    record StartTimer(UUID handle, long atMillis) implements Operation {}

    /** New state for a group. */
    @Tag(11)
    record SetState(GroupInfo group, long body) implements Operation {}

    /** A remedy for a failing group. */
    @Tag(12)
    record Mend(UUID group, Request.Remedy remedy) implements Operation {}

    /** CREATE or ALTER. */
    @Tag(13)
    record Define(Entry entry) implements Operation {}

    /** DROP. */
    @Tag(14)
    record Drop(String database, Kind kind, String name) implements Operation {}

    /** Removes every dialog of a database, or else errors them. Unless {@code ofBroker}, the database is being dropped. */
    @Tag(15)
    record ResetDialogs(String database, boolean remove, boolean ofBroker) implements Operation {}

    /** Keeps an uploaded piece until its send refers to it. It is never prepared. */
    @Tag(16)
    record Piece(long body, int lengthBytes) implements Operation {}

    /** Notes how far an import has come, together with its messages. */
    @Tag(17)
    record MarkImport(UUID id, long lines) implements Operation {}
}
