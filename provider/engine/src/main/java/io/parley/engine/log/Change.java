package io.parley.engine.log;

import io.parley.protocol.Branch;
import io.parley.protocol.Join;
import io.parley.protocol.catalog.Entry;
import io.parley.protocol.catalog.Kind;
import io.parley.protocol.codec.Tag;
import io.parley.protocol.link.Frame.Mark;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One change to durable state: a record of the log. It holds the result of a decision, so applying it decides nothing.
 */
public sealed interface Change {
    /** The version of this set of records. Format 1 ends at tag 29, and has no external data sources. */
    int FORMAT = 2;

    /** The instance's identity; the first record of every history. */
    @Tag(1)
    record InstanceCreated(UUID instance) implements Change {}

    /** An object was created or altered. */
    @Tag(2)
    record Defined(Entry entry) implements Change {}

    /** An object was dropped. */
    @Tag(3)
    record Dropped(String database, Kind kind, String name) implements Change {}

    /** Content, stored once however many rows refer to it. Snapshots leave it to body files. */
    @Tag(4)
    record BodyStored(long body, byte[] content) implements Change {}

    /** A group was created, or moved to another queue. */
    @Tag(5)
    record GroupPut(GroupInfo group) implements Change {}

    /** An empty group was removed. */
    @Tag(6)
    record GroupDeleted(UUID group) implements Change {}

    /** A group's state was set, or cleared with body 0. */
    @Tag(7)
    record GroupStateSet(UUID group, long body) implements Change {}

    /** A group's run of failures grew, or ended. */
    @Tag(8)
    record GroupTroubled(UUID group, @Nullable Trouble trouble) implements Change {}

    /** An endpoint was created, learned its far broker, or moved to another group. */
    @Tag(9)
    record EndpointPut(EndpointInfo endpoint) implements Change {}

    /** An endpoint's state or counters changed. */
    @Tag(10)
    record EndpointProgressed(UUID handle, Progress progress) implements Change {}

    /** An endpoint was removed, with all its rows. */
    @Tag(11)
    record EndpointDeleted(UUID handle) implements Change {}

    /** A row joined a subqueue, which is named by its dialog's handle or its plain group's id. */
    @Tag(12)
    record RowAdded(UUID subqueue, RowKind rowKind, Row row) implements Change {}

    /** A row was removed. */
    @Tag(13)
    record RowRemoved(UUID subqueue, RowKind rowKind, long order) implements Change {}

    /** All of a subqueue's rows of one kind were removed. */
    @Tag(14)
    record RowsCleared(UUID subqueue, RowKind rowKind) implements Change {}

    /** A delivery of a row was rolled back. */
    @Tag(15)
    record RowReturned(UUID subqueue, RowKind rowKind, long order) implements Change {}

    /** A branch has prepared, with its locks and those of its operations that belong to no send order. */
    @Tag(16)
    record Prepared(
            Branch branch,
            List<Operation> operations,
            List<GroupInfo> locks,
            @Nullable String login,
            long atMillis) implements Change {}

    /** A branch is no longer in doubt. Its operations in send orders may now be carried out, or are discarded. */
    @Tag(17)
    record Resolved(Branch branch, boolean committed) implements Change {}

    /** An operation joined the end of its send order. It waits for a branch in doubt or, with none, is committed. */
    @Tag(18)
    record PlaceTaken(@Nullable Branch branch, Operation operation) implements Change {}

    /** The first operation of a send order was carried out. */
    @Tag(19)
    record PlaceLeft(UUID sendOrder) implements Change {}

    /** Frames that an instance stamped below this cannot begin a dialog (DLG-16). */
    @Tag(20)
    record FloorRaised(UUID instance, long stamp) implements Change {}

    /** The last record of a snapshot: how many records the history held when it was taken. */
    @Tag(21)
    record SnapshotEnded(long stamp, int lastObjectId) implements Change {}

    /** A large body continues in these pieces, which live as long as it does. */
    @Tag(22)
    record BodyContinued(long body, List<Long> rest) implements Change {}

    /** A transaction committed, for a client that may ask again. */
    @Tag(23)
    record Receipted(UUID slot, long transaction, long stamp) implements Change {}

    /** An operator completed a branch, whose transaction manager has yet to hear of it. */
    @Tag(24)
    record Decided(
            Branch branch, boolean committed, @Nullable String login, long atMillis) implements Change {}

    /** The transaction manager has heard of the operator's decision, so the branch is forgotten. */
    @Tag(25)
    record Forgotten(Branch branch) implements Change {}

    /** A run of the broker began, with this record. */
    @Tag(26)
    record Started(UUID epoch, long stamp, long atMillis) implements Change {}

    /** The furthest point of a peer's history that this instance's history depends on. */
    @Tag(27)
    record PeerSeen(UUID peer, Mark mark) implements Change {}

    /** An operator accepted that history may have been lost: as the same instance, or else as a new one. */
    @Tag(28)
    record LossAccepted(long atMillis, boolean fresh) implements Change {}

    /** This instance is a copy of another, and took a name of its own on the network. */
    @Tag(29)
    record Renamed(UUID name) implements Change {}

    /** Every node reads this format, so its records may follow. */
    @Tag(30)
    record FormatRaised(int format) implements Change {}

    /**
     * A prepared branch waits for a database.
     *
     * @param committed what its transaction manager has decided, if anything
     * @param unsure whether its marker may have been deleted, in a history that this one lacks
     */
    @Tag(31)
    record Joined(Branch branch, Join join, @Nullable Boolean committed, boolean unsure) implements Change {}

    /**
     * Says which of a queue's messages may have been delivered, so that a start after a crash marks them redelivered.
     *
     * @param doubtful the row order up to which messages may have been delivered before a crash
     * @param through the same for this run; 0 while no delivery is in progress
     * @param subqueue with {@code rowKind} and {@code order}, identifies the row whose delivery caused this record
     */
    @Tag(33)
    record Delivering(
            String database,
            String queue,
            long doubtful,
            long through,
            @Nullable UUID subqueue,
            RowKind rowKind,
            long order)
            implements Change {}

    /** A database committed a marker. If it later shows no sign of that commit, it has lost history. */
    @Tag(32)
    record MarkerCommitted(Join.Latest latest, @Nullable String login) implements Change {}

    /** An operator stopped the deliveries from a queue, or let them go on. */
    @Tag(34)
    record Paused(String database, String queue, boolean paused) implements Change {}

    /** So many lines of a file have been imported. */
    @Tag(35)
    record Imported(UUID id, long lines, long atMillis) implements Change {}
}
